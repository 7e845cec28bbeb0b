import { ask, explained, follow, latest, report } from "./api.js";
import { $, element, fill } from "./dom.js";
import * as editor from "./editor.js";
import { goToNextError, showErrors } from "./errors.js";
import { showGraph } from "./graph.js";
import { followPointer, relink, select, showChanges, showListing, showPair } from "./listings.js";
import { choose, chosen, offerMethods, startMethods } from "./methods.js";
import { programsOf, warnOnLeaving } from "./programs.js";
import { addOutput, clearResults, markResults, showEnding, startResults } from "./results.js";
import { startTheme } from "./theme.js";

const afterTyping = 150, betweenLooksAtFile = 200;

const start = await ask("start", {});
const programs = start.origins.flatMap(programsOf);
const own = programs.find(({ origin }) => origin.isOwn);
let program = programs.find(({ name }) => name === sessionStorage.program) ?? programs[0];
// build names the last assembly, or is "" if builtText has errors. view is what the panes show.
let build = "", builtText = null, view = {};
// run stops the run that is under way. ran has the text and the settings that Output and Allocations are of.
let run = null, ran = null;
let isTyping = false;

const isEditable = () => start.isSource || !program.origin.isOwn;
const options = () => ({
  build,
  isQuick: $("tier").value === "quick",
  disabled: [...$("passes").querySelectorAll("input:not(:checked)")].map((box) => box.value),
});
const settings = () => JSON.stringify({ ...options(), build: "" });
const currentText = () => (isEditable() ? editor.text() : program.origin.version);

function setState(text, isWrong) {
  $("state").textContent = $("state").title = text;
  $("state").classList.toggle("wrong", isWrong);
}

const compile = latest(async () => {
  const asked = program, text = currentText();
  setState("compiling…", false);
  const request = { source: editor.text(), isProgram: program.origin.isOwn };
  const compiled = await ask("compile", request).catch((error) => ({ errors: [{ message: explained(error) }] }));
  // Whatever changed the program or its text has asked for another compilation.
  if (asked !== program || text !== currentText()) return;
  const errors = compiled.errors ?? [];
  build = compiled.build ?? "";
  builtText = text;
  report("");
  showErrors(errors, isTyping);
  setState(build ? "" : `${errors.length} ${errors.length === 1 ? "error" : "errors"} (F8)`, !build);
  document.body.classList.toggle("stale", !build);
  if (!build) return;
  offerMethods(compiled.methods ?? []);
  await refresh();
});

const refresh = latest(async () => {
  if (!build) return;
  const request = { ...options(), method: chosen("method"), other: chosen("other"), stack: $("stack").checked, explain: $("explain").checked };
  const answer = request.method.name ? await ask("view", request).catch((error) => ({ problem: explained(error) })) : {};
  if (request.build === build) showView(answer);
});

function showView(answer) {
  view = answer;
  const isAboutArguments = !$("generics").hidden;
  report(view.problem ?? (isAboutArguments ? "" : view.obstacle ?? ""));
  $("obstacle").textContent = view.obstacle ?? "";
  if (!isEditable()) editor.setText(view.source ?? "", false);
  showListing($("il"), view.il);
  showListing($("code"), view.code);
  showListing($("decisions"), view.decisions?.map((line) => ({ ...line, spans: [{ text: line.text.replace(/^; (.*?\.cs:(?=\d))?/, (_, file) => (file ? "Line " : "")) }] })));
  $("code").dataset.empty = view.obstacle ?? "";
  const undecided = options().isQuick ? "Quick code is not optimized." : "There is no call, loop, bounds check or object to decide on.";
  $("decisions").dataset.empty = view.code ? undecided : "";
  $("size").textContent = view.code ? view.title.split(", ").slice(-2).join(", ") : "";
  const steps = view.steps ?? [];
  fill($("marks"), steps.map((step, index) => new Option(step.name, index)));
  $("step").value = $("step").max = Math.max(steps.length - 1, 0);
  showStep();
  showComparison();
  relink();
}

function showStep() {
  const step = view.steps?.[$("step").value], isGraph = $("as-graph").checked;
  $("step-name").textContent = step ? `${Number($("step").value) + 1}/${view.steps.length} ${step.name}` : "";
  $("ir").hidden = isGraph;
  $("graph").hidden = !isGraph;
  if (isGraph) showGraph($("graph"), step);
  else showChanges($("ir"), step?.lines);
}

