// The flame graph of allocations, with callers above. A click on a frame shows it alone, and one on the top goes back.

import { element } from "./dom.js";

export const costOf = ({ amount, count }) => `${amount.toLocaleString("en")} B in ${count.toLocaleString("en")} objects`;

export function showFlame(pane, root, top = root) {
  const frame = (node, whole) => {
    const button = element("button", node.name.startsWith("new ") ? "type" : "", node.name);
    button.title = `${node.name}\n${costOf(node)}`;
    button.addEventListener("click", () => {
      showFlame(pane, root, node === top ? root : node);
      pane.querySelector("button").focus();
    });
    const made = element("div", "frame", button, element("div", "frames", ...(node.children ?? []).map((child) => frame(child, node.amount))));
    made.style.width = `${(100 * node.amount) / whole}%`;
    return made;
  };
  pane.replaceChildren(...(root ? [frame(top, top.amount)] : []));
}
