// The game's save and the player's settings, kept in the browser under the game's identity.

const RETRY_MS = 2000;
/** A page that is being reloaded may hold the lock for this much longer. */
const LOCK_PATIENCE_MS = 1500;

const settled = request => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = event => reject(event.target.error);
});
const after = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
const areSame = (one, other) => one?.length === other?.length && (one ?? []).every((byte, at) => byte === other[at]);

/** Answers once no other tab holds the game's lock: true if this one now does, and false if the page is given no locks. */
const takeLock = () => new Promise(resolve => {
  const holdForGood = () => new Promise(() => resolve(true));
  if (navigator.locks) navigator.locks.request(game.identity, holdForGood).catch(() => resolve(false));
  else resolve(false);
});

/** The game's records in the browser's database. */
async function openRecords() {
  const opening = indexedDB.open("sandpit", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("games");
  const database = await settled(opening), key = name => [game.identity, name];
  const begin = mode => database.transaction("games", mode).objectStore("games");
  function finish(store, records) {
    for (const [name, value] of Object.entries(records)) store.put(value, key(name));
    store.transaction.commit();
    return settled(store.transaction);
  }
  return {
    read: name => settled(begin("readonly").get(key(name))),
    /** It is under way at once, so it outlives a page that is closing. */
    write: async records => finish(begin("readwrite"), records),
    /** Writes the records that `decide` makes of one record's value. No other tab comes between the two. */
    async change(name, decide) {
      const store = begin("readwrite");
      return finish(store, decide(await settled(store.get(key(name)))));
    },
  };
}

/**
 * Gives the stored `save`, `backup` and `settings`, and the means to store more. `trouble` hears "waiting", "behind", "refused" or
 * "absent" when the save cannot be kept for now, with the cause, and null once it can.
 */
async function openStorage(trouble) {
  let records, save, backup, settings, isOnlyWriter, lock = null;
  const locking = (game.keepsSave ? takeLock() : Promise.resolve(false)).then(isHeld => { lock = {isHeld}; });
  try {
    [records] = await Promise.all([openRecords(), Promise.race([locking, after(LOCK_PATIENCE_MS)])]);
    isOnlyWriter = lock?.isHeld;
    [save, backup, settings] = await Promise.all(["save", "backup", "settings"].map(records.read));
  } catch {
    if (game.keepsSave) trouble("absent");
    return {settings: {}, keep() {}, keepSetting() {}};
  }

  /** The save that this page's game stems from. Any other in the database is another tab's work, and is not written over unasked. */
  let known = save;
  let isBehind = false, unwritten = null, writing = 0;
  const unwrittenSettings = {};

  async function writeChecked(batch) {
    await records.change("save", stored => {
      isBehind = !areSame(stored, known);
      return isBehind ? {} : batch;
    });
    isOnlyWriter = lock.isHeld && !isBehind;
  }

  async function flush() {
    if (!unwritten || !lock || isBehind || writing > 0 && !isOnlyWriter) return;
    const batch = unwritten;
    writing++;
    try {
      await (isOnlyWriter ? records.write(batch) : writeChecked(batch));
      trouble(isBehind ? "behind" : null);
    } catch (error) {
      trouble("refused", error?.message);
      return void setTimeout(flush, RETRY_MS);
    } finally {
      writing--;
    }
    if (isBehind) return;
    if ("save" in batch) known = batch.save;
    if (unwritten === batch) unwritten = null;
    else if (writing === 0) flush();
  }

  function flushSettings() {
    // Only what this page has changed, so that another tab's choices stay.
    const merged = stored => ({settings: {...stored, ...unwrittenSettings}});
    records.change("settings", merged).catch(() => setTimeout(flushSettings, RETRY_MS));
  }

  function keep(batch) {
    unwritten = {...unwritten, ...batch};
    flush();
  }

  if (!lock) {
    trouble("waiting");
    locking.then(() => keep({}));
  }
  return {
    save, backup, settings: settings ?? {}, keep,
    keepSetting(name, value) {
      Object.defineProperty(unwrittenSettings, name, {value, enumerable: true, configurable: true});
      flushSettings();
    },
    /** Lets this page's save take the place of another tab's, which is set aside. */
    async prevail(own) {
      known = await records.read("save");
      isBehind = false;
      keep({save: own, replaced: known});
    },
  };
}
