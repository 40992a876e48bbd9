// Correcting what was found on a print. Nothing is sent until the user asks for it to be read again, since that takes
// seconds. See print_editor.py for the server's half.
import { drag, element, find } from "./dom.js";
import { clamp } from "./intervals.js";
import { driftAt, Sheet } from "./sheet.js";

/** @import { Anchor, Given, PrintSetup, PrintTrack } from "./types.js" */

/** @typedef {PrintTrack & { given?: boolean }} Listed */

const GRIP_PX = 6;
const NARROWEST_COLUMNS = 20;
/** @type {PrintTrack} */
const UNTRACED = { role: "none", left: 0, right: 0, low: 0, high: 0, ink: null };

class Editor {
  /** @type {Anchor[]} */
  depths = [];
  /** @type {Listed[]} */
  tracks = [];
  /** @type {Listed | null} */
  chosen = null;
  picking = false;
  loaded = "";

  /**
   * @param {HTMLElement} root
   * @param {PrintSetup} setup
   * @param {(given: Given) => void} send
   */
  constructor(root, setup, send) {
    this.root = root;
    this.setup = setup;
    this.send = send;
    this.sheet = new Sheet(root, setup);
    this.unit = find(root, ".unit", HTMLSelectElement);
    this.untraced = find(root, ".untraced", HTMLInputElement);
    this.applyButton = find(root, ".apply", HTMLButtonElement);
    this.applyButton.onclick = () => this.apply();
    this.part(".reset").onclick = () => {
      this.send({ depth_at: [], tracks: [], depth_unit: null });
      this.loaded = "";
    };
    this.part(".add").onclick = () => this.addTrack();
    this.unit.onchange = this.untraced.onchange = () => this.changed();
    this.sheet.scroller.onscroll = () => this.draw();
    this.sheet.strips.onpointerdown = (event) => this.press(event);
    this.sheet.strips.onpointermove = (event) => {
      this.sheet.strips.style.cursor = !this.picking && this.gripAt(event) ? "ew-resize" : "";
    };
    let shown = false;
    new ResizeObserver(() => {
      if (!shown && this.section) this.sheet.show(this.section.top);
      shown ||= this.sheet.scale.y > 0;
      this.draw();
    }).observe(this.sheet.scroller);
  }

  get section() {
    return this.setup.sections.at(this.setup.main);
  }

  /** @param {string} selector */
  part(selector) {
    return find(this.root, selector, HTMLElement);
  }

  /** @param {PrintTrack} track */
  kind(track) {
    return this.setup.roles.find(({ role }) => role === track.role);
  }

  /**
   * Takes what the server has read. A run of the page that changes none of it leaves the user's work alone.
   * @param {PrintSetup} setup
   */
  load(setup) {
    if (this.loaded === JSON.stringify(setup)) return;
    this.loaded = JSON.stringify(setup);
    this.setup = setup;
    const found = this.section?.tracks ?? [];
    const given = setup.given.tracks.filter(({ role }) => role !== UNTRACED.role);
    /** @param {PrintTrack} track */
    const scaled = (track) => {
      const { low, high } = track.low === null ? (found.find(({ role }) => role === track.role) ?? track) : track;
      return low === high ? { ...track, low: null, high: null } : { ...track, low, high };
    };
    const others = found.filter(({ role }) => !given.some((each) => each.role === role));
    this.tracks = [...given.map((track) => ({ ...scaled(track), given: true })), ...others.map(scaled)];
    this.depths = structuredClone(setup.given.depth_at);
    this.chosen = null;
    this.unit.value = setup.given.depth_unit ?? this.section?.depth_unit ?? "";
    this.untraced.checked = given.length < setup.given.tracks.length;
    /** @type {(title: string, row: number) => HTMLElement} */
    const place = (title, row) => element("button", { onclick: () => this.sheet.show(row) }, title);
    const sections = setup.sections.map(({ title, top }, at) =>
      place(title || (at === setup.main ? "The log" : `Section ${at + 1}`), top),
    );
    this.part(".places").replaceChildren(place("Heading", 0), ...sections);
    this.list();
    this.sent();
  }

