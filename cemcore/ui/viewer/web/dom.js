// Finding and building elements, and dragging.
/** @import { Look } from "./types.js" */

/**
 * Builds an element. Strings become text nodes, so names and notes are never read as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

/**
 * Returns the element of viewer.html that matches the selector, and throws unless it is of the given type.
 * @template {Element} Type
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => Type} type
 */
export function find(root, selector, type) {
  const node = root.querySelector(selector);
  if (node instanceof type) return node;
  throw new Error(`The viewer has no ${type.name} at ${selector}.`);
}

/** @param {Look} look */
export function swatch({ colour = "", hatched }) {
  const node = element("i", { className: hatched ? "cc-swatch cc-hatched" : "cc-swatch" });
  node.style.backgroundColor = colour;
  return node;
}

/** Takes the focus from a text box or button, so that the keys reach the viewer. */
export function dropFocus() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * Calls back with the pointer's events until it is released, even outside the element.
 * @param {HTMLElement} target
 * @param {PointerEvent} event
 * @param {(event: PointerEvent) => void} onMove
 */
export function drag(target, event, onMove, onEnd = () => {}) {
  const finished = new AbortController();
  const options = { signal: finished.signal };
  target.setPointerCapture(event.pointerId);
  target.addEventListener("pointermove", onMove, options);
  target.addEventListener("pointerup", onEnd, options);
  target.addEventListener("lostpointercapture", () => finished.abort(), options);
}
