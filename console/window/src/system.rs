//! What each desktop wants of a window beyond its picture: a name, an icon, and its own ways of ending.

use crate::console::Console;
use crate::look;
use sandpit_session::Session;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Icon, WindowAttributes};

/// As in `sandpit.desktop`, by which a desktop finds the console's icon and groups its windows.
const CONSOLE_ID: &str = "sandpit";

/// Presents the window as the console's, or as its game's if that was exported.
pub(crate) fn introduce(attributes: WindowAttributes, console: &Console) -> WindowAttributes {
    let session = console.stage.game.as_ref().map(|game| &game.session);
    let exported = session.and_then(|session| Some((name_of(session), sandpit_floor::icon(session.cart())?)));
    let own_icon = exported.as_ref().and_then(|(_, png)| sandpit_session::decode_png(png).ok());
    let icon = own_icon.unwrap_or_else(look::console_icon);
    let attributes = attributes.with_window_icon(Icon::from_rgba(icon.to_vec(), icon.width(), icon.height()).ok());
    with_id(attributes, exported.map_or(CONSOLE_ID, |(name, _)| name))
}

fn name_of(session: &Session) -> &str {
    &session.plan().root().identity.name
}

/// This is Wayland's application id, and also X11's `WM_CLASS`.
#[cfg(target_os = "linux")]
fn with_id(attributes: WindowAttributes, id: &str) -> WindowAttributes {
    winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, id, id)
}

#[cfg(not(target_os = "linux"))]
fn with_id(attributes: WindowAttributes, _: &str) -> WindowAttributes {
    attributes
}

/// winit hears of no dropped file on Wayland.
#[cfg(target_os = "linux")]
pub(crate) fn brings_drops(event_loop: &ActiveEventLoop) -> bool {
    !winit::platform::wayland::ActiveEventLoopExtWayland::is_wayland(event_loop)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn brings_drops(_: &ActiveEventLoop) -> bool {
    true
}

/// After Command-Q, the Dock's Quit or logging out, macOS ends the process without returning from the event loop.
pub(crate) fn finish_if_last_chance(event_loop: &ActiveEventLoop, console: &mut Console) {
    if cfg!(target_os = "macos") && !event_loop.exiting() {
        let blank = Console::new(console.stage.home.clone(), None, None);
        if let Some(session) = std::mem::replace(console, blank).into_session() {
            session.finish();
        }
    }
}