  /** @param {Listed} [track] The track that was changed, which is the user's from now on. */
  changed(track) {
    if (track) track.given = true;
    this.applyButton.disabled = false;
    this.part(".alert").textContent = "Your changes are not used until the print is read again.";
    this.draw();
  }

  apply() {
    const { depths } = this;
    if (depths.length === 1 || depths.some(({ depth }) => depth === null)) {
      this.part(".alert").textContent = "Give two or more depths, or none.";
      return;
    }
    const given = this.tracks.filter((track) => track.given).map(({ given: _, ...track }) => track);
    this.send({
      depth_at: depths,
      tracks: this.untraced.checked ? [UNTRACED] : given,
      depth_unit: this.unit.value || null,
    });
    this.sent();
  }

  sent() {
    this.applyButton.disabled = true;
    this.part(".alert").textContent = "";
  }

  // A new track starts as the widest lane between two ruled lines.
  addTrack() {
    const ruled = this.section?.edges ?? [];
    const edges = ruled.length > 1 ? ruled : [0.4 * this.sheet.width, 0.6 * this.sheet.width];
    const lanes = edges.slice(1).map((right, at) => ({ left: edges[at], right }));
    const [lane] = lanes.sort((a, b) => b.right - b.left - (a.right - a.left));
    const roles = ["amplitude", ...this.setup.roles.map(({ role }) => role)];
    const role = roles.find((each) => !this.tracks.some((track) => track.role === each)) ?? roles[0];
    this.chosen = { role, ...lane, low: null, high: null, ink: null };
    this.tracks.unshift(this.chosen);
    this.changed(this.chosen);
    this.list();
  }

  /**
   * Finds the edge of the chosen track that the pointer is on.
   * @param {PointerEvent} event
   */
  gripAt(event) {
    const { column, row } = this.sheet.at(event);
    /** @param {"left" | "right"} side */
    const isNear = (side) =>
      this.chosen && Math.abs(this.chosen[side] + driftAt(this.section, row) - column) * this.sheet.scale.x < GRIP_PX;
    return /** @type {const} */ (["left", "right"]).find(isNear);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    event.preventDefault(); // or the print would take the focus from a new depth's box
    const [track, side] = [this.chosen, this.gripAt(event)];
    if (track && this.picking) {
      const ink = this.sheet.inkAt(event);
      if (!ink) return;
      track.ink = ink;
      this.picking = false;
      this.changed(track);
      this.list();
    } else if (track && side) {
      drag(this.sheet.strips, event, (moved) => this.moveEdge(track, side, moved));
    } else {
      const depth = { row: +this.sheet.at(event).row.toFixed(1), depth: null };
      this.depths = [...this.depths.filter((each) => each.depth !== null), depth];
      this.changed();
      this.list();
      find(this.root, ".depths .row:last-child input", HTMLElement).focus({ preventScroll: true });
    }
  }

  /**
   * An edge snaps to a ruled line that it comes close to.
   * @param {Listed} track
   * @param {"left" | "right"} side
   * @param {PointerEvent} event
   */
  moveEdge(track, side, event) {
    const { column, row } = this.sheet.at(event);
    const free = +(column - driftAt(this.section, row)).toFixed(1);
    const to = this.section?.edges.find((edge) => Math.abs(edge - free) * this.sheet.scale.x < GRIP_PX / 2) ?? free;
    track[side] =
      side === "left"
        ? clamp(to, 0, track.right - NARROWEST_COLUMNS)
        : clamp(to, track.left + NARROWEST_COLUMNS, this.sheet.width - 1);
    this.changed(track);
  }

  list() {
    const found = this.section?.anchors.length;
    this.part(".about-depths").textContent =
      `${found && !this.depths.length ? `${found} were found. To replace them, click` : "Click"} two depth lines on the print, far apart, and type their depths.`;
    this.part(".about-tracks").textContent = this.picking
      ? "Click the curve on the print."
      : "Choose one to drag its edges. Its scale is the value at each edge or, for a map, at the ends of its legend.";
    this.part(".depths").replaceChildren(...this.depths.map((each) => this.depthRow(each)));
    this.part(".tracks").replaceChildren(...this.tracks.map((each) => this.trackRow(each)));
    this.draw();
  }

