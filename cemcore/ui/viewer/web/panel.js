// The panel beside the log, and the legend and keys beneath it.
const LISTED_ITEMS = 200;
const KEY_NAMES = { Delete: "Del", Escape: "Esc" };

class Panel {
  constructor(root, tool) {
    Object.assign(this, { tool, log: tool.log, link: tool.link });
    const parts = "panel card place lines range top bottom unit note prompt actions history undo redo status alert items legend keys previous next";
    for (const name of parts.split(" ")) this[name] = root.querySelector(`.cc-${name}`);
    this.unit.textContent = this.log.unit;
    this.previous.onclick = () => tool.step(-1);
    this.next.onclick = () => tool.step(1);
    this.undo.onclick = () => tool.undo();
    this.redo.onclick = () => tool.redo();
    this.note.oninput = () => (tool.note = this.note.value);
    this.top.onchange = this.bottom.onchange = () => this.typed();
    // A clicked button must not take the focus, or Enter would press it again.
    this.panel.onmousedown = (event) => event.target.closest("button") && (event.preventDefault(), document.activeElement.blur());
    this.panel.onkeydown = (event) => {
      if (event.target.tagName !== "INPUT" || !["Enter", "Escape"].includes(event.key)) return;
      event.stopPropagation();
      if (event.target === this.top && event.key === "Enter") this.bottom.select();
      else event.target.blur();
    };
  }

  typed() {
    const [top_m, bottom_m] = [this.top, this.bottom].map((input) => input.valueAsNumber * this.log.metres);
    const typing = this.range.contains(document.activeElement) && document.activeElement !== this.bottom;
    if (Number.isNaN(top_m + bottom_m)) return;
    const inside = overlap({ top_m, bottom_m }, this.log.extent);
    this.tool.selection = this.tool.item = this.shownSelection = null;
    if (!inside) return this.tool.say(typing ? "" : `Type a top and a deeper bottom within ${this.log.range(this.log.extent)}.`);
    this.tool.select({ top_m: Math.max(top_m, this.log.extent.top_m), bottom_m: Math.min(bottom_m, this.log.extent.bottom_m) });
    if (!overlap(this.tool.selection, this.log.view)) this.log.frame(this.tool.selection);
  }

  load(legend, keys) {
    const group = (name) => legend.filter((each) => each.group === name).map((each) => element("span", {}, swatch(each), each.title));
    const names = new Set(legend.map((each) => each.group));
    this.legend.replaceChildren(...[...names].map((name) => element("div", {}, element("b", {}, name), ...group(name))));
    this.keys.replaceChildren(...keys.map(([key, what]) => element("span", {}, element("kbd", {}, key), ` ${what}`)));
  }

  draw() {
    const { spec, selection, followUp, actions } = this.tool;
    this.panel.hidden = !spec;
    if (!spec) return;
    this.drawItems();
    if (selection !== this.shownSelection) {
      this.shownSelection = selection;
      for (const [input, depth_m] of [[this.top, selection?.top_m], [this.bottom, selection?.bottom_m]]) {
        input.value = selection ? +(depth_m / this.log.metres).toFixed(1) : "";
      }
    }
    this.range.hidden = !spec.actions.length;
    this.history.hidden = ![...spec.actions].some((action) => action.track);
    Object.assign(this.note, { hidden: !spec.note || Boolean(followUp), placeholder: spec.note });
    if (this.note.value !== this.tool.note) this.note.value = this.tool.note;
    this.prompt.textContent = followUp?.prompt ?? (this.tool.unsure ? "Marking as unsure (U to stop)" : "");
    this.refill(this.actions, actions, () => actions.filter(({ title }) => title).map((action) => this.button(action)));
    this.undo.disabled = !this.tool.done.length;
    this.redo.disabled = !this.tool.canRedo;
    this.drawStatus();
  }

  // A button that is replaced between press and release loses its click, so only real changes are drawn.
  refill(parent, content, build) {
    const signature = JSON.stringify(content);
    if (parent.signature !== signature) parent.replaceChildren(...build());
    parent.signature = signature;
  }

  button(action) {
    const className = [action.key === "Enter" && "cc-suggested", (action.wide || action.key === "Enter") && "cc-wide"];
    const node = element("button", { className: className.filter(Boolean).join(" "), title: action.about ?? "" });
    if (action.key) node.append(element("kbd", {}, KEY_NAMES[action.key] ?? action.key.replace(/^.$/, (key) => key.toUpperCase())));
    node.append(...(action.colour ? [swatch(action)] : []), action.title);
    // The item's own action under the same key comes first, for the button as for the key.
    node.onclick = () => this.tool.act((action.key && this.tool.actions.find(({ key }) => key === action.key)) || action);
    return node;
  }

  drawItems() {
    const { spec, items, item } = this.tool;
    const [at, left] = [items.indexOf(item), items.filter((each) => !this.tool.isDone(each)).length];
    this.place.parentElement.hidden = !items.length;
    this.place.textContent = `${spec.items_title}: ${item ? `${at + 1} of ` : ""}${items.length}${spec.counts_done ? `, ${left} to do` : ""}`;
    const heading = item && element("b", {}, swatch(item), ` ${this.log.range(item)}: ${item.title}`);
    const lines = item?.lines ?? (this.tool.picked ? [this.tool.picked.about] : [spec.hint]);
    this.lines.replaceChildren(...(heading ? [heading] : []), ...lines.map((line) => element("div", {}, line)));

    const first = Math.max(0, at - LISTED_ITEMS / 2);
    const listed = items.slice(first, first + LISTED_ITEMS);
    const classes = listed.map((each) => `${each === item ? "cc-current" : ""} ${this.tool.isDone(each) ? "cc-done" : ""}`);
    const before = this.items.signature;
    this.refill(this.items, [classes, listed.map((each) => [each.top_m, each.title])], () =>
      listed.map((each, index) => {
        const onclick = () => this.tool.visit(this.tool.items[first + index]);
        const text = `${this.log.range(each)} · ${each.title}`;
        return element("li", {}, element("button", { className: classes[index], onclick }, swatch(each), text));
      }),
    );
    const current = before !== this.items.signature && this.items.querySelector(".cc-current");
    if (current) this.items.scrollTop = current.offsetTop - this.items.clientHeight / 3;
  }

  drawStatus() {
    const waiting = this.link.outbox.length;
    const stuck = this.trouble || (this.link.silent && "The server is not answering.");
    const changes = waiting === 1 ? "1 change is" : `${waiting} changes are`;
    const idle = this.tool.done.length + this.tool.undone.length && !this.tool.message ? "✓ Saved" : "";
    this.status.textContent = !waiting ? idle : stuck ? "Not saved" : "Saving…";
    this.status.classList.toggle("cc-waiting", waiting > 0);
    const unsaved = waiting ? ` ${changes} not saved. Keep this tab open, and it will go on trying.` : "";
    this.alert.textContent = stuck ? stuck + unsaved : this.tool.message;
  }
}
