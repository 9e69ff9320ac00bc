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

  dab({ x, y }, size, id) {
    const radius = size / 2;
    for (let row = Math.max(0, Math.round(y - radius)); row < Math.min(this.height, Math.round(y + radius)); row++) {
      const half = Math.sqrt(Math.max(0, radius ** 2 - (row + 0.5 - y) ** 2));
      const left = Math.max(0, Math.round(x - half)), right = Math.min(this.width, Math.round(x + half));
      if (left < right) this.cells.fill(id, row * this.width + left, row * this.width + right);
    }
  }

  line(from, to, size, id) {
    const steps = Math.max(1, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y)));
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      this.dab({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }, size, id);
    }
  }

  fill({ x, y }, id) {
    const { cells, width, height } = this;
    const within = (at, size) => Math.min(size - 1, Math.max(0, Math.floor(at)));
    const open = [within(y, height) * width + within(x, width)];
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
