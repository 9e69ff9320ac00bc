// Shows pairs and the ranking, and holds the visitor's picks. `results` and `loaded` come from the server.
const part = (selector) => element.querySelector(selector);
const picks = [], seed = Math.floor(Math.random() * 1e9); // With the seed, asking twice gives the same pair.
let ranking = [], answered = false;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function ask() {
  props.value = { picks: [...picks], seed, started: true };
  trigger("input");
}

function pick(winner, loser) {
  if (answered) picks.pop(); // A second answer to the same pair replaces the first.
  answered = true;
  picks.push([winner.name, loser.name]);
  ask();
}

// The thumbnails are the map's own, so the list costs no download.
function listRanking() {
  const thumbnail = document.getElementById("explorer").thumbnail;
  const rows = part("details").open ? ranking : [];
  part("ol").replaceChildren(...rows.map(({ name, title }, place) => make("li", {}, thumbnail(name) ?? "", `${place + 1}. ${title}`)));
}

function show(results) {
  answered = false;
  ranking = results?.ranking ?? [];
  props.value = { picks: [...picks], seed, started: results?.label ?? false };
  part(".start").hidden = Boolean(results);
  part(".pair").hidden = !results;
  part(".results").hidden = !ranking.length;
  const image = ({ url, title }) => make("img", { src: url, alt: title });
  const { pair = [], favourites = [], count } = results ?? {};
  part(".pair div").replaceChildren(
    ...pair.map((card, side) => make("button", { className: "once", onclick: () => pick(card, pair[1 - side]) }, image(card))),
  );
  part(".favourites h4").textContent = `Your favourites, from ${count} pick${count > 1 ? "s" : ""}`;
  part(".favourites div").replaceChildren(...favourites.map((card) => make("figure", {}, image(card), make("figcaption", {}, card.title))));
  listRanking();
}

part(".start").onclick = ask;
part("details").ontoggle = listRanking;
watch("results", () => show(JSON.parse(props.results || null)));
watch("loaded", () => {
  const known = new Set(picks.map((each) => JSON.stringify(each)));
  picks.push(...JSON.parse(props.loaded).picks.filter((each) => !known.has(JSON.stringify(each))));
  answered = false;
  ask();
});
