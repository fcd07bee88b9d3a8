// A stick and buttons on the screen. They appear at the first touch, and go again when a key is pressed.

/** Gives a function that hears which actions the game adds, or null while no game has the screen. */
function addTouchControls() {
  let isTouched = false, added = null;

  function arrange() {
    element("touch").hidden = !(isTouched && added);
    document.body.classList.toggle("touched", isTouched);
    document.body.classList.toggle("touching", !element("touch").hidden);
  }

  function setTouched(isSo) {
    if (isSo === isTouched) return;
    tell("touched", isTouched = isSo);
    arrange();
  }

  setTouched(matchMedia("(pointer: coarse)").matches);
  addEventListener("touchstart", () => setTouched(true));
  // A keyboard on the screen has keys with no position.
  addEventListener("keydown", event => event.code && event.target !== element("typing") && setTouched(false));
  element("touch").addEventListener("contextmenu", event => event.preventDefault());

  /** Follows one finger from when it lands on `target` until it lifts, which `move` hears as null. */
  function follow(target, move) {
    target.addEventListener("pointerdown", event => {
      target.setPointerCapture(event.pointerId);
      move(event);
    });
    target.addEventListener("pointermove", event => target.hasPointerCapture(event.pointerId) && move(event));
    target.addEventListener("lostpointercapture", () => move(null));
  }

  follow(element("stick"), event => {
    const box = element("stick").getBoundingClientRect(), radius = box.width / 2;
    const reach = event ? [event.clientX - box.left - radius, event.clientY - box.top - radius] : [0, 0];
    const travel = radius * 0.6, [x, y] = reach.map(distance => distance / Math.max(Math.hypot(...reach), travel, 1));
    element("knob").style.translate = `${x * travel}px ${y * travel}px`;
    tell("touch_stick", [x, y]);
  });

  function makeKey(name) {
    const key = make("div", {className: "key", textContent: name.replaceAll("_", " ")});
    key.dataset.action = name;
    follow(key, event => tell("touch_button", [name, key.classList.toggle("held", event !== null)]));
    return key;
  }

  element("face").append(...["a", "b", "x", "y"].map(makeKey));
  return actions => {
    if (JSON.stringify(actions) === JSON.stringify(added)) return;
    added = actions;
    element("extras").replaceChildren(...["select", "start", ...added ?? []].map(makeKey));
    arrange();
  };
}
