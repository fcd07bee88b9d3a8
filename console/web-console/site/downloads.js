// What the console downloads. It cannot wait, so it asks for an address, is told to try again, and does when `arrivals` grows.

const LARGEST_DOWNLOAD = 512 << 20;
/** For a host to answer, or to send more. */
const DOWNLOAD_PATIENCE_MS = 30_000;
/** What has come is forgotten once the console has asked for nothing for this long. */
const DOWNLOADS_KEPT_MS = 5000;

/** Gives the bytes, or throws WASI's number for why not. */
async function download(address) {
  const controller = new AbortController(), pieces = [];
  let size = 0, patience;
  function wait() {
    clearTimeout(patience);
    patience = setTimeout(() => controller.abort(), DOWNLOAD_PATIENCE_MS);
  }
  try {
    wait();
    const response = await fetch(address, {signal: controller.signal, credentials: "omit", cache: "no-cache", referrerPolicy: "no-referrer"});
    // Storage buckets answer 403 for a file that they do not have.
    if (!response.ok) throw [403, 404, 410].includes(response.status) ? ABSENT : BROKEN;
    for (const reader = response.body.getReader(); ; wait()) {
      const {done, value} = await reader.read();
      if (done) return new Uint8Array(await new Blob(pieces).arrayBuffer());
      pieces.push(value);
      if ((size += value.length) > LARGEST_DOWNLOAD) throw TOO_LARGE;
    }
  } catch (error) {
    controller.abort();
    throw typeof error === "number" ? error : BROKEN;
  } finally {
    clearTimeout(patience);
  }
}

function downloadDevices() {
  /** For each address, its bytes or why there are none. */
  const outcomes = new Map();
  let wanted, arrivals = 0, forgetting;

  function forgetLater() {
    clearTimeout(forgetting);
    forgetting = setTimeout(() => [...outcomes.values()].includes(AGAIN) || outcomes.clear(), DOWNLOADS_KEPT_MS);
  }

  function open() {
    const address = wanted;
    forgetLater();
    if (!outcomes.has(address)) {
      outcomes.set(address, AGAIN);
      download(address).catch(why => why).then(outcome => {
        outcomes.set(address, outcome);
        arrivals++;
        forgetLater();
      });
    }
    const outcome = outcomes.get(address);
    if (typeof outcome === "number") throw outcome;
    return new Handle(new Entry(outcome));
  }

  return {address: device(bytes => wanted = decode(bytes)), download: open, arrivals: device(null, () => `${arrivals}`)};
}
