const PREVIEW_MS = 400; // The gap between pictures during a stroke, so that its end seldom waits behind one.
const SLOW_MS = 1000; // After this long, the visitor is told that the picture is on its way.
const PAUSE_MS = 2000; // After this long with no change, the sharp picture is fetched. It slows any stroke that it meets.
const RETRY_MS = 3000;

/**
 * Keeps the painting in step with the work. One request is in flight at a time, and the latest work wins.
 * The canvas says in data-stage whether it shows the latest work ("full"), a crowded server's "draft" of it, or an
 * earlier one ("stale").
 * `sharp` is an image over the canvas, which gets the painting at scale 4 once the visitor pauses.
 */
class Easel {
  #wanted = null;
  #inFlight = null;
  #timer = null;
  #slowTimer = null;
  #noPreviewsUntil = 0;
  #settled = Promise.withResolvers();
  #refining = new AbortController();
  #sharpFile = null;

  /** `listener` has `painted(work)`, `slow(isSlow)` and `failed(error)`. */
  constructor(canvas, sharp, listener) {
    Object.assign(this, { canvas, sharp, listener });
  }

  /** `isPreview` says that the work's last stroke has not ended yet. */
  update(work, isPreview = false) {
    if (this.canvas.dataset.stage !== "stale") this.#settled = Promise.withResolvers();
    if (!isPreview || !this.#wanted?.isPreview) this.#stopTimer();
    this.#wanted = { work, isPreview };
    this.canvas.dataset.stage = "stale";
    this.#refining.abort();
    this.#sharpFile = null;
    if (!isPreview) this.#slowTimer ??= setTimeout(this.listener.slow, SLOW_MS, true);
    if (!isPreview && this.#inFlight?.isPreview) this.#inFlight.request.abort();
    this.#schedule();
  }

  /** Resolves to the latest work, once its picture is the one on show. */
  settled() {
    return this.#settled.promise;
  }

  /** The painting on show at scale 4, as a JPEG. */
  async sharpFile() {
    const work = await this.settled();
    return this.#sharpFile ?? this.#fetchSharp(work, "share", {});
  }

  /** Shows a picture that was painted beforehand, while the painter loads. */
  async hang(url) {
    const picture = await decoded(url);
    if (!this.canvas.hasAttribute("width")) this.#draw(picture);
  }

  #schedule() {
    if (this.#inFlight) return;
    const rest = Math.max(PREVIEW_MS, this.#noPreviewsUntil - performance.now());
    if (this.#wanted.isPreview) this.#timer ??= setTimeout(() => this.#paint(), rest);
    else this.#paint();
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  async #paint() {
    const job = this.#wanted, { work, isPreview } = job, request = new AbortController();
    this.#stopTimer();
    this.#inFlight = { isPreview, request };
    try {
      const reply = await ask(isPreview ? "preview" : "paint", asRequest(work), { signal: request.signal, optional: isPreview });
      if (reply) await this.#show(job, reply);
      else this.#noPreviewsUntil = performance.now() + RETRY_MS; // The server is crowded.
    } catch (error) {
      if (job === this.#wanted && !isPreview) this.#fail(error);
    }
    this.#inFlight = null;
    if (job !== this.#wanted) this.#schedule();
  }

  async #show(job, { picture, understood, palette, zoom }) {
    const { work } = job;
    work.look.palette = palette; // It is chosen once, and then holds still however the drawing changes.
    if (!job.isPreview) work.drawing.understood = understood;
    this.#draw(await decoded(picture));
    this.#endWait();
    if (!job.isPreview) this.listener.painted(work);
    if (job !== this.#wanted || job.isPreview) return;
    this.#settled.resolve(work);
    this.#reach(job, zoom < 1 ? "draft" : "full");
  }

  /** Notes what is on show, and goes on to the next better picture. */
  #reach(job, stage) {
    this.canvas.dataset.stage = stage;
    if (stage === "draft") this.#replaceDraft(job);
    else this.#timer = setTimeout(() => this.#sharpen(job), PAUSE_MS);
  }

  async #replaceDraft(job) {
    const { signal } = (this.#refining = new AbortController());
    const reply = await ask("full", asRequest(job.work), { signal, optional: true, seconds: 60 }).catch(() => null);
    const picture = reply && (await decoded(reply.picture));
    if (job !== this.#wanted) return;
    if (!picture) return void (this.#timer = setTimeout(() => this.#replaceDraft(job), RETRY_MS));
    this.#draw(picture);
    this.#reach(job, "full");
  }

  #draw(picture) {
    Object.assign(this.canvas, { width: picture.width, height: picture.height }).getContext("2d").drawImage(picture, 0, 0);
    this.sharp.hidden = true;
  }

  #endWait() {
    clearTimeout(this.#slowTimer);
    this.#slowTimer = null;
    this.listener.slow(false);
  }

  #fail(error) {
    this.listener.failed(error);
    if (error instanceof Refusal) this.#endWait();
    else this.#timer = setTimeout(() => this.#paint(), RETRY_MS);
  }

  async #sharpen(job, wait = RETRY_MS) {
    const { signal } = (this.#refining = new AbortController());
    const file = this.#sharpFile ?? (await this.#fetchSharp(job.work, "sharp", { signal, optional: true }).catch(() => null));
    if (job !== this.#wanted) return;
    if (!file) return void (this.#timer = setTimeout(() => this.#sharpen(job, 2 * wait), wait));
    URL.revokeObjectURL(this.sharp.src);
    this.sharp.src = URL.createObjectURL(file);
    await this.sharp.decode().catch(() => {});
    if (job === this.#wanted) this.sharp.hidden = false;
  }

  async #fetchSharp(work, action, options) {
    const file = await ask(action, asRequest(work), { ...options, seconds: 60 });
    if (work === this.#wanted.work) this.#sharpFile = file;
    return file;
  }
}

async function decoded(url) {
  const picture = Object.assign(new Image(), { src: url });
  await picture.decode();
  return picture;
}
