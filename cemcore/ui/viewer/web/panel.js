// The panel beside the log, and the legend and keys beneath it.
import { dropFocus, element, find, swatch } from "./dom.js";
import { overlap } from "./intervals.js";
import { SILENT } from "./link.js";

/** @import { Tool } from "./tool.js" */
/** @import { Action, Interval, Swatch, ToolSpec } from "./types.js" */

const LISTED_ITEMS = 200;
const LISTED_TAGS = 6;
const LISTED_REFUSALS = 3;
const OUTCOMES = { "": "", stored: "✓ Saved", refused: "Not saved" };
/** @type {Record<string, string>} */
const KEY_NAMES = { Delete: "Del", Escape: "Esc" };

export class Panel {
  /** @type {Interval | null} */
  shownSelection = null;
  /** @type {Map<HTMLElement, string>} */
  signatures = new Map();

  /**
   * @param {HTMLElement} root
   * @param {Tool} tool
   */
  constructor(root, tool) {
    this.tool = tool;
    this.log = tool.log;
    this.link = tool.link;
    this.panel = find(root, ".cc-panel", HTMLElement);
    this.place = find(root, ".cc-place", HTMLElement);
    this.lines = find(root, ".cc-lines", HTMLElement);
    this.range = find(root, ".cc-range", HTMLElement);
    this.top = find(root, ".cc-top", HTMLInputElement);
    this.bottom = find(root, ".cc-bottom", HTMLInputElement);
    this.unit = find(root, ".cc-unit", HTMLElement);
    this.note = find(root, ".cc-note", HTMLInputElement);
    this.prompt = find(root, ".cc-prompt", HTMLElement);
    this.actions = find(root, ".cc-actions", HTMLElement);
    this.history = find(root, ".cc-history", HTMLElement);
    this.undo = find(root, ".cc-undo", HTMLButtonElement);
    this.redo = find(root, ".cc-redo", HTMLButtonElement);
    this.status = find(root, ".cc-status", HTMLElement);
    this.notice = find(root, ".cc-notice", HTMLElement);
    this.alert = find(root, ".cc-alert", HTMLElement);
    this.remark = find(root, ".cc-remark", HTMLElement);
    this.items = find(root, ".cc-items", HTMLElement);
    this.legend = find(root, ".cc-legend", HTMLElement);
    this.keys = find(root, ".cc-keys", HTMLElement);
    this.previous = find(root, ".cc-previous", HTMLButtonElement);
    this.next = find(root, ".cc-next", HTMLButtonElement);
    this.stepper = find(root, ".cc-card > .cc-row", HTMLElement);
    this.unit.textContent = this.log.unit;
    this.previous.onclick = () => tool.step(-1);
    this.next.onclick = () => tool.step(1);
    this.undo.onclick = () => tool.undo();
    this.redo.onclick = () => tool.redo();
    this.alert.onclick = () => tool.dismiss();
    this.note.oninput = () => {
      tool.note = this.note.value;
    };
    this.top.onchange = this.bottom.onchange = () => this.typed();
    // A clicked button must not take the focus, or Enter would press it again.
    this.panel.onmousedown = (event) => {
      if (!(event.target instanceof Element && event.target.closest("button"))) return;
      event.preventDefault();
      dropFocus();
    };
    this.panel.onkeydown = (event) => {
      if (!(event.target instanceof HTMLInputElement) || !["Enter", "Escape"].includes(event.key)) return;
      event.stopPropagation();
      if (event.target === this.top && event.key === "Enter") this.bottom.select();
      else event.target.blur();
      if (event.target === this.note && event.key === "Enter") tool.storeNote();
    };
  }

  typed() {
    const [top_m, bottom_m] = [this.top, this.bottom].map((input) => input.valueAsNumber * this.log.metres);
    const typing = this.range.contains(document.activeElement) && document.activeElement !== this.bottom;
    if (Number.isNaN(top_m + bottom_m)) return;
    const inside = overlap({ top_m, bottom_m }, this.log.extent);
    this.tool.selection = this.tool.item = this.shownSelection = null;
    if (!inside)
      return this.tool.say(typing ? "" : `Type a top and a deeper bottom within ${this.log.range(this.log.extent)}.`);
    const selection = {
      top_m: Math.max(top_m, this.log.extent.top_m),
      bottom_m: Math.min(bottom_m, this.log.extent.bottom_m),
    };
    this.tool.select(selection);
    if (!overlap(selection, this.log.view)) this.log.frame(selection);
  }

  /**
   * @param {Swatch[]} legend
   * @param {string[][]} keys
   */
  load(legend, keys) {
    /** @param {string} name */
    const group = (name) =>
      legend.filter((each) => each.group === name).map((each) => element("span", {}, swatch(each), each.title));
    const names = new Set(legend.map((each) => each.group));
    this.legend.replaceChildren(
      ...[...names].map((name) => element("div", {}, element("b", {}, name), ...group(name))),
    );
    this.keys.replaceChildren(...keys.map(([key, what]) => element("span", {}, element("kbd", {}, key), ` ${what}`)));
  }

