//! All that consoles say to each other. None of it grants anything.

use crate::grip::Changes;
use crate::post::{Lane, Peer};
use crate::secret::Proof;
use sandpit_cart::Hash;
use sandpit_devices::input::SEATS;
use sandpit_machine::together::Outset;
use sandpit_report::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) const VERSION: u32 = 1;
/// Of a cart, which a guest asks for piece by piece.
pub(crate) const PIECE_BYTES: usize = 512 << 10;
/// A larger replay of a desync stays with the console that made it.
pub(crate) const LARGEST_REPLAY: usize = 8 << 20;
/// In one [`Message::Confirmed`].
pub(crate) const MOST_FRAMES: usize = 32;
const LONGEST_REMARK: usize = 500;

#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    /// From the host to each peer that it meets. In every version it comes first, and begins with the version.
    Hello {
        version: u32,
        greeting: ByteBuf,
    },

    // From a guest to the host.
    Fetch {
        cart: Hash,
        piece: u32,
    },
    /// It has built the game and its mods.
    Ready(Wish),
    Pong {
        stamp: u32,
        /// How many outsets it has begun from, and the last frame that it has confirmed since.
        outsets: u32,
        frame: u64,
    },
    Desync {
        frame: u64,
        replay: ByteBuf,
    },

    // From the host to a guest.
    Piece(ByteBuf),
    Ping {
        stamp: u32,
        roster: Roster,
    },
    Outset {
        outset: Box<Outset>,
        checksum: u64,
    },
    Confirmed(Vec<Verdict>),
    Round(Terms),
    Remark(Remark),
    /// The host's side of a desync.
    Replay(ByteBuf),
    /// It is over, for this guest at least. With no cause, the game itself has stopped.
    Farewell(Option<Remark>),

    /// From one player to another, directly or through the host.
    Play(Play),
}

/// What a [`Message::Hello`] of this version holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    pub proof: Proof,
    pub builds: sandpit_machine::Builds,
    pub bill: ByteBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wish {
    /// This seat if it is free, or else any. Until one is, the guest watches.
    Play(Option<u8>),
    Watch,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// For each seat that is offered, its player's round trip in milliseconds.
    pub seats: Vec<Option<u16>>,
    pub own_seat: Option<u8>,
    pub spectators: u8,
    pub has_begun: bool,
}

/// One frame that stands.
#[derive(Serialize, Deserialize)]
pub(crate) struct Verdict {
    /// From the frame before it in the same message.
    pub changes: Changes,
    pub checksum: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub number: u32,
    /// The last frame before the round.
    pub after: u64,
    pub delay: u8,
    pub seats: [Option<Peer>; SEATS],
}

/// A packet of ggrs's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Play {
    pub round: u32,
    pub from: u8,
    pub to: u8,
    pub packet: ByteBuf,
}

/// Something for a guest's player to read.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub severity: Severity,
    pub text: String,
}

impl Remark {
    pub fn of(report: &Diagnostic) -> Remark {
        let place = report.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        Remark { severity: report.severity, text: format!("{}{place}", report.message) }
    }

    pub fn report(&self) -> Diagnostic {
        let text = &self.text[..self.text.floor_char_boundary(LONGEST_REMARK)];
        Diagnostic::new(self.severity, sandpit_report::harmless_line(text))
    }
}

impl Message {
    pub fn lane(&self) -> Lane {
        match self {
            Message::Ping { .. } | Message::Pong { .. } | Message::Play(_) => Lane::Quick,
            _ => Lane::Sure,
        }
    }
}
