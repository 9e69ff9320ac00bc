// The Paint tab's controls. Gradio supplies element, props, server, trigger, upload and watch, and tab.py supplies setup.
// A work is { sketch, look }: a packed Sketch, and the seed, mood, colours and palette that it is painted with.
const STORAGE_KEY = `botross-paint-${setup.brushes.map((brush) => brush.id).join("-")}`;
const UNDO_STEPS = 100;
const BUSY = "The painter is busy…";
const BUSY_TRIES = 40;

const $ = (selector) => element.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const newSeed = () => Math.floor(Math.random() * 2 ** 31);
const visitor = `${newSeed()}-${newSeed()}`;
const past = [], future = [];
let work = null;

// Talking to the server and to the visitor

async function ask(action, request) {
  for (let tries = 1; ; tries++) {
    const reply = await server.answer({ action, request, visitor }).catch(() => null);
    if (!reply) throw new Error("The painter did not answer. Your sketch is safe.");
    if (!reply.error) {
      if ($(".status").textContent === BUSY) setStatus("");
      return reply.result;
    }
    if (!reply.busy || tries === BUSY_TRIES) throw new Error(reply.error);
    setStatus(BUSY);
    await new Promise((resume) => setTimeout(resume, 500 + 1000 * Math.random()));
  }
}

/** The look with its palette, which is chosen once and then holds still however the sketch changes. */
async function mixed(sketch, look) {
  look.palette ??= await ask("palette", { ...look, sketch, picture: look.picture?.split(",")[1] });
  return { sketch, seed: look.seed, palette: look.palette };
}

const paint = async (action, sketch, look) => ask(action, await mixed(sketch, look));
const setStatus = (text) => ($(".status").textContent = text);

async function withStatus(text, job) {
  setStatus(text);
  return job.finally(() => setStatus(""));
}

let problemTimer;
function report(error) {
  setStatus("");
  Object.assign($(".problem"), { textContent: error.message, hidden: false });
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => ($(".problem").hidden = true), 8000);
}

// The work and its history

const easel = new Easel($(".painting"), paint, report);
const pad = new Pad($(".sketch"), $(".ring"), setup.brushes, (ended) => {
  $(".hint").hidden = true;
  const sketch = pad.sketch.pack();
  if (ended) change({ sketch });
  else easel.update(sketch, work.look, true);
});

function show(next) {
  work = next;
  pad.show(Sketch.unpack(work.sketch));
  easel.update(work.sketch, work.look);
  $(".takes").hidden = true;
  showControls();
  store();
}

function change({ sketch = work.sketch, look = work.look }) {
  past.push(work);
  past.splice(0, past.length - UNDO_STEPS);
  future.length = 0;
  show({ sketch, look });
}

function travel(from, to) {
  if (!from.length || pad.drawing) return;
  to.push(work);
  show(from.pop());
}

const remixed = (changes) => ({ ...work.look, ...changes, palette: null });
const begin = (sketch, seed = 0) => change({ sketch, look: remixed({ seed }) });

/** Give one brush a colour, or take it back with null. The other brushes keep theirs. */
async function recolour(name, colour) {
  const { sketch, look } = work, { [name]: _, ...others } = look.colours;
  const next = remixed({ colours: colour ? { ...others, [name]: colour } : others });
  const [before, after] = await Promise.all([mixed(sketch, look), mixed(sketch, next)]);
  next.palette = setup.brushes.map((brush, row) => (brush.name === name ? after : before).palette[row]);
  change({ look: next });
}

// A browser may refuse storage, as some do inside a frame; the pad then works without it.
function store() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(work));
  } catch {}
}

function stored() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {}
}

// Controls

function plain(width, height) {
  return { width, height, ids: [setup.brushes[0].id], lengths: [width * height] };
}

function download(url, name) {
  make("a", { href: url, download: name }).click();
}

function chip(action, value, text, background) {
  const button = make("button", { className: "chip small" }), dot = make("span", { className: "dot" });
  Object.assign(button.dataset, { action, value });
  dot.style.background = background;
  button.append(dot, text);
  return button;
}

