// The source pane: a transparent text area over a painted copy of its text.

import { $, element, fill } from "./dom.js";
import { link } from "./listings.js";

const keywords = new Set(`abstract as async await base bool break byte case catch char checked class const continue decimal
  default delegate do double else enum event explicit extern false finally fixed float for foreach get goto if implicit in
  init int interface internal is lock long namespace new nint not nuint null object operator out override params private
  protected public readonly record ref return sbyte sealed set short sizeof stackalloc static string struct switch this
  throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile when where while with yield`.split(/\s+/));
const tokens = /(?<comment>\/\/.*|\/\*[^]*?\*\/)|(?<string>"""[^]*?"""|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+')|(?<number>\b\d[\w.]*)|(?<word>[\p{L}_][\p{L}\d_]*)|[^]/gu;
const indent = "    ";

const area = $("source");
let errors = [];

export const text = () => area.value;

export function setText(source, isEditable) {
  area.readOnly = !isEditable;
  if (area.value !== source) area.value = source;
  paint();
}

export function setErrors(all) {
  errors = all;
  paint();
}

function paint() {
  const rows = [element("div", "row")];
  for (const match of area.value.matchAll(tokens)) {
    const found = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    const kind = found === "word" ? keywords.has(match[0]) && "keyword" : found;
    match[0].split("\n").forEach((part, index) => {
      if (index > 0) rows.push(element("div", "row"));
      rows.at(-1).append(kind ? element("span", kind, part) : part);
    });
  }
  rows.forEach((row, index) => {
    row.dataset.line = index + 1;
    row.normalize();
  });
  for (const error of errors) {
    const row = rows[error.line - 1];
    if (row && !row.classList.contains("wrong")) {
      row.classList.add("wrong");
      row.append(element("span", "message", error.message));
    }
  }
  fill($("painted"), rows);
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

export function startEditor(onEdit) {
  let mayLeave = false;
  area.addEventListener("input", () => {
    paint();
    onEdit();
  });
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak") return;
    event.preventDefault();
    const before = area.value.slice(lineStart(), area.selectionStart);
    insert(`\n${before.match(/^\s*/)[0]}${before.trimEnd().endsWith("{") ? indent : ""}`);
  });
  area.addEventListener("keydown", (event) => {
    const before = area.value.slice(lineStart(), area.selectionStart), wasAllowed = mayLeave;
    mayLeave = event.key === "Escape" || (mayLeave && event.key === "Shift");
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
  area.addEventListener("keyup", () => link(area.value.slice(0, area.selectionStart).split("\n").length, null, $("editor")));
  area.addEventListener("mouseleave", () => link());
}
