// Streamlit gathers changes until a timer fires, and sends them as one message. If the first of them is a fragment's, it
// runs only that fragment, so a click that overtook the timer of one of the viewer's polls would be lost.

/**
 * Makes a change to a component's state, and does at once what Streamlit would leave to its timer.
 * @param {() => void} change
 */
export function sendAtOnce(change) {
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
