// The log itself: the depth window, and the figure, headers and probe within it.
import { element, find } from "./dom.js";
import { between, clamp, overlap, thickness } from "./intervals.js";

/** @import { Link } from "./link.js" */
/** @import { Axis, Figure, Interval, LogPart, Place, ProbePart, Setup, Track } from "./types.js" */

const NARROWEST_M = 2;
const UPRIGHT_PX = 40; // a narrower track has its title turned, and its scales only as a tooltip
// These logs are confidential, and plotly.js would otherwise offer to upload them.
const PLOT_CONFIG = { staticPlot: true, showSendToCloud: false, displayModeBar: false };

export class Log {
  /** @type {Track[]} */
  tracks = [];
  /** @type {Figure | null} */
  figure = null;
  /** The size and theme in which the figure was last drawn. */
  drawn = "";
  drawnRange = "";

  /**
   * @param {HTMLElement} root
   * @param {Link} link
   * @param {Setup} data
   * @param {() => void} onMove
   */
  constructor(root, link, data, onMove) {
    this.root = root;
    this.link = link;
    this.onMove = onMove;
    this.extent = data.extent;
    this.unit = data.unit;
    this.metres = data.metres_per_unit;
    this.view = data.start ?? data.extent;
    this.body = find(root, ".cc-body", HTMLElement);
    this.plot = find(root, ".cc-plot", HTMLElement);
    this.heads = find(root, ".cc-heads", HTMLElement);
    this.marks = find(root, ".cc-marks", HTMLCanvasElement);
    this.tip = find(root, ".cc-tip", HTMLElement);
    this.probe = find(root, ".cc-probe", HTMLElement);
    find(this.probe, "button", HTMLElement).onclick = () => this.probeAt(null);
  }

  get axisWidth() {
    return this.heads.querySelector("div")?.offsetWidth ?? 0;
  }

  // The tracks, with their edges in pixels.
  get columns() {
    const x = (/** @type {number} */ share) => this.axisWidth + share * (this.body.clientWidth - this.axisWidth);
    return this.tracks.map((track) => ({ ...track, left: x(track.left), right: x(track.right) }));
  }

  get pixel_m() {
    return thickness(this.view) / this.body.clientHeight;
  }

  /** @param {number} depth_m */
  number(depth_m) {
    const number = depth_m / this.metres;
    // As in `units.py`, feet are whole unless they were typed or logged with that decimal.
    const hasTenths = this.metres === 1 || Math.abs(number - +number.toFixed(1)) < 1e-4;
    return number.toLocaleString("en", { maximumFractionDigits: hasTenths ? 1 : 0 });
  }

  /** @param {Interval} interval */
  range({ top_m, bottom_m }) {
    return `${this.number(top_m)}–${this.number(bottom_m)} ${this.unit}`;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Place}
   */
  at(event) {
    const box = this.body.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const column = this.columns.find(({ left, right }) => left <= x && x < right);
    const share = column && (x - column.left) / (column.right - column.left);
    const depth_m = clamp(this.view.top_m + y * this.pixel_m, this.extent.top_m, this.extent.bottom_m);
    return { x, y, track: column?.title, share, depth_m };
  }

  /** @param {number} top_m */
  show(top_m, length_m = thickness(this.view)) {
    const length = clamp(length_m, NARROWEST_M, Math.max(thickness(this.extent), NARROWEST_M));
    const top = clamp(top_m, this.extent.top_m, Math.max(this.extent.bottom_m - length, this.extent.top_m));
    this.view = between(top, top + length);
    this.tip.hidden = true;
    this.fetch();
    this.onMove();
  }

  /** @param {number} screens */
  scroll(screens) {
    this.show(this.view.top_m + screens * thickness(this.view));
  }

  /** @param {number} factor */
  zoom(factor, anchor_m = (this.view.top_m + this.view.bottom_m) / 2) {
    const scale = Math.max(factor, NARROWEST_M / thickness(this.view));
    this.show(anchor_m - (anchor_m - this.view.top_m) * scale, thickness(this.view) * scale);
  }

  /**
   * Centres an interval with room around it.
   * @param {Interval} interval
   */
  frame(interval) {
    const length = Math.max(thickness(interval) * 1.8, 40);
    this.show((interval.top_m + interval.bottom_m - length) / 2, length);
  }

  // Half a screen is fetched beyond each edge, so that scrolling finds the picture already there.
  fetch() {
    const around = (/** @type {number} */ share) => ({
      top_m: Math.max(this.view.top_m - share * thickness(this.view), this.extent.top_m),
      bottom_m: Math.min(this.view.bottom_m + share * thickness(this.view), this.extent.bottom_m),
    });
    const [asked, needed] = [this.link.wants.log, around(0.15)];
    const covered = asked && overlap(asked, needed) > thickness(needed) - 1e-6;
    if (!this.body.clientHeight || (covered && Math.abs(Math.log(asked.pixel_m / this.pixel_m)) < 0.2)) return;
    this.link.want({ log: { ...around(0.5), pixel_m: this.pixel_m } });
  }

