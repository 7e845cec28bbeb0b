// The coloured copy of the source. An edit repaints the lines that it changed, and those whose colours follow from them.

import { $, element } from "./dom.js";

const keywords = new Set(`abstract as async await base bool break byte case catch char checked class const continue decimal
  default delegate do double else enum event explicit extern false finally fixed float for foreach get goto if implicit in
  init int interface internal is lock long namespace new nint not nuint null object operator out override params private
  protected public readonly record ref return sbyte sealed set short sizeof stackalloc static string struct switch this
  throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile when where while with yield`.split(/\s+/));
const token = new RegExp([
  /(?<opener>\/\*|"{3,}|@\$?")/,
  /(?<comment>\/\/.*)/,
  /(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+')/,
  /(?<number>\d[\w.]*)/,
  /(?<word>[\p{L}_][\p{L}\d_]*)/u,
  /\s+|[^]/,
].map(({ source }) => source).join("|"), "uy");

// Each line has its text, its row, and the openers of the comment or string that it begins and ends within, or "".
let lines = [];

export const rowOf = (line) => lines[line - 1]?.row;
export const textOf = (line) => lines[line - 1]?.text ?? "";

// endOf returns the place just after what closes an opener, or -1.
function endOf(opener, text, from) {
  if (opener.startsWith("@")) {
    const rest = text.slice(from).match(/^(?:[^"]|"")*"(?!")/);
    return rest ? from + rest[0].length : -1;
  }
  const closer = opener === "/*" ? "*/" : opener, at = text.indexOf(closer, from);
  return at < 0 ? -1 : at + closer.length;
}

function paintLine(text, before) {
  const row = element("div", "row");
  let at = 0, opener = before;
  const take = (kind, end) => {
    row.append(kind ? element("span", kind, text.slice(at, end)) : text.slice(at, end));
    at = end;
  };
  const takeEnclosed = (from) => {
    const end = endOf(opener, text, from);
    take(opener === "/*" ? "comment" : "string", end < 0 ? text.length : end);
    if (end >= 0) opener = "";
  };
  if (opener) takeEnclosed(0);
  while (at < text.length) {
    token.lastIndex = at;
    const { groups } = token.exec(text), kind = Object.keys(groups).find((name) => groups[name]);
    opener = groups.opener ?? "";
    if (opener) takeEnclosed(token.lastIndex);
    else take(kind === "word" ? keywords.has(groups.word) && "keyword" : kind, token.lastIndex);
  }
  row.normalize();
  return { text, row, before, after: opener };
}

export function paint(source) {
  const texts = source.split("\n"), shorter = Math.min(texts.length, lines.length), growth = texts.length - lines.length;
  let head = 0, tail = 0;
  while (head < shorter && texts[head] === lines[head].text) head++;
  while (head + tail < shorter && texts.at(-1 - tail) === lines.at(-1 - tail).text) tail++;
  const fresh = [], rows = document.createDocumentFragment();
  let next = head, opener = lines[head - 1]?.after ?? "";
  for (; next < texts.length && (next < texts.length - tail || lines[next - growth].before !== opener); next++) {
    fresh.push(paintLine(texts[next], opener));
    rows.append(fresh.at(-1).row);
    opener = fresh.at(-1).after;
  }
  const kept = lines.slice(next - growth);
  for (const { row } of lines.slice(head, next - growth)) row.remove();
  $("painted").insertBefore(rows, kept[0]?.row ?? null);
  // The numbers have a column of their own, so a new line changes none of the rows below it.
  for (let count = lines.length; count < texts.length; count++) $("numbers").append(element("div", "", count + 1));
  for (let count = lines.length; count > texts.length; count--) $("numbers").lastChild.remove();
  lines = lines.slice(0, head).concat(fresh, kept);
}
