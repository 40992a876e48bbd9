// A print in a box that scrolls, and what is drawn over it. Rows and columns are the pixels of the file.
import { element, find } from "./dom.js";

/** @import { Anchor, PrintSetup, PrintTrack, Section } from "./types.js" */

const [FOUND, GIVEN] = ["#0b7285", "#e6007e"];
const INK_REACH_PX = 3; // a click this close to a curve picks its ink
const PAPER = 200; // a pixel is paper if its red, green and blue are all above this

/**
 * How far the tracks have drifted to the right at a row.
 * @param {Section | undefined} section
 * @param {number} row
 */
export const driftAt = (section, row) => section?.drift.findLast(([at]) => at <= row)?.[1] ?? 0;

export class Sheet {
  /**
   * @param {HTMLElement} root
   * @param {PrintSetup} setup
   */
  constructor(root, { url, width, heights }) {
    this.width = width;
    this.scroller = find(root, ".scroller", HTMLElement);
    this.strips = find(root, ".strips", HTMLElement);
    this.canvas = find(root, "canvas", HTMLCanvasElement);
    const images = heights.map((height, number) => {
      const image = element("img", { loading: "lazy", draggable: false, alt: "", src: `${url}/${number}` });
      image.style.aspectRatio = `${width} / ${height}`;
      return image;
    });
    this.strips.replaceChildren(...images);
    this.height = heights.reduce((sum, height) => sum + height);
  }

  /** Screen pixels for each column, and for each row. They differ a little, since the browser rounds each strip. */
  get scale() {
    const { width, height } = this.strips.getBoundingClientRect();
    return { x: width / this.width, y: height / this.height };
  }

  /** @param {MouseEvent} event */
  at({ clientX, clientY }) {
    const { left, top } = this.strips.getBoundingClientRect();
    return { column: (clientX - left) / this.scale.x - 0.5, row: (clientY - top) / this.scale.y - 0.5 };
  }

  /**
   * Scrolls so that a row stands a little below the middle, where a section's header is in view above it.
   * @param {number} row
   */
  show(row) {
    this.scroller.scrollTop = row * this.scale.y - 0.55 * this.scroller.clientHeight;
  }

  /**
   * Returns the colour of the ink nearest to a click, or null if there is only paper.
   * @param {MouseEvent} event
   */
  inkAt({ target, clientX, clientY }) {
    const side = 2 * INK_REACH_PX + 1;
    const pen = new OffscreenCanvas(side, side).getContext("2d");
    if (!(target instanceof HTMLImageElement) || !pen) return null;
    const box = target.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top].map((at) =>
      Math.floor((at * target.naturalWidth) / box.width),
    );
    pen.drawImage(target, INK_REACH_PX - x, INK_REACH_PX - y);
    const { data } = pen.getImageData(0, 0, side, side);
    const away = (/** @type {number} */ at) =>
      Math.hypot((at % side) - INK_REACH_PX, Math.floor(at / side) - INK_REACH_PX);
    const pixels = [...Array(side * side).keys()]
      .sort((a, b) => away(a) - away(b))
      .map((at) => [...data.slice(4 * at, 4 * at + 4)]);
    const ink = pixels.find(([red, green, blue, alpha]) => alpha && Math.min(red, green, blue) <= PAPER);
    return ink
      ? `#${ink
          .slice(0, 3)
          .map((part) => part.toString(16).padStart(2, "0"))
          .join("")}`
      : null;
  }

  /**
   * @param {object} marks
   * @param {Section} [marks.section]
   * @param {Anchor[]} marks.depths Those that the user gave, which take the place of those that were found.
   * @param {string} marks.unit
   * @param {{ track: PrintTrack, title: string, chosen: boolean }[]} marks.tracks
   */
  draw({ section, depths, unit, tracks }) {
    const { canvas, scale, scroller } = this;
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `600 12px ${getComputedStyle(canvas).fontFamily}`;
    const y = (/** @type {number} */ row) => (row + 0.5) * scale.y - scroller.scrollTop;
    /** @type {(text: string, x: number, top: number, colour: string) => void} */
    const label = (text, x, top, colour) => {
      pen.fillStyle = colour;
      pen.fillRect(x, top, pen.measureText(text).width + 8, 16);
      pen.fillStyle = "#fff";
      pen.fillText(text, x + 4, top + 12);
    };

    const seen = [scroller.scrollTop, scroller.scrollTop + scroller.clientHeight].map((at) => at / scale.y);
    const [first, last] = [Math.max(seen[0], section?.top ?? 0), Math.min(seen[1], section?.bottom ?? Infinity)];
    /** @type {Map<number, number>} How many labels stand at each left edge. */
    const stacked = new Map();
    for (const { track, title, chosen } of first < last ? tracks : []) {
      /** @type {(column: number, row: number) => number} */
      const x = (column, row) => (column + 0.5 + driftAt(section, row)) * scale.x;
      const colour = chosen ? GIVEN : FOUND;
      Object.assign(pen, { strokeStyle: colour, lineWidth: chosen ? 3 : 1.5 });
      for (const edge of [track.left, track.right]) {
        pen.stroke(new Path2D(`M${x(edge, first)} ${y(first)}L${x(edge, last)} ${y(last)}`));
      }
      const place = stacked.get(Math.round(track.left)) ?? 0;
      stacked.set(Math.round(track.left), place + 1);
      label(title, x(track.left, first), y(first) + 2 + 17 * place, colour);
    }
    for (const { row, depth } of depths.length ? depths : (section?.anchors ?? [])) {
      const colour = depths.length ? GIVEN : FOUND;
      pen.fillStyle = colour;
      pen.fillRect(0, y(row) - 0.5, this.width * scale.x, 1);
      label(depth === null ? "Depth?" : `${depth.toLocaleString("en")} ${unit}`, 0, y(row) - 16, colour);
    }
  }
}
