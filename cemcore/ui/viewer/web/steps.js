// What undo and redo act on. The server reads it from the stored history, and the edits that are still on their way
// are played over that, so the browser keeps no history of its own.

/** @import { PostedEdit, Step } from "./types.js" */

/** The name of the page's action that opens the view in which a step was made. */
export const GO_TO_STEP = "go to the step";

/**
 * Returns the steps that can be undone and those that can be redone. The next of each is last.
 * @param {Step[]} stored
 * @param {PostedEdit[]} waiting
 */
export function replay(stored, waiting) {
  let steps = stored;
  for (const { op, token, step: id, place } of waiting) {
    if (["take_back", "bring_back"].includes(op)) {
      steps = steps.map((step) => (step.id === id ? { ...step, taken_back: op === "take_back" } : step));
    } else if (op !== "page" && !id && place) {
      const made = { id: token, summary: "your last change", place, taken_back: false };
      steps = [...steps.filter((step) => !step.taken_back), made];
    }
  }
  return { done: steps.filter((step) => !step.taken_back), undone: steps.filter((step) => step.taken_back).reverse() };
}
