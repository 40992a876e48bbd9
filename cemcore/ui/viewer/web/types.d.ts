// The shapes that the modules share. Those that come from the server follow scene.py, component.py, view.py and figures/tracks.py.
import type { Viewer } from "./viewer.js";

export interface Interval {
  top_m: number;
  bottom_m: number;
}

/** How a band is drawn. A band with no colour erases what lies beneath it. */
export interface Look {
  colour?: string;
  text?: string;
  hatched?: boolean;
}

export interface Band extends Interval, Look {
  about?: string;
  minor?: boolean;
  left?: number;
  right?: number;
  upright?: boolean;
  wedge?: string;
  /** The ID of the stored edit that made the band, if it can be removed. */
  edit?: number | null;
}

/** A named line across the log. */
export interface Line {
  title: string;
  depth_m: number;
  colour: string;
}

export interface Axis {
  name: string;
  unit: string;
  left: number;
  right: number;
  colour: string;
}

export interface Track {
  title: string;
  left: number;
  right: number;
  axes: Axis[];
}

export interface Swatch extends Look {
  group: string;
  title: string;
}

export interface Action extends Look {
  key: string;
  title: string;
  edit?: Pick<Edit, "op" | "only_looks" | "drawn"> | null;
  track?: string;
  about?: string;
  wide?: boolean;
  prompt?: string;
  then?: Action[];
  removes?: Band;
}

export interface Item extends Interval {
  title: string;
  colour: string;
  lines: string[];
  done: boolean;
  actions: Action[];
  /** For an item in another case, the name of the page's action that opens it. */
  elsewhere: string;
}

export interface ToolSpec {
  hint: string;
  actions: Action[];
  items: Item[];
  items_title: string;
  counts_done: boolean;
  note: string;
  layer: string;
  pen: string;
  remark: string;
}

/** A change for the server to store. Until it is stored, it is drawn as `shown`. */
export interface Edit extends Partial<Interval> {
  op: string;
  /** Which of the page's actions it is. One that only looks stores nothing, and needs no author. */
  name?: string;
  only_looks?: boolean;
  /** Whether it takes the pen's points, as pairs of a depth and a value. */
  drawn?: boolean;
  points?: number[][];
  /** The ID of the tag to remove. */
  target?: number | null;
  /** The step that the edit follows up, takes back or brings back. */
  step?: string;
  place?: StepPlace;
  on_page?: string;
  /** The key of the viewer in which it was made. */
  viewer?: string;
  note?: string;
  unsure?: boolean;
  shown?: Look & { track?: string };
}

export interface PostedEdit extends Edit {
  token: string;
}

/** Where a step was made: the address of its page and, if it was made in a viewer, the place there. */
export interface StepPlace extends Partial<Interval> {
  link: string;
  viewer?: string;
  item?: string;
}

/** An entry of the undo history. It has no summary if it changed nothing that can be undone. */
export interface Step {
  id: string;
  summary: string;
  place: StepPlace;
  taken_back: boolean;
}

/** A point of a curve that is being drawn. */
export interface Point {
  depth_m: number;
  share: number;
}

/** Where the pointer is. With `inspect`, a click asks for the readings there. */
export interface Place {
  x: number;
  y: number;
  track: string | undefined;
  /** How far across the track it is, from 0 to 1. */
  share?: number;
  depth_m: number;
  inspect?: boolean;
}

export interface Figure {
  data: object[];
  layout: { yaxis?: object; margin?: object };
}

export interface ScenePart {
  signature: string;
  bands: Record<string, Band[]>;
  shifts_m: Record<string, number>;
  steps: Step[];
  strip: string[];
  lines: Line[];
  tool: ToolSpec | null;
  legend: Swatch[];
}

export interface LogPart {
  signature: string;
  figure: Figure;
  legend: Swatch[];
  tracks: Track[];
}

export interface ProbePart {
  signature: string;
  depth_m: number | null;
  text: string;
  figures: Figure[];
}

/** What the browser asks for. `have` holds the signature of each part that it has already. */
export interface Wants {
  have: Record<string, string>;
  log?: Interval & { pixel_m: number };
  probe_m?: number | null;
}

/** Runs the page again, and hands it the edits of op `page`. */
export type AskPage = (message: { actions: PostedEdit[]; at: number }) => void;

/** By token, why an edit was refused, or "" if it was stored. */
export type Handled = Record<string, string>;

/** What a run of the page gives the viewer. */
export interface Setup {
  /** The address of the workspace's routes, and the ID under which they know this run's view. */
  url: string;
  view: string;
  key: string;
  plotly_url: string;
  case: string;
  case_id: number;
  author: string;
  /** Whose steps can be undone, on which page, and the choices in that page's address. */
  person: string;
  on_page: string;
  link: string;
  unit: string;
  metres_per_unit: number;
  extent: Interval;
  start: Interval | null;
  /** The id of the item that the address names, or "". */
  item: string;
  handled: Handled;
}

/** The server's answer. A part is left out if the browser has it already. */
export interface Answer {
  handled: Handled;
  trouble: string;
  /** Whether the same request may succeed later. */
  again?: boolean;
  /** Whether the page must run again before the view can be read. */
  stale?: boolean;
  scene?: ScenePart;
  log?: LogPart;
  probe?: ProbePart;
}

/** The shapes of domain/prints.py. A depth or a scale is null until it is known. */
export interface Anchor {
  row: number;
  depth: number | null;
}

export interface PrintTrack {
  role: string;
  left: number;
  right: number;
  low: number | null;
  high: number | null;
  ink: string | null;
}

export interface Section {
  top: number;
  bottom: number;
  title: string;
  anchors: Anchor[];
  depth_unit: string | null;
  tracks: PrintTrack[];
  edges: number[];
  drift: number[][];
}

/** What the user has said of a print. */
export interface Given {
  depth_at: Anchor[];
  tracks: PrintTrack[];
  depth_unit: string | null;
}

/** A print as strips of these `heights`, each at its number under `url`, and what is known of it. */
export interface PrintSetup {
  url: string;
  width: number;
  heights: number[];
  sections: Section[];
  main: number;
  given: Given;
  roles: { role: string; title: string; shape: string }[];
}

declare global {
  interface Window {
    cemcoreViewer?: Viewer;
    /** The editor of a print, for the browser tests. */
    cemcorePrint?: object;
    /** It is absent until plotly.js has loaded. */
    Plotly?: {
      react(node: HTMLElement, data: object[], layout: object, config: object): void;
      relayout(node: HTMLElement, changes: object): void;
      purge(node: HTMLElement): void;
    };
  }
}
