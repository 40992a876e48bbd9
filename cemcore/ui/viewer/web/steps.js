// What undo and redo act on. The server reads it from the stored history, and the edits that are still on their way
// are played over that, so the browser keeps no history of its own.

/** @import { PostedEdit, Step } from "./types.js" */

/**
 * Returns the steps that can be undone and those that can be redone. The next of each is last.
 * @param {Step[]} stored
 * @param {PostedEdit[]} waiting
 */
export function replay(stored, waiting) {
  let steps = stored;
  for (const { op, token, step: id, top_m = null, bottom_m = null } of waiting) {
    const turned = ["take_back", "bring_back"].includes(op) && steps.find((step) => step.id === id);
    if (turned) {
      steps = [...steps.filter((step) => step !== turned), { ...turned, taken_back: op === "take_back" }];
    } else if (op !== "page" && !id) {
      const made = { id: token, summary: "", top_m, bottom_m, taken_back: false };
      steps = [...steps.filter((step) => !step.taken_back), made];
    }
  }
  return { done: steps.filter((step) => !step.taken_back), undone: steps.filter((step) => step.taken_back) };
}
