// Listings, and the links between their lines and the source.

import { element, fill } from "./dom.js";
import { rowOf } from "./paint.js";

function rowFor(line) {
  const row = element("div", `row ${line.kind ?? ""}`, ...(line.spans ?? []).map((span) => element("span", span.class, span.text)));
  if (line.line) row.dataset.line = line.line;
  if (line.il) row.dataset.il = line.il;
  return row;
}

export const showListing = (pane, lines) => fill(pane, (lines ?? []).map(rowFor));

// showChanges shows what a pass left. It folds long runs of removed lines, and scrolls to the first new one.
export function showChanges(pane, lines = []) {
  const mostUnfolded = 3, runs = [];
  for (const line of lines) {
    if (line.kind === "removed" && runs.at(-1)?.[0].kind === "removed") runs.at(-1).push(line);
    else runs.push([line]);
  }
  fill(pane, runs.flatMap((run) => {
    if (run.length <= mostUnfolded) return run.map(rowFor);
    return element("details", "", element("summary", "row removed", `${run.length} lines removed`), ...run.map(rowFor));
  }));
  reveal(pane, pane.querySelector(".added") ?? pane.querySelector(".removed"));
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

let current = "", selected = 0;

// select links a line whenever the pointer is on no other. Zero stands for none.
export function select(line) {
  selected = line;
  current = "";
  link();
}

// relink marks the selected line in rows that are new.
export const relink = () => select(selected);

// link marks all that comes from a source line, and more strongly what comes from one IL instruction. Panes other than
// the one that it was asked from scroll to it.
export function link(line, il, from) {
  const isAsked = Boolean(line || il), isNew = current === "";
  if (!isAsked) line = selected;
  if (current === `${line} ${il}`) return;
  current = `${line} ${il}`;
  for (const marked of document.querySelectorAll(".linked, .exact")) marked.classList.remove("linked", "exact");
  for (const pane of document.querySelectorAll(".scroll")) {
    const rows = pane.id === "editor" ? [rowOf(line)] : pane.querySelectorAll(`[data-line~="${line}"]`);
    const linked = line ? [...rows].filter(Boolean) : [];
    const exact = il ? [...pane.querySelectorAll(`[data-il="${il}"]`)] : [];
    linked.forEach((row) => row.classList.add("linked"));
    exact.forEach((row) => row.classList.add("exact"));
    if (pane !== from && (isAsked || isNew)) reveal(pane, [...exact, ...linked].find((row) => row.checkVisibility()));
  }
}

export function reveal(pane, row) {
  if (!row) return;
  const outer = pane.getBoundingClientRect(), inner = row.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.top + pane.clientHeight) pane.scrollTop += inner.top - outer.top - outer.height / 3;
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
    let row = reached?.parentNode === pane ? reached[direction] : pane.firstElementChild;
    while (row && !row.dataset.il) row = row[direction];
    if (!row) return;
    visit(row);
    reveal(pane, row);
  });
}