function showControls() {
  const { sketch, look } = work;
  const chosen = {
    brush: pad.brush.name,
    mood: look.picture ? "" : look.mood,
    shape: `${sketch.width}x${sketch.height}`,
  };
  for (const button of element.querySelectorAll("button[data-action]")) {
    const { action, value } = button.dataset;
    if (action in chosen) button.ariaPressed = chosen[action] === value;
    else if (action === "draw" || action === "fill") button.ariaPressed = pad.tool === action;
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
  $(".colours").replaceChildren(
    ...Object.entries(look.colours).map(([name, colour]) =>
      Object.assign(chip("uncolour", name, `${name} ✕`, colour), { ariaLabel: `Reset the colour of ${name}` }),
    ),
  );
}

async function showMoods() {
  for (const [name, colours] of Object.entries(await ask("moods", { sketch: work.sketch, seed: 0 }))) {
    const stops = colours.map((rgb) => `rgb(${rgb.map((level) => 255 * level)})`);
    $(".moods").append(chip("mood", name, name[0].toUpperCase() + name.slice(1), `linear-gradient(${stops})`));
  }
  showControls();
}

async function showTakes() {
  const grid = $(".takes"), { sketch } = work;
  if ((grid.hidden = !grid.hidden)) return;
  const takes = [1, 2, 3, 4].map((number) => {
    const look = remixed({ seed: newSeed() });
    return { look, button: make("button", { ariaLabel: `Take ${number}`, onclick: () => change({ look }) }) };
  });
  grid.replaceChildren(...takes.map((take) => take.button));
  for (const { look, button } of takes) {
    if (grid.hidden || !button.isConnected) return;
    button.style.backgroundImage = `url(${await paint("paint", sketch, look)})`;
  }
}

async function readFile(kind, file) {
  if (!file.size) throw new Error(`${file.name}: is empty`);
  if (file.size > setup.maxFileBytes) throw new Error(`${file.name}: is over ${setup.maxFileBytes / 2 ** 20} MB`);
  const result = await ask(kind, (await upload(file)).path);
  if (kind === "mood") change({ look: remixed({ picture: result }) });
  else begin(result);
}

async function send(tab, painted) {
  props.value = JSON.stringify({ ...(await mixed(work.sketch, work.look)), painted });
  trigger(setup.sendEvents[tab]);
}

function setSize(size) {
  $(".size").value = size;
  pad.size = Number($(".size").value);
}

const actions = {
  brush: (name) => ((pad.brush = setup.brushes.find((brush) => brush.name === name)), showControls()),
  draw: () => ((pad.tool = "draw"), showControls()),
  fill: () => ((pad.tool = "fill"), showControls()),
  resize: (step) => (setSize(pad.size + step), pad.showRing()),
  undo: () => travel(past, future),
  redo: () => travel(future, past),
  clear: () => change({ sketch: plain(work.sketch.width, work.sketch.height) }),
  shape: (size) => change({ sketch: pad.sketch.resized(...size.split("x").map(Number)).pack() }),
  scene: async (index) => begin(await ask("scene", Number(index))),
  surprise: async () => begin(await ask("surprise", { sketch: work.sketch, seed: newSeed() }), newSeed()),
  take: () => change({ look: remixed({ seed: newSeed() }) }),
  takes: showTakes,
  closeTakes: () => ($(".takes").hidden = true),
  mood: (mood) => change({ look: remixed({ mood, picture: null }) }),
  uncolour: (name) => recolour(name, null),
  choose: (kind) => Object.assign($(".file"), { value: "", name: kind }).click(),
  download: async () => download(await withStatus("Enlarging…", paint("download", work.sketch, work.look)), "painting.png"),
  save: () => download($(".sketch").toDataURL(), "sketch.png"),
  send: (tab) => send(tab, true),
  sendSketch: (tab) => send(tab, false),
};
const perform = async (action, ...values) => work && actions[action](...values);

$(".paint").onclick = (event) => {
  const { action, value } = event.target.closest("[data-action]")?.dataset ?? {};
  $(".problem").hidden = true;
  if (action) perform(action, value).catch(report);
};
$(".size").oninput = (event) => {
  setSize(event.target.value);
  pad.showRing({ x: pad.canvas.width / 2, y: pad.canvas.height / 2 });
};
$(".size").onchange = () => ($(".ring").hidden = true);
$(".colour").onchange = (event) => recolour(pad.brush.name, event.target.value).catch(report);
$(".file").onchange = ({ target: { name, files } }) =>
  files.length && withStatus(`Reading ${files[0].name}…`, readFile(name, files[0])).catch(report);

document.addEventListener("keydown", (event) => {
  if (!element.offsetParent || event.altKey || event.target.matches("textarea, input[type=text]")) return;
  const keys = event.ctrlKey || event.metaKey
    ? { z: [event.shiftKey ? "redo" : "undo"], y: ["redo"] }
    : { b: ["draw"], f: ["fill"], "[": ["resize", -6], "]": ["resize", 6], escape: ["closeTakes"] };
  const command = keys[event.key.toLowerCase()];
  if (!command) return;
  event.preventDefault();
  perform(...command);
});

watch("value", () => {
  const { arrived } = JSON.parse(props.value);
  if (arrived) begin(arrived);
});
// The palette arrives after the work was stored.
addEventListener("pagehide", () => work && store());

async function start() {
  pad.brush = setup.brushes.find((brush) => brush.name === "pine") ?? setup.brushes[0];
  setSize($(".size").value);
  const look = { seed: 0, mood: "auto", picture: null, colours: {}, palette: null };
  show(stored() ?? { sketch: setup.opening, look });
  if (work.look === look && setup.openingPicture) easel.hang(setup.openingPicture);
  await withStatus("Mixing the paints…", showMoods());
}
start().catch(report);
