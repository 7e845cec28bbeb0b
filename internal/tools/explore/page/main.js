import { ask, explained, latest, report } from "./api.js";
import { $, element, fill } from "./dom.js";
import * as editor from "./editor.js";
import { costOf, showFlame } from "./flame.js";
import { showGraph } from "./graph.js";
import { followPointer, showListing, showPair } from "./listings.js";
import { programsOf, warnOnLeaving } from "./programs.js";

const afterTyping = 150, betweenLooksAtFile = 200;

const start = await ask("start", {});
const programs = start.origins.flatMap(programsOf);
const own = programs.find(({ origin }) => origin.isOwn);
let program = programs.find(({ name }) => name === sessionStorage.program) ?? programs[0], build = "", view = null, run = null;

const isEditable = () => start.isSource || !program.origin.isOwn;
const options = () => ({
  build,
  isQuick: $("tier").value === "quick",
  disabled: [...$("passes").querySelectorAll("input:not(:checked)")].map((box) => box.value),
});

function setState(text, isWrong) {
  $("state").textContent = $("state").title = text;
  $("state").classList.toggle("wrong", isWrong);
}

function offer(select, names, ...before) {
  const chosen = select.value;
  fill(select, [...before, ...names.map((name) => new Option(name, name))]);
  if (names.includes(chosen)) select.value = chosen;
}

const compile = latest(async () => {
  setState("compiling…", false);
  const compiled = await ask("compile", { source: editor.text(), isProgram: program.origin.isOwn }).finally(() => setState("", false));
  const errors = compiled.errors ?? [];
  build = compiled.build;
  report("");
  editor.setErrors(errors);
  document.body.classList.toggle("stale", !build);
  if (!build) return setState(`${errors[0].line ? `line ${errors[0].line}: ` : ""}${errors[0].message}`, true);
  offer($("method"), compiled.methods ?? []);
  offer($("other"), compiled.methods ?? [], new Option("none", ""));
  await refresh();
});

const refresh = latest(async () => {
  if (!build) return;
  const request = { ...options(), method: $("method").value, other: $("other").value, stack: $("stack").checked, explain: $("explain").checked };
  view = request.method ? await ask("view", request) : {};
  report("");
  if (!isEditable()) editor.setText(view.source ?? "", false);
  showListing($("il"), view.il);
  showListing($("code"), view.code);
  showListing($("decisions"), view.decisions?.map((line) => ({ ...line, spans: [{ text: line.text.replace(/^; (.*?\.cs:(?=\d))?/, (_, file) => (file ? "Line " : "")) }] })));
  $("code").dataset.empty = view.title ?? "";
  $("size").textContent = view.code ? view.title.split(", ").slice(-2).join(", ") : "";
  const steps = view.steps ?? [];
  fill($("marks"), steps.map((step, index) => new Option(step.name, index)));
  $("step").value = $("step").max = Math.max(steps.length - 1, 0);
  showStep();
  showComparison();
});

function showStep() {
  const step = view?.steps?.[$("step").value], isGraph = $("as-graph").checked;
  $("step-name").textContent = step ? `${Number($("step").value) + 1}/${view.steps.length} ${step.name}` : "";
  $("ir").hidden = isGraph;
  $("graph").hidden = !isGraph;
  if (isGraph) showGraph($("graph"), step);
  else showListing($("ir"), step?.lines);
}

function showComparison() {
  const comparison = view?.comparison, word = (isSame) => (isSame ? "the same" : "different");
  document.body.classList.toggle("comparing", Boolean(comparison));
  if (!comparison) return;
  $("verdict").textContent = `IL: ${word(comparison.sameIL)}. Machine code: ${word(comparison.sameCode)}.`;
  showPair($("first"), $("second"), comparison[document.querySelector("[name=kind]:checked").value]);
}

async function runOrStop() {
  if (run) return run.abort();
  run = new AbortController();
  $("run").textContent = "Stop";
  showRun({ ending: "running…" });
  try {
    await compile();
    showRun(build ? await ask("run", options(), run.signal) : { ending: "it does not compile" });
  } catch (error) {
    showRun({ ending: run.signal.aborted ? "stopped" : explained(error) });
  }
  run = null;
  $("run").textContent = "Run";
}

function showRun({ output = "", ending = "", profile }) {
  $("output").textContent = output;
  $("ending").textContent = profile ? `${ending}, in ${profile.seconds.toFixed(3)} s` : ending;
  $("allocated").textContent = profile ? costOf(profile.total) : "";
  showFlame($("flame"), profile?.tree);
}

function open(chosen) {
  program = chosen;
  sessionStorage.program = program.name;
  $("method").replaceChildren();
  $("other").replaceChildren();
  showRun({});
  return showSource();
}

function showSource() {
  editor.setText(program.source, isEditable());
  showEdits();
  return compile();
}

