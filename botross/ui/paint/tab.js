// The Paint tab's controls. Gradio supplies element, props, trigger, upload and watch, and tab.py supplies setup.
const UNDO_STEPS = 100;
const GUESSED = "This is a guess. Correct it with Fill.";
const CLIP_FORMAT = document.createElement("video").canPlayType('video/mp4; codecs="avc1.42E01E"') ? "mp4" : "webm";

const $ = (selector) => element.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const past = [], future = [];
let work = null;
let isEdited = false; // Only an edit is stored, so that an idle page never replaces another page's drawing.

// Telling the visitor

const statuses = new Set();

function setStatus(text, isOn) {
  statuses[isOn ? "add" : "delete"](text);
  $(".status").textContent = [...statuses].at(-1) ?? "";
}

async function withStatus(text, job) {
  setStatus(text, true);
  return job.finally(() => setStatus(text, false));
}

const setHint = (text) => ($(".hint").textContent = text ?? "");
const report = (error) => error.name !== "AbortError" && botross.tell(error.message);

// The work and its history

const easel = new Easel($(".painting"), $(".sharp"), {
  painted() {
    pad.show(work.drawing);
    setStatus("Mixing the paints…", false);
    if (isEdited) storeWork(work);
  },
  slow(isSlow) {
    $(".painting-pane").classList.toggle("slow", isSlow && isEdited);
    if (isEdited || !isSlow) setStatus("Painting…", isSlow);
  },
  failed: report,
});

const pad = new Pad($(".sketch"), $(".ring"), setup.brushes, {
  drawing(mark) {
    setHint("");
    easel.update({ ...work, drawing: work.drawing.with(mark) }, true);
  },
  drawn(mark) {
    if (work.drawing.marks.length < setup.maxMarks) return change({ drawing: work.drawing.with(mark) });
    show(work);
    botross.tell("The pad can take no more strokes until the painter has caught up.");
  },
  dropped: () => easel.update(work),
});

function show(next) {
  work = next;
  easel.update(work);
  pad.show(work.drawing);
  closeOverlays();
  showControls();
  if (isEdited) storeWork(work);
}

function change({ drawing = work.drawing, look = work.look }) {
  past.push(work);
  past.splice(0, past.length - UNDO_STEPS);
  future.length = 0;
  isEdited = true;
  show({ drawing, look });
}

function travel(from, to) {
  if (!from.length || pad.mark) return;
  to.push(work);
  setHint("");
  show(from.pop());
}

const choices = {};

/** The visitor's latest choice of a kind wins: the signal is aborted when they make another. */
function latest(kind) {
  choices[kind]?.abort();
  return (choices[kind] = new AbortController()).signal;
}

const remixed = (changes) => ({ ...work.look, ...changes, palette: null });

/** Asks for a sketch to start from. */
const askToStart = (action, request) => withStatus("Sketching…", ask(action, request, { signal: latest("start") }));

function begin({ sketch, guessed }, seed = 0) {
  change({ drawing: new Drawing({ sketch }), look: remixed({ seed }) });
  setHint(guessed ? GUESSED : "");
  favour("sketch");
  // Under a painting that stays in view, the visitor can go on browsing the scenes.
  const staysInView = getComputedStyle($(".painting-holder")).position === "sticky";
  if ((guessed !== undefined || !staysInView) && $(".paint").getBoundingClientRect().top < 0) $(".paint").scrollIntoView({ behavior: "smooth" });
}

/** Gives one brush a colour, or takes it back with null. The palette beneath stays as it is. */
function recolour(name, colour) {
  const { [name]: _, ...others } = work.look.colours;
  change({ look: { ...work.look, colours: colour ? { ...others, [name]: colour } : others } });
}

async function readFile(kind, file) {
  const signal = latest(kind);
  if (!file.size) throw new Error(`${file.name}: is empty`);
  if (file.size > setup.maxFileBytes) throw new Error(`${file.name}: is over ${setup.maxFileBytes / 2 ** 20} MB`);
  const { path } = await upload(file), result = await ask(`read-${kind}`, path, { signal, seconds: 120 });
  if (kind === "mood") change({ look: remixed({ picture: result }) });
  else begin(result);
}

// Controls

function colourChip(name, colour) {
  const button = make("button", { className: "chip small", ariaLabel: `Reset the colour of ${name}` });
  Object.assign(button.dataset, { action: "uncolour", value: name });
  button.append(make("span", { className: "dot", style: `background: ${colour}` }), `${name} ✕`);
  return button;
}

