// What the interpreter does on the log: select a range, step through a list, and act on it. The page decides what the
// list and the actions are; see `Tool` in scene.py.
import { between, itemId, overlap, thickness } from "./intervals.js";
import { Pen } from "./pen.js";
import { GO_TO_STEP, replay } from "./steps.js";

/** @import { Link } from "./link.js" */
/** @import { Log } from "./log.js" */
/** @import { Action, Band, Edit, Interval, Item, Place, Point, ScenePart, Setup, Step, ToolSpec } from "./types.js" */

const NO_NAME = "Type your name at the top of the page first. It signs your work.";
const ONLY_PASSED = "Your save changed nothing that can be undone or redone, so this only steps past it";

export class Tool {
  /** @type {Step[]} */
  storedSteps = [];
  /** @type {Map<Step["id"], Edit["shown"]>} How the steps made here were drawn, so that a redo shows at once too. */
  looks = new Map();
  /** @type {Map<string, string>} The typed notes, by the id of their item. That of any other range is under "". */
  notes = new Map();
  /** @type {Interval | null} */
  selection = null;
  /** @type {Item | null} */
  item = null;
  /** @type {Band | null} */
  picked = null;
  /** @type {(Action & { step?: string }) | null} The action whose `then` is on offer, and the step that it began. */
  followUp = null;
  /** @type {ScenePart["bands"] | null} */
  bands = null;
  /** @type {ToolSpec | null} */
  spec = null;
  context = { case_id: 0, viewer: "", on_page: "", author: "", person: "", shifts_m: {} };
  /** The page's choices, as in its address. */
  choices = "";
  /** The step that removes a tag. Only the server knows whether a label goes with it, so its summary is shown. */
  removal = "";
  /** @type {"" | "stored" | "refused"} What became of the last edit, once the outbox is empty. */
  outcome = "";
  pen = new Pen();
  unsure = false;
  message = "";
  notice = "";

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
   * @param {Setup} data
   */
  load({ bands, tool, shifts_m, steps }, data) {
    this.bands = bands;
    this.spec = tool;
    const { case_id, key: viewer, on_page, author, person } = data;
    this.context = { case_id, viewer, on_page, author, person, shifts_m };
    this.choices = data.link;
    this.storedSteps = steps;
    const removed = steps.find(({ id }) => id === this.removal);
    if (removed) Object.assign(this, { notice: removed.summary, removal: "" });
    this.item = this.picked ? null : this.itemAt(this.selection);
  }

  get items() {
    return this.spec?.items ?? [];
  }

  /** The items that lie in this case. */
  get itemsHere() {
    return this.items.filter((item) => !item.elsewhere);
  }

  /** The position of the current item in the list, or -1. */
  get itemIndex() {
    return this.item ? this.items.indexOf(this.item) : -1;
  }

  get note() {
    return this.notes.get(this.item ? itemId(this.item) : "") ?? "";
  }

  set note(text) {
    this.notes.set(this.item ? itemId(this.item) : "", text);
    this.outcome = ""; // what is typed is not saved
    this.onChange();
  }

  /** The track that this tool's actions tag, if they do. */
  get tagTrack() {
    return this.spec?.actions.find(({ edit }) => edit?.op === "tag" || edit?.op === "confirm")?.track;
  }

  /** The tags in the selection. Their names and notes are shown, so that nobody tags over them unawares. */
  get selectedTags() {
    const { selection, picked } = this;
    if (picked) return [picked];
    return this.bandsOf(this.tagTrack).filter((band) => band.colour && selection && overlap(band, selection));
  }

  /** Stores the note with the tags of the selection. Where there are none, it waits for the next tag. */
  storeNote() {
    const { selection, note } = this;
    if (!this.tagTrack || !selection || !note.trim()) return;
    if (!this.context.author) return this.say(NO_NAME);
    const isTagged = this.selectedTags.length > 0;
    if (isTagged) this.post({ op: "note", ...selection, note });
    if (isTagged && !this.item) this.notes.delete("");
    this.notice = isTagged ? "" : "The note is stored when you tag these depths.";
    this.onChange();
  }

