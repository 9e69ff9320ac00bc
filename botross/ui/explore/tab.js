
// Joins the explorer above to Gradio. `page` and `closeup` come from the server; `value` is what it may ask for.
// `sendEvents` comes from tab.py.
const root = element.firstElementChild;
let explorer, settling;
const host = {
  titles: new Map(),
  choices: new Map(),
  changed(view) {
    props.value = view;
    clearTimeout(settling);
    settling = setTimeout(() => document.querySelector("#explore-query img") && trigger("edit"), 400);
  },
  opened(picture) {
    props.value = { ...props.value, picture };
    trigger("select");
  },
  tabs: Object.keys(sendEvents),
  send(tab, picture) {
    props.value = { ...props.value, picture };
    trigger(sendEvents[tab]);
  },
};

function show(page) {
  explorer?.release();
  explorer = page.empty ? null : showExplorer(root, page, host);
  if (explorer) return;
  root.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: page.empty }));
  host.changed(null);
}

document.getElementById("explorer").thumbnail = (name) => explorer?.thumbnailOf(name);
watch("page", () => props.page && show(JSON.parse(props.page)));
watch("closeup", () => props.closeup && explorer?.sharpen(props.closeup));
