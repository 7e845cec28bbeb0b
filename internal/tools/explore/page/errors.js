// The compiler's errors: marked in the source, and listed in full below it.

import { $, element, fill } from "./dom.js";
import { caretLine, goTo, isFocused, showLine } from "./editor.js";
import { rowOf, textOf } from "./paint.js";

let errors = [], marked = [];

// showErrors scrolls to the first, unless that would take the caret from under the user's hands.
export function showErrors(all, isTyping) {
  errors = all;
  for (const row of marked) row.classList.remove("wrong");
  marked = errors.map(({ line }) => rowOf(line)).filter(Boolean);
  for (const row of marked) row.classList.add("wrong");
  fill($("errors"), errors.map(({ line, column, message }) => {
    const entry = element("button", "", element("span", "message", line ? `Line ${line}: ${message}` : message), element("code", "", textOf(line).trim()));
    if (line) entry.addEventListener("click", () => goTo(line, column));
    return entry;
  }));
  $("errors").hidden = errors.length === 0;
  if (errors.length) showLine(isTyping && isFocused() ? caretLine() : errors[0].line);
}

export function goToNextError() {
  const placed = errors.filter(({ line }) => line), next = placed.find(({ line }) => line > caretLine()) ?? placed[0];
  if (!next) return;
  goTo(next.line, next.column);
  $("errors").children[errors.indexOf(next)].scrollIntoView({ block: "nearest" });
}
