const PREVIEW_MS = 150; // The gap between pictures during a stroke, so that its end seldom waits behind one.

/**
 * Keeps the painting in step with the sketch. One request is in flight at a time, and the latest sketch wins.
 * The canvas says in data-stage whether it shows the latest sketch ("full") or an earlier one ("stale").
 */
class Easel {
  #wanted = null;
  #painting = false;

  /** `paint(action, sketch, look)` resolves to a picture's URL. */
  constructor(canvas, paint, onError) {
    Object.assign(this, { canvas, paint, onError });
  }

  /** `drawing` says that the stroke has not ended yet. */
  update(sketch, look, drawing = false) {
    this.#wanted = { sketch, look, drawing };
    this.canvas.dataset.stage = "stale";
    if (drawing) setTimeout(() => this.#catchUp(), PREVIEW_MS);
    else this.#catchUp();
  }

  /** Shows a picture of the present sketch that was painted beforehand, while the painter loads. */
  async hang(url) {
    await this.#show(url);
  }

  async #catchUp() {
    if (this.#painting || this.canvas.dataset.stage === "full") return;
    const job = this.#wanted;
    this.#painting = true;
    await this.paint(job.drawing ? "preview" : "paint", job.sketch, job.look).then((url) => this.#show(url), this.onError);
    this.#painting = false;
    if (job === this.#wanted) this.canvas.dataset.stage = "full";
    else if (!this.#wanted.drawing) this.#catchUp();
  }

  async #show(url) {
    const picture = Object.assign(new Image(), { src: url });
    await picture.decode();
    Object.assign(this.canvas, { width: picture.width, height: picture.height }).getContext("2d").drawImage(picture, 0, 0);
  }
}
