//! The page's layout under fingers.

use crate::{browser_for, game};
use serde_json::json;

const OVERLAPS: &str = "(() => {
  const parts = [...document.querySelectorAll('#screen, #stick, #face, #extras .key, #corner')]
  const [box, name] = [it => it.getBoundingClientRect(), it => it.id || it.textContent]
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.x, b.x) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.y, b.y) > 1
  const outside = parts.filter(it => box(it).x < -1 || box(it).y < -1 || box(it).right > innerWidth + 1 || box(it).bottom > innerHeight + 1)
  const pairs = parts.flatMap((one, at) => parts.slice(0, at).filter(it => meet(box(one), box(it))).map(it => `${name(one)} on ${name(it)}`))
  return [...outside.map(name), ...pairs]
})()";

#[test]
fn no_control_covers_the_picture_or_another() {
    let actions = ["dash", "inventory", "map", "cast_spell", "whistle"].map(|name| format!("{name} = ['KeyQ']\n"));
    let console = game(&format!("[input]\n{}", actions.concat()), "$frame({draw() { $screen.clear(3) }})");
    let browser = browser_for(&console);
    browser.devtools("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    for (width, height) in [(844, 390), (750, 342), (667, 375), (390, 844), (320, 568)] {
        let phone = json!({"width": width, "height": height, "deviceScaleFactor": 3, "mobile": true});
        browser.devtools("Emulation.setDeviceMetricsOverride", phone);
        browser.open(&console.path("index.html"));
        let least = if width < height { width - 1 } else { width / 2 };
        browser.wait_until(&format!("!touch.hidden && document.querySelector('canvas').offsetWidth >= {least}"));
        assert_eq!(browser.value(OVERLAPS), json!([]), "at {width} by {height}");
        browser.press("touch", "#pause", 0);
        browser.points_at("touch", "Controls").sees("KEYBOARD").press("touch", "#pause", 0);
        browser.points_at("touch", "Resume").is_in("playing");
    }
}
