// The work in the browser's storage. A browser may refuse it, as some do inside a frame; the pad then works without.
// Each set of brushes has its own key, which lists their ids in the order of a palette's rows.
const KEY_PREFIX = "botross-paint-";
const BRUSH_IDS = setup.brushes.map((brush) => brush.id);
const STORAGE_KEY = KEY_PREFIX + BRUSH_IDS.join("-");

const idsIn = (key) => key.slice(KEY_PREFIX.length).split("-").map(Number);

function storeWork({ drawing: { sketch, marks, understood }, look }) {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ sketch, marks, understood: marks.length ? understood : null, look }));
  } catch {}
}

/** The work stored with this painter's brushes, or else with as many of them as possible and no others. */
function storedWork() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
    const usable = keys.filter((key) => idsIn(key).every((id) => BRUSH_IDS.includes(id)));
    const key = keys.includes(STORAGE_KEY) ? STORAGE_KEY : usable.sort((a, b) => b.length - a.length)[0];
    const { look, ...drawing } = JSON.parse(localStorage.getItem(key));
    // The server fills in the rows that are null: those of new brushes, and those that a chosen colour hides.
    const row = ({ id, name }) => (!drawing.marks && look.colours[name] ? null : look.palette[idsIn(key).indexOf(id)]);
    look.palette &&= setup.brushes.map((brush) => row(brush) ?? null);
    const work = { drawing: new Drawing(drawing), look };
    work.drawing.appearance(); // It throws if what was stored is damaged.
    return work;
  } catch {
    return null;
  }
}