// showEdits says which programs have edits, and what can be done with those of this one.
function showEdits() {
  const { origin, isEdited, isOutdated } = program;
  fill($("program"), programs.map((each) => new Option(each.isEdited && !each.isCopy ? `${each.name} (edited)` : each.name)));
  $("program").selectedIndex = programs.indexOf(program);
  $("save").hidden = $("discard").hidden = !isEdited;
  $("save").textContent = !origin.isOwn ? "Download" : isOutdated ? "Overwrite the file" : "Save";
  $("notice").hidden = !(origin.isOwn && isOutdated);
  $("changed").textContent = `${origin.name} has changed on disk since these edits began. Both texts are kept.`;
}

// followFile shows each save, unless the page has edits of its own.
async function followFile() {
  const { origin } = own, asked = origin.stamp;
  const now = await ask("file", { stamp: asked }).catch((error) => ({ error }));
  // An editor that saves by renaming leaves no file for a moment.
  origin.failures = now.error ? (origin.failures ?? 0) + 1 : 0;
  if (origin.failures > 5) report(explained(now.error));
  if (!now.error && now.stamp !== asked && origin.stamp === asked) takeFile(now);
  setTimeout(followFile, betweenLooksAtFile);
}

function takeFile(now) {
  const isNew = now.version !== own.origin.version;
  Object.assign(own.origin, now);
  if (!isNew) return;
  for (const each of programs) if (each.origin === own.origin && each.hasOriginalText) each.revert();
  if (program.origin === own.origin && !program.isEdited) showSource();
  else showEdits();
}

// showFile goes on with the file, and keeps the edits as a program of their own.
async function showFile() {
  $("notice").hidden = true;
  if (program === own) programs.push(await own.setAside());
  open(own);
}

async function save() {
  const saved = program, { origin, source } = saved;
  if (!saved.isEdited) return;
  if (!origin.isOwn) return download(`${origin.name.replaceAll(" ", "-")}.cs`, source);
  try {
    const now = await ask("save", { source, version: origin.version });
    // What was typed meanwhile now differs from the saved text alone.
    saved.base = now.version;
    takeFile(now);
    report("");
  } catch (error) {
    report(explained(error));
  }
  showEdits();
}

function download(name, text) {
  const link = Object.assign(element("a"), { href: URL.createObjectURL(new Blob([text])), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

// discard is an edit like any other, so it can be undone.
const discard = () => editor.replaceAll(program.origin.source);

// widen gives a pane most of the width, or gives it back.
function widen(button) {
  const panes = [...document.querySelectorAll(".widen")], wasWide = button.ariaPressed === "true";
  for (const each of panes) each.ariaPressed = String(each === button && !wasWide);
  document.querySelector("main").dataset.wide = wasWide ? "" : panes.indexOf(button) + 1;
}

function switchTheme() {
  const isDark = (document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.theme = document.documentElement.dataset.theme = isDark ? "light" : "dark";
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
fill($("passes"), start.passes.map((name) => element("label", "", Object.assign(element("input"), { type: "checkbox", value: name, checked: true }), ` ${name}`)));
$("decisions").dataset.empty = "There is no call, loop, bounds check or object to decide on.";
$("output").dataset.empty = "Press Run, or Ctrl+Enter.";
$("flame").dataset.empty = "A run shows here who allocated what.";

let typing;
editor.startEditor(() => {
  program.edit(editor.text());
  showEdits();
  clearTimeout(typing);
  typing = setTimeout(compile, afterTyping);
});
document.querySelectorAll(".listing").forEach(followPointer);
for (const id of ["method", "other", "tier", "passes", "stack", "explain"]) $(id).addEventListener("change", refresh);
for (const id of ["step", "as-graph"]) $(id).addEventListener("input", showStep);
for (const radio of document.querySelectorAll("[name=kind]")) radio.addEventListener("change", showComparison);
for (const [from, to] of [["first", "second"], ["second", "first"]]) $(from).addEventListener("scroll", () => ($(to).scrollTop = $(from).scrollTop));
$("passes").addEventListener("change", () => {
  const off = options().disabled.length;
  $("switches").firstChild.textContent = off ? `Passes: ${off} off` : "Passes";
});
for (const button of document.querySelectorAll(".widen")) button.addEventListener("click", () => widen(button));
$("program").addEventListener("change", () => open(programs[$("program").selectedIndex]));
$("run").addEventListener("click", runOrStop);
$("save").addEventListener("click", save);
$("discard").addEventListener("click", discard);
$("show-file").addEventListener("click", showFile);
$("theme").addEventListener("click", switchTheme);
document.addEventListener("click", (event) => ($("switches").open &&= $("switches").contains(event.target)));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    runOrStop();
  }
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!program.isOutdated) save();
  }
  if (event.key === "Escape") $("switches").open = false;
});
warnOnLeaving(programs);
open(program);
if (own) followFile();
