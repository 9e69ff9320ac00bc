// Shows what `explorer_page` returns inside `root`. With no `host`, as in the report, titles cannot be edited.
// In the app, `host.changed(state)` hears of each choice and `host.opened(name)` of each picture looked at, which
// `host.send(tab, name)` passes to one of `host.tabs`. Two maps of the host's outlive the page: `titles` has the
// visitor's own by the theme's members, and `choices` the last method and k by the page's id.
function showExplorer(root, page, host) {
  root.innerHTML = page.html;
  const find = (selector) => root.querySelector(selector);
  const all = (selector) => [...root.querySelectorAll(selector)];
  const { columns, rows } = page.map;
  const [mapUrl, averagesUrl] = [page.map.url, page.averages.url].map(toBlobUrl);
  const [map, closeup, slider] = [find(".map"), find(".closeup"), find(".k input")];
  const STRIP = 5;
  let { method, k } = host?.choices.get(page.id) ?? page.chosen;
  let themes, openTheme = null, openCell = null;

  const HUES = [50, 245, 145, 335, 100, 195, 290, 20];
  const colourOf = (theme) => `oklch(${[0.7, 0.86, 0.52, 0.78][(theme >> 3) % 4]} 0.14 ${HUES[theme % 8]})`;
  // In the overlay a cell is 4 x 3 units.
  const box = (cell, x, y, width, height) =>
    `M${(cell % columns) * 4 + x} ${Math.floor(cell / columns) * 3 + y}h${width}v${height}h${-width}z`;
  const squares = (cells) => cells.map((cell) => box(cell, 0, 0, 4, 3)).join("");

  // A band along each side of `cells` that faces another theme, like a country's border.
  function outline(cells, thickness) {
    const inside = new Set(cells), band = thickness * Math.min(0.06 + columns / 45 / view.scale(), 0.6);
    const sides = (cell) => [
      !(cell % columns && inside.has(cell - 1)) && box(cell, 0, 0, band, 3),
      !((cell + 1) % columns && inside.has(cell + 1)) && box(cell, 4 - band, 0, band, 3),
      !inside.has(cell - columns) && box(cell, 0, 0, 4, band),
      !inside.has(cell + columns) && box(cell, 0, 3 - band, 4, band),
    ];
    return cells.flatMap(sides).filter(Boolean).join("");
  }

  function paintSprite(element, sheet, url, index) {
    const share = (position, count) => `${(100 * position) / Math.max(count - 1, 1)}%`;
    const place = `${share(index % sheet.columns, sheet.columns)} ${share(Math.floor(index / sheet.columns), sheet.rows)}`;
    element.style.background = `url(${url}) ${place} / ${sheet.columns * 100}% ${sheet.rows * 100}%`;
  }

  function thumbnail(cell) {
    const button = Object.assign(document.createElement("button"), { type: "button", title: page.pictures[cell].title });
    paintSprite(button, page.map, mapUrl, cell);
    button.onclick = () => showPicture(cell);
    return button;
  }

  function tellHost() {
    host?.choices.set(page.id, { method, k });
    host?.changed({ id: page.id, features: page.features, method, k, titles: themes.map((theme) => theme.title), theme: openTheme,
      picture: page.pictures[openCell]?.name ?? null });
  }

  function drawOverlay() {
    const frames = themes.map(({ cells }, number) =>
      `<path d="${outline(cells, 1)}" fill="${colourOf(number)}"/><path class="gap" d="${outline(cells, 0.3)}"/>`);
    const others = openTheme === null ? [] : themes.flatMap((theme, number) => (number === openTheme ? [] : theme.cells));
    const unused = Array.from({ length: columns * rows - page.pictures.length }, (_, each) => page.pictures.length + each);
    find(".plane svg").innerHTML = `${frames.join("")}<path class="dimmed" d="${squares(others.filter((cell) => cell !== openCell))}"/>
      <path class="unused" d="${squares(unused)}"/><path class="picked" d="${squares(openCell === null ? [] : [openCell])}"/>`;
  }

  const isTaken = (title, by) => themes.some((other) => other !== by && other.title.toLowerCase() === title.toLowerCase());

  function themeCard(theme, number) {
    const card = find("template").content.firstElementChild.cloneNode(true);
    const [average, title, size, members] = card.children;
    card.style.setProperty("--colour", colourOf(number));
    card.classList.toggle("open", number === openTheme);
    paintSprite(average, page.averages, averagesUrl, theme.average);
    average.ariaExpanded = number === openTheme;
    average.onclick = () => {
      openTheme = number === openTheme ? null : number;
      drawThemes();
      all(".average")[number].focus();
    };
    Object.assign(title, { value: theme.title, readOnly: !host, title: host ? "Type to rename" : "" });
    title.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), title.blur()));
    title.onchange = () => {
      const typed = title.value.replace(/\s+/g, " ").trim();
      const taken = isTaken(typed, theme);
      if (typed && !taken) host.titles.set(theme.id, (theme.title = typed));
      if (openCell !== null) writeFacts();
      title.value = theme.title;
      size.textContent = taken ? "Another theme has that title" : count;
      tellHost();
    };
    const count = `${theme.size} picture${theme.size > 1 ? "s" : ""}${number === openTheme ? ", most typical first" : ""}`;
    size.textContent = count;
    members.append(...theme.cells.slice(0, number === openTheme ? Infinity : STRIP).map(thumbnail));
    return card;
  }

  function drawThemes() {
    find(".themes").replaceChildren(...themes.map(themeCard));
    drawOverlay();
    tellHost();
  }

  function choose(choice) {
    ({ method, k } = { method, k, ...choice });
    themes = page.clusterings[`${method} ${k}`];
    for (const theme of themes) {
      const own = host?.titles.get(theme.id);
      if (own && !isTaken(own, theme)) theme.title = own;
    }
    if (find(".agreement")) {
      find(".shown").textContent = `${find(`[data-method="${method}"]`).textContent} with k = ${k}`;
      find(".agreement").textContent = page.agreements[`${method} ${k}`].toFixed(2);
    }
    openTheme = null;
    slider.value = page.ks.indexOf(k);
    slider.ariaValueText = find(".k output").value = `${k} theme${k > 1 ? "s" : ""}`;
    all("[data-method]").forEach((button) => (button.ariaPressed = button.dataset.method === method));
    find(".recommended").ariaPressed = method === page.recommended.method && k === page.recommended.k;
    all(".chosen").forEach((dot) => dot.classList.remove("chosen"));
    all(`[data-choice="${method} ${k}"]`).forEach((dot) => dot.classList.add("chosen"));
    drawThemes();
    if (openCell !== null) writeFacts();
  }

  function writeFacts() {
    const facts = { ...page.pictures[openCell], theme: themes.find((theme) => theme.cells.includes(openCell)).title };
    for (const line of all("[data-fact]")) line.hidden = !(line.textContent = facts[line.dataset.fact] ?? "");
    Object.assign(find(".facts a"), { hidden: !facts.video, href: facts.video ?? "" });
  }

  function showPicture(cell) {
    openCell = cell;
    closeup.hidden = cell === null;
    drawOverlay();
    if (cell === null) return;
    paintSprite(find(".large"), page.map, mapUrl, cell);
    writeFacts();
    find(".nearest").replaceChildren(...page.pictures[cell].nearest.map(thumbnail));
    closeup.scrollIntoView({ block: "nearest" });
    view.reveal(((cell % columns) + 0.5) / columns, (Math.floor(cell / columns) + 0.5) / rows);
    host?.opened(page.pictures[cell].name);
  }

  map.style.aspectRatio = `${columns * 4} / ${rows * 3}`;
  find(".plane img").src = mapUrl;
  find(".plane svg").setAttribute("viewBox", `0 0 ${columns * 4} ${rows * 3}`);
  const view = panAndZoom(map, find(".plane"), Math.max(columns / 2.5, 1), drawOverlay, (x, y) => {
    const cell = Math.floor(y * rows) * columns + Math.floor(x * columns);
    showPicture(page.pictures[cell] ? cell : null);
  });
  map.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const factor = { "+": 1.6, "=": 1.6, "-": 0.625 }[event.key];
    if (event.ctrlKey || event.metaKey || !(step || factor)) return;
    event.preventDefault();
    const cell = openCell === null ? 0 : openCell + step;
    if (factor) view.zoom(factor);
    else if (page.pictures[cell]) showPicture(cell);
  };
  root.onkeydown = (event) => void (event.key === "Escape" && showPicture(null));
  all("[data-zoom]").forEach((button) => (button.onclick = () => view.zoom(+button.dataset.zoom)));
  all("[data-method]").forEach((button) => (button.onclick = () => choose({ method: button.dataset.method })));
  slider.oninput = () => choose({ k: page.ks[slider.value] });
  find(".recommended").onclick = () => choose(page.recommended);
  find(".close").onclick = () => showPicture(null);
  for (const tab of host?.tabs ?? []) {
    const textContent = `Send to ${tab[0].toUpperCase()}${tab.slice(1)}`, onclick = () => host.send(tab, page.pictures[openCell].name);
    find(".send").append(Object.assign(document.createElement("button"), { type: "button", textContent, onclick }));
  }
  find(".plots").onclick = ({ target }) => {
    const choice = target.dataset.choice?.split(" ");
    if (choice) choose({ method: choice[0], k: +choice[1] });
  };
  choose({});

  const cells = new Map(page.pictures.map(({ name }, cell) => [name, cell]));
  return {
    release: () => [mapUrl, averagesUrl].forEach(URL.revokeObjectURL),
    thumbnailOf: (name) => (cells.has(name) ? thumbnail(cells.get(name)) : null),
    // Swaps the map's small tile for the whole picture, if that one is still open.
    sharpen({ name, url }) {
      if (page.pictures[openCell]?.name === name) find(".large").style.background = `url(${url}) center / contain no-repeat`;
    },
  };
}

