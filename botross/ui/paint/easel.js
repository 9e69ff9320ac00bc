const PAUSE_MS = 200;
const REST_MS = 100; // between drafts of one stroke, so that its end seldom waits behind one
const PATCH = 16;

/**
 * Keeps the painting in step with the sketch: drafts while it changes, the full picture on a pause.
 * Requests do not pile up, and the latest sketch wins.
 * The canvas says what it shows in data-stage: "stale", "draft" or "full".
 */
class Easel {
  #wanted = null;
  #shown = null;
  #lastFull = null;
  #inFlight = { draft: 0, full: 0 };
  #pause = null;
  #rest = null;

  /** `paint(action, sketch, look, wanted)` resolves to a picture's URL, or to null if a later request took its turn. */
  constructor(canvas, paint, onError) {
    Object.assign(this, { canvas, paint, onError });
  }

  /** Unless `drawing` goes on, the draft is asked for at once: it takes the turn of any that is still waiting. */
  update(sketch, look, drawing = false) {
    this.#wanted = { sketch, look, drawing, order: (this.#wanted?.order ?? 0) + 1 };
    this.canvas.dataset.stage = "stale";
    clearTimeout(this.#pause);
    if (drawing) return this.#draftSoon();
    clearTimeout(this.#rest);
    this.#rest = null;
    this.#request("draft", 3);
  }

  /** Shows a picture of the present sketch that was painted beforehand, while the painter gets ready. */
  async hang(url) {
    const job = this.#wanted, picture = Object.assign(new Image(), { src: url });
    await picture.decode();
    if (!this.#lastFull) this.#show({ ...job, order: 0, stage: "full", picture });
  }

  #draftSoon() {
    if (this.#inFlight.draft) return;
    this.#rest ??= setTimeout(() => {
      this.#rest = null;
      this.#request("draft");
    }, REST_MS);
  }

  async #request(stage, most = 1) {
    if (this.#inFlight[stage] >= most) return;
    const job = this.#wanted, picture = new Image();
    this.#inFlight[stage]++;
    try {
      const action = stage === "draft" && job.drawing ? "drawing" : stage;
      const url = await this.paint(action, job.sketch, job.look, () => job === this.#wanted);
      if (url) {
        picture.src = url;
        await picture.decode();
        this.#show({ ...job, stage, picture });
      }
    } catch (error) {
      if (job === this.#wanted) return this.onError(error);
    } finally {
      this.#inFlight[stage]--;
    }
    if (this.#shown?.order !== this.#wanted.order) this.#draftSoon();
    else if (this.canvas.dataset.stage === "draft") {
      clearTimeout(this.#pause);
      this.#pause = setTimeout(() => this.#request("full"), PAUSE_MS);
    }
  }

  #show(result) {
    if (result.stage === "full") this.#lastFull = result;
    if (!this.#shown || result.order >= this.#shown.order) this.#shown = result;
    const shown = this.#shown, full = this.#lastFull, { width, height } = shown.sketch;
    const context = Object.assign(this.canvas, { width, height }).getContext("2d");
    // A draft is softer than a full picture, so it covers only what has been drawn since the last one.
    if (shown !== full && full?.look === shown.look && full.sketch.width === width && full.sketch.height === height) {
      context.drawImage(changedPatches(full.sketch, shown.sketch), 0, 0, width, height);
      context.globalCompositeOperation = "source-in";
      context.drawImage(shown.picture, 0, 0, width, height);
      context.globalCompositeOperation = "destination-over";
      context.drawImage(full.picture, 0, 0, width, height);
    } else context.drawImage(shown.picture, 0, 0, width, height);
    if (shown.order === this.#wanted.order) this.canvas.dataset.stage = shown.stage;
  }
}

/** A small mask, opaque on and around each patch where two packed sketches differ. Scaling it up feathers it. */
function changedPatches(before, after) {
  const [old, now] = [before, after].map((packed) => Sketch.unpack(packed).cells), { width, height } = after;
  const mask = Object.assign(document.createElement("canvas"), { width: width / PATCH, height: height / PATCH });
  const patches = new Set();
  for (let at = 0; at < now.length; at++) {
    if (old[at] !== now[at]) patches.add(Math.floor(at / width / PATCH) * mask.width + Math.floor((at % width) / PATCH));
  }
  const context = mask.getContext("2d");
  for (const patch of patches) context.fillRect((patch % mask.width) - 2, Math.floor(patch / mask.width) - 2, 5, 5);
  return mask;
}