function showComparison() {
  const comparison = view.comparison, word = (isSame) => (isSame ? "the same" : "different");
  document.body.classList.toggle("comparing", Boolean(comparison));
  if (!comparison) return;
  $("verdict").textContent = `IL: ${word(comparison.sameIL)}. Machine code: ${word(comparison.sameCode)}.`;
  showPair($("first"), $("second"), comparison[document.querySelector("[name=kind]:checked").value]);
}

async function runOrStop() {
  if (run) return run.abort();
  const { signal } = (run = new AbortController()), asked = program;
  $("run").textContent = "Stop";
  forgetRun("running…");
  const last = await runProgram(signal).catch((error) => ({ ending: signal.aborted ? "stopped" : explained(error) }));
  if (asked === program) showEnding(last);
  run = null;
  $("run").textContent = "Run";
}

// runProgram returns the run's last event.
async function runProgram(signal) {
  isTyping = false;
  do {
    await compile();
    signal.throwIfAborted();
  } while (builtText !== currentText());
  ran = { text: builtText, settings: settings() };
  if (!build) return { ending: "it does not compile" };
  let last = { ending: "vitro did not say how it ended" };
  for await (const events of follow("run", options(), signal)) {
    addOutput(events.map(({ output }) => output).filter(Boolean));
    last = events.find(({ ending }) => ending) ?? last;
  }
  return last;
}

function forgetRun(ending) {
  ran = null;
  clearResults(ending);
  checkResults();
}

function checkResults() {
  if (ran && ran.text !== currentText()) markResults("of an earlier text");
  else markResults(ran && ran.settings !== settings() ? "of other settings" : "");
}

// showPlace goes to where something was allocated. The lines of an earlier text may have moved, so then it goes to the method alone.
async function showPlace({ method, line }) {
  if (!choose(method)) return;
  await refresh();
  select(ran?.text === currentText() ? line : 0);
}

function open(next) {
  run?.abort();
  program = next;
  sessionStorage.program = program.name;
  build = "";
  builtText = null;
  offerMethods([]);
  showView({});
  showErrors([]);
  forgetRun();
  $("editor").scrollTo(0, 0);
  return showSource();
}

function showSource() {
  editor.setText(program.source, isEditable());
  isTyping = false;
  showChangedText();
  return compile();
}

function showChangedText() {
  select(0);
  showEdits();
  checkResults();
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

// heighten does the same with the height, for the panes at the bottom.
function heighten() {
  const isTall = document.body.classList.toggle("tall");
  for (const each of document.querySelectorAll(".heighten")) each.ariaPressed = String(isTall);
}

fill($("passes"), start.passes.map((name) => element("label", "", Object.assign(element("input"), { type: "checkbox", value: name, checked: true }), ` ${name}`)));
startTheme();
startResults(showPlace);
startMethods(() => {
  select(0);
  refresh();
});

let typing;
editor.startEditor((wasTyped) => {
  isTyping = wasTyped;
  program.edit(editor.text());
  showChangedText();
  clearTimeout(typing);
  typing = setTimeout(compile, afterTyping);
});
document.querySelectorAll(".listing").forEach(followPointer);
for (const id of ["tier", "passes", "stack", "explain"]) $(id).addEventListener("change", refresh);
for (const id of ["tier", "passes"]) $(id).addEventListener("change", checkResults);
for (const id of ["step", "as-graph"]) $(id).addEventListener("input", showStep);
for (const radio of document.querySelectorAll("[name=kind]")) radio.addEventListener("change", showComparison);
for (const [from, to] of [["first", "second"], ["second", "first"]]) $(from).addEventListener("scroll", () => ($(to).scrollTop = $(from).scrollTop));
$("passes").addEventListener("change", () => {
  const off = options().disabled.length;
  $("switches").firstChild.textContent = off ? `Passes: ${off} off` : "Passes";
});
for (const button of document.querySelectorAll(".widen")) button.addEventListener("click", () => widen(button));
for (const button of document.querySelectorAll(".heighten")) button.addEventListener("click", heighten);
$("program").addEventListener("change", () => open(programs[$("program").selectedIndex]));
$("run").addEventListener("click", runOrStop);
$("save").addEventListener("click", save);
$("discard").addEventListener("click", discard);
$("show-file").addEventListener("click", showFile);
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
  if (event.key === "F8") {
    event.preventDefault();
    goToNextError();
  }
  if (event.key === "Escape") $("switches").open = false;
});
warnOnLeaving(programs);
open(program);
if (own) followFile();
