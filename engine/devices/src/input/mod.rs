//! What the players did, frame by frame: the snapshot that a replay records, and the latch that gathers it.

mod actions;
mod bindings;
pub(crate) mod controls;
mod latch;
pub(crate) mod menu;
pub mod stick;
pub(crate) mod typing;

pub use actions::{Action, ActionSet, Actions};
pub use bindings::{is_pad, prompt};
pub use latch::InputLatch;
pub use menu::MenuEntry;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How many players can play at once.
pub const SEATS: usize = 4;

/// Everything that the players did for one frame. It holds only integers, so that a replay is exact.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub seats: [Seat; SEATS],
    pub mouse: Mouse,
    /// The characters typed since the last frame, with `\n` for Enter and `\u{8}` for Backspace.
    pub typed: String,
    /// What an input method is putting together, and has not yet typed.
    pub composing: String,
    pub rig: Rig,
    /// The [id](MenuEntry::id) of the entry of the pause menu that has been chosen since the last frame.
    pub chosen: Option<String>,
}

/// What the players play with, as far as a game's prompts show it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rig {
    /// By seat, whether the keyboard has been used since the pad last was.
    pub prefers_keys: [bool; SEATS],
    pub makes: [Make; SEATS],
    pub remaps: Arc<[Remap]>,
}

/// The controls that the player has given an action, in place of its defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remap {
    pub seat: usize,
    pub action: String,
    pub controls: Vec<String>,
}

/// Whose names a player's buttons bear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Make {
    #[default]
    Xbox,
    PlayStation,
    Nintendo,
    /// The buttons that a web page draws, which bear their actions' names.
    Touch,
}

impl Make {
    /// By the name that the pad gives itself.
    pub fn of(name: &str) -> Make {
        let name = name.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has_any(&["playstation", "sony", "dualshock", "dualsense", "ps3", "ps4", "ps5"]) {
            Make::PlayStation
        } else if has_any(&["nintendo", "switch", "joy-con"]) {
            Make::Nintendo
        } else {
            Make::Xbox
        }
    }
}

/// One player's controls. A tap shorter than a frame is in both `pressed` and `released`, and not in `held`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub held: ActionSet,
    pub pressed: ActionSet,
    pub released: ActionSet,
    /// Indexed by [`Axis`], with `i16::MAX` for full tilt. Right and down are positive.
    pub axes: [i16; Axis::ALL.len()],
    pub has_pad: bool,
}

/// The pointer, in the game's pixels. Its buttons are actions of the first seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mouse {
    pub x: i32,
    pub y: i32,
    /// Notches turned since the last frame; away from the player is positive.
    pub wheel: i32,
}

/// An analogue control of a pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
    RightX,
    RightY,
    LeftTrigger,
    RightTrigger,
}

impl Axis {
    pub const ALL: [Axis; 6] = [Axis::X, Axis::Y, Axis::RightX, Axis::RightY, Axis::LeftTrigger, Axis::RightTrigger];

    /// What `$input.axis` calls it.
    pub fn name(self) -> &'static str {
        sandpit_format::declarations::AXES[self as usize]
    }
}

/// A game's request to shake a pad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rumble {
    pub seat: usize,
    /// From 0 to 1.
    pub strength: f32,
    pub seconds: f32,
}

impl Input {
    /// The next frame's, if the player does nothing more.
    pub fn held_on(&self) -> Input {
        let seats = self.seats.map(|seat| Seat { pressed: Default::default(), released: Default::default(), ..seat });
        Input {
            seats,
            mouse: Mouse { wheel: Default::default(), ..self.mouse },
            rig: self.rig.clone(),
            ..Input::default()
        }
    }
}
