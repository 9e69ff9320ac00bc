const POINT_GAP = 2; // A stroke keeps only points that lie this many pixels apart.
const KEY_STEP = 8;
const PINCH_POINTS = 8; // A second finger this early in a stroke makes it a pinch, which draws nothing.
const OVERSHOOT = 200; // How far beyond the canvas a stroke is followed.

/** The canvas that is drawn on, by mouse, touch, pen or keyboard. */
class Pad {
  tool = "draw";
  brush = null;
  size = 0;
  /** The mark that is being made, if any. */
  mark = null;
  #drawing = null;
  #sketch = null;
  #pointer = null;
  #at = [200, 150];

  /** `listener` has `drawing(mark)` for a stroke under way, `drawn(mark)` for its end, and `dropped()`. */
  constructor(canvas, ring, brushes, listener) {
    Object.assign(this, { canvas, ring, listener });
    this.colours = new Uint32Array(256);
    for (const { id, rgb } of brushes) new Uint8Array(this.colours.buffer).set([...rgb, 255], 4 * id);

    canvas.onpointerdown = (event) => this.#onPointerDown(event);
    canvas.onpointermove = (event) => {
      if (this.mark && event.pointerId !== this.#pointer) return;
      const path = event.getCoalescedEvents?.() ?? [];
      this.#moveAlong((path.length ? path : [event]).map((step) => this.#place(step)));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => event.pointerId === this.#pointer && this.#finish();
    canvas.onpointerleave = () => (ring.hidden = true);
    canvas.onkeydown = (event) => this.#pointer === null && this.#onKey(event);
    canvas.onkeyup = (event) => this.#pointer === null && !event.shiftKey && this.#finish();
    canvas.onblur = () => {
      ring.hidden = true;
      if (this.#pointer === null) this.#finish();
    };
  }

  show(drawing) {
    this.#drawing = drawing;
    this.#sketch = drawing.appearance();
    if (this.mark) this.#sketch.add(this.mark);
    const { width, height } = this.#sketch;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.#redraw();
  }

  /** Outlines the brush at a point of the sketch. */
  showRing([x, y] = this.#at) {
    const { width, height } = this.canvas, size = this.tool === "fill" ? 6 : this.size;
    const percent = (part, whole) => `${(100 * clamp(part, 0, whole)) / whole}%`;
    Object.assign(this.ring.style, { left: percent(x, width), top: percent(y, height), width: percent(size, width) });
    this.ring.hidden = false;
  }

  #onPointerDown(event) {
    if (event.pointerType === "touch" && !event.isPrimary) {
      if (this.mark?.points.length < PINCH_POINTS) this.#drop();
    } else if (this.#pointer === null && event.button === 0) {
      this.#finish();
      this.canvas.setPointerCapture((this.#pointer = event.pointerId));
      this.#moveAlong([this.#place(event)]);
      this.#begin();
    }
  }

  /** All the steps of one press of Shift are one stroke. */
  #onKey(event) {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!this.mark && (event.shiftKey || !step)) this.#begin();
    if (!step) return this.#finish();
    const sides = [this.canvas.width, this.canvas.height];
    this.#moveAlong([this.#at.map((at, axis) => clamp(at + KEY_STEP * step[axis], 0, sides[axis]))]);
  }

  #place({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const scaled = (share, side) => clamp(Math.round(share * side), -OVERSHOOT, side + OVERSHOOT);
    return [scaled((clientX - box.left) / box.width, this.canvas.width), scaled((clientY - box.top) / box.height, this.canvas.height)];
  }

  #begin() {
    this.mark = { tool: this.tool, brush: this.brush.id, width: this.size, points: [this.#at] };
    this.#drawFrom(0);
  }

  #moveAlong(path) {
    this.#at = path.at(-1);
    this.showRing();
    if (!this.mark || this.mark.tool === "fill") return;
    const { points } = this.mark, known = points.length;
    for (const [x, y] of path) if (Math.hypot(x - points.at(-1)[0], y - points.at(-1)[1]) >= POINT_GAP) points.push([x, y]);
    if (points.length > known) this.#drawFrom(known);
  }

  #drawFrom(point) {
    this.#sketch.add(this.mark, point);
    this.#redraw();
    this.listener.drawing(this.mark);
  }

  #finish() {
    const { mark } = this;
    this.mark = this.#pointer = null;
    if (mark) this.listener.drawn(mark);
  }

  #drop() {
    this.mark = this.#pointer = null;
    this.show(this.#drawing);
    this.listener.dropped();
  }

  #redraw() {
    const { cells, width } = this.#sketch, pixels = new Uint32Array(cells.length);
    for (let at = 0; at < cells.length; at++) pixels[at] = this.colours[cells[at]];
    this.canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  }
}
