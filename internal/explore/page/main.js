import { $, element, fill } from "./dom.js";
import * as editor from "./editor.js";
import { costOf, showFlame } from "./flame.js";
import { showGraph } from "./graph.js";
import { followPointer, showListing, showPair } from "./listings.js";

const token = new URLSearchParams(location.search).get("token");
const afterTyping = 150, betweenLooksAtFile = 200;

async function ask(name, request, signal) {
  const response = await fetch(`api/${name}?token=${encodeURIComponent(token)}`, { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function report(message) {
  $("problem").textContent = message;
  $("problem").hidden = !message;
}

const explained = (error) => (error instanceof TypeError ? "vitro does not answer. Is vitro explore still running?" : error.message.trim());

// latest makes an action of which one runs at a time. Calls that come meanwhile make it run once more.
function latest(action) {
  let running = null, isWanted = false;
  return () => {
    isWanted = true;
    return (running ??= (async () => {
      while (isWanted) {
        isWanted = false;
        await action().catch((error) => report(explained(error)));
      }
      running = null;
    })());
  };
}

const start = await ask("start", {});
// A program is the user's own, or an example. Each keeps its edits while another is shown.
const own = start.file ? { name: start.file, source: "", isOwn: true } : null;
const programs = [...(own ? [own] : []), ...start.examples];
let program = programs[0], build = "", view = null, run = null;

const isEditable = () => start.isSource || !program.isOwn;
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
  const compiled = await ask("compile", { source: editor.text(), isProgram: Boolean(program.isOwn) }).finally(() => setState("", false));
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
  $("method").replaceChildren();
  $("other").replaceChildren();
  editor.setText(program.source, isEditable());
  showRun({});
  return compile();
}

// followFile shows each save. Text that was typed into the page is kept as a program of its own.
async function followFile() {
  const now = await ask("file", { version: own.version ?? "" }).catch((error) => ({ error }));
  // An editor that saves by renaming leaves no file for a moment.
  own.failures = now.error ? (own.failures ?? 0) + 1 : 0;
  if (own.failures > 5) report(explained(now.error));
  if (!now.error && now.version !== own.version) {
    if (own.isEdited) add({ name: `${own.name}, as edited here`, source: own.source });
    Object.assign(own, { source: now.source, version: now.version, isEdited: false });
    if (program === own) {
      editor.setText(own.source, isEditable());
      compile();
    }
  }
  setTimeout(followFile, betweenLooksAtFile);
}

function add(another) {
  programs.push(another);
  $("program").add(new Option(another.name));
}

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
fill($("program"), programs.map(({ name }) => new Option(name)));
fill($("passes"), start.passes.map((name) => element("label", "", Object.assign(element("input"), { type: "checkbox", value: name, checked: true }), ` ${name}`)));
$("decisions").dataset.empty = "There is no call, loop, bounds check or object to decide on.";
$("output").dataset.empty = "Press Run, or Ctrl+Enter.";
$("flame").dataset.empty = "A run shows here who allocated what.";

let typing;
editor.startEditor(() => {
  Object.assign(program, { source: editor.text(), isEdited: true });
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
$("theme").addEventListener("click", switchTheme);
document.addEventListener("click", (event) => ($("switches").open &&= $("switches").contains(event.target)));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    runOrStop();
  }
  if (event.key === "Escape") $("switches").open = false;
});
if (own) followFile();
else open(program);
