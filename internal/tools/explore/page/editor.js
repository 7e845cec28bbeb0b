// The source pane: a transparent text area over a painted copy of its text.

import { $ } from "./dom.js";
import { link, reveal } from "./listings.js";
import { paint, rowOf, textOf } from "./paint.js";

const indent = "    ";

const area = $("source");
// mayLeave says that Tab moves the focus on, and does not indent.
let mayLeave = false;

export const text = () => area.value;
export const isFocused = () => document.activeElement === area;
export const showLine = (line) => reveal($("editor"), rowOf(line));

export function caretLine() {
  const caret = area.selectionDirection === "backward" ? area.selectionStart : area.selectionEnd;
  return area.value.slice(0, caret).split("\n").length;
}

export function setText(source, isEditable) {
  area.readOnly = !isEditable;
  $("hint").hidden = !isEditable;
  if (area.value !== source) area.value = source;
  paint(area.value);
}

export function goTo(line, column) {
  let at = column - 1;
  for (let before = 1; before < line; before++) at += textOf(before).length + 1;
  area.setSelectionRange(at, at);
  area.focus({ preventScroll: true });
  allowLeaving(false);
  showLine(line);
  const characterWidth = $("numbers").offsetWidth / 6;
  $("editor").scrollLeft = column * characterWidth - $("editor").clientWidth * 0.7;
}

function allowLeaving(isAllowed) {
  if (mayLeave === isAllowed && $("hint").textContent) return;
  mayLeave = isAllowed;
  $("hint").textContent = mayLeave ? "Tab moves on. Once you type, it indents." : "Tab indents. Esc and then Tab moves on.";
}

// insert goes through the browser's own editing, so that it can be undone.
const insert = (added) => document.execCommand(added ? "insertText" : "delete", false, added);

export function replaceAll(source) {
  area.focus();
  area.select();
  insert(source);
}

const lineStart = () => area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;

function shift(isOutward) {
  if (!isOutward && area.selectionStart === area.selectionEnd) return insert(indent);
  const start = lineStart(), last = area.value.indexOf("\n", Math.max(area.selectionEnd - 1, area.selectionStart));
  const before = area.value.slice(start, last < 0 ? undefined : last);
  const after = isOutward ? before.replace(/^(\t| {1,4})/gm, "") : before.replace(/^(?=.)/gm, indent);
  if (after === before) return;
  area.setSelectionRange(start, start + before.length);
  insert(after);
  area.setSelectionRange(start, start + after.length);
}

// startEditor tells onEdit whether an edit was typed, as against pasted.
export function startEditor(onEdit) {
  allowLeaving(false);
  area.addEventListener("input", (event) => {
    paint(area.value);
    onEdit(!/^insertFrom(Paste|Drop)/.test(event.inputType));
  });
  // One who is only tabbing through the page is not held here.
  document.addEventListener("keydown", (event) => event.key === "Tab" && event.target !== area && allowLeaving(true));
  area.addEventListener("pointerdown", () => allowLeaving(false));
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak") return;
    event.preventDefault();
    const before = area.value.slice(lineStart(), area.selectionStart);
    insert(`\n${before.match(/^\s*/)[0]}${before.trimEnd().endsWith("{") ? indent : ""}`);
  });
  area.addEventListener("keydown", (event) => {
    const before = area.value.slice(lineStart(), area.selectionStart), wasAllowed = mayLeave;
    allowLeaving(event.key === "Escape" || (mayLeave && event.key === "Shift"));
    if (area.readOnly || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.key === "Tab" && !wasAllowed) {
      event.preventDefault();
      shift(event.shiftKey);
    } else if (event.key === "}" && before.trim() === "" && before.endsWith(indent) && area.selectionStart === area.selectionEnd) {
      area.selectionStart -= indent.length;
    }
  });
  area.addEventListener("mousemove", (event) => {
    const first = $("painted").firstChild.getBoundingClientRect();
    link(Math.floor((event.clientY - first.top) / first.height) + 1, null, $("editor"));
  });
  area.addEventListener("keyup", () => link(caretLine(), null, $("editor")));
  area.addEventListener("mouseleave", () => link());
}
