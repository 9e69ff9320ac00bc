// Requests that wait out a lost connection, and the notice that says so.
const RETRY_MS = 1000;
const LOST = "No connection to the app. Your work is kept, and it will go on by itself.";
const PROBLEM_MS = 8000;

const plainFetch = window.fetch.bind(window);
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const banner = Object.assign(document.createElement("div"), { id: "banner", role: "alert", hidden: true });
const failingRequests = new Set();
let problem = "", problemTimer;
document.body.append(banner);
addEventListener("click", () => problem && tell(""), true);

function showBanner() {
  const text = failingRequests.size ? LOST : problem;
  if (text !== banner.textContent) Object.assign(banner, { textContent: text, hidden: !text });
}

/** Shows a message for a few seconds, or until the visitor's next click. */
function tell(text) {
  problem = text;
  showBanner();
  clearTimeout(problemTimer);
  if (text) problemTimer = setTimeout(tell, PROBLEM_MS, "");
}

/** Whether a proxy answered in place of the app, as a Space's does while the app restarts. */
function isFromProxy({ status, headers }) {
  return status === 502 || status === 504 || (status >= 500 && headers.get("Content-Type")?.includes("html"));
}

/**
 * Like `fetch`, but tries again until the app answers or `options.signal` is aborted.
 * An attempt may take `seconds`, and twice as long after each one that ran out of time.
 * Unless the response is to be `streamed`, its whole body has arrived.
 */
async function persist(url, { seconds = 10, streamed = false, ...options } = {}) {
  const token = {};
  try {
    for (;;) {
      const late = new AbortController(), timer = setTimeout(() => late.abort(), 1000 * seconds);
      try {
        const response = await plainFetch(url, { ...options, signal: AbortSignal.any([late.signal, options.signal ?? late.signal]) });
        if (!isFromProxy(response)) return streamed ? response : new Response(await response.blob(), response);
      } catch {
        options.signal?.throwIfAborted();
        if (late.signal.aborted) seconds = Math.min(2 * seconds, 600);
      } finally {
        clearTimeout(timer);
      }
      failingRequests.add(token);
      showBanner();
      await sleep(RETRY_MS);
    }
  } finally {
    failingRequests.delete(token);
    showBanner();
  }
}
