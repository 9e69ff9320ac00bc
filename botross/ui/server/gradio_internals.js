// The only script that relies on how Gradio's page works inside. Check it whenever Gradio is upgraded.
//
// When one of its requests fails, Gradio ignores every control and then reloads the page, which loses the visitor's
// work. So its requests pass through here, and wait out the failure instead. resuming.py is the server's side of this.
const API = `${new URL(gradio_config.root, location).pathname.replace(/\/$/, "")}/gradio_api`;
const SILENCE_SECONDS = 35; // The server sends a heartbeat every 15 s.
const UPLOAD_TRIES = 3;
const STOPPED = "The connection was lost for too long, so this was stopped. Please try again.";

const unfinishedEvents = new Set(), joinsUnderWay = new Set();
const handlerOf = new Map(); // For each event, its handler's index.
const latestJoins = new Map(); // For each handler, the promise of its latest event's id.
const latestCancels = new Map(); // For each handler, a promise that its cancellations have all been answered.
const uploadedAgain = new Map(); // The new path of each file that had expired.

// A restarted app has other paths for the pictures that the page opens with, so these are kept too.
JSON.stringify(gradio_config.components, (key, value) => {
  if (key === "url" && value?.includes?.(FILE_ROUTE)) openingFiles.add(value);
  return value;
});

window.fetch = (resource, options) => {
  const url = String(resource.url ?? resource), route = url.split("?")[0].split("/gradio_api/")[1];
  if (route === "queue/join") return joinQueue(url, options);
  if (route === "queue/data") return Promise.resolve(new Response(toStream(eventMessages(url, resource.signal))));
  if (route === "cancel") return cancelEvent(url, options);
  if (route === "upload") return uploadFiles(url, options);
  return plainFetch(resource, options);
};

function withHeaders(options, added) {
  return { ...options, headers: { ...Object.fromEntries(new Headers(options.headers)), ...added } };
}

/** Starts an event. Any of its files that have expired on the server are first uploaded again from the page's copies. */
function joinQueue(url, options) {
  const handler = JSON.parse(options.body).fn_index;

  function post(headers) {
    const withNewPaths = (key, value) => (key === "path" && uploadedAgain.get(value)) || value;
    const body = JSON.stringify(JSON.parse(options.body), withNewPaths);
    return persist(url, withHeaders({ ...options, body }, { ...headers, "X-Resume-Id": randomId() }));
  }

  async function join() {
    await latestCancels.get(handler); // A cancellation ends whichever of the handler's events is running when it arrives.
    let response = await post({ "X-Check-Files": "1" });
    if (response.status === 410) {
      await uploadAgain((await response.json()).detail);
      response = await post({});
    }
    const id = response.ok ? (await response.clone().json()).event_id : null;
    if (id) unfinishedEvents.add(id), handlerOf.set(id, handler);
    return { response, id };
  }

  const joined = join().finally(() => joinsUnderWay.delete(joined));
  joinsUnderWay.add(joined);
  latestJoins.set(handler, joined.then(({ id }) => id));
  return joined.then(({ response }) => response);
}

async function uploadAgain(expired) {
  const firstPaths = new Map([...uploadedAgain].map(([first, latest]) => [latest, first]));
  const body = new FormData(), sent = [];
  for (const path of expired.map((each) => firstPaths.get(each) ?? each)) {
    const blob = await keptFile(path);
    if (!blob) continue;
    body.append("files", blob, path.split(/[/\\]/).pop());
    sent.push(path);
  }
  const response = sent.length && (await uploadFiles(`${API}/upload`, { method: "POST", body }).catch(() => null));
  if (response?.ok) (await response.json()).forEach((path, index) => uploadedAgain.set(sent[index], path));
}

/** An upload has no time limit. It may also fail for its own reasons, so it is not tried for ever. */
async function uploadFiles(url, options) {
  for (let tries = 1; tries <= UPLOAD_TRIES; tries++) {
    const response = await plainFetch(url, options).catch(() => null);
    if (response && !isFromProxy(response)) {
      const paths = response.ok ? await response.clone().json() : [], files = options.body.getAll("files");
      paths.forEach((path, index) => uploads.set(path, files[index]));
      return response;
    }
    await persist(`${API}/app_id`);
  }
  throw new Error("The upload failed. Please try again.");
}

