// Joins the console to the page, and gives it a turn for each of the display's frames.

/** What the page says in the console's place, and the button that goes on from there. `status.rs` translates them. */
const SIGNS = {
  waiting: ["", "Click to play"],
  ended: ["The game has ended.", "Play again"],
  elsewhere: ["This is now open in another tab.", "Use it here"],
  failed: ["The console has stopped.", "Start it again"],
};
const TROUBLES = {
  refused: "The browser would not store your files. The page keeps trying, and the menu can download them.",
  absent: "This browser gives the page no storage. To keep your files, download them from the menu.",
  temporary: "This browser forgets an embedded page's files when it closes. To keep yours, download them from the menu.",
};
/** A hidden page gets no frames, but the others in a game that is played online must not wait for it. */
const HIDDEN_TURN_MS = 15;

let status = {words: {}};
const say = text => status.words[text] ?? text;
/** The body's state is one of these, "loading", or one of `SIGNS`. */
const isAwake = () => ["playing", "menu"].includes(document.body.dataset.state);

function enter(state, report = "") {
  const [situation, way] = SIGNS[state] ?? [];
  document.body.dataset.state = state;
  element("sign").hidden = !way;
  if (!way) return;
  element("heading").textContent = document.title;
  element("situation").textContent = say(situation);
  element("go").textContent = say(way);
  Object.assign(element("report"), {textContent: report, hidden: !report});
}

function showTrouble(trouble, cause) {
  const message = trouble && [say(TROUBLES[trouble]), cause].filter(Boolean).join("\n"), shown = element("standing");
  if (message && message !== shown.textContent) console.warn(message);
  Object.assign(shown, {textContent: message, hidden: !message});
}

function showPicture(bytes) {
  const screen = element("screen"), [width, height, ...place] = numbersIn(bytes, 0, 6, Float32Array);
  screen.hidden = width === 0;
  if (screen.hidden) return;
  if (screen.width !== width || screen.height !== height) Object.assign(screen, {width, height});
  ["left", "top", "width", "height"].forEach((side, index) => screen.style[side] = cssPixels(place[index]));
  const pixels = new Uint8ClampedArray(bytes.buffer, bytes.byteOffset + 24, bytes.length - 24);
  screen.getContext("2d", {alpha: false}).putImageData(new ImageData(pixels, width), 0, 0);
}

function tellSize() {
  const box = element("stage").getBoundingClientRect(), density = devicePixelRatio;
  const [width, height] = [box.width, box.height].map(side => Math.round(side * density));
  tell("size", {width, height, density, largest_texture: LARGEST_TEXTURE});
}

function setFullScreen(isWanted) {
  if (isWanted === Boolean(document.fullscreenElement)) return;
  const asked = isWanted ? document.body.requestFullscreen?.() : document.exitFullscreen();
  (asked ?? Promise.reject()).catch(() => tell("full_screen", !isWanted));
}

function wireCorner(answer) {
  element("pause").onclick = () => {
    for (const down of [true, false]) tell("key", {code: "Escape", key: "Escape", down, repeat: false});
    answer();
  };
  element("full-screen").hidden = !document.fullscreenEnabled;
  element("full-screen").onclick = () => setFullScreen(!document.fullscreenElement);
  document.addEventListener("fullscreenchange", () => tell("full_screen", Boolean(document.fullscreenElement)));
  // A button that kept the focus would be pressed again by the game's own keys.
  element("corner").onmousedown = event => event.preventDefault();
  let stillness;
  addEventListener("mousemove", () => {
    document.body.classList.add("pointing");
    clearTimeout(stillness);
    stillness = setTimeout(() => document.body.classList.remove("pointing"), 2000);
  });
}

/**
 * `home` names what is stored. `program` promises a gzipped stream of the console, once the files that it needs are in place.
 * Gives the function that has a hidden page take a turn.
 */
