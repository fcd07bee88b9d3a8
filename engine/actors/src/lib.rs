//! Actors: mailboxes, timers and the scheduler.
//!
//! The first actor is [`Hosted`]: it runs on its caller's thread, one turn when asked. Those that it starts run on a
//! pool, in slices. Threads and time come from a [`ActorHost`], and everything here works with no threads at all.

mod account;
mod child;
mod compiling;
mod datum;
mod directory;
mod family;
mod handles;
mod hosted;
mod in_step;
mod journal;
mod mail;
mod mailbox;
mod messaging;
mod parcel;
mod pool;
mod portable;
mod probe;
mod request;
mod resident;
mod saving;
mod state;
mod surroundings;
mod system;
mod tickets;
mod timing;

use sandpit_vm::{Binding, Function, Handle, Number, Text, Value, bind};

pub use account::Limits;
pub use child::{Detainee, SetAside};
pub use datum::Datum;
pub use hosted::{Event, Hosted, Interrupter, Turn, count_ticks};
pub use journal::{Journal, Reading, reading};
pub use mail::Call;
pub use mailbox::MAX_MAIL;
pub use pool::{LONG_SLICE, SLICE};
pub use portable::PortableActors;
pub use probe::{Probe, population, set_probe};
pub use request::Request;
pub use saving::Saved;
pub use system::{ActorHost, Equipment, Program, service};

pub const BINDINGS: &[Binding] = sandpit_format::actor_calls!(bind);
pub static SPECIES: [sandpit_vm::portable::Species; 1] = [sandpit_vm::portable::Species::plain(&directory::ACTOR)];
