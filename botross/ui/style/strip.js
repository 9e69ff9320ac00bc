element.addEventListener("click", (event) => {
  const buttons = [...element.querySelectorAll("button")];
  const index = buttons.indexOf(event.target.closest("button"));
  if (index >= 0) trigger("select", { index, value: null });
});
