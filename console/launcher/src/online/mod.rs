//! Invite and Join.

mod invite;
mod join;

pub use invite::Invite;
pub use join::ask_for_invitation;
