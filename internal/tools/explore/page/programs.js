// What the page can show: the user's file and the examples, each with its edits. The server keeps those as they are typed.

import { ask, explained, latest, report } from "./api.js";

// A text area has no carriage returns.
const asTyped = (text) => text.replace(/\r\n?/g, "\n");

class Program {
  // draft names what the server has, kept is its text, and base is the version of the origin that the edits began with.
  constructor(origin, { id = "", source = null, base = origin.version, time = Date.now() } = {}, isCopy = false) {
    Object.assign(this, { origin, isCopy, base, draft: id, edits: source, kept: source });
    this.name = isCopy ? `${origin.name}, as edited here at ${new Date(time).toLocaleString()}` : origin.name;
  }

  get source() { return this.edits ?? this.origin.source; }
  get isEdited() { return this.edits !== null; }
  get isOutdated() { return this.isEdited && this.base !== this.origin.version; }
  get hasOriginalText() { return asTyped(this.source) === asTyped(this.origin.source); }
  get isKept() { return this.edits === this.kept; }

  edit(source) {
    if (!this.isEdited) this.base = this.origin.version;
    this.edits = source;
    if (this.hasOriginalText) this.edits = null;
    this.keep();
  }

  revert() {
    this.edits = null;
    this.keep();
  }

  // setAside moves the edits to a copy, which it returns. It waits for those that are on their way to the server.
  async setAside() {
    await this.keep();
    const copy = new Program(this.origin, { id: this.draft, source: this.edits, base: this.base }, true);
    copy.kept = this.kept;
    Object.assign(this, { draft: "", edits: null, kept: null });
    return copy;
  }

  keep = latest(() => this.send());

  async send() {
    const { edits } = this;
    try {
      if (edits !== null || this.draft) this.draft = await ask("keep", { key: this.origin.key, source: edits, base: this.base, replaces: this.draft });
      this.kept = edits;
      report("", "unkept");
    } catch (error) {
      report(`The last edits are only in this page: ${explained(error)}`, "unkept");
    }
  }
}

// programsOf returns the origin with its newest edits, and then a copy for each of the others.
export function programsOf(origin) {
  const [newest, ...older] = origin.drafts ?? [];
  return [new Program(origin, newest), ...older.map((draft) => new Program(origin, draft, true))];
}

export function warnOnLeaving(programs) {
  addEventListener("beforeunload", (event) => programs.every(({ isKept }) => isKept) || event.preventDefault());
}
