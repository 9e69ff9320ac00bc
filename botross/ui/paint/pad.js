/** The canvas that is drawn on, by mouse, touch, pen or keyboard. */
class Pad {
  tool = "draw";
  brush = null;
  size = 0;
  sketch = null;
  #pointer = null;
  #at = { x: 200, y: 150 };

  /** `onStroke(ended)` is called as the sketch changes. */
  constructor(canvas, ring, brushes, onStroke) {
    Object.assign(this, { canvas, ring, onStroke });
    this.colours = new Uint32Array(256);
    for (const { id, rgb } of brushes) new Uint8Array(this.colours.buffer).set([...rgb, 255], 4 * id);

    canvas.onpointerdown = (event) => {
      if (!this.sketch || this.drawing || event.button !== 0) return;
      canvas.setPointerCapture((this.#pointer = event.pointerId));
      this.#moveTo(this.#place(event));
      this.#press();
      onStroke(false);
    };
    canvas.onpointermove = (event) => {
      if (!this.sketch || (this.drawing && event.pointerId !== this.#pointer)) return;
      const marks = this.drawing && this.tool === "draw";
      const path = event.getCoalescedEvents?.() ?? [];
      for (const step of path.length ? path : [event]) this.#moveTo(this.#place(step), marks);
      if (!marks) return;
      this.#redraw();
      onStroke(false);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId !== this.#pointer) return;
      this.#pointer = null;
      onStroke(true);
    };
    canvas.onpointerleave = canvas.onblur = () => (ring.hidden = true);
    canvas.onkeydown = (event) => this.sketch && this.#onKey(event);
  }

  get drawing() {
    return this.#pointer !== null;
  }

  show(sketch) {
    this.sketch = sketch;
    Object.assign(this.canvas, { width: sketch.width, height: sketch.height });
    this.#redraw();
  }

  /** Outline the brush at a point of the sketch. */
  showRing({ x, y } = this.#at) {
    const { width, height } = this.canvas, size = this.tool === "draw" ? this.size : 6;
    const percent = (part, whole) => `${(100 * Math.min(whole, Math.max(0, part))) / whole}%`;
    Object.assign(this.ring.style, { left: percent(x, width), top: percent(y, height), width: percent(size, width) });
    this.ring.hidden = false;
  }

  #place({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect(), { width, height } = this.sketch;
    return { x: ((clientX - box.left) * width) / box.width, y: ((clientY - box.top) * height) / box.height };
  }

  #moveTo(to, marks = false) {
    if (marks) this.sketch.line(this.#at, to, this.size, this.brush.id);
    this.#at = to;
    this.showRing();
  }

  #press() {
    if (this.tool === "fill") this.sketch.fill(this.#at, this.brush.id);
    else this.sketch.dab(this.#at, this.size, this.brush.id);
    this.#redraw();
  }

  #onKey(event) {
    const step = { ArrowLeft: [-8, 0], ArrowRight: [8, 0], ArrowUp: [0, -8], ArrowDown: [0, 8] }[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (step) {
      const within = (at, size) => Math.min(size, Math.max(0, at));
      const { x, y } = this.#at;
      this.#moveTo({ x: within(x + step[0], this.sketch.width), y: within(y + step[1], this.sketch.height) }, event.shiftKey);
      if (!event.shiftKey) return;
    }
    this.#press();
    this.onStroke(true);
  }

  #redraw() {
    const { cells, width } = this.sketch, pixels = new Uint32Array(cells.length);
    for (let at = 0; at < cells.length; at++) pixels[at] = this.colours[cells[at]];
    this.canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  }
}