  draw() {
    const { spec, selection, followUp, actions } = this.tool;
    this.panel.hidden = !spec;
    if (!spec) return;
    this.drawItems(spec);
    if (selection !== this.shownSelection) {
      this.shownSelection = selection;
      const rounded = (/** @type {number} */ depth_m) => `${+(depth_m / this.log.metres).toFixed(1)}`;
      this.top.value = selection ? rounded(selection.top_m) : "";
      this.bottom.value = selection ? rounded(selection.bottom_m) : "";
    }
    this.range.hidden = !spec.actions.length;
    this.history.hidden = !spec.actions.some((action) => action.track);
    Object.assign(this.note, { hidden: !spec.note || Boolean(followUp), placeholder: spec.note });
    if (this.note.value !== this.tool.note) this.note.value = this.tool.note;
    this.prompt.textContent = followUp?.prompt ?? (this.tool.unsure ? "Marking as unsure (U to stop)" : "");
    this.refill(this.actions, actions, () => actions.filter(({ title }) => title).map((action) => this.button(action)));
    this.notice.textContent = this.tool.notice;
    const { done, undone } = this.tool.steps;
    Object.assign(this.undo, { disabled: !done.length, title: `Ctrl+Z ${done.at(-1)?.summary ?? ""}` });
    Object.assign(this.redo, { disabled: !undone.length, title: `Ctrl+Y ${undone.at(-1)?.summary ?? ""}` });
    this.drawStatus();
  }

  /**
   * A button that is replaced between press and release loses its click, so only real changes are drawn.
   * Returns whether the content had changed.
   * @param {HTMLElement} parent
   * @param {unknown} content
   * @param {() => Node[]} build
   */
  refill(parent, content, build) {
    const signature = JSON.stringify(content);
    if (this.signatures.get(parent) === signature) return false;
    parent.replaceChildren(...build());
    this.signatures.set(parent, signature);
    return true;
  }

  /** @param {Action} action */
  button(action) {
    const className = [action.key === "Enter" && "cc-suggested", (action.wide || action.key === "Enter") && "cc-wide"];
    const node = element("button", { className: className.filter(Boolean).join(" "), title: action.about ?? "" });
    if (action.key)
      node.append(element("kbd", {}, KEY_NAMES[action.key] ?? action.key.replace(/^.$/, (key) => key.toUpperCase())));
    node.append(...(action.colour ? [swatch(action)] : []), action.title);
    // The item's own action under the same key comes first, for the button as for the key.
    node.onclick = () =>
      this.tool.act((action.key && this.tool.actions.find(({ key }) => key === action.key)) || action);
    return node;
  }

  /** @param {ToolSpec} spec */
  drawItems(spec) {
    const { items, item, doneItems } = this.tool;
    const [at, left] = [this.tool.itemIndex, items.length - doneItems.size];
    this.stepper.hidden = !items.length;
    this.remark.textContent = spec.remark;
    this.place.textContent = `${spec.items_title}: ${item ? `${at + 1} of ` : ""}${items.length}${spec.counts_done ? `, ${left} to do` : ""}`;
    const heading = item && element("b", {}, swatch(item), ` ${this.log.range(item)}: ${item.title}`);
    const tags = new Set(this.tool.selectedTags.flatMap(({ about }) => about?.split("\n") ?? []));
    const lines = [...(item?.lines ?? (tags.size ? [] : [spec.hint])), ...[...tags].slice(0, LISTED_TAGS)];
    this.lines.replaceChildren(...(heading ? [heading] : []), ...lines.map((line) => element("div", {}, line)));

    const first = Math.max(0, at - LISTED_ITEMS / 2);
    const listed = items.slice(first, first + LISTED_ITEMS);
    const classes = listed.map(
      (each) => `${each === item ? "cc-current" : ""} ${doneItems.has(each) ? "cc-done" : ""}`,
    );
    const changed = this.refill(
      this.items,
      [classes, listed.map((each) => [each.top_m, each.title, each.colour])],
      () =>
        listed.map((each, index) => {
          const onclick = () => this.tool.visit(this.tool.items[first + index]);
          const text = `${this.log.range(each)} · ${each.title}`;
          return element("li", {}, element("button", { className: classes[index], onclick }, swatch(each), text));
        }),
    );
    const current = changed && this.items.querySelector(".cc-current");
    if (current instanceof HTMLElement) this.items.scrollTop = current.offsetTop - this.items.clientHeight / 3;
  }

  drawStatus() {
    const waiting = this.link.outbox.length;
    const stuck = this.link.trouble || (this.link.silent && SILENT);
    const changes = waiting === 1 ? "1 change is" : `${waiting} changes are`;
    const { outcome, message } = this.tool;
    const refusals = this.link.refusals.map(({ top_m, bottom_m, reason }) => {
      const where = top_m === undefined || bottom_m === undefined ? "" : ` at ${this.log.range({ top_m, bottom_m })}`;
      return `Not saved${where}: ${reason}`;
    });
    this.status.textContent = !waiting ? OUTCOMES[outcome] : stuck ? "Not saved" : "Saving…";
    this.status.classList.toggle("cc-waiting", waiting > 0 || outcome === "refused");
    const unsaved = waiting ? ` ${changes} not saved. Keep this tab open, and it will go on trying.` : "";
    const more = refusals.length > LISTED_REFUSALS && `Nor were ${refusals.length - LISTED_REFUSALS} more.`;
    const lines = [stuck && stuck + unsaved, ...refusals.slice(0, LISTED_REFUSALS), more, message];
    this.alert.textContent = lines.filter(Boolean).join("\n");
  }
}
