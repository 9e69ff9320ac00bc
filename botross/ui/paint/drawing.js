// Reading takes longer with every mark, so they merge into the sketch at a change of brush past the first number, and
// in any case past the others.
const MANY_MARKS = 30, MOST_MARKS = 100, MOST_POINTS = 10_000;

/**
 * A packed sketch and the marks made on it since, in order. It never changes: each edit gives a new drawing.
 * A mark is { tool, brush, width, points }. The server reads all the marks together, because a later one can change
 * what an earlier one means, as a roof does to four walls.
 */
class Drawing {
  /** For each mark, the packed sketch that the server made of the drawing that ends with it. */
  static #understoodAfter = new WeakMap();

  constructor({ sketch, marks = [], understood }) {
    Object.assign(this, { sketch, marks });
    this.understood = understood;
  }

  /** The packed sketch that the drawing stands for, or undefined until the server has said. */
  get understood() {
    return this.marks.length ? Drawing.#understoodAfter.get(this.marks.at(-1)) : this.sketch;
  }

  set understood(sketch) {
    if (sketch && this.marks.length) Drawing.#understoodAfter.set(this.marks.at(-1), sketch);
  }

  /** What the pad shows: as much as has been understood, under the newer marks as they were drawn. */
  appearance() {
    const last = this.marks.findLastIndex((mark) => Drawing.#understoodAfter.has(mark));
    const sketch = Sketch.unpack(Drawing.#understoodAfter.get(this.marks[last]) ?? this.sketch);
    for (const mark of this.marks.slice(last + 1)) sketch.add(mark);
    return sketch;
  }

  /** Earlier marks merge into the sketch once nothing can change their meaning, or once there are many. */
  with(mark) {
    const points = this.marks.reduce((sum, each) => sum + each.points.length, 0);
    const last = this.marks.at(-1), limit = last?.brush === mark.brush ? MOST_MARKS : MANY_MARKS;
    const merges = last?.tool !== "draw" || this.marks.length >= limit || points >= MOST_POINTS;
    if (merges && this.understood) return new Drawing({ sketch: this.understood, marks: [mark] });
    return new Drawing({ sketch: this.sketch, marks: [...this.marks, mark] });
  }

  resized(width, height) {
    const resize = (packed) => packed && Sketch.unpack(packed).resized(width, height).pack();
    const move = ([x, y]) => [Math.round((x * width) / this.sketch.width), Math.round((y * height) / this.sketch.height)];
    const marks = this.marks.map((mark) => ({ ...mark, points: mark.points.map(move) }));
    return new Drawing({ sketch: resize(this.sketch), marks, understood: resize(this.understood) });
  }
}
