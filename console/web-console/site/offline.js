// The service worker, which has the site work offline after the first visit. `ci/web` fills in the names.

/** Each has its hash in its name, and so never changes. */
const RUNTIMES = ["@CONSOLE@", "@PLAYER@"].map(name => new URL(name, location).href);
const PAGE = new URL(".", location).href;
const CACHE_PREFIX = `sandpit ${PAGE} `, CACHE = `${CACHE_PREFIX}@VERSION@`;
/** A network that is there but dead must not hold the page up. */
const PATIENCE_MS = 3000;

addEventListener("install", event => {
  const files = [new Request(PAGE, {cache: "no-cache"}), ...RUNTIMES];
  event.waitUntil(caches.open(CACHE).then(cache => cache.addAll(files)).then(() => skipWaiting()));
});

async function dropEarlierVersions() {
  const earlier = (await caches.keys()).filter(name => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(earlier.map(name => caches.delete(name)));
  await clients.claim();
}

addEventListener("activate", event => event.waitUntil(dropEarlierVersions()));

const cached = address => caches.match(address, {cacheName: CACHE});

async function newestPage(request) {
  const fetched = await fetch(request, {signal: AbortSignal.timeout(PATIENCE_MS)}).catch(() => null);
  return fetched?.ok ? fetched : await cached(PAGE) ?? fetched ?? fetch(request);
}

addEventListener("fetch", event => {
  const {request} = event, address = request.url.split(/[?#]/)[0];
  if (RUNTIMES.includes(address)) event.respondWith(cached(address).then(found => found ?? fetch(request)));
  else if (address === PAGE || address === `${PAGE}index.html`) event.respondWith(newestPage(request));
});
