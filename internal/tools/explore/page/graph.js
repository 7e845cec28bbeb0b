// The control-flow graph. A block lies below all blocks that lead forward to it, and loops go back up the side.

import { drawn } from "./dom.js";

const lineHeight = 14, characterWidth = 6.7, gap = 30, mostLines = 7, mostCharacters = 30;

function blocksOf(step) {
  const blocks = [];
  for (const line of step.lines.filter((line) => line.kind !== "removed")) {
    if (/^b\d+:/.test(line.text)) blocks.push({ name: line.text, lines: [], next: step.successors[blocks.length], rank: 0 });
    else blocks.at(-1)?.lines.push(line);
  }
  for (const block of blocks) {
    block.next = block.next.filter((index) => index < blocks.length).map((index) => blocks[index]);
    const all = block.lines.map(({ text }) => text.trim()).map((text) => (text.length > mostCharacters ? `${text.slice(0, mostCharacters - 1)}…` : text));
    block.shown = [block.name, ...(all.length > mostLines ? [...all.slice(0, mostLines - 2), "…", all.at(-1)] : all)];
    block.width = Math.max(...block.shown.map((text) => text.length)) * characterWidth + 14;
    block.height = block.shown.length * lineHeight + 8;
  }
  return blocks;
}

function rank(blocks) {
  const order = [], seen = new Set();
  const visit = (block) => {
    if (seen.has(block)) return;
    seen.add(block);
    block.next.forEach(visit);
    order.unshift(block);
  };
  blocks.forEach(visit);
  order.forEach((block, index) => (block.order = index));
  const rows = [];
  for (const block of order) {
    (rows[block.rank] ??= []).push(block);
    for (const next of block.next.filter((next) => next.order > block.order)) next.rank = Math.max(next.rank, block.rank + 1);
  }
  return rows;
}

function edge(from, to, side, lane) {
  if (to.rank === from.rank + 1) {
    const [x1, y1, x2, y2] = [from.x + from.width / 2, from.y + from.height, to.x + to.width / 2, to.y];
    return { d: `M${x1} ${y1}C${x1} ${y2} ${x2} ${y2 - gap} ${x2} ${y2}` };
  }
  const isBack = to.rank <= from.rank, x = (isBack ? 1 : -1) * (side + 12 + (lane % 4) * 7);
  const [x1, x2] = [from, to].map((block) => block.x + block.width * (isBack ? 0.8 : 0.2));
  return { d: `M${x1} ${from.y + from.height}V${from.bottom + 8}H${x}V${to.y - 14}H${x2}V${to.y}`, class: isBack ? "back" : "" };
}

export function showGraph(pane, step) {
  if (!step) return pane.replaceChildren();
  const blocks = blocksOf(step);
  let top = 20, side = 0, lane = 0;
  for (const row of rank(blocks)) {
    let left = -row.reduce((sum, block) => sum + block.width + 16, -16) / 2;
    const bottom = top + Math.max(...row.map((block) => block.height));
    side = Math.max(side, -left);
    for (const block of row) {
      Object.assign(block, { x: left, y: top, bottom });
      left += block.width + 16;
    }
    top = bottom + gap;
  }
  const width = 2 * (side + 44);
  const arrow = drawn("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" }, drawn("path", { d: "M0 0L8 4L0 8z" }));
  const picture = drawn("svg", { width, height: top, viewBox: `${-width / 2} 0 ${width} ${top}`, role: "img", "aria-label": "Control-flow graph" }, arrow);
  for (const block of blocks) {
    for (const next of block.next) picture.append(drawn("path", { ...edge(block, next, side, lane++), "marker-end": "url(#arrow)" }));
    picture.append(drawn("g", { "data-line": [...new Set(block.lines.map(({ line }) => line ?? 0))].join(" ") },
      drawn("title", {}, block.lines.map(({ text }) => text.trim()).join("\n")),
      drawn("rect", { x: block.x, y: block.y, width: block.width, height: block.height, rx: 4 }),
      ...block.shown.map((text, index) => drawn("text", { x: block.x + 7, y: block.y + (index + 1) * lineHeight, class: index ? "" : "name" }, text))));
  }
  pane.replaceChildren(picture);
  pane.scrollLeft = (pane.scrollWidth - pane.clientWidth) / 2;
}
