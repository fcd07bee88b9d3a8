//! The endowments that exist, and the rights that a handle can carry.

use std::ops::{BitAnd, BitOr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Group {
    Actor,
    Console,
    Outside,
    Debugging,
}

macro_rules! kinds {
    ($($group:ident: $($kind:ident $name:literal),+;)+) => {
        /// Which endowment a handle stands for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Kind { $($($kind),+),+ }

        impl Kind {
            /// Every kind, in the order of their numbers.
            pub const ALL: &[Kind] = &[$($(Kind::$kind),+),+];

            /// The name as programs write it, with its `$`.
            pub const fn name(self) -> &'static str {
                match self { $($(Kind::$kind => $name),+),+ }
            }

            pub const fn group(self) -> Group {
                match self { $($(Kind::$kind)|+ => Group::$group),+ }
            }
        }
    };
}

kinds! {
    Actor: Myself "$self", Overling "$overling", Receiver "$receiver", Start "$start", Stop "$stop", Couple "$couple",
        Delay "$delay", Unneeded "$unneeded", TimeLimit "$time_limit", Clock "$clock", Cores "$cores", Args "$args";
    Console: Frame "$frame", Screen "$screen", Audio "$audio", Input "$input", Assets "$assets", Save "$save",
        Random "$random", Settings "$settings", Mods "$mods", Game "$game";
    Outside: Fs "$fs", Net "$net", Exec "$exec", Env "$env", Device "$device";
    Debugging: Inspect "$inspect", Trace "$trace", Profile "$profile", Pause "$pause";
    // Replays hold these numbers, so a new kind goes at the end.
    Console: Inside "$inside";
    Actor: Compile "$compile";
}

impl Kind {
    /// Finds the kind of `$screen`, or of a call such as `$screen.rect`.
    pub const fn from_name(name: &str) -> Option<Kind> {
        let name = name.as_bytes();
        let mut index = 0;
        while index < Kind::ALL.len() {
            let known = Kind::ALL[index].name().as_bytes();
            let mut same = 0;
            while same < known.len() && same < name.len() && known[same] == name[same] {
                same += 1;
            }
            if same == known.len() && (same == name.len() || name[same] == b'.') {
                return Some(Kind::ALL[index]);
            }
            index += 1;
        }
        None
    }

    /// Whether a call can carry data off this machine, and so is subject to the flow check.
    pub const fn lets_data_out(self) -> bool {
        matches!(self, Kind::Net | Kind::Exec)
    }

    /// Whether it reaches anything but its own game: the outside, or the game's mods.
    pub const fn looks_beyond_its_game(self) -> bool {
        matches!(self.group(), Group::Outside | Group::Debugging)
    }

    pub const fn takes_scope(self) -> bool {
        matches!(self, Kind::Fs | Kind::Device)
    }

    /// The rights that `narrow` can keep by name.
    pub const fn named_rights(self) -> &'static [(&'static str, Rights)] {
        match self {
            Kind::Fs => &[("read", Rights::READ), ("write", Rights::WRITE)],
            Kind::Env => &[("get", Rights::READ), ("set", Rights::WRITE)],
            Kind::Save => &[
                ("get", Rights::READ),
                ("set", Rights::WRITE),
                ("keys", Rights::LIST),
                ("remove", Rights::REMOVE),
                ("migrate", Rights::MIGRATE),
            ],
            Kind::Net => &[("fetch", Rights::USE)],
            _ => &[],
        }
    }
}

/// A set of rights. `USE` is all that most endowments ask for; `$fs` and `$env` also tell reading from writing,
/// and `$save` has a right for each method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rights(pub(crate) u8);

impl Rights {
    /// The form in which a state stores them.
    pub const fn bits(self) -> u8 {
        self.0
    }

    pub const fn from_bits(bits: u8) -> Rights {
        Rights(bits)
    }

    /// Asking `invoke` for no right checks only that the handle is alive.
    pub const NONE: Rights = Rights(0);
    pub const USE: Rights = Rights(1);
    pub const READ: Rights = Rights(2);
    pub const WRITE: Rights = Rights(4);
    pub const LIST: Rights = Rights(8);
    pub const REMOVE: Rights = Rights(16);
    pub const MIGRATE: Rights = Rights(32);
    pub const ALL: Rights = Rights(63);

    pub const fn contains(self, other: Rights) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Rights {
    type Output = Rights;

    fn bitor(self, other: Rights) -> Rights {
        Rights(self.0 | other.0)
    }
}

impl BitAnd for Rights {
    type Output = Rights;

    fn bitand(self, other: Rights) -> Rights {
        Rights(self.0 & other.0)
    }
}
