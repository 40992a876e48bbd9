// Streamlit sends all changes of one turn of the event loop as one message, and if a fragment made any of them it runs
// only that fragment. A click that met one of the viewer's polls would be lost, so a component's messages go alone.

const SETTLE_MS = 100; // from an event until the control has handed its change to Streamlit, and Streamlit has sent it

/** @type {(() => void)[]} */
const waiting = [];
/** @type {number | null} */
let settling = null;

/** @param {Event} event */
function giveWay(event) {
  const { target } = event;
  if (!(target instanceof Element) || target === document.body || target.closest(".cc-viewer")) return;
  if (event instanceof KeyboardEvent && event.repeat) return;
  if (settling !== null) clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    for (const change of waiting.splice(0)) sendAlone(change);
  }, SETTLE_MS);
}

for (const type of ["pointerdown", "pointerup", "click", "keydown", "change", "focusout"]) {
  addEventListener(type, giveWay, { capture: true });
}

/**
 * Makes a change to a component's state, and has it sent in a message of its own.
 * @param {() => void} change
 */
export function sendAlone(change) {
  if (settling !== null) {
    waiting.push(change);
    return;
  }
  // Streamlit would send it from a timer, which a click can overtake. So the timer's work is done at once.
  /** @type {(() => void)[]} */
  const due = [];
  const { setTimeout } = window;
  Object.assign(window, { setTimeout: (/** @type {() => void} */ work) => due.push(work) });
  try {
    change();
  } finally {
    Object.assign(window, { setTimeout });
  }
  for (const work of due) work();
}
