//! Hosting and joining: WebRTC through matchbox, its signalling, and the host's packages.
//!
//! Nothing here runs until the player hosts or joins, and nothing is contacted that the player has not named.

mod address;
mod hosting;
mod joining;
#[cfg(not(target_family = "wasm"))]
mod line;
mod page_link;
#[cfg(not(target_family = "wasm"))]
mod sdp;
#[cfg(not(target_family = "wasm"))]
mod server;
mod settings;
#[cfg(not(target_family = "wasm"))]
mod signaller;
#[cfg(not(target_family = "wasm"))]
mod transport;

pub use address::{Invitation, USUAL_PORT, Venue};
pub use hosting::{Door, Terms};
pub use joining::{Admitted, Caller, Patience};
pub use sandpit_netplay::{LONGEST_DELAY, SyncTest, Wish};
pub use settings::Settings;
#[cfg(not(target_family = "wasm"))]
pub use transport::connect;

/// Enters the room that an invitation leads to, by this console's own means.
async fn enter_room(
    invitation: &Invitation,
    settings: &Settings,
) -> Result<Box<dyn sandpit_netplay::Link>, sandpit_report::Diagnostic> {
    #[cfg(not(target_family = "wasm"))]
    if !sandpit_page::IN_BROWSER {
        return connect(invitation, settings);
    }
    page_link::connect(invitation, settings).await
}
