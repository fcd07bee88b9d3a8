// The site: the console opens on its library, follows links, downloads and plays online. `ci/web` fills in the names.

const RUNTIMES = {SANDPIT_CONSOLE: "@CONSOLE@", SANDPIT_PLAYER: "@PLAYER@"};
const CONSOLE_BYTES = Number("@CONSOLE_BYTES@");

async function fetchConsole() {
  const response = await fetch(RUNTIMES.SANDPIT_CONSOLE);
  if (!response.ok) throw new Error(`${response.url} cannot be loaded: the host answers ${response.status}`);
  let received = 0;
  function transform(piece, stream) {
    received += piece.length;
    element("loading").textContent = `Loading… ${Math.min(Math.floor(received / CONSOLE_BYTES * 100), 99)}%`;
    stream.enqueue(piece);
  }
  return response.body.pipeThrough(new TransformStream({transform}));
}

/** It leaves the address, so that a reload does not ask again. */
function followLink() {
  if (location.hash.length <= 1) return;
  tell("link", location.hash.slice(1));
  history.replaceState(null, "", location.pathname + location.search);
}

let wakeIfHidden = () => {};
const site = new URL(".", location.href).href;
wakeIfHidden = await boot({
  home: "the console",
  program: fetchConsole(),
  environment: {...RUNTIMES, SANDPIT_SITE: site},
  devices: {...downloadDevices(), peers: () => new Room(() => wakeIfHidden())},
}) ?? wakeIfHidden;
if (isAwake() || document.body.dataset.state === "waiting") followLink();
addEventListener("hashchange", followLink);
setInterval(() => wakeIfHidden(), HIDDEN_TURN_MS);

// Work that exists only here should not go when the browser is short of room.
const askToPersist = setInterval(() => {
  if (!entryAt(PROJECTS)?.children.size) return;
  navigator.storage?.persist?.();
  clearInterval(askToPersist);
}, 10_000);
navigator.serviceWorker?.register("offline.js").catch(error => console.warn(`This site will not work offline: ${error}`));
