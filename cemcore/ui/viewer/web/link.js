// The connection to the server, which belongs to the tab and outlives any one viewer. One request is in flight at a time,
// and each carries everything that is still wanted, so a lost request costs nothing. Edits wait in an outbox, which
// outlasts a reload, until the server has committed them.

/** @import { Answer, Edit, Handled, PostedEdit, Wants } from "./types.js" */
/** @import { Viewer } from "./viewer.js" */

const RETRY_MS = 1500;
const SILENCE_MS = 3000;
const GIVE_UP_MS = 150_000; // longer than the server waits for a busy workspace
export const SILENT = "The server is not answering.";
const SIGNED_OUT = "You are no longer signed in.";

/** @type {Map<string, Link>} */
const links = new Map();

export class Link {
  /** @type {Viewer | null} */
  viewer = null;
  /** @type {WebSocket | null} */
  news = null;
  /** @type {Wants} */
  wants = { have: {} };
  /** @type {(PostedEdit & { reason: string })[]} Edits that were not stored. They are shown until they are dismissed. */
  refusals = [];
  view = "";
  stale = false;
  dirty = false;
  trouble = "";
  waitingSince = 0;
  retry = 0;

  /** @param {string} url */
  static to(url) {
    const link = links.get(url) ?? new Link(url);
    links.set(url, link);
    return link;
  }

  /** @param {string} url */
  constructor(url) {
    this.url = new URL(url, document.baseURI).href;
    this.storage = `cemcore-outbox-${url.split("/").at(-1)}`;
    /** @type {PostedEdit[]} */
    this.outbox = JSON.parse(sessionStorage.getItem(this.storage) ?? "[]");
    addEventListener("beforeunload", (event) => {
      if (this.outbox.length) event.preventDefault();
    });
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  get silent() {
    return this.waitingSince > 0 && Date.now() - this.waitingSince > SILENCE_MS;
  }

  /** @param {Viewer} viewer */
  attach(viewer) {
    Object.assign(this, { viewer, view: "", wants: { have: {} } });
    this.listen();
  }

  /** @param {Viewer} viewer */
  detach(viewer) {
    if (this.viewer === viewer) Object.assign(this, { viewer: null, view: "" });
  }

  // The server says when anybody has changed the workspace, and once on every connection.
  listen() {
    if (this.news || !this.viewer) return;
    this.news = new WebSocket(this.url.replace(/^http/, "ws"));
    this.news.onmessage = () => this.refresh();
    this.news.onclose = () => {
      this.news = null;
      this.refresh();
      setTimeout(() => this.listen(), RETRY_MS);
    };
  }

  refresh() {
    if (this.viewer && !document.hidden) this.want({});
  }

  /** @param {string} view */
  show(view) {
    if (view !== this.view) Object.assign(this, { view, stale: false });
    this.want({});
  }

  /** @param {Partial<Wants>} changes */
  want(changes) {
    Object.assign(this.wants, changes);
    this.dirty = true;
    queueMicrotask(() => this.flush()); // what is wanted in one go is asked for in one request
  }

  /** @param {Edit} edit */
  post(edit) {
    const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.keep([...this.outbox, { ...edit, token }]);
    this.want({});
    return token;
  }

  async flush() {
    if (!this.dirty || this.waitingSince) return;
    const { viewer, view } = this;
    this.dirty = false;
    this.waitingSince = Date.now();
    const answer = await this.exchange();
    this.trouble = answer.trouble;
    this.stale ||= Boolean(answer.stale) && view === this.view;
    this.settle(answer.handled);
    clearTimeout(this.retry);
    if (answer.again) this.retry = setTimeout(() => this.want({}), RETRY_MS);
    this.waitingSince = 0;
    queueMicrotask(() => this.flush());
    // The stored edits leave the outbox and enter the scene in one step, so nothing flickers.
    if (viewer === this.viewer) viewer?.receive(answer);
  }

  /** @returns {Promise<Answer>} */
  async exchange() {
    const outbox = this.outbox.filter((edit) => edit.op !== "page");
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ...this.wants, view: this.view, outbox }),
        signal: AbortSignal.timeout(GIVE_UP_MS),
      });
      if (response.ok) return await response.json();
      // The page says how to sign in, or shows the workspace that the server has now.
      if (response.status === 403) return { handled: {}, trouble: SIGNED_OUT, stale: true };
      return { handled: {}, trouble: SILENT, again: outbox.length > 0, stale: response.status === 404 };
    } catch {
      return { handled: {}, trouble: SILENT, again: true };
    }
  }

  /** @param {Handled} handled */
  settle(handled) {
    const refused = this.outbox.filter(({ token }) => handled[token]);
    this.refusals.push(...refused.map((edit) => ({ ...edit, reason: handled[edit.token] })));
    if (refused.length) this.viewer?.tool.refused();
    this.keep(this.outbox.filter(({ token }) => !(token in handled)));
  }

  /** @param {PostedEdit[]} outbox */
  keep(outbox) {
    this.outbox = outbox;
    sessionStorage.setItem(this.storage, JSON.stringify(outbox));
  }
}