  /** @param {LogPart} part */
  load({ figure, tracks }) {
    this.figure = figure;
    this.tracks = tracks;
    this.drawn = "";
    /** @param {Axis} axis */
    const axis = ({ name, unit, left, right, colour }) => {
      /** @param {number} value */
      const edge = (value) => element("span", {}, `${+value.toPrecision(value >= 1000 ? 4 : 3)}`);
      const title = unit ? `${name} (${unit})` : name;
      const words = element("span", {}, element("span", {}, name), ` ${unit}`);
      const line = element("div", { className: "cc-axis", title }, edge(left), words, edge(right));
      line.style.borderColor = colour;
      return line;
    };
    /** @param {Track} track */
    const head = ({ title, axes, left, right }) => {
      const narrow = (right - left) * this.body.clientWidth < UPRIGHT_PX * (axes.length ? 1 : 2);
      const node = element("div", { className: narrow ? "cc-upright" : "", title });
      node.append(element("b", {}, title), ...(narrow ? [] : axes.map(axis)));
      if (narrow) node.title = [title, ...axes.map((each) => `${each.left} to ${each.right} ${each.unit}`)].join(", ");
      node.style.flex = `${right - left} 0 0`;
      return node;
    };
    const depth = element("div", {}, element("b", {}, "Depth"), `(${this.unit})`);
    depth.style.flex = "0 0 var(--axis)";
    this.heads.replaceChildren(depth, ...tracks.map(head));
  }

  /**
   * @param {HTMLElement} node
   * @param {Figure["layout"]} layout
   */
  themed(node, layout) {
    const style = getComputedStyle(this.root);
    const font = { color: style.color, family: style.fontFamily, size: parseFloat(style.fontSize) };
    const size = { width: node.clientWidth, height: node.clientHeight };
    return { ...layout, ...size, font, paper_bgcolor: "#0000", plot_bgcolor: "#0000" };
  }

  // Moving the range alone is much quicker than drawing the figure again.
  draw() {
    if (!this.figure || !window.Plotly) return;
    const range = [this.view.bottom_m / this.metres, this.view.top_m / this.metres];
    const look = JSON.stringify([this.themed(this.plot, {}), this.axisWidth]);
    if (look !== this.drawn) {
      const { data, layout } = this.figure;
      const margin = { l: this.axisWidth, r: 0, t: 0, b: 0 };
      const yaxis = { ...layout.yaxis, range, ticklabeloverflow: "hide past div" };
      window.Plotly.react(this.plot, data, this.themed(this.plot, { ...layout, margin, yaxis }), PLOT_CONFIG);
    } else if (`${range}` !== this.drawnRange) {
      window.Plotly.relayout(this.plot, { "yaxis.range": range });
    }
    this.drawn = look;
    this.drawnRange = `${range}`;
  }

  /** @param {number | null} depth_m */
  probeAt(depth_m) {
    this.probe.hidden ||= depth_m === null;
    this.link.want({ probe_m: depth_m });
    this.onMove();
  }

  /** @param {ProbePart} part */
  loadProbe({ depth_m, text, figures }) {
    if (depth_m === null || depth_m !== this.link.wants.probe_m) return;
    this.probe.hidden = false;
    find(this.probe, "b", HTMLElement).textContent = `At ${this.number(depth_m)} ${this.unit}`;
    find(this.probe, "p", HTMLElement).textContent = text;
    /** @type {NodeListOf<HTMLElement>} */
    const charts = this.probe.querySelectorAll(":scope > div");
    charts.forEach((node, index) => {
      node.hidden = !figures[index];
      if (figures[index])
        window.Plotly?.react(node, figures[index].data, this.themed(node, figures[index].layout), PLOT_CONFIG);
    });
  }

  /**
   * What the scales of a track read at the pointer, so that it can be laid against a curve.
   * @param {number} x
   */
  ruler(x) {
    const track = this.columns.find(({ left, right }) => left <= x && x < right);
    if (!track) return "";
    const share = +((x - track.left) / (track.right - track.left)).toFixed(3); // so that a zero reads 0, not 1e-7
    const axes = track.axes.filter((axis, index, all) => all.findIndex(({ name }) => name === axis.name) === index);
    /** @param {Axis} axis */
    const reading = ({ name, unit, left, right }) =>
      `${name} ${+(left + share * (right - left)).toPrecision(3)} ${unit}`;
    return axes.length ? `Ruler, not the log's reading: ${axes.map(reading).join(" · ")}` : "";
  }

  /**
   * @param {MouseEvent} event
   * @param {string} [about]
   */
  point(event, about) {
    const { x, y, depth_m } = this.at(event);
    this.tip.hidden = false;
    this.tip.textContent = [`${this.number(depth_m)} ${this.unit}`, about ?? this.ruler(x)].filter(Boolean).join(" · ");
    this.tip.style.left = `${x + this.tip.offsetWidth + 20 > this.body.clientWidth ? x - this.tip.offsetWidth - 10 : x + 14}px`;
    this.tip.style.top = `${Math.min(y + 12, this.body.clientHeight - this.tip.offsetHeight - 2)}px`;
  }
}
