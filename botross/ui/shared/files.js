// The server deletes files after a while, so the page keeps its own copy of every upload and of every file on show.
// `SETTINGS` comes from page.py.
const FILE_ROUTE = "/gradio_api/file=";
const ON_SHOW = `a[download][href*="${FILE_ROUTE}"], .picture-input img[src*="${FILE_ROUTE}"]`;

// Both are keyed by the file's path on the server. A copy is a promise of a Blob, or of null if it could not be had.
const uploads = new Map(), copies = new Map();
const buttonFiles = new Map(); // The URL that each of Gradio's download buttons offers, which its markup does not show.
const openingFiles = new Set(); // The URLs of the files that the page opens with, in any tab.

const pathOf = (url) => decodeURIComponent(url.split(FILE_ROUTE)[1].split("?")[0]);
const keptFile = (path) => uploads.get(path) ?? copies.get(path);

function keepFile(url) {
  const path = pathOf(url);
  if (!keptFile(path)) copies.set(path, persist(url, { seconds: 60 }).then((reply) => (reply.ok ? reply.blob() : null)));
  return keptFile(path);
}

function keepFilesOnShow() {
  const urls = [...document.querySelectorAll(ON_SHOW)].map((node) => node.href ?? node.src).concat(...buttonFiles.values(), ...openingFiles);
  const onShow = new Set(urls.map(pathOf));
  for (const path of copies.keys()) if (!onShow.has(path)) copies.delete(path);
  urls.forEach(keepFile);
}
setInterval(keepFilesOnShow, 1000 * Math.min(5, SETTINGS.fileSeconds / 4));
document.addEventListener("visibilitychange", keepFilesOnShow);

addEventListener("error", async ({ target }) => {
  const blob = target.matches?.(`img[src*="${FILE_ROUTE}"]`) && (await keptFile(pathOf(target.src)));
  if (blob) target.src = URL.createObjectURL(blob);
}, true);

/** Hands the visitor a Blob as a download. */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let isSecondClick = false;
addEventListener("click", async (event) => {
  if (event.isTrusted) isSecondClick = event.detail > 1; // A download button passes its click on to a link.
  const control = event.target.closest?.("a[download], .once");
  if (control && isSecondClick) {
    event.preventDefault(); // The second click of a double click does nothing.
    event.stopImmediatePropagation();
  } else if (control?.matches(ON_SHOW)) {
    event.preventDefault();
    const name = control.download || pathOf(control.href).split(/[/\\]/).pop(), blob = await keepFile(control.href);
    if (blob) save(blob, name);
    else tell(`${name} is no longer on the server. Please make it again.`);
  }
}, true);
