// Puts the parts together, and turns the mouse and the keys into their calls.
import { drag, dropFocus, element, find } from "./dom.js";
import { between, clamp, itemId, thickness } from "./intervals.js";
import { LayerTool } from "./layer.js";
import { Link } from "./link.js";
import { Log } from "./log.js";
import { paintMarks, paintStrip } from "./paint.js";
import { Panel } from "./panel.js";
import { GO_TO_STEP } from "./steps.js";

/** @import { Answer, AskPage, Line, Setup, Swatch } from "./types.js" */

/** @typedef {Record<string, () => void>} Commands */

const DRAG_PX = 4;
const LOWEST_PX = 430;
const REMOUNT_MS = 1500;
const TICK_MS = 250;
const ASK_AGAIN_MS = 3000; // Streamlit drops what is sent while it connects

export class Viewer {
  /** @type {string[]} */
  lanes = [];
  /** @type {Line[]} */
  lines = [];
  /** @type {{ log?: Swatch[], scene?: Swatch[] }} */
  legends = {};
  /** @type {HTMLElement | null} */
  heldLink = null;
  /** @type {number | null} */
  frame = null;
  closedAt = 0;
  closed = new AbortController();
  started = false;
  look = "";
  asked = { tokens: "", at: 0 };

  /**
   * @param {HTMLElement} root
   * @param {Setup} data
   * @param {AskPage} askPage
   */
  constructor(root, data, askPage) {
    this.root = root;
    this.id = data.key;
    this.setup = data;
    this.askPage = askPage;
    this.link = Link.to(data.url);
    this.link.attach(this);
    this.timer = setInterval(() => this.tick(), TICK_MS);
    this.log = new Log(root, this.link, data, () => {
      this.frame ??= requestAnimationFrame(() => this.draw());
    });
    this.tool = new LayerTool(this.log, this.link, () => this.drawMarks());
    this.panel = new Panel(root, this.tool);
    this.strip = find(root, ".cc-strip", HTMLElement);
    this.stripCanvas = find(this.strip, "canvas", HTMLCanvasElement);
    this.listen();
    if (!window.Plotly) document.head.append(element("script", { src: data.plotly_url, onload: () => this.tick() }));
    this.fit();
  }

  /** The tool, if the page has a layer for it to paint. */
  get layerTool() {
    return this.tool.spec?.layer ? this.tool : null;
  }

  listen() {
    const { body, tip } = this.log;
    const options = { signal: this.closed.signal, passive: false };
    body.addEventListener("wheel", (event) => this.wheel(event), options);
    body.addEventListener("pointerdown", (event) => this.press(event), options);
    body.addEventListener("pointermove", (event) => this.hover(event), options);
    body.addEventListener("pointerleave", () => tip.toggleAttribute("hidden", true), options);
    this.strip.addEventListener("pointerdown", (event) => this.pressStrip(event), options);
    // Otherwise the page would take the focus, and the next key would draw a ring around it.
    for (const part of [body, this.strip])
      part.addEventListener("mousedown", (event) => event.preventDefault(), options);
    document.body.addEventListener("keydown", (event) => this.key(event), options);
    document.addEventListener("click", (event) => this.holdLink(event), { ...options, capture: true });
    window.addEventListener("resize", () => this.tick(), options);
  }

  /**
   * Streamlit mounts a component anew when something appears above it. That must not cost the place or the typing.
   * @param {Viewer} former
   */
  takeOver(former) {
    if (former.id === this.id && Date.now() - former.closedAt <= REMOUNT_MS) {
      const { selection, followUp, notes, outcome, unsure } = former.tool;
      Object.assign(this.tool, { selection, followUp, notes, outcome, unsure });
      this.log.view = former.log.view;
      this.started = true;
    }
  }

  /**
   * Takes what a run of the page has given.
   * @param {Setup} setup
   */
  show(setup) {
    this.setup = setup;
    this.log.extent = setup.extent;
    this.link.settle(setup.handled);
    this.log.fetch();
    this.link.show(setup.view);
  }

