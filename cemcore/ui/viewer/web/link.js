// The line to the server. One request is in flight at a time, and each carries everything that is still wanted, so a
// lost request costs nothing. Edits wait in an outbox, which outlives the page, until the server has committed them.
const POLL_MS = 2500;
const SILENCE_MS = 3000;
const PAINT_MS = 35;

class Link {
  constructor(workspace, send, onChange) {
    Object.assign(this, { send, onChange, storage: `cemcore-outbox-${workspace}` });
    this.outbox = JSON.parse(sessionStorage.getItem(this.storage) ?? "[]");
    this.wants = { have: {} };
    this.request = Date.now();
    this.sentAt = this.waitingSince = 0;
    this.dirty = this.outbox.length > 0;
    this.timer = setInterval(() => this.tick(), 250);
  }

  get silent() {
    return this.waitingSince > 0 && Date.now() - this.waitingSince > SILENCE_MS;
  }

  want(changes) {
    Object.assign(this.wants, changes);
    this.dirty = true;
    this.flush();
  }

  post(edit) {
    const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.keep([...this.outbox, { ...edit, token }]);
    this.dirty = true;
    setTimeout(() => this.flush(), PAINT_MS); // sending makes Streamlit redraw, which must not hold up the label
    return token;
  }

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

  keep(outbox) {
    this.outbox = outbox;
    sessionStorage.setItem(this.storage, JSON.stringify(outbox));
  }
}
