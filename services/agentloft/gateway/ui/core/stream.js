// The gateway's event stream, kept open for as long as this tab may listen.

import { get } from "./api.js";
import { hint, state, update } from "./store.js";
import { takeTurnsListening } from "./tabs.js";

const RETRY_MS = 400;
const SIGNED_OUT_RETRY_MS = 3000;
// The gateway pings after 10 quiet seconds, so a longer silence is a dead link, as after a laptop's sleep.
const SILENCE_MS = 25_000;

const SNAPSHOTS = ["agents", "peers", "status", "ingest", "spend", "sharing", "settings"];
const HINTS = /** @type {const} */ ([
  ["session.appended", "sessionAppended"],
  ["ledger.changed", "ledgerChanged"],
  ["budget.crossed", "budgetCrossed"],
]);

export function keepConnected() {
  /** @type {AbortController | null} */
  let line = null;
  takeTurnsListening((mayListen) => {
    if (mayListen === (line !== null)) return;
    line?.abort();
    line = mayListen ? new AbortController() : null;
    update({ connection: "connecting" });
    if (line) connect(line.signal);
  });
}

/** @param {AbortSignal} signal */
function connect(signal) {
  if (signal.aborted) return;
  const source = new EventSource("/api/events");
  let watchdog = setTimeout(reconnect, SILENCE_MS);
  signal.addEventListener("abort", hangUp);

  function hangUp() {
    source.close();
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
  }

  /**
   * @param {string} name
   * @param {(data: any) => void} handle
   */
  function listen(name, handle) {
    source.addEventListener(name, (event) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(reconnect, SILENCE_MS);
      handle(event.data ? JSON.parse(event.data) : null);
    });
  }

  // The browser's own retry waits for seconds, and gives up for good on an HTTP error.
  async function reconnect() {
    hangUp();
    if (state.connection !== "signedOut") update({ connection: "lost" });
    // An EventSource does not say why it failed. A plain request tells a 401 from an outage.
    await get("/api/status", {}, AbortSignal.timeout(2000)).catch(() => null);
    setTimeout(() => connect(signal), state.connection === "signedOut" ? SIGNED_OUT_RETRY_MS : RETRY_MS);
  }

  for (const name of SNAPSHOTS) listen(name, (data) => update({ [name]: data }));
  for (const [event, name] of HINTS) listen(event, (data) => hint(name, data));
  listen("ping", () => null);
  listen("open", () => {
    update({ connection: "live" });
    hint("connected", null);
  });
  source.addEventListener("error", reconnect);
}
