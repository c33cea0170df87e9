// Talking to the server.

import { reload, request } from "./browser.js";

const AS_JSON = { Accept: "application/json" };
const NO_ANSWER = "Phonewright did not answer, so this may or may not have happened. Look before you try again.";
const LONGEST_POST_MS = 120_000;
/** With no answer for this long, what the page shows is no longer taken for current. */
const OVERDUE_MS = 4000;
const PATIENCE_MS = { least: 5000, most: 20_000 };

/** Never throws, and never sends twice. */
export async function post(url, fields) {
  try {
    return await within(LONGEST_POST_MS, async (signal) => {
      const options = { method: "POST", headers: AS_JSON, body: new URLSearchParams(fields), signal };
      return (await request(url, options)).json();
    });
  } catch {
    return { status: "unknown", message: NO_ANSWER };
  }
}

export async function get(url, signal) {
  const response = await request(url, { headers: AS_JSON, signal });
  if (response.status === 401) reload();
  return response.json();
}

/**
 * Calls `look` again and again while the page is in view, `pause()` milliseconds apart. `tell` hears true after each
 * look that worked, and false once none has for a few seconds. A look that stalls is given up. The function that is
 * returned has it look sooner.
 */
export function poll(look, pause, tell) {
  let wake = () => {};
  let isWanted = false;
  let patience = PATIENCE_MS.least;
  let overdue = setTimeout(tell, OVERDUE_MS, false);

  function hurry() {
    isWanted = true;
    wake();
  }

  async function lookOnce() {
    const started = performance.now();
    try {
      await within(patience, look);
      clearTimeout(overdue);
      overdue = setTimeout(tell, OVERDUE_MS, false);
      tell(true);
    } catch {
      // A server that is restarting will be back.
    }
    // So that a server which is only slow is still heard.
    patience = Math.min(Math.max(2 * (performance.now() - started), PATIENCE_MS.least), PATIENCE_MS.most);
  }

  document.addEventListener("visibilitychange", hurry);
  addEventListener("online", hurry);
  (async () => {
    for (;;) {
      isWanted = false;
      if (!document.hidden) await lookOnce();
      if (!isWanted) await new Promise((resolve) => setTimeout((wake = resolve), pause()));
    }
  })();
  return hurry;
}

/** Rejects on time even if the work does not heed its signal, as a frame's host does not. */
function within(milliseconds, work) {
  const controller = new AbortController();
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => {
      controller.abort();
      reject(controller.signal.reason);
    }, milliseconds);
  });
  return Promise.race([work(controller.signal), late]).finally(() => clearTimeout(timer));
}
