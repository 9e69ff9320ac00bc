
// Joins the explorer above to Gradio. `page` and `closeup` come from the server; `value` is what it may ask for.
// `sendEvents` comes from tab.py.
let explorer, settling;
const host = {
  changed(view) {
    props.value = view;
    clearTimeout(settling);
    settling = setTimeout(() => document.querySelector("#explore-query img") && trigger("edit"), 400);
  },
  opened: (index) => trigger("select", { index, value: index }),
  tabs: Object.keys(sendEvents),
  send(tab, picture) {
    props.value = { ...props.value, picture };
    trigger(sendEvents[tab]);
  },
};
watch("page", () => props.page && (explorer = showExplorer(element.firstElementChild, JSON.parse(props.page), host)));
watch("closeup", () => props.closeup && explorer?.sharpen(props.closeup));
