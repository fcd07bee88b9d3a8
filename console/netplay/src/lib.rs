//! The protocol by which consoles play together. It has no socket, thread or clock: a [`Link`] carries its bytes.
//!
//! Players send their input to each other through ggrs, which guesses what has not come yet. But only the [`Host`] says
//! which input stands. It tells every [`Guest`], with checksums, and a guest lets out only the frames that it has been
//! told of. So a spectator is a guest that guesses nothing, and a player who joins late is a spectator who has caught up.
//!
//! ggrs has a fixed set of players, so each change of seats begins a new round at the host's last confirmed frame.

mod arrival;
mod grip;
mod guest;
mod host;
mod leveller;
mod message;
mod post;
mod round;
mod secret;
mod sync_test;
mod timeline;
mod vetting;

pub use arrival::{Arrival, Welcome};
pub use guest::Guest;
pub use host::{Host, Hosting, MOST_GUESTS};
pub use message::Wish;
pub use post::{Event, Lane, Link, Peer};
pub use round::LONGEST_DELAY;
pub use secret::{HostKey, SECRET_LENGTH};
pub use sync_test::SyncTest;
