/** A label map: one brush id for each pixel, so that no edge is ever a blend. */
class Sketch {
  constructor(width, height, cells = new Uint8Array(width * height)) {
    Object.assign(this, { width, height, cells });
  }

  static unpack({ width, height, ids, lengths }) {
    const sketch = new Sketch(width, height);
    let at = 0;
    ids.forEach((id, run) => sketch.cells.fill(id, at, (at += lengths[run])));
    return sketch;
  }

  /** As runs of one brush: the form that is sent, stored and kept for undoing. */
  pack() {
    const ids = [], lengths = [];
    for (let start = 0, end = 0; start < this.cells.length; start = end) {
      while (this.cells[end] === this.cells[start]) end++;
      ids.push(this.cells[start]);
      lengths.push(end - start);
    }
    return { width: this.width, height: this.height, ids, lengths };
  }

  resized(width, height) {
    const sketch = new Sketch(width, height);
    const from = (at, size, oldSize) => Math.floor(((at + 0.5) * oldSize) / size);
    for (let y = 0; y < height; y++) {
      const row = from(y, height, this.height) * this.width;
      for (let x = 0; x < width; x++) sketch.cells[y * width + x] = this.cells[row + from(x, width, this.width)];
    }
    return sketch;
  }

  /** Shows a mark as it was drawn, from its point number `start` on, until the server says what it stands for. */
  add({ tool, brush, width, points }, start = 0) {
    if (tool === "fill") return this.#fill(points[0], brush);
    for (let at = start; at < points.length; at++) this.#line(points[at - 1] ?? points[at], points[at], width, brush);
  }

  #line([x, y], [toX, toY], size, id) {
    const steps = Math.max(1, Math.ceil(Math.hypot(toX - x, toY - y)));
    for (let step = 1; step <= steps; step++) this.#dab(x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps, size, id);
  }

  #dab(x, y, size, id) {
    const radius = size / 2;
    for (let row = Math.max(0, Math.round(y - radius)); row < Math.min(this.height, Math.round(y + radius)); row++) {
      const half = Math.sqrt(Math.max(0, radius ** 2 - (row + 0.5 - y) ** 2));
      const left = Math.max(0, Math.round(x - half)), right = Math.min(this.width, Math.round(x + half));
      if (left < right) this.cells.fill(id, row * this.width + left, row * this.width + right);
    }
  }

  #fill([x, y], id) {
    const { cells, width, height } = this;
    const open = [clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
    const old = cells[open[0]];
    while (old !== id && open.length) {
      const at = open.pop();
      if (cells[at] !== old) continue;
      cells[at] = id;
      open.push(at - width, at + width);
      if (at % width > 0) open.push(at - 1);
      if (at % width < width - 1) open.push(at + 1);
    }
  }
}

function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}
