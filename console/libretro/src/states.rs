//! The frontend's save states and rewind. It holds each in a block of a size that the core names: the state's length
//! in eight bytes, the state as the console would write it to a file, and zeros.

use sandpit_report::Diagnostic;
use sandpit_session::{SaveState, Session};

/// RetroArch sizes its rewind buffer once, as the game starts, so the block has room for a game to grow.
const LEAST_ROOM: usize = 1 << 20;
const ROOM_TO_GROW: usize = 4;

#[derive(Default)]
pub struct States {
    room: usize,
    /// The game as it is now, without the zeros. A frontend asks for the size and then for the state.
    latest: Option<Vec<u8>>,
}

impl States {
    pub fn note_change(&mut self) {
        self.latest = None;
    }

    fn latest(&mut self, session: &mut Session) -> Option<&[u8]> {
        // Making a state would wait for the frame to end.
        if self.latest.is_none() && session.allows_rewind() && session.busy().is_none() {
            let state = session.save_state().ok()?.to_bytes();
            self.latest = Some([&(state.len() as u64).to_le_bytes()[..], &state].concat());
        }
        self.latest.as_deref()
    }

    /// It never shrinks. It is 0 for a game whose author allows no states.
    pub fn room(&mut self, session: &mut Session) -> usize {
        let needed = self.latest(session).map_or(0, <[u8]>::len);
        if needed > self.room {
            self.room = (needed * ROOM_TO_GROW).max(LEAST_ROOM).next_power_of_two();
        }
        self.room
    }

    pub fn write(&mut self, session: &mut Session, block: &mut [u8]) -> bool {
        let Some(state) = self.latest(session).filter(|state| state.len() <= block.len()) else { return false };
        block[..state.len()].copy_from_slice(state);
        true
    }
}

pub fn read(block: &[u8]) -> Result<SaveState, Diagnostic> {
    let state =
        block.split_first_chunk().and_then(|(length, rest)| rest.get(..u64::from_le_bytes(*length).try_into().ok()?));
    Ok(SaveState::from_bytes(state.unwrap_or(block))?)
}
