//! Writes a game, and the console compiled to WebAssembly, as one web page that asks nothing of any server.

pub mod link;
mod runtime;

pub use runtime::Runtime;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use sandpit_cart::{Cart, Plan};
use sandpit_report::Diagnostic;
use serde_json::json;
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

/// The parts of the page's one script. `ci/web` gives the site the same, and its own.
const SCRIPTS: [&str; 12] = [
    include_str!("../page/console.js"),
    include_str!("../page/files.js"),
    include_str!("../page/home.js"),
    include_str!("../page/keyboard.js"),
    include_str!("../page/main.js"),
    include_str!("../page/menus.js"),
    include_str!("../page/outline.js"),
    include_str!("../page/picker.js"),
    include_str!("../page/pointer.js"),
    include_str!("../page/speaker.js"),
    include_str!("../page/touch.js"),
    include_str!("../page/wasi.js"),
];

/// Says why a browser cannot run this game, if it cannot.
pub fn check(plan: &Plan) -> Result<(), Diagnostic> {
    let reasons = obstacles(plan);
    if reasons.is_empty() {
        return Ok(());
    }
    let refusal = Diagnostic::error(format!("{} cannot be exported for the web", plan.root().identity.name));
    Err(reasons.into_iter().fold(refusal, Diagnostic::note))
}

fn obstacles(plan: &Plan) -> Vec<String> {
    let claimed = UNAVAILABLE.iter().flat_map(|(endowments, why)| {
        endowments.iter().filter(|name| plan.claims(name)).map(move |name| format!("it claims {name}, and {why}"))
    });
    let providers = plan
        .providers
        .iter()
        .map(|provider| format!("it uses native:{}, and a page cannot load a shared library", provider.name));
    let frameless =
        (!plan.claims("$frame")).then(|| "it never calls $frame, so a page would have nothing to show".into());
    claimed.chain(providers).chain(frameless).collect()
}

/// The page for a cart that holds its own assets and has passed [`check`].
pub fn page(cart: &Cart, runtime: &Runtime) -> Result<String, Diagnostic> {
    let plan = cart.plan().map_err(|cause| Diagnostic::error(cause.to_string()))?;
    if cart.bytes().len() > MAX_CART_BYTES {
        return Err(Diagnostic::error(format!(
            "a web page cannot hold a game of more than {} MiB",
            MAX_CART_BYTES >> 20
        )));
    }
    let identity = &plan.root().identity;
    Ok(format!(
        include_str!("../page/page.html"),
        title = plan.title.replace('&', "&amp;").replace('<', "&lt;"),
        style = include_str!("../page/page.css"),
        body = include_str!("../page/body.html"),
        // No `<` is left to end the element that holds it.
        game = json!({"name": identity.name, "identity": identity.slug()}).to_string().replace('<', "\\u003c"),
        credits = sandpit_raster::FONT_CREDITS,
        runtime = BASE64_STANDARD.encode(&runtime.gzipped),
        cart = BASE64_STANDARD.encode(compressed(cart.bytes())),
        script = SCRIPTS.join("\n") + include_str!("../exported.js"),
    ))
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any number of bytes")
}
