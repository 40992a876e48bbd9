// The points that the interpreter draws along a curve of a print.
import { between } from "./intervals.js";

/** @import { Axis, Point } from "./types.js" */

export class Pen {
  /** @type {Point[]} From the top down. */
  points = [];

  /** The depths that the points span, once there are two. */
  get range() {
    const { points } = this;
    return points.length > 1 ? between(points[0].depth_m, points[points.length - 1].depth_m) : null;
  }

  /**
   * A curve has one value at each depth, so a stroke replaces the points that it passes.
   * @param {Point} point
   * @param {number} from_m Where the stroke was before.
   */
  add(point, from_m = point.depth_m) {
    const { top_m, bottom_m } = between(from_m, point.depth_m);
    const isPassed = (/** @type {Point} */ { depth_m }) =>
      depth_m === point.depth_m || (top_m < depth_m && depth_m < bottom_m);
    this.points = [...this.points.filter((each) => !isPassed(each)), point].sort((a, b) => a.depth_m - b.depth_m);
  }

  /**
   * The points as pairs of a depth and a value.
   * @param {Axis} axis
   */
  values({ left, right }) {
    return this.points.map(({ depth_m, share }) => [depth_m, left + share * (right - left)]);
  }
}
