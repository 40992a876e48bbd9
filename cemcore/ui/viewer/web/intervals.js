// Arithmetic on depth intervals.
/** @import { Interval } from "./types.js" */

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(a: Interval, b: Interval) => number} */
export const overlap = (a, b) => Math.max(0, Math.min(a.bottom_m, b.bottom_m) - Math.max(a.top_m, b.top_m));

/** @type {(interval: Interval) => number} */
export const thickness = (interval) => interval.bottom_m - interval.top_m;

/** @type {(a: number, b: number) => Interval} */
export const between = (a, b) => ({ top_m: Math.min(a, b), bottom_m: Math.max(a, b) });

/**
 * What identifies an item of the list, also in the address. `item_link` in links.py writes the same.
 * @type {(interval: Interval) => string}
 */
export const itemId = ({ top_m, bottom_m }) => `${top_m.toFixed(3)}_${bottom_m.toFixed(3)}`;
