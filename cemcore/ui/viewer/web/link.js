// The connection to the server. One request is in flight at a time, and each carries everything that is still wanted, so a
// lost request costs nothing. Edits wait in an outbox, which outlives the page, until the server has committed them.

/** @import { Answer, Edit, PostedEdit, Send, Wants } from "./types.js" */

const POLL_MS = 2500;
const SILENCE_MS = 3000;
const PAINT_MS = 35;

export class Link {
  /** @type {Wants} */
  wants = { have: {} };
  request = Date.now();
  sentAt = 0;
  waitingSince = 0;

  /**
   * @param {string} workspace
   * @param {Send} send
   * @param {() => void} onChange
   */
  constructor(workspace, send, onChange) {
    this.send = send;
    this.onChange = onChange;
    this.storage = `cemcore-outbox-${workspace}`;
    /** @type {PostedEdit[]} */
    this.outbox = JSON.parse(sessionStorage.getItem(this.storage) ?? "[]");
    this.dirty = this.outbox.length > 0;
    this.timer = setInterval(() => this.tick(), 250);
  }

  get silent() {
    return this.waitingSince > 0 && Date.now() - this.waitingSince > SILENCE_MS;
  }

  /** @param {Partial<Wants>} changes */
  want(changes) {
    Object.assign(this.wants, changes);
    this.dirty = true;
    this.flush();
  }

  /** @param {Edit} edit */
  post(edit) {
    const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.keep([...this.outbox, { ...edit, token }]);
    this.dirty = true;
    setTimeout(() => this.flush(), PAINT_MS); // sending makes Streamlit redraw, which must not hold up the label
    return token;
  }

  /** @param {Answer} answer */
  receive({ request, handled }) {
    this.keep(this.outbox.filter((edit) => !(edit.token in handled)));
    if (request === this.request) this.waitingSince = 0;
  }

  flush() {
    if (this.dirty && !this.waitingSince) this.transmit();
  }

  // Asking again both retries a lost request and brings in other people's changes.
  tick() {
    if (Date.now() - this.sentAt > POLL_MS && (!document.hidden || this.outbox.length)) this.transmit();
    this.onChange();
  }

  transmit() {
    if (!this.waitingSince) this.request += 1;
    this.dirty = false;
    this.sentAt = Date.now();
    this.waitingSince ||= this.sentAt;
    this.send({ ...structuredClone(this.wants), outbox: this.outbox, request: this.request, sent: this.sentAt });
  }

  /** @param {PostedEdit[]} outbox */
  keep(outbox) {
    this.outbox = outbox;
    sessionStorage.setItem(this.storage, JSON.stringify(outbox));
  }
}
