// What the interpreter does on the log: select a range, step through a list, and act on it. The page decides what the
// list and the actions are; see `Tool` in scene.py.
import { between, overlap } from "./intervals.js";

/** @import { Link } from "./link.js" */
/** @import { Log } from "./log.js" */
/** @import { Action, Answer, Band, Edit, Interval, Item, Place, ScenePart, Step, ToolSpec } from "./types.js" */

export class Tool {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  /** @type {Set<string>} */
  finished = new Set();
  /** @type {Interval | null} */
  selection = null;
  /** @type {Item | null} */
  item = null;
  /** @type {Band | null} */
  picked = null;
  /** @type {Action | null} */
  followUp = null;
  /** @type {ScenePart["bands"] | null} */
  bands = null;
  /** @type {ToolSpec | null} */
  spec = null;
  context = { case: "", author: "", shifts_m: {} };
  unsure = false;
  message = "";
  note = "";

  /**
   * @param {Log} log
   * @param {Link} link
   * @param {() => void} onChange
   */
  constructor(log, link, onChange) {
    this.log = log;
    this.link = link;
    this.onChange = onChange;
  }

  /**
   * @param {ScenePart} scene
   * @param {Answer} data
   */
  load({ bands, tool, shifts_m }, data) {
    this.bands = bands;
    this.spec = tool;
    this.context = { case: data.case, author: data.author, shifts_m };
    this.item = this.items.find((item) => this.selection && this.name(item) === this.name(this.selection)) ?? null;
  }

  get items() {
    return this.spec?.items ?? [];
  }

  /** The position of the current item in the list, or -1. */
  get itemIndex() {
    return this.item ? this.items.indexOf(this.item) : -1;
  }

  /** @param {Interval} interval */
  name({ top_m, bottom_m }) {
    return `${top_m} ${bottom_m}`;
  }

  /** @param {Item} item */
  isDone(item) {
    return item.done || this.finished.has(this.name(item));
  }

  /**
   * The stored bands, with the edits that are still on their way laid over them.
   * @param {string | undefined} track
   * @returns {Band[]}
   */
  bandsOf(track) {
    const undone = new Set(this.undone.map(({ target }) => target));
    const waiting = this.link.outbox.filter(
      (edit) => edit.shown && edit.shown.track === track && edit.case === this.context.case,
    );
    const shown = waiting.filter(({ token, target }) => !undone.has(target ?? token));
    return [
      ...(this.bands?.[track ?? ""] ?? []),
      ...shown.map(({ top_m = 0, bottom_m = 0, shown }) => ({ top_m, bottom_m, ...shown })),
    ];
  }

  /**
   * @param {string | undefined} track
   * @param {number} depth_m
   */
  bandAt(track, depth_m) {
    return this.bandsOf(track).findLast((band) => band.top_m <= depth_m && depth_m < band.bottom_m);
  }

  /** @returns {Action[]} */
  get actions() {
    if (this.followUp) return this.followUp.then ?? [];
    const extra = this.picked?.edit
      ? [{ key: "Delete", title: "Remove this tag", removes: this.picked, wide: true }]
      : [];
    return [...(this.item?.actions ?? []), ...extra, ...(this.spec?.actions ?? [])];
  }

  /**
   * @param {Interval | null} selection
   * @param {Item | null} item
   * @param {Band | null} picked
   */
  select(selection, item = null, picked = null) {
    this.selection = selection;
    this.item = item;
    this.picked = picked;
    this.followUp = null;
    this.message = "";
    this.onChange();
  }

  /** @param {Item} item */
  visit(item) {
    this.select(between(item.top_m, item.bottom_m), item);
    if (!this.log.probe.hidden) this.log.probeAt((item.top_m + item.bottom_m) / 2);
    this.log.frame(item);
  }

  /** @param {number} by */
  step(by) {
    const at = this.itemIndex;
    const to =
      at < 0
        ? (this.items.find((item) => !this.isDone(item)) ?? this.items[0])
        : this.items.at((at + by) % this.items.length);
    if (to) this.visit(to);
  }

