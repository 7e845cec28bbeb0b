// What a run gives: its output as it comes, and then what it allocated.

import { $, element, fill } from "./dom.js";
import { bytesOf, costOf, costRow, gathered, showFlame } from "./flame.js";

const output = $("output");
let decoder, allocations = null, onPlace;

export function clearResults(ending = "") {
  decoder = new TextDecoder();
  output.replaceChildren();
  showEnding({ ending });
}

// addOutput follows the end, unless the user has scrolled away from it.
export function addOutput(pieces) {
  if (!pieces.length) return;
  const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 8;
  const bytes = Uint8Array.from(pieces.map(atob).join(""), (character) => character.charCodeAt(0));
  output.append(decoder.decode(bytes, { stream: true }));
  output.normalize();
  if (isAtEnd) output.scrollTop = output.scrollHeight;
}

// showFailure scrolls to an exception's message, which its stack would push out of sight, or else to the last words.
function showFailure() {
  const text = output.textContent, at = text.lastIndexOf("Unhandled exception");
  output.scrollTop = output.scrollHeight;
  if (at < 0) return;
  const exception = element("span", "exception", text.slice(at));
  output.replaceChildren(text.slice(0, at), exception);
  output.scrollTop += exception.getBoundingClientRect().top - output.getBoundingClientRect().top - 4;
}

const withoutNamespaces = (type) => type.replace(/[\p{L}\d_]+\./gu, "");

export function showEnding(last) {
  output.dataset.empty = last.ending ? "Nothing was printed." : "Press Run, or Ctrl+Enter.";
  allocations = last.allocations;
  $("ending").textContent = $("ending").title = allocations ? `${last.ending}, in ${allocations.seconds.toFixed(3)} s` : last.ending;
  $("ending").classList.toggle("wrong", Boolean(last.hasFailed));
  if (last.hasFailed) showFailure();
  $("allocated").textContent = allocations ? `${costOf(allocations.own)} by your code` : "";
  $("rest").hidden = $("flame").hidden = !allocations;
  $("rest").lastChild.textContent = allocations ? ` Start-up, ${bytesOf(allocations.rest)}` : "";
  $("lines").dataset.empty = allocations ? "Your code allocated nothing." : "A run that comes to its end shows here which lines allocated what.";
  const lines = allocations?.lines ?? [], hasOneFile = new Set(lines.filter(({ line }) => line).map(({ file }) => file)).size <= 1;
  fill($("lines"), lines.map((line) => {
    const place = line.line ? `${hasOneFile ? "line " : `${line.file}:`}${line.line}` : line.name;
    const count = line.objects.toLocaleString("en"), { types } = line;
    const what = types.length > 1 ? `${count} objects, ${types.length} types` : `${count} × ${withoutNamespaces(types[0])}`;
    const row = costRow(line, [place, what], () => onPlace(line));
    row.title = [place, costOf(line), ...line.types].join("\n");
    return row;
  }));
  showGraph();
}

function showGraph() {
  const root = allocations && $("with-rest").checked ? gathered("all", [allocations.own, allocations.rest]) : allocations?.own;
  showFlame($("flame"), [root], (path) => {
    const place = path.findLast(({ method }) => method);
    if (place) onPlace(place);
  });
}

// markResults says why they are not those of what the page shows. It is given "" if they are.
export function markResults(reason) {
  for (const mark of document.querySelectorAll(".earlier")) {
    mark.textContent = reason;
    mark.hidden = !reason;
    mark.closest("section").classList.toggle("outdated", Boolean(reason));
  }
}

// startResults takes what to do when the user chooses a line or a frame of the program's own.
export function startResults(onChoose) {
  onPlace = onChoose;
  $("with-rest").addEventListener("change", showGraph);
}