  /**
   * Runs the page again, for its own actions or because its view is out of date. It waits until the page is idle,
   * since Streamlit would break off a run, and would take the values that its widgets had before for changes.
   */
  runPage() {
    const { outbox, stale } = this.link;
    const actions = outbox.every((edit) => edit.op === "page") ? outbox : [];
    const tokens = actions.map(({ token }) => token).join();
    const justAsked = tokens === this.asked.tokens && Date.now() - this.asked.at < ASK_AGAIN_MS;
    if (!(stale || actions.length) || justAsked || !isIdle()) return;
    this.asked = { tokens, at: Date.now() };
    this.askPage({ actions, at: this.asked.at });
  }

  /** @param {Answer} data */
  receive(data) {
    const { link, log, tool, panel } = this;
    if (!link.outbox.length) this.heldLink?.click();
    for (const [name, part] of Object.entries({ scene: data.scene, log: data.log, probe: data.probe })) {
      if (part) link.wants.have[name] = part.signature;
    }
    if (data.log) log.load(data.log);
    if (data.scene) {
      this.lanes = data.scene.strip;
      this.lines = data.scene.lines;
      tool.load(data.scene, this.setup);
    }
    this.legends = {
      ...this.legends,
      ...(data.log && { log: data.log.legend }),
      ...(data.scene && { scene: data.scene.legend }),
    };
    if (data.log || data.scene) panel.load(Object.values(this.legends).flat(), this.keys());
    if (data.probe) log.loadProbe(data.probe);
    if (tool.bands && !this.started) {
      this.started = true;
      this.drawMarks();
      tool.open(this.setup);
    }
    log.fetch();
    this.runPage();
    this.draw();
  }

  /**
   * A link to another page is followed once the outbox is empty, so that a refusal is seen and the page is up to date.
   * @param {MouseEvent} event
   */
  holdLink(event) {
    this.heldLink = this.link.outbox.length && event.target instanceof Element ? event.target.closest("a") : null;
    if (!this.heldLink) return;
    event.preventDefault();
    event.stopPropagation();
  }

  keys() {
    const { spec } = this.tool;
    const looking = [
      ["Wheel", "or ↑ ↓ scroll"],
      ["Ctrl+wheel", "or + − zoom"],
      ["F", "whole log"],
    ];
    const stepping = spec?.items.length ? [["← →", "step"]] : [];
    const acting = spec?.actions.length ? [["Drag", "select"]] : [];
    const labelling = [
      ["Click", "select down to here"],
      ["Shift+↓ ↑", "stretch"],
      ["N", "next unlabelled"],
      ["U", "unsure"],
      ["Shift+click", "readings"],
    ];
    const undoing = spec?.actions.some((action) => action.track) ? [["Ctrl+Z", "undo"]] : [];
    return [
      ...looking,
      ...stepping,
      ...acting,
      ...(spec?.layer ? labelling : [["Click", "readings at a depth"]]),
      ...(spec?.note ? [["T", "type"]] : []),
      ...undoing,
    ];
  }

  // The viewer takes the height that the window has left for it.
  fit() {
    const scroller = this.root.closest('[data-testid="stMain"]');
    const above = this.root.getBoundingClientRect().top + (scroller?.scrollTop ?? 0);
    const height = innerHeight - above - 10;
    this.root.style.height = `${height >= LOWEST_PX ? height : innerHeight - 80}px`;
  }

  // Plotly may arrive late, and the layout and the theme can change at any time.
  tick() {
    if (!this.root.isConnected) return this.close();
    this.fit();
    this.log.fetch();
    const look = JSON.stringify([this.log.themed(this.log.plot, {}), Boolean(window.Plotly)]);
    if (look !== this.look) this.draw();
    this.look = look;
    this.panel.drawStatus();
    this.remember();
    this.runPage();
  }

  // The address always reopens what is on screen.
  remember() {
    const address = new URL(location.href);
    address.searchParams.set("top_m", `${+this.log.view.top_m.toFixed(2)}`);
    address.searchParams.set("bottom_m", `${+this.log.view.bottom_m.toFixed(2)}`);
    if (this.tool.item) address.searchParams.set("item", itemId(this.tool.item));
    else address.searchParams.delete("item");
    if (this.started && address.href !== location.href && !isStale(this.root)) {
      history.replaceState(history.state, "", address);
    }
  }