  /** @param {Interval | null} interval */
  itemAt(interval) {
    return (interval && this.itemsHere.find((item) => itemId(item) === itemId(interval))) ?? null;
  }

  /** @param {number} depth_m */
  itemAround(depth_m) {
    return this.itemsHere.find((item) => item.top_m <= depth_m && depth_m < item.bottom_m);
  }

  /** This viewer's edits that the server has not stored yet. */
  get waiting() {
    return this.link.outbox.filter((edit) => edit.viewer === this.context.viewer);
  }

  get steps() {
    const onThisPage = this.link.outbox.filter((edit) => edit.on_page === this.context.on_page);
    return replay(this.storedSteps, onThisPage);
  }

  /** The waiting edits of a range, less those that have been taken back again. */
  get waitingMarks() {
    const marks = this.waiting.filter((edit) => edit.shown && edit.op !== "page");
    const done = new Set(marks.length ? this.steps.done.map(({ id }) => id) : []);
    return marks
      .filter(({ token, step }) => done.has(step ?? token))
      .map(({ top_m = 0, bottom_m = 0, shown }) => ({ top_m, bottom_m, ...shown }));
  }

  /** The items that are stored as done, or about to be. */
  get doneItems() {
    const marked = new Set(this.waitingMarks.map(itemId));
    return new Set(this.items.filter((item) => item.done || (!item.elsewhere && marked.has(itemId(item)))));
  }

  /**
   * The stored bands, with the edits that are still on their way laid over them.
   * @param {string | undefined} track
   * @returns {Band[]}
   */
  bandsOf(track) {
    return [...(this.bands?.[track ?? ""] ?? []), ...this.waitingMarks.filter((mark) => mark.track === track)];
  }

  /**
   * @param {string | undefined} track
   * @param {number} depth_m
   * @param {number} share How far across the track.
   */
  bandAt(track, depth_m, share = 0.5) {
    return this.bandsOf(track).findLast(
      ({ top_m, bottom_m, left = 0, right = 1 }) =>
        top_m <= depth_m && depth_m < bottom_m && left <= share && share <= right,
    );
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
    this.pen = new Pen();
    this.message = this.notice = "";
    this.onChange();
  }

  /**
   * Adds a point to the curve that is being drawn, and selects what that spans.
   * @param {Point} point
   * @param {number} [from_m]
   */
  draw(point, from_m) {
    const { pen } = this;
    pen.add(point, from_m);
    this.select(pen.range);
    this.pen = pen;
    this.onChange();
  }

  /** @param {Item} item */
  visit(item) {
    if (item.elsewhere) {
      // Nothing is selected until the other case is open, so that a key cannot act on a depth that nobody has seen.
      this.select(null);
      this.post({ op: "page", name: item.elsewhere, ...between(item.top_m, item.bottom_m), note: "" });
      return;
    }
    this.select(between(item.top_m, item.bottom_m), item);
    if (!this.log.probe.hidden) this.log.probeAt((item.top_m + item.bottom_m) / 2);
    this.log.frame(item);
  }

  /**
   * Chooses the item that a link names. A link that gives only depths chooses the item at their middle.
   * @param {Setup} link
   */
  open({ item: id, start }) {
    const middle_m = start ? (start.top_m + start.bottom_m) / 2 : Number.NaN;
    const atMiddle = (/** @type {Item} */ item) =>
      item.top_m <= middle_m && middle_m < item.bottom_m && thickness(item) < thickness(this.log.view);
    const item = this.itemsHere.find((each) => (id ? itemId(each) === id : !this.spec?.layer && atMiddle(each)));
    if (item && start) this.select(between(item.top_m, item.bottom_m), item);
    else if (item) this.visit(item);
    else if (id) this.say("What this link points to is no longer in the list. Nothing is selected.");
    else if (!start && this.spec?.counts_done) this.step(1);
  }

  /** @param {number} by */
  step(by) {
    const [at, done] = [this.itemIndex, this.doneItems];
    const to =
      at < 0
        ? (this.items.find((item) => !done.has(item)) ?? this.items[0])
        : this.items.at((at + by) % this.items.length);
    if (to) this.visit(to);
  }

