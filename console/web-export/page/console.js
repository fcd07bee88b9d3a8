// The console, compiled to WebAssembly. `console/browser` is the other side of this file.

const element = id => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const KEPT_COMPLAINTS = 6;

let unheardEvents = [];

/** Tells the console of something, at its next turn. `events.rs` lists what it can hear. */
function tell(kind, details) {
  unheardEvents.push(JSON.stringify(details === undefined ? kind : {[kind]: details}));
}

/** The console's last words, in case it stops. */
const complaints = [];

/** `gzipped` is a stream of the program. Gives its exports. */
async function loadConsole(gzipped, environment, devices) {
  const events = device(null, () => unheardEvents.splice(0).join("\n"));
  function complain(line) {
    console.warn(line);
    if (complaints.push(line) > KEPT_COMPLAINTS) complaints.shift();
  }
  const variables = {SANDPIT_HOME: HOME, LANGUAGE: navigator.languages.join(":"), ...environment};
  const calls = systemCalls(() => exports.memory, variables, {events, ...devices}, complain);
  const program = new Response(gzipped.pipeThrough(new DecompressionStream("gzip")), {headers: {"Content-Type": "application/wasm"}});
  let module = await WebAssembly.compileStreaming(program), exports;
  const instantiate = async () => ({exports} = await WebAssembly.instantiate(module, {wasi_snapshot_preview1: calls}));
  // A sealed game's runtime is only an unpacker, which carries the player.
  const [player] = WebAssembly.Module.customSections(module, "sandpit-player");
  if (player) {
    const packed = putFile("/player.lzma", new Uint8Array(player));
    await instantiate();
    exports._start();
    const unpacked = entryAt("/player.wasm");
    module = await WebAssembly.compile(unpacked.bytes);
    [packed, unpacked].forEach(file => file.remove());
  }
  await instantiate();
  exports._initialize?.();
  return exports;
}
