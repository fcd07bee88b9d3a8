//! A machine's own replay as it grows, and the one that it follows.

use super::{Change, Player, Recorder, Replay, Stamp};
use crate::Beginning;
use crate::moments::Mode;
use sandpit_kernel::Mark;

pub(crate) struct Recording {
    pub mode: Mode,
    /// All of this run's replay but its tape.
    pub replay: Replay,
    pub recorder: Option<Recorder>,
    pub player: Player,
    /// What has been done to the game since the last moment was recorded.
    pub changes: Vec<Change>,
    /// The private sources that the game has taken in, also in play that has been taken back.
    pub greatest_mark: Mark,
}

impl Recording {
    pub fn new(beginning: Beginning, game: Stamp) -> Self {
        let (mode, mut replay) = match beginning {
            Beginning::Fresh(start) => (Mode::Live, Replay::new(start, game)),
            Beginning::State(start, state) => {
                let replay = Replay::new(crate::Start { seed: state.seed, ..start }, game);
                (Mode::Live, Replay { state: Some(state.clone().into()), ..replay })
            }
            Beginning::Replay(replay) => (Mode::Replay, replay.clone()),
            Beginning::Trial(replay) => (Mode::Trial, replay.clone()),
            Beginning::Resume(replay) => (Mode::Resume { is_alone: !replay.has_events }, replay.clone()),
        };
        let player = Player::new(std::mem::take(&mut replay.tape));
        Self { mode, replay, recorder: None, player, changes: Vec::new(), greatest_mark: Mark::CLEAN }
    }

    /// After a reload, there is no way back through a state of the old code. The game then starts afresh.
    pub fn forget_outdated_state(&mut self, lineup: &crate::Lineup) {
        let is_outdated = self.replay.state.as_ref().is_some_and(|state| !state.builds.differences(lineup).is_empty());
        if is_outdated && matches!(self.mode, Mode::Resume { .. }) {
            *self = Self::new(Beginning::Fresh(self.replay.start.clone()), lineup.game_stamp());
        }
    }

    pub fn is_live(&self) -> bool {
        self.mode == Mode::Live
    }

    /// Whether the tape that is being played says when mods passed their memory.
    pub fn settles_memory(&self) -> bool {
        self.replay.additions.settles_memory && !matches!(self.mode, Mode::Resume { .. })
    }
}
