// What is drawn over the Plotly figure: bands, the selection and the overview strip. A canvas answers within a frame.
import { clamp, overlap, thickness } from "./intervals.js";

/** @import { Band, Interval, Track } from "./types.js" */

/** @typedef {ReturnType<typeof prepare>} Sheet */

const THIN_PX = 8;

/** @param {HTMLCanvasElement} canvas */
function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const style = getComputedStyle(canvas);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("The browser cannot draw on a canvas.");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, {
    font: `600 ${style.fontSize} ${style.fontFamily}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  return { pen, width, height, colour: (/** @type {string} */ name) => style.getPropertyValue(name) };
}

/** @param {string} colour */
function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#111" : "#fff";
}

/**
 * Later bands cover earlier ones, and one with no colour erases.
 * @param {Sheet} sheet
 * @param {Band[]} bands
 * @param {Interval} view
 * @param {number} left
 * @param {number} width
 * @param {boolean} lettered
 */
function paintBands({ pen, height }, bands, view, left, width, lettered) {
  const y = (/** @type {number} */ depth_m) =>
    clamp(((depth_m - view.top_m) / thickness(view)) * height, -2, height + 2);
  /** @param {Band} band */
  const visible = (band) => overlap(band, view) && !(band.minor && thickness(band) * height < thickness(view));
  for (const band of bands.filter(visible)) {
    const top = Math.round(y(band.top_m));
    const tall = Math.max(Math.round(y(band.bottom_m)) - top, 1);
    pen.clearRect(left, top, width, tall);
    if (!band.colour) continue;
    pen.fillStyle = band.colour;
    pen.fillRect(left, top, width, tall);
    if (!lettered) continue;
    pen.fillStyle = "#fffa";
    for (let stripe = 2; band.hatched && stripe < tall; stripe += 5) pen.fillRect(left, top + stripe, width, 1.5);
    if (tall > 6) pen.fillRect(left, top, width, 1);
    pen.fillStyle = inkOn(band.colour);
    if (tall > 14 && band.text) pen.fillText(band.text, left + width / 2, top + tall / 2 + 1, width);
  }
}

/**
 * @param {Sheet} sheet
 * @param {Interval} interval
 * @param {Interval} view
 * @param {number} left
 * @param {number} opacity
 */
function outline({ pen, width, height, colour }, interval, view, left, opacity) {
  const top = ((interval.top_m - view.top_m) / thickness(view)) * height;
  const tall = Math.max((thickness(interval) / thickness(view)) * height, 2);
  Object.assign(pen, {
    strokeStyle: colour("--st-primary-color"),
    fillStyle: colour("--st-primary-color"),
    lineWidth: 2,
  });
  pen.globalAlpha = opacity;
  pen.fillRect(0, top, left || width, tall);
  pen.globalAlpha = 1;
  // The frame lies outside the interval, and well clear of a thin one, or it would hide a spike of one row.
  const margin = tall < THIN_PX ? 5 : 1;
  pen.strokeRect(1, top - margin, width - 2, tall + 2 * margin);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object} marks
 * @param {Track[]} marks.columns
 * @param {(track: string) => Band[]} marks.bandsOf
 * @param {Interval} marks.view
 * @param {number} marks.axisWidth
 * @param {Interval | null} marks.selection
 * @param {number | null} [marks.probe_m]
 */
export function paintMarks(canvas, { columns, bandsOf, view, axisWidth, selection, probe_m }) {
  const sheet = prepare(canvas);
  const { pen, width, height, colour } = sheet;
  for (const { title, left, right } of columns) {
    paintBands(sheet, bandsOf(title), view, left + 2, right - left - 4, true);
    pen.fillStyle = colour("--st-border-color");
    pen.fillRect(Math.round(left) - 1, 0, 1, height);
  }
  // Only the depth axis is tinted, since a tint over the map would falsify its colours.
  if (selection) outline(sheet, selection, view, axisWidth, 0.25);
  if (typeof probe_m !== "number") return;
  pen.fillStyle = colour("--st-text-color");
  const y = ((probe_m - view.top_m) / thickness(view)) * height;
  for (let x = axisWidth; x < width; x += 8) pen.fillRect(x, y, 4, 1);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ lanes: Band[][], extent: Interval, view: Interval }} strip
 */
export function paintStrip(canvas, { lanes, extent, view }) {
  const sheet = prepare(canvas);
  const lane = (sheet.width - 8) / lanes.length;
  for (const [index, bands] of lanes.entries()) paintBands(sheet, bands, extent, 4 + index * lane, lane - 1, false);
  outline(sheet, view, extent, 0, 0.12);
}