  draw() {
    this.frame = null;
    this.drawMarks();
    this.log.draw();
  }

  drawMarks() {
    const { log, tool } = this;
    if (!tool.bands) return;
    this.panel.draw();
    const { columns, view, axisWidth, extent } = log;
    const bandsOf = (/** @type {string} */ track) => tool.bandsOf(track);
    paintMarks(log.marks, {
      columns,
      bandsOf,
      view,
      axisWidth,
      lines: this.lines,
      stroke: { track: tool.spec?.pen, points: tool.pen.points },
      selection: tool.selection,
      probe_m: this.link.wants.probe_m,
    });
    paintStrip(this.stripCanvas, { lanes: this.lanes.map(bandsOf), extent, view });
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    event.preventDefault();
    const pixels = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
    if (event.ctrlKey || event.metaKey)
      this.log.zoom(Math.exp(clamp(pixels, -60, 60) / 200), this.log.at(event).depth_m);
    else this.log.scroll(pixels / this.log.body.clientHeight);
  }

  /** @param {PointerEvent} event */
  pressStrip(event) {
    dropFocus();
    this.jump(event);
    drag(this.strip, event, (moved) => this.jump(moved));
  }

  /** @param {PointerEvent} event */
  jump(event) {
    const box = this.strip.getBoundingClientRect();
    const { extent, view } = this.log;
    const length_m = thickness(view) < thickness(extent) ? thickness(view) : Math.min(100, thickness(extent));
    this.log.show(extent.top_m + ((event.clientY - box.top) / box.height) * thickness(extent) - length_m / 2, length_m);
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const place = this.log.at(event);
    this.log.point(event, this.tool.bandAt(place.track, place.depth_m, place.share)?.about);
    this.log.body.style.cursor = this.layerTool?.gripAt(place) === undefined ? "" : "ns-resize";
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button || !this.tool.bands) return;
    dropFocus();
    const { log, tool } = this;
    const start = log.at(event);
    if (start.track && start.track === tool.spec?.pen) return this.stroke(event);
    const grip_m = this.layerTool?.gripAt(start);
    const from_m = grip_m ?? tool.snap(start.depth_m);
    /** @type {number | null} */
    let to_m = null;
    /** @param {PointerEvent} moved */
    const move = (moved) => {
      const place = log.at(moved);
      if (to_m === null && Math.abs(place.y - start.y) < DRAG_PX) return;
      to_m = tool.snap(place.depth_m);
      tool.select(to_m === from_m ? null : between(from_m, to_m));
    };
    drag(log.body, event, move, () => {
      if (to_m === null) tool.click({ ...start, inspect: event.shiftKey });
      else if (grip_m !== undefined && to_m !== from_m) this.layerTool?.moveEdge(from_m, to_m);
    });
  }

  /** @param {PointerEvent} event */
  stroke(event) {
    const { log, tool } = this;
    const { left = 0, right = 1 } = log.columns.find(({ title }) => title === tool.spec?.pen) ?? {};
    /** @type {number | undefined} */
    let from_m;
    /** @param {PointerEvent} moved */
    const move = (moved) => {
      const { x, depth_m } = log.at(moved);
      tool.draw({ depth_m, share: clamp((x - left) / (right - left), 0, 1) }, from_m);
      from_m = depth_m;
    };
    move(event);
    drag(log.body, event, move);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const busy = 'input:not([type="checkbox"], [type="radio"]), textarea, [role="dialog"] *, [role="listbox"] *';
    if (!(event.target instanceof Element) || event.target.matches(busy) || event.altKey || !this.tool.bands) return;
    if (!this.log.body.clientHeight) return; // Streamlit hides a viewer that is about to be replaced
    if (event.key === "Enter" && event.target.matches("button, a, summary")) return;
    // By position, so that the digits need no Shift on any keyboard.
    const digit = event.code.match(/^Digit(\d)$/)?.[1];
    const key =
      event.key === "Backspace" ? "Delete" : (digit ?? event.key.replace(/^.$/, (letter) => letter.toLowerCase()));
    const command = event.ctrlKey || event.metaKey ? this.controlKeys(event)[key] : this.plainKeys(event)[key];
    if (!command) return;
    event.preventDefault();
    event.stopPropagation(); // or Streamlit would rerun the page on R
    command();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {Commands}
   */
  controlKeys({ shiftKey }) {
    return { z: () => (shiftKey ? this.tool.redo() : this.tool.undo()), y: () => this.tool.redo() };
  }

  /** @param {KeyboardEvent} event */
  plainKeys({ shiftKey, repeat }) {
    const { log, tool, layerTool } = this;
    /** @type {(screens: number, units: number) => () => void} */
    const move = (screens, units) => () => (shiftKey && layerTool ? layerTool.stretch(units) : log.scroll(screens));
    /** @type {Commands} */
    const keys = {
      ArrowDown: move(0.1, 1),
      ArrowUp: move(-0.1, -1),
      PageDown: move(0.8, 10),
      PageUp: move(-0.8, -10),
      Home: () => log.show(-Infinity),
      End: () => log.show(Infinity),
      ArrowRight: () => tool.step(1),
      ArrowLeft: () => tool.step(-1),
      "+": () => log.zoom(1 / 1.5),
      "=": () => log.zoom(1 / 1.5),
      "-": () => log.zoom(1.5),
      f: () => log.show(-Infinity, Infinity),
      t: () => this.panel.note.focus(),
      Escape: () => {
        if (this.link.refusals.length) tool.dismiss();
        else if (log.probe.hidden) tool.select(null);
        else log.probeAt(null);
      },
    };
    if (layerTool) {
      keys.n = () => layerTool.nextGap();
      keys.u = () => {
        tool.unsure = !tool.unsure;
        tool.say("");
      };
    }
    // A key that is held down must not repeat, or it would grade depths that nobody has seen.
    for (const action of tool.actions.toReversed()) keys[action.key] = () => repeat || tool.act(action);
    return keys;
  }

  close() {
    this.closedAt ||= Date.now();
    this.closed.abort();
    clearInterval(this.timer);
    this.link.detach(this);
    // A step's view may have no viewer to hear that the page has gone there.
    const asked = this.asked.tokens.split(",");
    this.link.keep(this.link.outbox.filter(({ name, token }) => name !== GO_TO_STEP || !asked.includes(token)));
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    window.Plotly?.purge(this.log.plot);
    this.root.remove();
  }
}

