//! Writes a game, and the console compiled to WebAssembly, as one web page that asks nothing of any server.

mod runtime;

pub use runtime::read_runtime;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use sandpit_cart::{Cart, Plan, SettingValue};
use sandpit_devices::input::{Actions, SEATS};
use sandpit_phrases::Phrasebook;
use sandpit_report::Diagnostic;
use serde_json::{Value, json};
use std::io::Write;

/// The page holds the cart as one text, and browsers' texts end at 512 MiB.
const MAX_CART_BYTES: usize = 256 << 20;

/// What a page cannot give, and why.
const UNAVAILABLE: [(&[&str], &str); 7] = [
    (&["$fs"], "a page cannot reach the player's files"),
    (&["$net"], "a page may reach only the hosts that opt in, and an exported one reaches none"),
    (&["$exec"], "a page cannot start programs"),
    (&["$env"], "a page has no environment variables"),
    (&["$device"], "a page cannot open a serial port by its path"),
    (&["$inspect", "$trace", "$profile", "$pause"], "the web console has no debugger"),
    (&["$compile"], "the web console has no compiler"),
];

/// The parts of the page's one script, each after those that it uses.
const SCRIPTS: [&str; 10] = [
    include_str!("../page/engine.js"),
    include_str!("../page/words.js"),
    include_str!("../page/storage.js"),
    include_str!("../page/speaker.js"),
    include_str!("../page/controls.js"),
    include_str!("../page/touch.js"),
    include_str!("../page/menu.js"),
    include_str!("../page/steering.js"),
    include_str!("../page/saves.js"),
    include_str!("../page/main.js"),
];

/// Says why a browser cannot run this game, if it cannot.
pub fn check(plan: &Plan) -> Result<(), Diagnostic> {
    let claimed = UNAVAILABLE.iter().flat_map(|(endowments, why)| {
        endowments.iter().filter(|name| plan.claims(name)).map(move |name| format!("it claims {name}, and {why}"))
    });
    let providers = plan
        .providers
        .iter()
        .map(|provider| format!("it uses native:{}, and a page cannot load a shared library", provider.name));
    let frameless =
        (!plan.claims("$frame")).then(|| "it never calls $frame, so a page would have nothing to show".into());
    let reasons: Vec<_> = claimed.chain(providers).chain(frameless).collect();
    if reasons.is_empty() {
        return Ok(());
    }
    let refusal = Diagnostic::error(format!("{} cannot be exported for the web", plan.root().identity.name));
    Err(reasons.into_iter().fold(refusal, Diagnostic::note))
}

/// The page for a cart that holds its own assets and has passed [`check`].
pub fn page(cart: &Cart, runtime: &[u8]) -> Result<String, Diagnostic> {
    let plan = cart.plan().map_err(|cause| Diagnostic::error(cause.to_string()))?;
    if cart.bytes().len() > MAX_CART_BYTES {
        return Err(Diagnostic::error(format!(
            "a web page cannot hold a game of more than {} MiB",
            MAX_CART_BYTES >> 20
        )));
    }
    Ok(format!(
        include_str!("../page/page.html"),
        title = plan.title.replace('&', "&amp;").replace('<', "&lt;"),
        style = include_str!("../page/page.css"),
        // No `<` is left to end the element that holds it.
        game = describe(plan).to_string().replace('<', "\\u003c"),
        credits = sandpit_raster::FONT_CREDITS,
        runtime = packed(runtime),
        cart = packed(cart.bytes()),
        script = SCRIPTS.join("\n"),
    ))
}

fn packed(bytes: &[u8]) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(compressed.expect("a vector takes any number of bytes"))
}

/// For each of the console's languages, the phrases that the page has.
fn phrases() -> Value {
    let page = [include_str!("../page/page.html"), &SCRIPTS.concat()].concat();
    let is_on_page = |english: &str| page.contains(&format!("\"{english}\"")) || page.contains(&format!(">{english}<"));
    let books = sandpit_phrases::BUNDLED.iter().filter_map(|(tag, text)| {
        let mut book = Phrasebook::default();
        book.read(tag, text).ok()?;
        Some((*tag, Value::from_iter(book.whole_phrases().filter(|phrase| is_on_page(phrase.0)))))
    });
    Value::from_iter(books)
}

/// What the page's script needs to know before, and apart from, the engine.
fn describe(plan: &Plan) -> Value {
    let all = Actions::new(&plan.actions);
    let actions = all.iter().map(|(action, name)| {
        // The page treats the mouse's buttons as controls that bear their actions' names.
        let mouse = action.is_mouse_button().then_some(name);
        let of_seat = |seat| Vec::from_iter(all.controls(action, seat).iter().map(String::as_str).chain(mouse));
        json!({
            "name": name, "title": all.title(action).unwrap_or(name), "controls": Vec::from_iter((0..SEATS).map(of_seat)),
            "isAdded": action.index() >= Actions::BUILT_IN.len(),
        })
    });
    let settings = plan.settings.iter().map(|setting| {
        let plain = |value: &SettingValue| match value {
            SettingValue::Number(number) => json!(number),
            SettingValue::Logical(logical) => json!(logical),
            SettingValue::Text(text) => json!(text),
        };
        json!({
            "name": setting.name, "title": setting.title, "kind": setting.kind, "initial": plain(&setting.default),
            "min": setting.min, "max": setting.max, "choices": Vec::from_iter(setting.choices.iter().map(plain)),
        })
    });
    json!({
        "name": plan.root().identity.name,
        "identity": plan.root().identity.slug(),
        "width": plan.screen.width,
        "height": plan.screen.height,
        "phrases": phrases(),
        "keepsSave": plan.claims("$save"),
        "actions": actions.collect::<Vec<_>>(),
        "settings": settings.collect::<Vec<_>>(),
    })
}
