// A stick and buttons on the screen. They appear at the first touch, and go again when a key is pressed.

/** How far the stick must lean along an axis to press that way. This much gives eight even directions at full tilt. */
const TOUCH_PRESS = 0.38;

function addTouchControls(engine, controls) {
  function show(isShown) {
    element("touch").hidden = !isShown;
    document.body.classList.toggle("touching", isShown);
    engine.note_touch(isShown);
  }
  show(matchMedia("(pointer: coarse)").matches);
  addEventListener("touchstart", () => show(true));
  addEventListener("keydown", () => show(false));
  element("touch").addEventListener("contextmenu", event => event.preventDefault());

  /** Follows one finger from when it lands on `target` until it lifts, which `move` hears as null. */
  function follow(target, move) {
    target.addEventListener("pointerdown", event => {
      target.setPointerCapture(event.pointerId);
      move(event);
    });
    target.addEventListener("pointermove", event => target.hasPointerCapture(event.pointerId) && move(event));
    for (const end of ["pointerup", "pointercancel"]) target.addEventListener(end, () => move(null));
  }

  follow(element("stick"), event => {
    const box = element("stick").getBoundingClientRect(), radius = box.width / 2;
    const reach = event ? [event.clientX - box.left - radius, event.clientY - box.top - radius] : [0, 0];
    const travel = radius * 0.6, [x, y] = reach.map(distance => distance / Math.max(Math.hypot(...reach), travel));
    element("knob").style.translate = `${x * travel}px ${y * travel}px`;
    [x, y].forEach((tilt, axis) => engine.set_axis(0, axis, tilt));
    for (const [name, tilt] of Object.entries({up: -y, down: y, left: -x, right: x})) {
      controls.set(0, `touch:${name}`, tilt > TOUCH_PRESS);
    }
  });

  function addKey(group, name) {
    const key = Object.assign(document.createElement("div"), {className: "key", textContent: name.replaceAll("_", " ")});
    key.dataset.action = name;
    element(group).append(key);
    follow(key, event => controls.set(0, `touch:${name}`, key.classList.toggle("held", event !== null)));
  }
  const added = game.actions.filter(action => action.isAdded).map(action => action.name);
  for (const name of ["a", "b", "x", "y"]) addKey("face", name);
  for (const name of ["select", "start", ...added]) addKey("extras", name);
}
