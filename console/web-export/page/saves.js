// The player's side of saving: what goes wrong with it, and carrying a save away as a file.

const SAVE_EVERY_MS = 500;
const TROUBLES = {
  waiting: "This game is open in another tab. Nothing here is saved until that one closes.",
  behind: "Another tab has saved this game, so nothing here is being saved. Choose which save to keep in the menu.",
  refused: "The browser would not store the save. The page keeps trying, and the menu can download it.",
  absent: "This browser gives the page no storage. To keep your save, download it from the menu.",
};
/** A save's file is this line, and then the save as it is stored. */
const SAVE_FILE_HEADER = new TextEncoder().encode(`Sandpit page save 1 ${game.name}\n`);

function showSaveTrouble(trouble, cause) {
  standingNotice(trouble && [say(TROUBLES[trouble]), cause].filter(Boolean).join("\n"));
  element("two-saves").hidden = trouble !== "behind";
}

/** Safari, and every browser on an iPhone, forgets what a page inside another site has stored when the browser closes. */
function isStorageTemporary() {
  const site = [...location.ancestorOrigins ?? []].at(-1) ?? location.origin;
  return navigator.vendor.startsWith("Apple") && site !== location.origin;
}

/** Loads the stored save into the engine, and wires the menu's part. `restart` starts the game again. */
function makeSaves(engine, storage, restart) {
  let latest = storage.save, nextSave = 0;

  // One that cannot be read is never written over.
  if (latest && engine.hand(latest).load_save()) storage.keep({backup: latest});
  else if (latest) {
    const isRestored = storage.backup && engine.hand(storage.backup).load_save();
    latest = isRestored ? storage.backup : undefined;
    storage.keep({save: latest, [`unreadable ${Date.now()}`]: storage.save});
    notice(say("The save cannot be read, and has been set aside.") + (isRestored ? ` ${say("The one before it is in use.")}` : ""));
  }

  async function loadFile(bytes, name) {
    const save = bytes.slice(SAVE_FILE_HEADER.length);
    const refuse = why => notice(`${name}: ${say(why)}`);
    if (!areSame(SAVE_FILE_HEADER, bytes.subarray(0, SAVE_FILE_HEADER.length))) return refuse("This is not a save of this game.");
    if (!await ask("Replace your save with this one, and restart?", "Replace")) return;
    engine.give_save();
    if (!engine.hand(save).load_save()) return refuse("This save is damaged.");
    storage.keep({save, replaced: latest});
    latest = save;
    restart();
  }

  element("save").hidden = !game.keepsSave;
  element("download-save").onclick = () => {
    engine.give_save();
    if (latest) download([SAVE_FILE_HEADER, latest], `${game.name}.save`);
    else notice(say("The game has saved nothing yet."));
  };
  offerFile("load-save", "save-file", loadFile);
  element("keep-this-save").onclick = () => storage.prevail(latest);
  element("take-other-save").onclick = () => location.reload();
  // A hidden page may be closed without another word.
  document.addEventListener("visibilitychange", () => engine.give_save());
  addEventListener("pagehide", () => engine.give_save());
  if (game.keepsSave && isStorageTemporary()) {
    element("temporary").hidden = false;
    notice(element("temporary").textContent);
  }

  return {
    keep(save) {
      nextSave = performance.now() + SAVE_EVERY_MS;
      storage.keep({save: latest = save});
    },
    poll(now) {
      if (now >= nextSave) engine.give_save();
    },
  };
}
