//! Hosting and joining from a desktop: WebRTC through matchbox, its signalling, and the host's packages.
//!
//! Nothing here runs until the player hosts or joins, and nothing is contacted that the player has not named.

mod address;
mod hosting;
mod joining;
mod line;
mod sdp;
mod server;
mod settings;
mod signaller;
mod transport;

pub use address::{Invitation, USUAL_PORT, Venue};
pub use hosting::{Door, Terms};
pub use joining::{Admitted, Caller, Patience};
pub use sandpit_netplay::{LONGEST_DELAY, SyncTest, Wish};
pub use settings::Settings;
pub use transport::connect;