  advance() {
    const [at, done] = [this.itemIndex, this.doneItems];
    const next = [...this.items.slice(at + 1), ...this.items.slice(0, at + 1)].find((item) => !done.has(item));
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
  click({ track, depth_m, share }) {
    const band = this.bandAt(track, depth_m, share);
    const item = this.itemAround(depth_m);
    if (band?.edit) this.select(between(band.top_m, band.bottom_m), null, band);
    else if (band?.colour && item && track !== this.spec?.layer) this.select(between(item.top_m, item.bottom_m), item);
    else if (band?.colour) this.select(between(band.top_m, band.bottom_m));
    else this.log.probeAt(depth_m);
  }

  /** @param {Action} action */
  act(action) {
    const onlyLooks = action.edit?.only_looks;
    if (!this.context.author && !onlyLooks) return this.say(NO_NAME);
    const { selection, item } = this;
    if (action.edit?.drawn && !this.pen.range) return this.say("Click two or more points along the curve first.");
    if (!selection) return this.say("Drag a range on the log first, or type its top and bottom.");
    if (action.removes) {
      this.removal = this.post({ op: "remove", target: action.removes.edit, ...selection });
      return this.select(null);
    }
    const step = this.apply(action, selection);
    if (onlyLooks) return this.onChange();
    this.notes.delete("");
    if (action.then?.length) {
      this.followUp = { ...action, step };
      this.onChange();
    } else if (item) this.advance();
    else this.moveOn(selection);
  }

  /** @param {Interval} _selection */
  moveOn(_selection) {
    this.select(null);
  }

  /**
   * Returns the token of the action's edit, if it has one.
   * @param {Action} action
   * @param {Interval} selection
   */
  apply({ edit, track, colour, text }, selection) {
    if (!edit) return undefined;
    const shown = { track, colour, text, hatched: this.unsure };
    const step = this.followUp?.step;
    const axis = this.log.tracks.find(({ title }) => title === this.spec?.pen)?.axes[0];
    const drawn = edit.drawn && axis ? { points: this.pen.values(axis) } : {};
    const token = this.post({ ...edit, ...drawn, ...selection, note: this.note, unsure: this.unsure, shown, step });
    this.looks.set(token, shown);
    return token;
  }

  /** @param {Edit} edit */
  post(edit) {
    if (edit.op !== "page") this.outcome = "stored";
    const { top_m, bottom_m } = edit;
    const item = this.item ? itemId(this.item) : "";
    const place = { viewer: this.context.viewer, link: this.choices, top_m, bottom_m, item };
    return this.link.post({ place, ...edit, ...this.context });
  }

  undo() {
    this.turn(this.steps.done.at(-1), "take_back", "Undo");
  }

  redo() {
    this.turn(this.steps.undone.at(-1), "bring_back", "Redo");
  }

  /**
   * Takes a step back or brings it back, and shows where. One that is taken back is selected, to be done anew.
   * @param {Step | undefined} step
   * @param {string} op
   * @param {string} title
   */
  turn(step, op, title) {
    if (!step) return;
    const { place } = step;
    const isHere = place.viewer === this.context.viewer;
    const { top_m, bottom_m } = place;
    const range = !isHere || top_m === undefined || bottom_m === undefined ? null : between(top_m, bottom_m);
    const notice = step.summary ? `${title}: ${step.summary}` : ONLY_PASSED;
    const isLeaving = this.waiting.some((edit) => edit.op === "page");
    this.post({ op, step: step.id, ...range, shown: op === "bring_back" ? this.looks.get(step.id) : undefined });
    if (step.summary && (!isHere || isLeaving)) this.post({ op: "page", name: GO_TO_STEP, place, note: notice });
    if (op === "take_back") this.select(range, this.itemAt(range));
    else this.select(null);
    if (range && !overlap(range, this.log.view)) this.log.frame(range);
    this.notice = notice;
    this.onChange();
  }

  refused() {
    this.outcome = "refused";
    this.notice = "";
  }

  dismiss() {
    this.link.refusals = [];
    this.say("");
  }

  /** @param {string} message */
  say(message) {
    this.message = message;
    this.onChange();
  }
}
