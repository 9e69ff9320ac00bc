// Talking to pad_server.py.
const FAILURE_TRIES = 3, BUSY_TRIES = 40;

const newSeed = () => Math.floor(Math.random() * 2 ** 31);
const VISITOR = `${newSeed()}-${newSeed()}`;

class Refusal extends Error {}

/**
 * The server's answer to an action: data, or a Blob. A lost connection is waited out, and so is a busy server, unless
 * the request is `optional`: its answer is then null.
 */
async function ask(action, request, { signal, seconds = 15, optional = false } = {}) {
  const headers = { "Content-Type": "application/json", "X-Visitor": VISITOR };
  const options = { method: "POST", headers, body: JSON.stringify(request), signal, seconds };
  for (let tries = 1; ; tries++) {
    const response = await botross.persist(`${botross.API}/pad/${action}`, options);
    if (response.ok) return response.headers.get("Content-Type").includes("json") ? response.json() : response.blob();
    const busy = response.status === 429, { error } = await response.json().catch(() => ({}));
    if (!busy && response.status < 500) throw new Refusal(error ?? "The painter could not take that request.");
    if (optional) return null;
    if (tries >= (busy ? BUSY_TRIES : FAILURE_TRIES)) throw new Error(error ?? "The painter failed. Your sketch is safe.");
    await botross.sleep(500 + 1000 * Math.random());
    signal?.throwIfAborted();
  }
}

/** A work is { drawing, look }. Its look has the seed, mood, picture, colours and palette that it is painted with. */
function asRequest({ drawing: { sketch, marks }, look }) {
  return { sketch, marks, look: { ...look, picture: look.picture?.split(",")[1] } };
}