// Hundreds of elements share each sheet, and a short address spares the browser parsing it for every one.
function toBlobUrl(dataUrl) {
  const text = atob(dataUrl.split(",")[1]);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
}

// Drag, wheel and pinch move `plane` inside `frame`. Positions are shares of the width and height, from 0 to 1.
function panAndZoom(frame, plane, mostZoom, onZoom, onTap) {
  let scale = 1, left = 0, top = 0, travelled = 0;
  const pointers = new Map();
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const position = (event) => {
    const box = frame.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };

  function moveTo(x, y) {
    [left, top] = [clamp(x, 1 - scale, 0), clamp(y, 1 - scale, 0)];
    plane.style.transform = `translate(${left * 100}%, ${top * 100}%) scale(${scale})`;
    plane.style.setProperty("--scale", scale);
    frame.classList.toggle("zoomed", scale > 1);
  }

  function zoom(factor, x = 0.5, y = 0.5) {
    factor = clamp(scale * factor, 1, mostZoom) / scale;
    scale = Math.abs(scale * factor - 1) < 1e-6 ? 1 : scale * factor;
    moveTo(x - (x - left) * factor, y - (y - top) * factor);
    onZoom();
  }

  frame.onwheel = (event) => {
    if (scale === 1 && event.deltaY > 0) return; // nothing to zoom out of, so let the page scroll
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), ...position(event));
  };
  plane.onpointerdown = (event) => {
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, event);
    plane.setPointerCapture(event.pointerId);
  };
  plane.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const gap = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    const other = [...pointers.values()].find((each) => each !== before);
    const [[x, y], [oldX, oldY]] = [position(event), position(before)];
    pointers.set(event.pointerId, event);
    travelled += gap(event, before);
    if (other) zoom(gap(event, other) / (gap(before, other) || 1), ...position(other));
    else moveTo(left + x - oldX, top + y - oldY);
  };
  plane.onpointerup = plane.onpointercancel = (event) => pointers.delete(event.pointerId);
  plane.onclick = (event) => {
    const [x, y] = position(event);
    if (travelled < 8) onTap((x - left) / scale, (y - top) / scale);
  };

  function reveal(x, y) {
    const hidden = [left + x * scale, top + y * scale].some((share) => share < 0 || share > 1);
    if (hidden) moveTo(0.5 - x * scale, 0.5 - y * scale);
  }
  return { zoom, reveal, scale: () => scale };
}
