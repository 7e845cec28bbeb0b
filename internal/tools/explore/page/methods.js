// The two lists of methods, and the boxes for the type arguments of a generic one.

import { $, element, fill } from "./dom.js";

let methods = new Map();
// The arguments that the user gave, by list and method.
const given = new Map();

const paramsOf = (list) => methods.get($(list).value)?.params ?? [];
const keyOf = (list) => `${list} ${$(list).value}`;

export const chosen = (list) => ({ name: $(list).value, args: given.get(keyOf(list)) ?? paramsOf(list).map(({ suggestion }) => suggestion) });

function showBoxes() {
  for (const list of ["method", "other"]) {
    const boxes = $(`${list}-args`), { args } = chosen(list), shown = JSON.stringify([keyOf(list), args]);
    // Boxes that are right stay, since the user may be typing in one.
    if (boxes.dataset.shown === shown) continue;
    boxes.dataset.shown = shown;
    fill(boxes, paramsOf(list).map(({ name }, index) => {
      const box = Object.assign(element("input"), { type: "text", value: args[index] ?? "", placeholder: "a type", spellcheck: false });
      return element("label", "", `${name} = `, box);
    }));
  }
  $("generics").hidden = !$("generics").querySelector("input");
}

function offer(select, names, ...before) {
  const { value } = select;
  fill(select, [...before, ...names.map((name) => new Option(name, name))]);
  if (names.includes(value)) select.value = value;
}

export function offerMethods(all) {
  const names = all.map(({ name }) => name), isSame = String(names) === String([...methods.keys()]);
  methods = new Map(all.map((method) => [method.name, method]));
  if (!isSame) {
    offer($("method"), names);
    offer($("other"), names, new Option("none", ""));
  }
  showBoxes();
}

// choose returns whether there is such a method.
export function choose({ name, args }) {
  if (!methods.has(name)) return false;
  $("method").value = name;
  $("other").value = "";
  if (args) given.set(keyOf("method"), args);
  showBoxes();
  return true;
}

export function startMethods(onChange) {
  for (const list of ["method", "other"]) {
    const boxes = $(`${list}-args`);
    $(list).addEventListener("change", () => {
      showBoxes();
      onChange();
    });
    boxes.addEventListener("input", () => {
      given.set(keyOf(list), [...boxes.querySelectorAll("input")].map(({ value }) => value));
      boxes.dataset.shown = JSON.stringify([keyOf(list), chosen(list).args]);
      onChange();
    });
  }
}
