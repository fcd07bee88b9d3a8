// Passes on the mouse, fingers and pads.

const WHEEL_NOTCH = {[WheelEvent.DOM_DELTA_PIXEL]: 100, [WheelEvent.DOM_DELTA_LINE]: 3, [WheelEvent.DOM_DELTA_PAGE]: 1};
/** The bit of `buttons` for each of `button`. */
const BUTTON_BITS = [1, 4, 2];
const FINGER_PHASES = {pointerdown: "start", pointermove: "move", pointerup: "end", pointercancel: "end"};

const cssPixels = pixels => `${pixels / devicePixelRatio}px`;

/** `answer()` has the console hear at once. */
function followPointers(answer) {
  const stage = element("stage");
  let buttons = 0;

  function hear(event) {
    const box = stage.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top].map(it => it * devicePixelRatio);
    tellModifiers(event);
    if (event.pointerType === "touch") {
      tell("finger", {id: event.pointerId >>> 0, phase: FINGER_PHASES[event.type], x, y});
    } else {
      tell("point", [x, y]);
      // A second button comes as a move.
      BUTTON_BITS.forEach((bit, button) => (buttons ^ event.buttons) & bit && tell("button", [button, Boolean(event.buttons & bit)]));
      buttons = event.buttons;
    }
    if (event.type !== "pointermove") answer();
  }

  for (const type of Object.keys(FINGER_PHASES)) stage.addEventListener(type, hear);
  stage.addEventListener("pointerdown", event => stage.setPointerCapture(event.pointerId));
  stage.addEventListener("pointerleave", () => tell("pointer_gone"));
  // The focus stays in the field for typing, but must come to an embedded page.
  stage.addEventListener("mousedown", event => document.hasFocus() && event.preventDefault());
  stage.addEventListener("contextmenu", event => event.preventDefault());
  stage.addEventListener("wheel", event => {
    event.preventDefault();
    tellModifiers(event);
    tell("wheel", [event.deltaX, event.deltaY].map(delta => -delta / WHEEL_NOTCH[event.deltaMode]));
  }, {passive: false});
}

/** A page that is embedded without leave to use pads is refused even the list. */
function pads() {
  try {
    return [...navigator.getGamepads()];
  } catch {
    return [];
  }
}

let toldPads = "[]";

/** Says whether a button is down. */
function pollPads() {
  const listed = pads().filter(Boolean).map(({index, id, mapping, buttons, axes}) => ({
    index,
    name: id ?? "",
    is_standard: mapping === "standard",
    buttons: buttons.map(({pressed, value}) => [Boolean(pressed), value ?? 0]),
    axes: [...axes],
  }));
  if (toldPads !== (toldPads = JSON.stringify(listed))) tell("pads", listed);
  return listed.some(pad => pad.buttons.some(([isDown]) => isDown));
}

function rumble([index, strength, seconds]) {
  const effect = {duration: seconds * 1000, strongMagnitude: strength, weakMagnitude: strength};
  pads()[index]?.vibrationActuator?.playEffect("dual-rumble", effect).catch(() => {});
}
