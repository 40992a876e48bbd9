// Elements are built from text nodes only, so that names and notes are never read as HTML.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch({ colour, hatched }) {
  const node = element("i", { className: hatched ? "cc-swatch cc-hatched" : "cc-swatch" });
  node.style.backgroundColor = colour;
  return node;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const overlap = (a, b) => Math.max(0, Math.min(a.bottom_m, b.bottom_m) - Math.max(a.top_m, b.top_m));
const thickness = (interval) => interval.bottom_m - interval.top_m;
const between = (a, b) => ({ top_m: Math.min(a, b), bottom_m: Math.max(a, b) });

// Calls back with the pointer's events until it is released, even outside the element.
function drag(event, onMove, onEnd = () => {}) {
  const target = event.currentTarget;
  const finished = new AbortController();
  const options = { signal: finished.signal };
  target.setPointerCapture(event.pointerId);
  target.addEventListener("pointermove", onMove, options);
  target.addEventListener("pointerup", onEnd, options);
  target.addEventListener("lostpointercapture", () => finished.abort(), options);
}
