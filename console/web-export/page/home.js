// Keeps /home in the browser's database. Only one tab has a home at a time: the newest, to which the last hands it over.

const HOME = "/home";
const RETRY_MS = 2000;
/** How long a tab has to say that it is there, and then to hand the home over. One that is frozen does neither. */
const ANSWER_MS = 150, HANDING_OVER_MS = 3000;

const settled = request => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = event => reject(event.target.error);
});

const after = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
const isInHome = path => path.startsWith(`${HOME}/`);

/** Safari, and every browser on an iPhone, forgets what a page inside another site has stored when the browser closes. */
function isStorageTemporary() {
  const site = [...location.ancestorOrigins ?? []].at(-1) ?? location.origin;
  return navigator.vendor.startsWith("Apple") && site !== location.origin;
}

/** Gives the function that lets the lock go, or null if the page gets no locks. `stolen` hears if another tab takes it. */
const takeLock = (name, stolen, how = {signal: AbortSignal.timeout(HANDING_OVER_MS)}) => new Promise(resolve => {
  if (!navigator.locks) return resolve(null);
  let isHeld = false;
  const hold = () => new Promise(letGo => {
    isHeld = true;
    resolve(letGo);
  });
  navigator.locks.request(name, how, hold).catch(() => {
    if (isHeld) stolen();
    else resolve(how.signal?.aborted ? takeLock(name, stolen, {steal: true}) : null);
  });
});

async function openDatabase() {
  const opening = indexedDB.open("sandpit homes", 1);
  opening.onupgradeneeded = () => ["files", "owners"].forEach(store => opening.result.createObjectStore(store));
  return settled(opening);
}

/** Puts in /earlier what a page stored before pages had homes. */
async function bringEarlierRecords(name) {
  const opening = indexedDB.open("sandpit");
  opening.onupgradeneeded = () => opening.transaction.abort();
  const database = await settled(opening).catch(() => null);
  for (const record of database ? ["save", "backup", "settings"] : []) {
    const value = await settled(database.transaction("games").objectStore("games").get([name, record]));
    if (value) putFile(`/earlier/${record}`, value instanceof Uint8Array ? value : encode(JSON.stringify(value)));
  }
  database?.close();
}

/**
 * Reads the home of this name into /home, and gives the function that stores what has changed there. `trouble` hears "refused" or
 * "absent", with the cause, when it cannot be kept, and null once it can. `lose` must close the console: another tab wants the home.
 */
async function openHome(name, trouble, lose) {
  const tab = crypto.getRandomValues(new Uint32Array(4)).join(), channel = new BroadcastChannel(`sandpit ${name}`);
  const heard = word => new Promise(resolve => channel.addEventListener("message", ({data}) => data === word && resolve(true)));
  let database, isOwner = true, writing = null, retryAt = 0, isRefused = false;
  addEventListener("beforeunload", event => isRefused && event.preventDefault());
  makeFolder(HOME);

  function giveUp() {
    if (!isOwner) return;
    // First, since closing the console stores what it can.
    isOwner = false;
    lose();
  }

  const [isThere, hasLeft] = [heard("leaving"), heard("left")];
  channel.postMessage("wanted");
  const letGo = await takeLock(`sandpit ${name}`, giveUp);
  if (!letGo && await Promise.race([isThere, after(ANSWER_MS)])) await Promise.race([hasLeft, after(HANDING_OVER_MS)]);

  try {
    database = await openDatabase();
    const reading = database.transaction(["files", "owners"], "readwrite");
    const own = IDBKeyRange.bound([name], [name, []]), stored = reading.objectStore("files").getAll(own);
    reading.objectStore("owners").put(tab, name);
    await settled(reading);
    const entries = stored.result.map(({path, bytes}) => bytes ? putFile(path, bytes) : makeFolder(path));
    entries.forEach((entry, index) => entry.written = stored.result[index].written);
    if (entries.length === 0) await bringEarlierRecords(name);
    changedPaths.clear();
  } catch (error) {
    trouble("absent", error?.message);
    letGo?.();
    return () => changedPaths.clear();
  }

  /** All that has changed is stored, or none of it. */
  function write(paths, isLastChance) {
    const transaction = database.transaction(["files", "owners"], "readwrite"), files = transaction.objectStore("files");
    // A page that is closing would not hear who the owner is, and one with the lock knows.
    const isSure = isLastChance || letGo;
    if (!isSure) {
      transaction.objectStore("owners").get(name).onsuccess = ({target: {result: owner}}) => {
        // A site's data may be cleared under a page, and then nobody is the owner.
        if (owner === tab || owner === undefined) return;
        giveUp();
        transaction.abort();
      };
    }
    try {
      for (const path of paths) {
        const entry = entryAt(path);
        if (entry) files.put({path, written: entry.written, bytes: entry.children ? null : entry.bytes.slice()}, [name, path]);
        else files.delete([name, path]);
      }
    } catch (error) {
      transaction.abort();
      throw error;
    }
    if (isSure) transaction.commit();
    return settled(transaction);
  }

  /** Those that a write has taken, until it is known to have lasted. */
  const unconfirmed = new Set();

  async function keep(isLastChance = false) {
    if (!isOwner || !isLastChance && (writing || performance.now() < retryAt)) return;
    for (const path of changedPaths) if (isInHome(path)) unconfirmed.add(path);
    changedPaths.clear();
    if (unconfirmed.size === 0) return;
    const own = writing = (async () => write(unconfirmed, isLastChance))();
    try {
      await own;
      if (writing === own) unconfirmed.clear();
      isRefused = false;
      trouble(null);
    } catch (error) {
      retryAt = performance.now() + RETRY_MS;
      isRefused = isOwner;
      if (isRefused) trouble("refused", error?.message);
      // The browser may have closed the connection for good.
      if (error?.name === "InvalidStateError") database = await openDatabase().catch(() => database);
    }
    if (writing === own) writing = null;
  }

  heard("wanted").then(async () => {
    if (!isOwner) return;
    channel.postMessage("leaving");
    // What the browser has refused exists only here, so the console stays open for the player to download it.
    if (isRefused) await keep(true);
    if (!isRefused) {
      lose();
      await keep(true);
    }
    isOwner = false;
    if (isRefused) trouble("absent");
    letGo?.();
    channel.postMessage("left");
  });
  return keep;
}