async function run({home, program, environment = {}, devices: ownDevices = {}}) {
  let exports, keep, lastTurn = 0, hasStopped = false;

  function stop(state, report) {
    hasStopped = true;
    enter(state, report);
  }

  function turn(frameBegan = performance.now(), isLastChance = false) {
    if (!exports || hasStopped) return;
    lastTurn = performance.now();
    try {
      exports.turn(lastTurn - frameBegan);
    } catch (error) {
      // It cannot go on after a trap, as when memory runs out. A file that it was writing is not yet in its place.
      stop("failed", [...complaints, error].join("\n"));
    }
    handOutDownloads();
    keep(isLastChance);
  }

  /** A browser lets a page open a picker or fill the screen only while it answers a press. A game's keys wait for its frame. */
  const answer = () => document.body.dataset.state === "menu" && turn();

  function closeDown(event) {
    tell(event);
    turn(performance.now(), true);
  }

  const speaker = makeSpeaker(), keyboard = followKeyboard(answer), showTouchControls = addTouchControls();
  function follow(next) {
    const before = status;
    status = next;
    document.title = status.title || document.title;
    element("stage").style.cursor = status.cursor;
    if (status.is_full_screen !== Boolean(before.is_full_screen)) setFullScreen(status.is_full_screen);
    if (status.ending !== null) enter("ended", status.ending);
    else enter(status.added_actions ? "playing" : "menu");
    showTouchControls(status.added_actions);
    showOutline(status.outline);
    keyboard.placeCaret(status.caret);
  }

  const json = hear => device(bytes => hear(JSON.parse(decode(bytes))));
  const devices = {
    ...keyboard.devices, ...followFiles(), ...makeMenuPainter(), ...ownDevices,
    status: json(follow),
    rumble: json(rumble),
    picture: device(showPicture),
    sound: device(bytes => speaker.play(new Float32Array(bytes.slice().buffer))),
  };
  function lose() {
    closeDown("close");
    stop("elsewhere");
  }
  const loading = program.then(gzipped => loadConsole(gzipped, environment, devices));
  const [loaded, keepHome] = await Promise.all([loading, openHome(home, showTrouble, lose)]);
  [exports, keep] = [loaded, keepHome];
  if (hasStopped) return () => {};
  exports.start();

  followPointers(answer);
  wireCorner(answer);
  tellSize();
  new ResizeObserver(tellSize).observe(element("stage"));
  // Moving to a display of another density changes no size that the page can see.
  addEventListener("resize", tellSize);
  addEventListener("blur", () => tell("focus", false));
  addEventListener("focus", () => tell("focus", true));
  document.addEventListener("visibilitychange", () => document.hidden && closeDown("hidden"));
  addEventListener("pagehide", () => closeDown("close"));
  addEventListener("pageshow", event => event.persisted && location.reload());
  if (isStorageTemporary()) tell("warning", TROUBLES.temporary);

  function goOn() {
    if (hasStopped) return location.reload();
    if (document.body.dataset.state === "ended") tell("open");
    element("go").blur();
    window.focus();
    toldPads = "";
    enter(status.added_actions ? "playing" : "menu");
  }
  element("go").onclick = goOn;
  element("sign").onclick = () => document.body.dataset.state === "waiting" && goOn();
  addEventListener("keydown", event => event.key === "Enter" && !element("sign").hidden && goOn());

  turn();
  if (top !== self && !document.hasFocus() && isAwake()) enter("waiting");
  function animate(frameBegan) {
    if (pollPads()) speaker.wake();
    if (isAwake()) turn(frameBegan);
    else if (!hasStopped) keep();
    requestAnimationFrame(animate);
  }
  requestAnimationFrame(animate);
  return () => document.hidden && status.is_online && performance.now() > lastTurn + HIDDEN_TURN_MS && turn();
}

function boot(contents) {
  element("go").onclick = () => location.reload();
  return run(contents).catch(error => enter("failed", [...complaints, error].join("\n")));
}