  /**
   * @param {string} ariaLabel
   * @param {number | null} value
   * @param {(value: number | null) => void} onInput
   */
  box(ariaLabel, value, onInput) {
    const input = element("input", { type: "number", step: "any", ariaLabel, value: `${value ?? ""}` });
    input.oninput = () => onInput(input.value ? input.valueAsNumber : null);
    return input;
  }

  /** @param {() => void} remove */
  removeButton(remove) {
    const onclick = () => {
      remove();
      this.changed();
      this.list();
    };
    return element("button", { onclick, ariaLabel: "Remove" }, "×");
  }

  /** @param {Anchor} anchor */
  depthRow(anchor) {
    const box = this.box("Depth", anchor.depth, (depth) => {
      anchor.depth = depth;
      this.changed();
    });
    const remove = this.removeButton(() => this.depths.splice(this.depths.indexOf(anchor), 1));
    const place = element("span", { onclick: () => this.sheet.show(anchor.row) }, `Row ${Math.round(anchor.row)}`);
    return element("div", { className: "row" }, place, box, remove);
  }

  /** @param {Listed} track */
  trackRow(track) {
    const kind = this.kind(track);
    const choices = this.setup.roles.map(({ role, title }) => new Option(title, role, false, role === track.role));
    const role = element("select", { ariaLabel: "What it shows" }, ...choices);
    role.onchange = () => {
      Object.assign(track, { role: role.value, name: "", unit: "" });
      this.changed(track);
      this.list();
    };
    const ends = /** @type {const} */ (["low", "high"]).map((end) =>
      this.box(`${kind?.title} ${end === "low" ? "from" : "to"}`, track[end], (value) => {
        track[end] = value;
        this.changed(track);
      }),
    );
    const ink = element("button", { className: "ink", title: "Pick its ink on the print" }, "Ink");
    ink.style.borderLeftColor = track.ink ?? "";
    ink.style.visibility = kind?.shape === "curve" ? "" : "hidden";
    ink.onclick = () => {
      this.picking = !this.picking;
      this.list();
    };
    const remove = this.removeButton(() => this.tracks.splice(this.tracks.indexOf(track), 1));
    remove.style.visibility = track.given ? "" : "hidden";
    const row = element("div", { className: "row" }, role, ...ends, ink, remove);
    row.classList.toggle("chosen", track === this.chosen);
    const choose = () => {
      this.chosen = track;
      for (const each of row.parentElement?.children ?? []) each.classList.toggle("chosen", each === row);
      this.draw();
    };
    for (const type of ["pointerdown", "focusin"]) row.addEventListener(type, choose);
    return row;
  }

  draw() {
    this.part(".tracks").hidden = this.untraced.checked;
    const tracks = (this.untraced.checked ? [] : this.tracks).map((track) => {
      const title = this.kind(track)?.title ?? track.role;
      return { track, title, chosen: track === this.chosen };
    });
    this.sheet.draw({ section: this.section, depths: this.depths, unit: this.unit.value, tracks });
  }
}

/** @type {WeakMap<HTMLElement, Editor>} */
const editors = new WeakMap();

/**
 * Streamlit calls this with each run of the page.
 * @param {{ parentElement: ParentNode, data: PrintSetup, setStateValue: (name: string, value: unknown) => void }} component
 */
export default function render({ parentElement, data, setStateValue }) {
  const root = find(parentElement, ".editor", HTMLElement);
  const send = (/** @type {Given} */ given) => setStateValue("fixed", { ...given, sent: Date.now() });
  const editor = editors.get(root) ?? new Editor(root, data, send);
  editors.set(root, editor);
  window.cemcorePrint = editor;
  editor.send = send;
  editor.load(data);
}