/**
 * Whether an element is left over from an earlier run of the page.
 * @param {ParentNode} node
 */
const isStale = (node) => node instanceof Element && node.closest('[data-stale="true"]') !== null;

const isIdle = () => document.querySelector('[data-test-script-state="notRunning"]') !== null;

/**
 * Streamlit keeps a component that has moved, or has been given another key, until the page's run ends. So the viewer
 * is made from a template, and replaces the one before it in a single step: a page never holds two.
 * @param {ParentNode} host
 * @param {Setup} data
 * @param {AskPage} askPage
 */
function mount(host, data, askPage) {
  const former = window.cemcoreViewer;
  former?.close();
  const template = find(host, "template", HTMLTemplateElement);
  template.after(document.importNode(template.content, true));
  window.cemcoreViewer = new Viewer(find(host, ".cc-viewer", HTMLElement), data, askPage);
  if (former) window.cemcoreViewer.takeOver(former);
  return window.cemcoreViewer;
}

/**
 * Streamlit calls this with each run of the page.
 * @param {{ parentElement: ParentNode, data: Setup, setStateValue: (name: string, value: unknown) => void }} component
 */
export default function render({ parentElement, data, setStateValue }) {
  /** @type {AskPage} */
  const askPage = (message) => setStateValue("asked", message);
  let viewer = window.cemcoreViewer;
  if (viewer?.root.isConnected && !isStale(viewer.root) && isStale(parentElement)) return;
  if (viewer?.id !== data.key || !parentElement.contains(viewer.root)) viewer = mount(parentElement, data, askPage);
  viewer.askPage = askPage;
  viewer.show(data);
}
