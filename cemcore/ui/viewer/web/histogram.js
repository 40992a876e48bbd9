// The histogram of a sonic log's readings, with its references as lines to drag. See histogram.py for the server's half.
import { drag, element, find } from "./dom.js";
import { clamp } from "./intervals.js";

/**
 * @typedef {{ key: string, title: string, value: number | null, range: number[] | null, limits: number[] }} Line
 * @typedef {{ left: number, right: number, logarithmic: boolean, ticks: number[], colours: string[],
 *   lengths_m: number[][], lines: Line[] }} Chart
 * @typedef {(key: string, value: number) => void} Send
 */

const REST_MS = 200; // a pointer that rests this long gets its preview before it is released
const LEAST_APART = 0.03; // of the axis, between the two lines

/** @param {number} share */
const percent = (share) => `${100 * share}%`;

class Histogram {
  /** @type {Map<string, HTMLElement>} The lines are kept between answers, so that a drag outlasts one. */
  lines = new Map();
  /** @type {string | null} */
  dragged = null;

  /**
   * @param {HTMLElement} root
   * @param {Chart} chart
   * @param {Send} send
   */
  constructor(root, chart, send) {
    this.plot = find(root, ".plot", HTMLElement);
    this.bars = find(root, ".bars", HTMLElement);
    this.ranges = find(root, ".ranges", HTMLElement);
    this.ticks = find(root, ".ticks", HTMLElement);
    this.chart = chart;
    this.send = send;
  }

  /** @param {number} value */
  shareOf(value) {
    const { left, right, logarithmic } = this.chart;
    const along = logarithmic ? Math.log : Number;
    return clamp((along(value) - along(left)) / (along(right) - along(left)), 0, 1);
  }

  /** @param {number} share */
  valueAt(share) {
    const { left, right, logarithmic } = this.chart;
    return +(logarithmic ? left * (right / left) ** share : left + share * (right - left)).toPrecision(3);
  }

  /**
   * A line with no value yet waits at its own end of the axis.
   * @param {number} index
   */
  placeOf(index) {
    const { value } = this.chart.lines[index];
    return value === null ? index : this.shareOf(value);
  }

  draw() {
    const { colours, lengths_m, ticks, lines } = this.chart;
    const totals = lengths_m[0].map((_, bar) => lengths_m.reduce((sum, row) => sum + row[bar], 0));
    const tallest = Math.max(...totals) || 1;
    /** @type {(style: Partial<CSSStyleDeclaration>, ...children: string[]) => HTMLElement} */
    const box = (style, ...children) => {
      const node = element("div", {}, ...children);
      Object.assign(node.style, style);
      return node;
    };
    /** @param {number} bar */
    const stack = (bar) =>
      colours.map((background, at) => box({ background, height: percent(lengths_m[at][bar] / tallest) }));
    this.bars.replaceChildren(...totals.map((_, bar) => element("div", {}, ...stack(bar))));
    this.ticks.replaceChildren(...ticks.map((tick) => box({ left: percent(this.shareOf(tick)) }, `${tick}`)));
    const ranges = lines.flatMap(({ range }) => (range ? [range.map((end) => this.shareOf(end))] : []));
    this.ranges.replaceChildren(
      ...ranges.map((ends) => box({ left: percent(Math.min(...ends)), right: percent(1 - Math.max(...ends)) })),
    );
    lines.forEach((line, index) => {
      if (line.key !== this.dragged) this.place(index, this.placeOf(index), line.value);
    });
  }

  /**
   * @param {number} index
   * @param {number} share
   * @param {number | null} value
   */
  place(index, share, value) {
    const { key, title } = this.chart.lines[index];
    const node = this.lines.get(key) ?? this.addLine(key, index);
    node.style.left = percent(share);
    node.classList.toggle("leftwards", share > 0.5);
    find(node, "b", HTMLElement).textContent = `${title} ${value === null ? "not set" : +value.toPrecision(3)}`;
  }

  /**
   * @param {string} key
   * @param {number} index
   */
  addLine(key, index) {
    const node = element("div", { className: `line line-${index}`, title: "Drag to try another value" }, element("b"));
    node.dataset.key = key;
    node.onpointerdown = (event) => this.press(node, index, event);
    this.lines.set(key, node);
    this.plot.append(node);
    return node;
  }

  /**
   * Full bond is the first line, and stays to the left of free pipe.
   * @param {HTMLElement} node
   * @param {number} index
   * @param {PointerEvent} event
   */
  press(node, index, event) {
    if (event.button) return;
    const { key, limits } = this.chart.lines[index];
    const [start, other] = [this.placeOf(index), this.placeOf(1 - index)];
    const [first, last] = index ? [other + LEAST_APART, 1] : [0, other - LEAST_APART];
    /** @type {number | undefined} */
    let timer;
    let preview = () => {};
    /** @param {PointerEvent} moved */
    const move = (moved) => {
      if (moved.clientX === event.clientX && !this.dragged) return;
      const share = clamp(start + (moved.clientX - event.clientX) / this.plot.clientWidth, first, last);
      const value = clamp(this.valueAt(share), limits[0], limits[1]);
      this.dragged = key;
      this.place(index, this.shareOf(value), value);
      preview = () => this.send(key, value);
      clearTimeout(timer);
      timer = setTimeout(preview, REST_MS);
    };
    const release = () => {
      clearTimeout(timer);
      this.dragged = null;
      preview();
    };
    drag(node, event, move);
    node.addEventListener("lostpointercapture", release, { once: true });
  }
}

/** @type {WeakMap<HTMLElement, Histogram>} */
const histograms = new WeakMap();

/**
 * Streamlit calls this with each answer from the server.
 * @param {{ parentElement: ParentNode, data: Chart, setStateValue: (name: string, value: unknown) => void }} component
 */
export default function render({ parentElement, data, setStateValue }) {
  const root = find(parentElement, ".histogram", HTMLElement);
  /** @type {Send} */
  const send = (key, value) => setStateValue("moved", { key, value, sent: Date.now() });
  const histogram = histograms.get(root) ?? new Histogram(root, data, send);
  histograms.set(root, histogram);
  Object.assign(histogram, { chart: data, send });
  histogram.draw();
}