  advance() {
    const at = this.itemIndex;
    const next = [...this.items.slice(at + 1), ...this.items.slice(0, at + 1)].find((item) => !this.isDone(item));
    if (next) this.visit(next);
    else this.select(null);
  }

  /**
   * Whole metres or feet, as people quote them.
   * @param {number} depth_m
   */
  snap(depth_m) {
    return +(Math.round(depth_m / this.log.metres) * this.log.metres).toFixed(9); // as the store rounds
  }

  /** @param {Place} place */
  click({ track, depth_m }) {
    const band = this.bandAt(track, depth_m);
    const item = this.items.find((each) => each.top_m <= depth_m && depth_m < each.bottom_m);
    if (band?.edit) this.select(between(band.top_m, band.bottom_m), null, band);
    else if (band?.colour && item && track !== this.spec?.layer) this.select(between(item.top_m, item.bottom_m), item);
    else if (band?.colour) this.select(between(band.top_m, band.bottom_m));
    else this.log.probeAt(depth_m);
  }

  /** @param {Action} action */
  act(action) {
    if (!this.context.author) return this.say("Type your name at the top of the page first. It signs your work.");
    if (action.removes) {
      this.post({ op: "undo", target: action.removes.edit });
      return this.select(null);
    }
    if (!this.selection) return this.say("Drag a range on the log first, or type its top and bottom.");
    const { selection, item } = this;
    this.apply(action, selection, item);
    if (item) this.finished.add(this.name(item));
    this.note = "";
    if (action.then?.length) {
      this.followUp = action;
      this.onChange();
    } else if (item) this.advance();
    else this.moveOn(selection);
  }

  /** @param {Interval} _selection */
  moveOn(_selection) {
    this.select(null);
  }

  /**
   * @param {Action} action
   * @param {Interval} selection
   * @param {Item | null} item
   */
  apply({ edit, track, colour, text }, selection, item = null) {
    if (!edit) return;
    const shown = { track, colour, text, hatched: this.unsure };
    this.post({ ...edit, ...selection, note: this.note, unsure: this.unsure, shown }, { selection, item });
  }

  /**
   * @param {Edit} edit
   * @param {Pick<Step, "selection" | "item">} place
   */
  post(edit, place = {}) {
    const token = this.link.post({ ...edit, ...this.context });
    if (edit.op === "page") return;
    // To take back a removal is to redo the tag.
    const [back, forth] = edit.op === "undo" ? ["redo", "undo"] : ["undo", "redo"];
    this.done.push({ token, target: edit.target ?? token, back, forth, shown: edit.shown, ...place });
    this.undone = this.undone.filter((step) => this.link.outbox.some(({ token }) => token === step.token));
    for (const step of this.undone) step.dropped = true;
  }

  get canRedo() {
    return this.undone.length > 0 && !this.undone.at(-1)?.dropped;
  }

  undo() {
    const step = this.done.pop();
    if (!step) return;
    this.undone.push(step);
    this.link.post({ op: step.back, target: step.target, ...this.context });
    if (step.item) this.finished.delete(this.name(step.item));
    this.select(
      step.selection ?? null,
      this.items.find((item) => step.item && this.name(item) === this.name(step.item)),
    );
    if (step.selection && !overlap(step.selection, this.log.view)) this.log.frame(step.selection);
  }

  redo() {
    const step = this.canRedo && this.undone.pop();
    if (!step) return;
    this.done.push(step);
    this.link.post({ op: step.forth, target: step.target, shown: step.shown, ...step.selection, ...this.context });
    this.select(null);
  }

  /**
   * @param {string} token
   * @param {string} message
   */
  refused(token, message) {
    this.done = this.done.filter((step) => step.token !== token);
    this.say(`Not saved: ${message}`);
  }

  /** @param {string} message */
  say(message) {
    this.message = message;
    this.onChange();
  }
}
