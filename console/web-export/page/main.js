// Starts the game, and runs it at 60 frames a second whatever the display's rate.

const FRAME_MS = 1000 / 60;
/** After a stall the game makes up this many frames at most, and lets the rest go. */
const MOST_CATCH_UP = 5;
/** A display's frames come a little early or late. Within this much, one is taken to be on time. */
const JITTER_MS = 2;
/** By the number that the engine's `frame` gives. */
const STATES = ["crashed", "playing", "ended", "replayed", "paused"];

/** One of `STATES`, "loading", or "waiting" for the click that gives the page the keyboard. */
let state = "loading";
let report = "";
const isPlaying = () => state === "playing";

function enter(next) {
  if (isPlaying() && next !== "paused" && SITUATIONS[next]) deafUntil = performance.now() + DEAF_MS;
  document.body.dataset.state = state = next;
  showMenu(state, state === "crashed" ? report : "");
}

function fail(error) {
  report ||= `${error}`;
  enter("crashed");
}

/** Scales the picture by a whole number of the display's pixels, unless that would waste much of the window or any of a phone. */
function fitScreen() {
  const {clientWidth, clientHeight} = element("stage");
  const most = Math.min(clientWidth / game.width, clientHeight / game.height) * devicePixelRatio;
  const isWhole = Math.floor(most) >= most * 0.8 && !document.body.classList.contains("touching");
  const scale = (isWhole ? Math.floor(most) : most) / devicePixelRatio;
  Object.assign(element("screen").style, {width: `${game.width * scale}px`, height: `${game.height * scale}px`});
}

/** Gives a function that hears of a setting which the game has changed. */
function addSettings(engine, {settings, keepSetting}, speaker) {
  const shows = new Map();
  /** `apply` says whether it has taken the value. One that an earlier version of the game stored may no longer fit. */
  function add(setting, apply) {
    const isKept = Object.hasOwn(settings, setting.name) && apply(settings[setting.name]);
    if (!isKept) apply(setting.initial);
    shows.set(setting.name, addSetting(setting, isKept ? settings[setting.name] : setting.initial, chosen => {
      if (apply(chosen)) keepSetting(setting.name, chosen);
    }));
  }
  const setVolume = volume => {
    speaker.setVolume(volume);
    return true;
  };
  // No setting of a game's has a space in its name.
  add({name: "console volume", title: say("Volume"), kind: "number", min: 0, max: 1, initial: 1}, setVolume);
  for (const setting of game.settings) add(setting, value => engine.hand(JSON.stringify([setting.name, value])).set_setting());
  return (name, value) => {
    shows.get(name)(value);
    keepSetting(name, value);
  };
}

/** What Escape does: stops a turn that does not end, or else opens or closes the menu that is in front. */
function interrupt(engine) {
  if (frontMenu()) frontMenu().close();
  else if (isPlaying() && engine.break_off()) return;
  else enter(isPlaying() || state === "waiting" ? "paused" : state);
}

/** The game waits while the page does not have the keyboard. It opens no menu for that, since a menu would take the focus back. */
function followFocus() {
  element("invitation-title").textContent = document.title;
  element("invitation").onclick = () => {
    element("invitation").blur();
    window.focus();
    enter("playing");
  };
  addEventListener("blur", () => isPlaying() && enter("waiting"));
  addEventListener("keydown", event => {
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey || event.key === "Tab" || event.key === "Escape";
    if (state === "waiting" && !isShortcut) enter("playing");
  });
}

function wireButtons(engine, start) {
  element("pause").onclick = element("resume").onclick = () => interrupt(engine);
  element("restart").onclick = async () => {
    const losesPlay = state === "paused" && element("replaying").hidden;
    if (!losesPlay || await ask("Restart the game? What it has not saved will be lost.", "Restart")) start();
  };
  element("save-replay").onclick = () => engine.give_replay();
  offerFile("open-replay", "replay-file", replay => {
    if (!engine.hand(replay).start_replay()) return;
    element("replaying").hidden = false;
    enter("playing");
  });
  element("full-screen").hidden = !document.fullscreenEnabled;
  element("full-screen").onclick = () => document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen();
  // A button that kept the focus would be pressed again by the game's own keys.
  element("corner").onmousedown = event => event.preventDefault();
  addEventListener("keydown", event => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) interrupt(engine);
  });
  element("menu").onclose = () => {
    placeNotices();
    if (state === "paused" && !element("menu").open) enter("playing");
  };

  let stillness;
  addEventListener("mousemove", () => {
    document.body.classList.add("pointing");
    clearTimeout(stillness);
    stillness = setTimeout(() => document.body.classList.remove("pointing"), 2000);
  });
}

async function boot() {
  translatePage();
  const screen = Object.assign(element("screen"), {width: game.width, height: game.height, ariaLabel: document.title});
  const brush = screen.getContext("2d", {alpha: false}), speaker = makeSpeaker();
  new ResizeObserver(fitScreen).observe(element("stage"));

  const [storage, engine] = await Promise.all([openStorage(showSaveTrouble), loadEngine({
    picture: pixels => brush.putImageData(new ImageData(pixels, game.width), 0, 0),
    sound: speaker.play,
    rumble: (...effect) => controls.rumble(...effect),
    keepReplay: replay => download([replay], `${game.name}.replay`),
    keepSetting: ([name, value]) => noteSetting(name, value),
    menu: entries => listEntries(entries, id => {
      engine.hand(id).choose();
      enter("playing");
    }),
    keepSave: save => saves.keep(save),
    notice,
    crash(text) { console.error(report = text); },
  })]);

  const controls = makeControls(engine, isPlaying, button => {
    speaker.wake();
    if (button === "home") interrupt(engine);
    else if (state === "waiting") enter("playing");
    else if (!isPlaying()) steerMenu(button);
  });
  function start() {
    engine.start(...crypto.getRandomValues(new Uint32Array(1)));
    element("replaying").hidden = true;
    enter("playing");
  }
  engine.hand(navigator.language).set_language();
  const placeTyping = followTyping(engine, isPlaying);
  addTouchControls(engine, controls);
  listBindings();
  wireButtons(engine, start);
  const noteSetting = addSettings(engine, storage, speaker);
  const saves = makeSaves(engine, storage, start);
  steerByKeys(isPlaying);
  followFocus();
  function runFrame(isDrawn) {
    const outcome = STATES[engine.frame(isDrawn)];
    if (outcome !== "playing") enter(outcome);
  }
  start();
  if (top !== self && !document.hasFocus()) {
    runFrame(true);
    if (isPlaying()) enter("waiting");
  }

  let due = -Infinity;
  function animate(now) {
    controls.pollPads(now);
    if (!isPlaying() || now - due > MOST_CATCH_UP * FRAME_MS * 4) due = now;
    if (Math.abs(now - due) < JITTER_MS) due += (now - due) / 8;
    due = Math.max(due, now - (MOST_CATCH_UP - 1) * FRAME_MS);
    while (isPlaying() && due <= now + JITTER_MS) {
      due += FRAME_MS;
      runFrame(due > now + JITTER_MS);
    }
    placeTyping();
    saves.poll(now);
  }
  while (true) animate(await new Promise(requestAnimationFrame));
}

// The engine cannot go on after a trap, as when the browser runs out of memory, so only a reload starts the game again.
boot().catch(error => {
  element("restart").onclick = () => location.reload();
  fail(error);
});
