// Replays a collage and traces spots to their sources. `collage` and `closeup` come from the server.
const BUILD_MS = 2200;
const PAPER = 0xffe5f1f6, VEIL = 0xb0111519, CLEAR = 0; // The bytes are alpha, blue, green and red.
const part = (selector) => element.querySelector(selector);
const canvas = part("canvas"), cover = document.createElement("canvas");
let latest, collage, picture, pieceAt, chosen, frame;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const percent = (share) => (share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);

// Draws the picture under a cover that has one colour for each piece.
function draw(colourOf) {
  const colours = collage.pieces.map(colourOf), pixels = new ImageData(collage.width, collage.height);
  const words = new Uint32Array(pixels.data.buffer);
  for (let at = 0; at < words.length; at++) words[at] = colours[pieceAt[at]];
  cover.getContext("2d").putImageData(pixels, 0, 0);
  for (const layer of [picture, cover]) canvas.getContext("2d").drawImage(layer, 0, 0, canvas.width, canvas.height);
}

function play() {
  choose(null);
  const order = [...new Set(pieceAt)].sort((a, b) => a - b), start = performance.now();
  let last;
  element.dataset.state = "building";
  (function step() {
    const count = Math.ceil((order.length * (performance.now() - start + 1)) / BUILD_MS);
    if (count >= order.length) return choose(null);
    if (count !== last) draw((_, index) => (index < order[count] ? CLEAR : PAPER));
    last = count;
    frame = requestAnimationFrame(step);
  })();
}

function choose(name) {
  cancelAnimationFrame(frame);
  element.dataset.state = "done";
  chosen = name;
  draw((source) => (name === null || source === name ? CLEAR : VEIL));
  for (const button of part(".sources").children) button.setAttribute("aria-pressed", button.value === name);
  part(".origin").hidden = name === null;
  if (name === null) return;
  const source = collage.sources.find((each) => each.name === name);
  part(".origin b").textContent = source.title;
  part(".origin span").textContent = `${percent(source.share)} of the collage. ${source.used ? "Cut from here" : "Its pieces, pulled apart"}:`;
  if (source.used) return void (part(".origin img").src = source.used);
  part(".origin img").removeAttribute("src");
  props.value = { name, ...collage.options };
  trigger("select");
}

const toggle = (name) => choose(name === chosen ? null : name);

async function show(next) {
  const loaded = make("img", { src: next.picture ?? "" });
  latest = next;
  if (next.picture) await loaded.decode();
  if (next !== latest) return;
  part(".empty").textContent = next.empty ?? "";
  part(".notes").textContent = next.notes?.join(" ") ?? "";
  if (next.empty) return cancelAnimationFrame(frame);
  [collage, picture, pieceAt] = [next, loaded, new Uint16Array(next.width * next.height)];
  for (let run = 0, at = 0; run < next.runs.length; run += 2) pieceAt.fill(next.runs[run], at, (at += next.runs[run + 1]));
  Object.assign(canvas, { width: picture.width, height: picture.height });
  Object.assign(cover, { width: next.width, height: next.height });
  part(".sources").replaceChildren(
    ...next.sources.map(({ name, title, share, thumbnail }) =>
      make("button", { value: name, title, onclick: () => toggle(name) }, make("img", { src: thumbnail, alt: title }), percent(share)),
    ),
  );
  part(".skipped").hidden = !next.skipped.length;
  part(".skipped summary").textContent = `Files skipped: ${next.skipped.length}`;
  part(".skipped ul").replaceChildren(...next.skipped.map((reason) => make("li", {}, reason)));
  part(".replay").hidden = false;
  if (element.getBoundingClientRect().top < 0) element.scrollIntoView({ behavior: "smooth" });
  matchMedia("(prefers-reduced-motion)").matches ? choose(null) : play();
}

canvas.onclick = ({ offsetX, offsetY }) => {
  if (!collage) return;
  const place = (offset, shown, cells) => Math.max(0, Math.min(cells - 1, Math.floor((offset / shown) * cells)));
  const x = place(offsetX, canvas.clientWidth, collage.width), y = place(offsetY, canvas.clientHeight, collage.height);
  part(".origin").classList.toggle("right", x < collage.width / 2); // The panel must not cover the spot.
  const name = collage.pieces[pieceAt[y * collage.width + x]];
  if (name !== chosen) choose(name);
};
part(".close").onclick = () => choose(null);
element.onkeydown = ({ key }) => void (key === "Escape" && chosen && choose(null));
part(".replay").onclick = play;
watch("collage", () => props.collage && show(JSON.parse(props.collage)));
watch("closeup", () => props.closeup?.name === chosen && (part(".origin img").src = props.closeup.url));
