// Gradio's picture boxes silently drop a file that the system has no picture type for, as many have none for HEIC.
// Each is let through here, and the server reads it or says why it cannot.
function letThrough({ target, dataTransfer }) {
  if (!target.closest?.(".picture-input")) return;
  for (const file of (dataTransfer ?? target).files ?? []) {
    if (!file.type.startsWith("image/")) Object.defineProperty(file, "type", { value: "image/unknown" });
  }
}
addEventListener("change", letThrough, true);
addEventListener("drop", letThrough, true);
addEventListener("click", ({ target }) => {
  if (target.matches?.("input[type=file][accept^=image]")) target.accept = `image/*,${SETTINGS.suffixes}`;
  if (target.matches?.(".picture-input .replace")) target.closest(".picture-input").querySelector("input[type=file]").click();
}, true);
