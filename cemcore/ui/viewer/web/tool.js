// What the interpreter does on the log: select a range, step through a list, and act on it. The page decides what the
// list and the actions are; see `Tool` in scene.py.
class Tool {
  constructor(log, link, onChange) {
    Object.assign(this, { log, link, onChange, done: [], undone: [], finished: new Set() });
    Object.assign(this, { selection: null, item: null, followUp: null, unsure: false, message: "", note: "" });
  }

  load({ bands, tool, shifts_m }, data) {
    Object.assign(this, { bands, spec: tool, context: { case: data.case, author: data.author, shifts_m } });
    this.item = this.items.find((item) => this.selection && this.name(item) === this.name(this.selection)) ?? null;
  }

  get items() {
    return this.spec?.items ?? [];
  }

  name({ top_m, bottom_m }) {
    return `${top_m} ${bottom_m}`;
  }

  isDone(item) {
    return item.done || this.finished.has(this.name(item));
  }

  // The stored bands, with the edits that are still on their way laid over them.
  bandsOf(track) {
    const undone = new Set(this.undone.map(({ target }) => target));
    const waiting = this.link.outbox.filter((edit) => edit.shown?.track === track && edit.case === this.context.case);
    const shown = waiting.filter(({ token, target }) => !undone.has(target ?? token));
    return [...(this.bands?.[track] ?? []), ...shown.map(({ top_m, bottom_m, shown }) => ({ top_m, bottom_m, ...shown }))];
  }

  bandAt(track, depth_m) {
    return this.bandsOf(track).findLast((band) => band.top_m <= depth_m && depth_m < band.bottom_m);
  }

  get actions() {
    if (this.followUp) return this.followUp.then;
    const extra = this.picked?.edit ? [{ key: "Delete", title: "Remove this tag", removes: this.picked, wide: true }] : [];
    return [...(this.item?.actions ?? []), ...extra, ...(this.spec?.actions ?? [])];
  }

  select(selection, item = null, picked = null) {
    Object.assign(this, { selection, item, picked, followUp: null, message: "" });
    this.onChange();
  }

  visit(item) {
    this.select(between(item.top_m, item.bottom_m), item);
    if (!this.log.probe.hidden) this.log.probeAt((item.top_m + item.bottom_m) / 2);
    this.log.frame(item);
  }

  step(by) {
    const at = this.items.indexOf(this.item);
    const to = at < 0 ? (this.items.find((item) => !this.isDone(item)) ?? this.items[0]) : this.items.at((at + by) % this.items.length);
    if (to) this.visit(to);
  }

  advance() {
    const at = this.items.indexOf(this.item);
    const next = [...this.items.slice(at + 1), ...this.items.slice(0, at + 1)].find((item) => !this.isDone(item));
    if (next) this.visit(next);
    else this.select(null);
  }

  // Whole metres or feet, as people quote them.
  snap(depth_m) {
    return +(Math.round(depth_m / this.log.metres) * this.log.metres).toFixed(9); // as the store rounds
  }

  click({ track, depth_m }) {
    const band = this.bandAt(track, depth_m);
    const item = this.items.find((each) => each.top_m <= depth_m && depth_m < each.bottom_m);
    if (band?.edit) this.select(between(band.top_m, band.bottom_m), null, band);
    else if (band?.colour && item && track !== this.spec.layer) this.select(between(item.top_m, item.bottom_m), item);
    else if (band?.colour) this.select(between(band.top_m, band.bottom_m));
    else this.log.probeAt(depth_m);
  }

  act(action) {
    if (!this.context.author) return this.say("Type your name at the top of the page first. It signs your work.");
    if (action.removes) {
      this.post({ op: "undo", target: action.removes.edit });
      return this.select(null);
    }
    if (!this.selection) return this.say("Drag a range on the log first, or type its top and bottom.");
    const { selection, item } = this;
    if (action.edit) this.apply(action, selection, item);
    if (item) this.finished.add(this.name(item));
    this.note = "";
    if (action.then?.length) {
      this.followUp = action;
      this.onChange();
    } else if (item) this.advance();
    else this.moveOn(selection);
  }

  moveOn() {
    this.select(null);
  }

  apply({ edit, track, colour, text }, selection, item = null) {
    const shown = { track, colour, text, hatched: this.unsure };
    this.post({ ...edit, ...selection, note: this.note, unsure: this.unsure, shown }, { selection, item });
  }

  post(edit, place = {}) {
    const token = this.link.post({ ...edit, ...this.context });
    if (edit.op === "page") return;
    // To take back a removal is to redo the tag.
    const [back, forth] = edit.op === "undo" ? ["redo", "undo"] : ["undo", "redo"];
    this.done.push({ token, target: edit.target ?? token, back, forth, shown: edit.shown, ...place });
    this.undone = this.undone.filter((step) => this.link.outbox.some(({ token }) => token === step.token));
    this.undone.forEach((step) => (step.dropped = true));
  }

  get canRedo() {
    return this.undone.length > 0 && !this.undone.at(-1).dropped;
  }

  undo() {
    const step = this.done.pop();
    if (!step) return;
    this.undone.push(step);
    this.link.post({ op: step.back, target: step.target, ...this.context });
    if (step.item) this.finished.delete(this.name(step.item));
    this.select(step.selection ?? null, this.items.find((item) => step.item && this.name(item) === this.name(step.item)));
    if (step.selection && !overlap(step.selection, this.log.view)) this.log.frame(step.selection);
  }

  redo() {
    if (!this.canRedo) return;
    const step = this.undone.pop();
    this.done.push(step);
    this.link.post({ op: step.forth, target: step.target, shown: step.shown, ...step.selection, ...this.context });
    this.select(null);
  }

  refused(token, message) {
    this.done = this.done.filter((step) => step.token !== token);
    this.say(`Not saved: ${message}`);
  }

  say(message) {
    this.message = message;
    this.onChange();
  }
}
