// What several open tabs must agree on. Over plain HTTP from another machine there are no locks, and each acts alone.

// A browser has six connections to a host for all its tabs, and each event stream takes one for good.
const BACKGROUND_SEATS = ["stream 1", "stream 2", "stream 3"];
const CLAIM_MS = 30_000;

/**
 * True in only one of the tabs that ask.
 * @param {string} news
 * @returns {Promise<boolean>}
 */
export function isFirstWith(news) {
  if (!navigator.locks) return Promise.resolve(true);
  return new Promise((answer) => {
    navigator.locks.request(`news ${news}`, { ifAvailable: true }, (lock) => {
      answer(lock !== null);
      return lock && new Promise((release) => setTimeout(release, CLAIM_MS));
    });
  });
}

/**
 * A tab that is shown may listen, and so may the first few hidden ones.
 * @param {(mayListen: boolean) => void} tell
 */
export function takeTurnsListening(tell) {
  let period = new AbortController();
  const begin = () => {
    period.abort();
    period = new AbortController();
    if (document.hidden && navigator.locks) findSeat(tell, period.signal);
    else tell(true);
  };
  document.addEventListener("visibilitychange", begin);
  begin();
}

/**
 * @param {(mayListen: boolean) => void} tell
 * @param {AbortSignal} signal Ends the search, or gives the seat up.
 */
async function findSeat(tell, signal) {
  const sit = async (/** @type {Lock | null} */ seat) => {
    if (!seat || signal.aborted) return;
    tell(true);
    await new Promise((release) => signal.addEventListener("abort", release));
  };
  for (const seat of BACKGROUND_SEATS) {
    await navigator.locks.request(seat, { ifAvailable: true }, sit);
    if (signal.aborted) return;
  }
  tell(false);
  // So that some tab is always listening, whichever ones are closed.
  navigator.locks.request(BACKGROUND_SEATS[0], { signal }, sit).catch(() => null);
}