function showControls() {
  const { drawing: { sketch }, look } = work;
  const chosen = { brush: pad.brush.name, tool: pad.tool, mood: look.picture ? "" : look.mood, shape: `${sketch.width}x${sketch.height}` };
  for (const button of element.querySelectorAll("button[data-action]")) {
    const { action, value } = button.dataset;
    if (action in chosen) button.ariaPressed = chosen[action] === value;
  }
  $("[data-action=undo]").disabled = !past.length;
  $("[data-action=redo]").disabled = !future.length;
  $(".paint").style.setProperty("--aspect", sketch.width / sketch.height);
  $(".paint").classList.toggle("tall", sketch.height > sketch.width);
  $(".mood-picture").hidden = !look.picture;
  $(".mood-picture").parentElement.ariaPressed = Boolean(look.picture);
  if (look.picture) $(".mood-picture").src = look.picture;
  $(".colour-name").textContent = `Colour of ${pad.brush.name}…`;
  $(".colour").value = look.colours[pad.brush.name] ?? "#808080";
  $(".colours").replaceChildren(...Object.entries(look.colours).map((entry) => colourChip(...entry)));
}

/** A tall canvas on a phone leaves room for only one large pane: "sketch" or "painting". */
function favour(pane) {
  $(".paint").dataset.favoured = pane;
}

async function colourMoods() {
  for (const [name, colours] of Object.entries(await ask("moods", null))) {
    const stops = colours.map((rgb) => `rgb(${rgb.map((level) => 255 * level)})`);
    $(`[data-action=mood][data-value=${name}] .dot`).style.background = `linear-gradient(${stops})`;
  }
}

function setSize(size) {
  $(".size").value = size;
  pad.size = Number($(".size").value);
}

// What lies over the painting: four takes, or the replay

function closeOverlays() {
  latest("overlay");
  $(".takes").hidden = $(".replay").hidden = true;
  $(".replay video").pause();
}

async function showTakes() {
  const grid = $(".takes"), wasOpen = !grid.hidden, { drawing } = work;
  closeOverlays();
  if (wasOpen) return;
  const signal = latest("overlay"), takes = [1, 2, 3, 4].map((number) => {
    const look = remixed({ seed: newSeed() });
    return { look, button: make("button", { ariaLabel: `Take ${number}`, onclick: () => change({ look }) }) };
  });
  grid.replaceChildren(...takes.map((take) => take.button));
  grid.hidden = false;
  for (const { look, button } of takes) {
    const { picture, palette } = await ask("paint", asRequest({ drawing, look }), { signal }).catch((error) => {
      if (!signal.aborted) closeOverlays();
      throw error;
    });
    look.palette = palette;
    button.style.backgroundImage = `url(${picture})`;
  }
}

let clip = null; // The latest replay: { work, format, file }.

async function replayFile(format, signal) {
  const shown = await easel.settled();
  if (clip?.work !== shown || clip.format !== format) {
    const file = await withStatus("Filming…", ask("replay", { ...asRequest(shown), format }, { signal, seconds: 120 }));
    clip = { work: shown, format, file };
  }
  return clip.file;
}

async function showReplay() {
  closeOverlays();
  const video = $(".replay video"), file = await replayFile(CLIP_FORMAT, latest("overlay"));
  URL.revokeObjectURL(video.src);
  video.src = URL.createObjectURL(file);
  $(".replay").hidden = false;
  await video.play();
}

// Taking the painting away

async function download(scale, format, name) {
  const enlarge = async () => ask("download", { ...asRequest(await easel.settled()), scale, format }, { seconds: 120 });
  botross.save(await withStatus("Enlarging…", enlarge()), name);
}

async function downloadSketch() {
  await easel.settled();
  $(".sketch").toBlob((file) => botross.save(file, "sketch.png"));
}

/** The share sheet opens only soon after a tap. The file is kept, so a second tap is in time. */
async function share(blob, name) {
  await navigator.share({ files: [new File([blob], name, { type: blob.type })] }).catch((error) => {
    throw error.name === "NotAllowedError" ? new Error("It is ready. Tap Share again.") : error;
  });
}

async function send(tab, painted) {
  props.value = JSON.stringify({ ...asRequest(await easel.settled()), painted });
  trigger(setup.sendEvents[tab]);
}

// Wiring

