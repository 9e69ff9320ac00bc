// Gradio's before/after handle follows only the pointer. This lets the keyboard reach it, and drags it for each key.
const KEY_STEPS = { ArrowLeft: -0.05, ArrowDown: -0.05, ArrowRight: 0.05, ArrowUp: 0.05, Home: -1, End: 1 };
const result = element.closest("#style");

function makeFocusable() {
  const handle = result.querySelector("#style-result .outer:not([role=slider])");
  if (!handle) return;
  Object.assign(handle, { tabIndex: 0, role: "slider", ariaLabel: "Before and after", onkeydown: moveByKey });
  handle.onfocus = () => tellPosition(handle);
}

function centreOf(node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function tellPosition(handle) {
  const { left, width } = handle.parentElement.getBoundingClientRect();
  handle.ariaValueNow = Math.round((100 * (centreOf(handle).x - left)) / width);
}

function moveByKey(event) {
  if (!(event.key in KEY_STEPS)) return;
  event.preventDefault();
  const handle = event.currentTarget, { x, y } = centreOf(handle);
  const to = x + KEY_STEPS[event.key] * handle.parentElement.clientWidth;
  for (const [type, clientX] of [["mousedown", x], ["mousemove", to], ["mouseup", to]]) {
    handle.dispatchEvent(new MouseEvent(type, { clientX, clientY: y, view: window, bubbles: true }));
  }
  requestAnimationFrame(() => tellPosition(handle));
}

new MutationObserver(makeFocusable).observe(result, { childList: true, subtree: true });
makeFocusable();