/** Gradio cannot cancel an event whose id it has not heard yet, and would leave it running. */
function cancelEvent(url, options) {
  const body = JSON.parse(options.body), handler = body.fn_index;
  const answer = Promise.resolve(body.event_id ?? latestJoins.get(handler)).then((event_id) =>
    persist(url, { ...options, body: JSON.stringify({ ...body, event_id }) }),
  );
  latestCancels.set(handler, Promise.allSettled([latestCancels.get(handler), answer]));
  return answer;
}

/** The messages about this page's events, until all have finished. Those that the server has lost end with an error. */
async function* eventMessages(url, signal) {
  do {
    let atRisk = [...unfinishedEvents];
    for await (const message of resumedMessages(url, signal, () => (atRisk = [...unfinishedEvents]))) {
      const { msg, event_id } = message;
      if (msg === "close_stream") atRisk = [];
      if (msg === "close_stream" || msg === "unexpected_error") break;
      // A quick event's messages can overtake the reply that names it.
      while (event_id && !handlerOf.has(event_id) && joinsUnderWay.size) await Promise.race(joinsUnderWay);
      if (msg === "process_completed") unfinishedEvents.delete(event_id);
      noteDownloads(message);
      yield message;
    }
    for (const event_id of atRisk.filter((id) => unfinishedEvents.delete(id))) {
      yield { msg: "process_completed", event_id, success: false, output: { title: "Stopped", error: STOPPED, visible: true, duration: 10 } };
    }
  } while (unfinishedEvents.size);
  yield { msg: "close_stream" };
}

function noteDownloads({ event_id, output }) {
  const outputs = gradio_config.dependencies.find(({ id }) => id === handlerOf.get(event_id))?.outputs ?? [];
  outputs.forEach((component, index) => {
    if (gradio_config.components.find(({ id }) => id === component)?.type !== "downloadbutton") return;
    const url = JSON.stringify(output?.data?.[index])?.match(`"([^"]*${FILE_ROUTE}[^"]*)"`)?.[1];
    if (url) buttonFiles.set(component, url);
  });
}

/** One stream of server-sent events, picked up after each cut for as long as the server still has it. */
async function* resumedMessages(url, signal, onCut) {
  const id = randomId(), decoder = new TextDecoder(), ended = new AbortController();
  const leave = () => plainFetch(url, { method: "DELETE", headers: { "X-Resume-Id": id }, keepalive: true }).catch(() => {});
  signal.addEventListener("abort", leave, { signal: ended.signal }); // Gradio aborts it as the page closes.
  try {
    for (let received = 0, text = ""; ; onCut()) {
      const headers = { "X-Resume-Id": id, "X-Resume-From": received };
      const response = await persist(url, { headers, signal, cache: "no-store", streamed: true, seconds: SILENCE_SECONDS });
      if (!response.ok) return;
      for await (const chunk of chunksUntilCut(response)) {
        received += chunk.length;
        const parts = (text + decoder.decode(chunk, { stream: true })).split("\n\n");
        text = parts.pop();
        yield* parts.map((part) => JSON.parse(part.slice("data:".length)));
      }
      if (!received) await sleep(RETRY_MS);
    }
  } finally {
    ended.abort();
  }
}

async function* chunksUntilCut(response) {
  const reader = response.body.getReader(), hangUp = () => reader.cancel().catch(() => {});
  try {
    for (;;) {
      const timer = setTimeout(hangUp, 1000 * SILENCE_SECONDS);
      const { value } = await reader.read().catch(() => ({}));
      clearTimeout(timer);
      if (!value) return;
      yield value;
    }
  } finally {
    hangUp();
  }
}

function toStream(messages) {
  return new ReadableStream({
    async pull(stream) {
      const { value, done } = await messages.next();
      if (done) stream.close();
      else stream.enqueue(new TextEncoder().encode(`data: ${JSON.stringify(value)}\n\n`));
    },
  });
}

// A Space shows the page in a frame that grows with its content, so that `svh`, `sticky` and `fixed` would not refer
// to the screen. With this attribute Gradio sizes the frame to the screen instead, and app.css scrolls inside it.
const fitFrameToScreen = () => document.documentElement.toggleAttribute("data-gradio-cover", true);
if (window.parentIFrame) fitFrameToScreen();
else addEventListener("gradio:iframe-resizer-ready", fitFrameToScreen);
