// Listings, and the links between their lines and the source.

import { element, fill } from "./dom.js";

export function showListing(pane, lines) {
  fill(pane, (lines ?? []).map((line) => {
    const row = element("div", `row ${line.kind ?? ""}`, ...(line.spans ?? []).map((span) => element("span", span.class, span.text)));
    if (line.line) row.dataset.line = line.line;
    if (line.il) row.dataset.il = line.il;
    return row;
  }));
}

// showPair puts the two sides of a diff level with each other.
export function showPair(first, second, diff) {
  const left = [], right = [];
  const level = () => {
    while (left.length < right.length) left.push({});
    while (right.length < left.length) right.push({});
  };
  for (const line of diff) {
    const isOwn = line.kind === "added" || line.kind === "removed";
    if (!isOwn) level();
    if (line.kind !== "added") left.push(line);
    if (line.kind !== "removed") right.push(line);
  }
  level();
  showListing(first, left);
  showListing(second, right);
}

let current = "";

// link marks all that comes from a source line, and more strongly what comes from one IL instruction. Panes other than
// the one that it was asked from scroll to it.
export function link(line, il, from) {
  if (current === `${line} ${il}`) return;
  current = `${line} ${il}`;
  for (const marked of document.querySelectorAll(".linked, .exact")) marked.classList.remove("linked", "exact");
  for (const pane of document.querySelectorAll(".scroll")) {
    const linked = line ? [...pane.querySelectorAll(`[data-line~="${line}"]`)] : [];
    const exact = il ? [...pane.querySelectorAll(`[data-il="${il}"]`)] : [];
    linked.forEach((row) => row.classList.add("linked"));
    exact.forEach((row) => row.classList.add("exact"));
    if (pane !== from) reveal(pane, exact[0] ?? linked[0]);
  }
}

function reveal(pane, row) {
  if (!row) return;
  const outer = pane.getBoundingClientRect(), inner = row.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
}

// followPointer links the row under the pointer, or the one that the arrow keys have reached.
export function followPointer(pane) {
  let reached = null;
  const visit = (row) => {
    reached = row;
    link(row?.dataset.line, row?.dataset.il, pane);
  };
  pane.addEventListener("mouseover", (event) => visit(event.target.closest(".row")));
  pane.addEventListener("mouseleave", () => link());
  pane.addEventListener("keydown", (event) => {
    const direction = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!direction) return;
    event.preventDefault();
    let row = reached?.isConnected ? reached[direction] : pane.firstElementChild;
    while (row && !row.dataset.il) row = row[direction];
    if (!row) return;
    visit(row);
    reveal(pane, row);
  });
}
