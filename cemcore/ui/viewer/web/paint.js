// What is drawn over the Plotly figure: bands, the selection and the overview strip. A canvas answers within a frame.
import { clamp, overlap, thickness } from "./intervals.js";

/** @import { Band, Interval, Line, Point, Track } from "./types.js" */

/** @typedef {ReturnType<typeof prepare>} Sheet */
/** @typedef {{ x: number, top: number, wide: number, tall: number }} Box */

const THIN_PX = 8;
const WEDGE_PX = 8;
const HATCH_PX = 7;
const LETTER_PX = 6;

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
    const box = { x: left + (band.left ?? 0) * width, top, wide: ((band.right ?? 1) - (band.left ?? 0)) * width, tall };
    if (band.wedge) paintWedges(pen, band, box);
    else paintBox(pen, band, box, lettered);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Band} band
 * @param {Box} box
 * @param {boolean} lettered
 */
function paintBox(pen, { colour, hatched, text = "", upright }, { x, top, wide, tall }, lettered) {
  if (!colour) return pen.clearRect(x, top, wide, tall);
  pen.fillStyle = colour;
  pen.fillRect(x, top, wide, tall);
  if (!lettered) return;
  pen.fillStyle = "#fffa";
  if (hatched) hatch(pen, { x, top, wide, tall });
  if (tall > 6 && !upright) pen.fillRect(x, top, wide, 1);
  if (tall <= 14 || !text) return;
  pen.save();
  pen.fillStyle = inkOn(colour);
  pen.translate(x + wide / 2, top + tall / 2);
  if (upright) pen.rotate(-Math.PI / 2);
  const isCut = upright && text.length * LETTER_PX > tall;
  pen.fillText(isCut ? `${text.slice(0, tall / LETTER_PX - 1)}…` : text, 0, 1, upright ? tall : wide);
  pen.restore();
}

/**
 * The lines slant, as in the legend. Level ones would read as thin beds.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} box
 */
function hatch(pen, { x, top, wide, tall }) {
  pen.save();
  pen.clip(new Path2D(`M${x} ${top}h${wide}v${tall}H${x}z`));
  for (let y = top - (top % HATCH_PX); y < top + tall + wide; y += HATCH_PX) {
    pen.fill(new Path2D(`M${x} ${y}l${wide} ${-wide}v2L${x} ${y + 2}z`));
  }
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Band} band
 * @param {Box} box
 */
function paintWedges(pen, { colour = "", wedge }, { x, top, wide, tall }) {
  const [base, tip] = wedge === "left" ? [x + wide, x] : [x, x + wide];
  pen.fillStyle = colour;
  for (let foot = top + tall; foot > top; foot -= WEDGE_PX) {
    pen.fill(new Path2D(`M${base} ${foot - WEDGE_PX}V${foot}H${tip}z`));
  }
}

/**
 * @param {Sheet} sheet
 * @param {Point[]} points
 * @param {Interval} view
 * @param {number} left
 * @param {number} width
 */
function paintStroke({ pen, height, colour }, points, view, left, width) {
  const ink = colour("--st-primary-color");
  Object.assign(pen, { strokeStyle: ink, fillStyle: ink, lineWidth: 2 });
  pen.beginPath();
  for (const { depth_m, share } of points) {
    const [x, y] = [left + share * width, ((depth_m - view.top_m) / thickness(view)) * height];
    pen.lineTo(x, y);
    pen.fillRect(x - 2, y - 2, 4, 4);
  }
  pen.stroke();
}

/**
 * The names stand side by side, since two lines may be at much the same depth.
 * @param {Sheet} sheet
 * @param {Line[]} lines
 * @param {Interval} view
 * @param {number} left
 */
function paintLines({ pen, width, height, colour: themed }, lines, view, left) {
  let x = left + 4;
  for (const { title, depth_m, colour } of lines) {
    const y = Math.round(((depth_m - view.top_m) / thickness(view)) * height);
    const wide = pen.measureText(title).width + 8;
    const top = y > 20 || y < 0 ? y - 18 : y + 1;
    pen.fillStyle = themed("--st-background-color");
    pen.fillRect(x, top, wide, 17);
    pen.fillStyle = colour;
    pen.fillRect(left, y - 1, width, 2);
    pen.fillText(title, x + wide / 2, top + 9);
    x += wide;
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
 * @param {Line[]} marks.lines
 * @param {{ track?: string, points: Point[] }} marks.stroke
 * @param {Interval | null} marks.selection
 * @param {number | null} [marks.probe_m]
 */
export function paintMarks(canvas, { columns, bandsOf, view, axisWidth, lines, stroke, selection, probe_m }) {
  const sheet = prepare(canvas);
  const { pen, width, height, colour } = sheet;
  for (const { title, left, right } of columns) {
    paintBands(sheet, bandsOf(title), view, left + 2, right - left - 4, true);
    pen.fillStyle = colour("--st-border-color");
    pen.fillRect(Math.round(left) - 1, 0, 1, height);
    if (title === stroke.track) paintStroke(sheet, stroke.points, view, left, right - left);
  }
  paintLines(sheet, lines, view, axisWidth);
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
