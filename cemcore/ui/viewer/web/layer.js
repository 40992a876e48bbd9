// What the tool does besides on the Label page, where it paints the interpreter's own layer.
import { between, clamp, overlap, thickness } from "./intervals.js";
import { Tool } from "./tool.js";

/** @import { Interval, Place, ScenePart, Setup } from "./types.js" */

const GRIP_PX = 5;

export class LayerTool extends Tool {
  /** @type {number | null} */
  resume_m = null; // where the next selection starts

  /**
   * The drafts are made and ranked anew after every label. The one in hand is put first, so that a key still acts on
   * what is on screen, and then leads to the best of the new ones.
   * @param {ScenePart} scene
   * @param {Setup} data
   */
  load(scene, data) {
    const held = this.item;
    super.load(scene, data);
    const item = this.item ?? held;
    if (!item || !this.spec?.layer || this.labelAt((item.top_m + item.bottom_m) / 2)) return;
    this.item = item;
    this.spec.items = [item, ...this.items.filter((each) => !overlap(each, item))];
  }

  /** @param {number} depth_m */
  labelAt(depth_m) {
    const band = this.bandAt(this.spec?.layer, depth_m);
    return band?.colour ? band : null;
  }

  // Every depth at which the layer may change, from the top down.
  get edges() {
    const { top_m, bottom_m } = this.log.extent;
    const edges = this.bandsOf(this.spec?.layer).flatMap((band) => [band.top_m, band.bottom_m]);
    return [...new Set([top_m, bottom_m, ...edges.map((edge) => clamp(edge, top_m, bottom_m))])].sort((a, b) => a - b);
  }

  get gaps() {
    /** @type {Interval[]} */
    const gaps = [];
    this.edges.forEach((edge, index, edges) => {
      if (!index || this.labelAt((edges[index - 1] + edge) / 2)) return;
      const last = gaps.at(-1);
      if (last?.bottom_m === edges[index - 1]) last.bottom_m = edge;
      else gaps.push(between(edges[index - 1], edge));
    });
    return gaps;
  }

  /**
   * A click in unlabelled depth selects down to there, so that a well is labelled as click, key, click, key.
   * A click on a band, such as a draft, selects that. Beside a draft, no more than the draft is selected off screen.
   * @param {Place} place
   */
  click(place) {
    if (!this.spec?.layer) return super.click(place);
    const gap = this.gaps.find(({ top_m, bottom_m }) => top_m < place.depth_m && place.depth_m <= bottom_m);
    if (!gap || place.inspect || this.bandAt(place.track, place.depth_m)?.colour) return super.click(place);
    const draft = gap.top_m < this.log.view.top_m ? this.itemAround(place.depth_m) : undefined;
    const top_m = Math.max(gap.top_m, draft?.top_m ?? -Infinity);
    const bottom_m =
      gap.bottom_m - place.depth_m < 2 * GRIP_PX * this.log.pixel_m ? gap.bottom_m : this.snap(place.depth_m);
    if (bottom_m > top_m) this.select(between(top_m, Math.min(bottom_m, gap.bottom_m)));
  }

  /**
   * Keeps the depth to be labelled next on screen.
   * @param {Interval} selection
   */
  moveOn(selection) {
    this.select(null);
    if (!this.spec?.layer) return;
    this.resume_m = selection.bottom_m;
    const { top_m, bottom_m } = this.log.view;
    const share = (selection.bottom_m - top_m) / (bottom_m - top_m);
    if (share > 0.75 && !this.labelAt(selection.bottom_m)) this.log.scroll(share - 0.15);
  }

  nextGap() {
    const gaps = this.gaps.filter((gap) => thickness(gap) >= 0.5);
    const gap = gaps.find(({ top_m }) => top_m > this.log.view.top_m + 0.2 * thickness(this.log.view)) ?? gaps[0];
    if (!gap) return this.say("Every depth has your label.");
    this.resume_m = gap.top_m;
    this.select(thickness(gap) < 0.8 * thickness(this.log.view) ? gap : null);
    this.log.show(gap.top_m - 0.15 * thickness(this.log.view));
  }

  /**
   * Moves the bottom of the selection, which starts where the last label ended.
   * @param {number} units
   */
  stretch(units) {
    const start_m =
      this.resume_m ?? this.gaps.find((gap) => overlap(gap, this.log.view))?.top_m ?? this.snap(this.log.view.top_m);
    const { top_m, bottom_m } = this.selection ?? between(start_m, start_m);
    const to_m = Math.min(this.snap(bottom_m + units * this.log.metres), this.log.extent.bottom_m);
    this.select(to_m > top_m ? between(top_m, to_m) : null);
    if (to_m > this.log.view.bottom_m) this.log.scroll(0.3);
  }

  /** @param {Place} place */
  gripAt({ track, depth_m }) {
    const near = (/** @type {number} */ edge) => Math.abs(edge - depth_m) < GRIP_PX * this.log.pixel_m;
    /** @param {number} edge */
    const divides = (edge) => this.labelAt(edge - 1e-6)?.text !== this.labelAt(edge + 1e-6)?.text;
    return track === this.spec?.layer ? this.edges.find((edge) => near(edge) && divides(edge)) : undefined;
  }

  /**
   * The side that grows paints over the other. If that side is unlabelled, it erases.
   * @param {number} from_m
   * @param {number} to_m
   */
  moveEdge(from_m, to_m) {
    const grows = this.labelAt(from_m + (to_m > from_m ? -1e-6 : 1e-6));
    const action = this.spec?.actions.find(({ track, text }) => track && text === (grows?.text ?? ""));
    if (!action) return;
    if (!this.context.author) return this.act(action);
    const unsure = this.unsure;
    this.unsure = Boolean(grows?.hatched);
    this.apply(action, between(from_m, to_m));
    this.unsure = unsure;
    this.select(null);
  }
}
