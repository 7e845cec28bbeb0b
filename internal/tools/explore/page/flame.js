// The flame graph, with callers or roots above. A click on a frame gives it the whole width, below the frames that lead to it.

import { element, fill } from "./dom.js";

const narrowest = 24;

export const bytesOf = ({ bytes }) => `${bytes.toLocaleString("en")} B`;
export const objectsOf = ({ objects }) => `${objects.toLocaleString("en")} ${objects === 1 ? "object" : "objects"}`;
export const costOf = (cost) => `${bytesOf(cost)} in ${objectsOf(cost)}`;

const total = (nodes, key) => nodes.reduce((sum, node) => sum + node[key], 0);

export const gathered = (name, children) => ({ name, children, bytes: total(children, "bytes"), objects: total(children, "objects") });

// drawable gathers the children that are too narrow to read in one frame, which a click opens.
function drawable(node, width, isTop) {
  const all = (node.children ?? []).toSorted((a, b) => b.bytes - a.bytes);
  const wide = all.filter(({ bytes }) => (width * bytes) / node.bytes >= narrowest).length;
  // The top frame shows some in any case, so that each click gets further.
  const shown = isTop && !wide ? Math.max(Math.floor(width / narrowest / 2), 1) : wide;
  if (all.length <= shown + 1) return all;
  return [...all.slice(0, shown), { ...gathered(`${all.length - shown} more`, all.slice(shown)), isGathered: true }];
}

// showFlame draws the last node of a path. onChoose is told the path to a frame that is clicked.
export function showFlame(pane, path, onChoose) {
  const buttonOf = (way) => {
    const node = way.at(-1), name = node.line ? `${node.name}, line ${node.line}` : node.name;
    const button = element("button", node.isType ? "type" : node.method ? "own" : "", name, element("small", "", ` ${bytesOf(node)}`));
    button.title = `${name}\n${costOf(node)}`;
    button.addEventListener("click", () => {
      showFlame(pane, way, onChoose);
      pane.querySelector(".frame > button").focus();
      onChoose?.(way);
    });
    return button;
  };
  const frameOf = (way, width) => {
    const node = way.at(-1), isTop = way === path, isOpen = isTop || (width >= narrowest && !node.isGathered);
    const below = (isOpen ? drawable(node, width, isTop) : []).map((child) => {
      const made = frameOf([...way, child], (width * child.bytes) / node.bytes);
      made.style.width = `${(100 * child.bytes) / node.bytes}%`;
      return made;
    });
    return element("div", "frame", buttonOf(way), element("div", "frames", ...below));
  };
  if (!path.at(-1)?.bytes) return pane.replaceChildren();
  const above = path.slice(0, -1).map((_, index) => element("div", "above", buttonOf(path.slice(0, index + 1))));
  fill(pane, [...above, frameOf(path, pane.clientWidth)]);
}

// costRow makes a row of the table beside a graph.
export function costRow(cost, cells, onChoose) {
  const row = element("button", "", element("b", "", bytesOf(cost)), ...cells.map((text) => element("span", "", text)));
  row.title = [...cells, costOf(cost)].join("\n");
  row.addEventListener("click", () => {
    for (const each of row.parentNode.children) each.ariaCurrent = each === row ? "true" : null;
    onChoose();
  });
  return row;
}
