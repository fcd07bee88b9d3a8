// Turns keys, the mouse and pads into the game's actions. A control is named as in a manifest: `KeyW`, `pad:south`.

const SEATS = 4;
/** In the order of the browser's standard pad. */
const PAD_BUTTONS = [
  "south", "east", "west", "north", "left_bumper", "right_bumper", "left_trigger", "right_trigger", "select", "start",
  "left_stick", "right_stick", "up", "down", "left", "right", "home",
];
const MOUSE_BUTTONS = [[1, "mouse_left"], [2, "mouse_right"], [4, "mouse_middle"]];
const DEAD_ZONE = 0.2, STICK_PRESS = 0.5;
/** In a menu, a direction that is held repeats after the first of these, and then at the second. */
const REPEAT_AFTER_MS = 400, REPEAT_EVERY_MS = 100;
const WHEEL_NOTCH = {[WheelEvent.DOM_DELTA_PIXEL]: 100, [WheelEvent.DOM_DELTA_LINE]: 3, [WheelEvent.DOM_DELTA_PAGE]: 1};
/** The code of a key that an input method has taken. */
const INPUT_METHOD_KEY = 229;
const TYPED_KEYS = {Enter: "\n", Backspace: "\b"};

/** `isPlaying()` says whether the game or the menu has the keyboard. `onPadButton` hears of each press on a pad. */
function makeControls(engine, isPlaying, onPadButton) {
  const held = Array.from({length: SEATS}, () => new Set());
  /** The browser's number for each seat's pad. A pad keeps its seat while others come and go. */
  const padOfSeat = Array(SEATS).fill(null);

  /** Holds or lets go of a control, and says whether that was news. `touch:NAME` is bound to the action of that name. */
  function set(seat, control, isDown) {
    if (held[seat].has(control) === isDown) return false;
    isDown ? held[seat].add(control) : held[seat].delete(control);
    game.actions.forEach(({name, controls}, index) => {
      const bound = [...controls[seat], `touch:${name}`];
      if (!bound.includes(control) || isDown && !isPlaying()) return;
      engine.set_action(seat, index, bound.some(other => held[seat].has(other)));
      if (isDown) engine.note_device(seat, control.startsWith("pad:"));
    });
    return true;
  }

  function release(isMeant) {
    held.forEach((controls, seat) => [...controls].filter(isMeant).forEach(control => set(seat, control, false)));
  }
  const releaseKeys = () => release(control => /^[A-Z]/.test(control));

  addEventListener("keydown", event => {
    if (event.isComposing || event.keyCode === INPUT_METHOD_KEY) return;
    const isBound = game.actions.some(action => action.controls.flat().includes(event.code));
    const isModifier = /^(Control|Alt|Meta)/.test(event.code) || event.getModifierState("AltGraph");
    // On a Mac no key is heard to come up while Command is down, so none may be held then.
    if (event.metaKey) releaseKeys();
    if (!isPlaying() || !isModifier && (event.metaKey || event.ctrlKey && !isBound)) return;
    const typed = TYPED_KEYS[event.key] ?? ([...event.key].length === 1 ? event.key : "");
    if (typed) engine.hand(typed).type_text();
    // Otherwise arrows and the space bar would scroll a page that the game is embedded in.
    if ((isBound || typed) && !event.ctrlKey && !event.metaKey) event.preventDefault();
    for (const seat of held.keys()) set(seat, event.code, true);
  });
  addEventListener("keyup", event => held.forEach((_, seat) => set(seat, event.code, false)));
  addEventListener("blur", () => release(() => true));

  /** The finger on the picture that holds each of the mouse's first two buttons. A thumb on the stick is not among them. */
  const fingers = [null, null];

  function touch(event) {
    const button = fingers.indexOf(event.type === "pointerdown" ? null : event.pointerId);
    if (button < 0) return;
    const isDown = event.type === "pointerdown" || event.type === "pointermove";
    fingers[button] = isDown ? event.pointerId : null;
    if (button === 0) moveMouse(event);
    set(0, MOUSE_BUTTONS[button][1], isDown);
  }

  function point(event) {
    if (event.pointerType === "touch") return touch(event);
    moveMouse(event);
    for (const [bit, name] of MOUSE_BUTTONS) set(0, name, (event.buttons & bit) !== 0);
  }

  function moveMouse(event) {
    const box = element("screen").getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width * game.width, y = (event.clientY - box.top) / box.height * game.height;
    engine.move_mouse(Math.floor(x), Math.floor(y));
  }
  const stage = element("stage");
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) stage.addEventListener(type, point);
  stage.addEventListener("pointerdown", event => stage.setPointerCapture(event.pointerId));
  stage.addEventListener("contextmenu", event => event.preventDefault());
  stage.addEventListener("wheel", event => {
    event.preventDefault();
    engine.turn_wheel(-event.deltaY / WHEEL_NOTCH[event.deltaMode]);
  }, {passive: false});

  /** Stretches what lies outside the dead zone over the whole range, keeping the direction. */
  function steadied(x = 0, y = 0) {
    const tilt = Math.hypot(x, y), scale = tilt > DEAD_ZONE ? (Math.min(tilt, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / tilt : 0;
    return [x * scale, y * scale];
  }

  /** For each seat, the axes that have been seen at rest. */
  const centred = held.map(() => new Set());
  let repeat = null;

  /** Of a pad with a layout of its own, only the first two axes are likely a stick. Triggers and hats rest at an end. */
  function standardOf(seat, {mapping, buttons, axes}) {
    if (mapping === "standard") return {buttons, axes};
    const stick = axes.slice(0, 2).map((tilt, axis) => {
      if (Math.abs(tilt) < DEAD_ZONE) centred[seat].add(axis);
      return centred[seat].has(axis) ? tilt : 0;
    });
    return {buttons, axes: stick};
  }

  function pressPad(seat, name) {
    if (/^(stick_)?(up|down|left|right)$/.test(name)) repeat = {seat, name, due: performance.now() + REPEAT_AFTER_MS};
    onPadButton(name === "start" && held[seat].has("pad:select") ? "home" : name);
  }

  function repeatInMenu(now) {
    if (!repeat || isPlaying() || !held[repeat.seat].has(`pad:${repeat.name}`)) repeat = null;
    else if (now >= repeat.due) {
      repeat.due = now + REPEAT_EVERY_MS;
      onPadButton(repeat.name);
    }
  }

  function readPad(seat, {buttons, axes}) {
    const [x, y] = steadied(axes[0], axes[1]), triggers = [6, 7].map(index => buttons[index]?.value ?? 0);
    [x, y, ...steadied(axes[2], axes[3]), ...triggers].forEach((value, axis) => engine.set_axis(seat, axis, value));
    const tilts = Object.entries({stick_up: -y, stick_down: y, stick_left: -x, stick_right: x});
    const pressed = PAD_BUTTONS.map((name, index) => [name, buttons[index]?.pressed ?? false]);
    for (const [name, isDown] of [...pressed, ...tilts.map(([name, tilt]) => [name, tilt > STICK_PRESS])]) {
      if (set(seat, `pad:${name}`, isDown) && isDown) pressPad(seat, name);
    }
  }

  /** A page that is embedded without leave to use pads is refused even the list. */
  function pads() {
    try {
      return [...navigator.getGamepads()];
    } catch {
      return [];
    }
  }

  return {
    set,
    pollPads(now) {
      const present = pads();
      padOfSeat.forEach((index, seat) => {
        if (index === null || present[index]) return;
        readPad(seat, {buttons: [], axes: []});
        padOfSeat[seat] = null;
        centred[seat].clear();
      });
      for (const pad of present) {
        const seat = padOfSeat.indexOf(null);
        if (!pad || padOfSeat.includes(pad.index) || seat < 0) continue;
        padOfSeat[seat] = pad.index;
        engine.hand(pad.id ?? "").name_pad(seat);
      }
      padOfSeat.forEach((index, seat) => {
        engine.set_has_pad(seat, index !== null);
        if (index !== null) readPad(seat, standardOf(seat, present[index]));
      });
      repeatInMenu(now);
    },
    rumble(seat, strength, seconds) {
      const effect = {duration: seconds * 1000, strongMagnitude: strength, weakMagnitude: strength};
      pads()[padOfSeat[seat]]?.vibrationActuator?.playEffect("dual-rumble", effect).catch(() => {});
    },
  };
}