const actions = {
  brush(name) {
    pad.brush = setup.brushes.find((brush) => brush.name === name);
    setHint(pad.tool === "draw" ? pad.brush.hint : "");
    showControls();
  },
  tool(name) {
    pad.tool = name;
    setHint({ draw: pad.brush.hint, exact: "Strokes stay as you draw them", fill: "Tap an area to fill it" }[name]);
    showControls();
  },
  resize: (step) => (setSize(pad.size + step), pad.showRing()),
  undo: () => travel(past, future),
  redo: () => travel(future, past),
  clear() {
    const { width, height } = work.drawing.sketch;
    latest("start");
    // Auto chose its colours for the scene that is gone, so the next one gets a take of its own.
    const look = work.look.mood === "auto" && !work.look.picture ? remixed({ seed: newSeed() }) : work.look;
    change({ drawing: new Drawing({ sketch: setup.empty }).resized(width, height), look });
  },
  shape: (size) => change({ drawing: work.drawing.resized(...size.split("x").map(Number)) }),
  scene: async (index) => begin(await askToStart("scene", Number(index))),
  async surprise() {
    const { width, height } = work.drawing.sketch;
    begin(await askToStart("surprise", { width, height, seed: newSeed() }), newSeed());
  },
  choose: (kind) => Object.assign($(".file"), { value: "", name: kind }).click(),
  take: () => change({ look: remixed({ seed: newSeed() }) }),
  takes: () => withStatus("Painting four takes…", showTakes()),
  close: closeOverlays,
  mood: (mood) => (latest("mood"), change({ look: remixed({ mood, picture: null }) })),
  uncolour: (name) => recolour(name, null),
  favour,
  replay: showReplay,
  download: () => download(4, "png", "painting.png"),
  print: () => download(8, "jpg", "painting-print.jpg"),
  share: async () => share(await withStatus("Enlarging…", easel.sharpFile()), "painting.jpg"),
  downloadClip: async () => botross.save(await replayFile("mp4"), "painting.mp4"),
  shareClip: async () => share(await replayFile("mp4"), "painting.mp4"),
  downloadSketch,
  send: (tab) => send(tab, true),
  sendSketch: (tab) => send(tab, false),
};

$(".paint").onclick = async ({ target }) => {
  const button = target.closest("[data-action]");
  if (!button || button.ariaBusy) return;
  if (target.closest(".side")) favour(target.closest(".sketch-side") ? "sketch" : "painting");
  if (button.matches(".once")) button.ariaBusy = true;
  await Promise.try(actions[button.dataset.action], button.dataset.value).catch(report);
  button.ariaBusy = null;
};
$(".size").oninput = (event) => {
  setSize(event.target.value);
  pad.showRing([pad.canvas.width / 2, pad.canvas.height / 2]);
};
$(".size").onchange = () => ($(".ring").hidden = true);
$(".colour").onchange = (event) => recolour(pad.brush.name, event.target.value);
$(".file").onchange = ({ target: { name, files } }) =>
  files.length && withStatus(`Reading ${files[0].name}…`, readFile(name, files[0])).catch(report);

document.addEventListener("keydown", (event) => {
  if (!element.offsetParent || event.altKey || event.target.matches("textarea, input[type=text]")) return;
  const keys = event.ctrlKey || event.metaKey
    ? { z: [event.shiftKey ? "redo" : "undo"], y: ["redo"] }
    : { b: ["tool", "draw"], e: ["tool", "exact"], f: ["tool", "fill"], "[": ["resize", -6], "]": ["resize", 6], escape: ["close"] };
  const [action, value] = keys[event.key.toLowerCase()] ?? [];
  if (!action) return;
  event.preventDefault();
  actions[action](value);
});

watch("value", () => {
  const { arrived } = JSON.parse(props.value);
  if (arrived) latest("start"), begin(arrived);
});

function start() {
  const canShare = matchMedia("(pointer: coarse)").matches && navigator.canShare?.({ files: [new File([], "a.jpg", { type: "image/jpeg" })] });
  for (const button of element.querySelectorAll("[data-action^=share]")) button.hidden = !canShare;
  pad.brush = setup.brushes.find((brush) => brush.name === "pine") ?? setup.brushes[0];
  setSize($(".size").value);
  setHint(pad.brush.hint ?? "Draw here");
  setStatus("Mixing the paints…", true);
  const stored = storedWork(), look = { seed: 0, mood: "auto", picture: null, colours: {}, palette: null };
  show(stored ?? { drawing: new Drawing({ sketch: setup.opening }), look });
  if (!stored && setup.openingPicture) easel.hang(setup.openingPicture);
  easel.settled().then(colourMoods).catch(report);
}
start();
