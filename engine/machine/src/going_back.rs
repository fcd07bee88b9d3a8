//! Goes back for good: restores a checkpoint, catches up from there to the moment that is wanted, and carries on live.
//!
//! While it catches up nothing reaches outside, and children really run. Each event on the tape must come again from
//! them, so the game and its children always agree. Where one does not, the game lands there instead.

use crate::moments::{Mode, Task};
use crate::present::SILENCE;
use crate::replay::{Change, Moment, Player};
use crate::rescue::{Removal, Rescued};
use crate::{Checkpoint, Machine};
use sandpit_devices::save::Changes;
use sandpit_kernel::Mark;
use std::sync::Arc;

/// How long children get to send a frame's mail again, on top of twice the time that they had for it before.
const CHILDRENS_LEEWAY_SECONDS: f64 = 0.25;

/// Where to land, and what is to be different.
#[derive(Default)]
pub(crate) struct Landing {
    /// How many moments are kept.
    pub moments: u64,
    pub removals: Vec<Removal>,
    pub rescued: Option<Rescued>,
}

impl Landing {
    pub fn at(moments: u64) -> Landing {
        Landing { moments, ..Landing::default() }
    }
}

pub(crate) struct CatchUp {
    landing: Landing,
    /// The tape that has been cut off, and the changes that were not on it yet.
    player: Player,
    unrecorded: Vec<Change>,
    /// How many changes of the tape's next moment the checkpoint has had already.
    made_already: usize,
    /// The moment that did not come about again.
    refused: Option<Moment>,
    /// When to stop waiting for children.
    until: f64,
    mark: Mark,
    assets_have_changed: bool,
    notices: usize,
}

impl CatchUp {
    /// The next moment of the tape that has been cut off, whose number this is.
    fn next(&mut self, number: u64) -> Option<Moment> {
        let mut moment = self.player.next()?;
        moment.changes.drain(..std::mem::take(&mut self.made_already).min(moment.changes.len()));
        self.landing.removals.iter().for_each(|removal| removal.apply(number, &mut moment.changes));
        Some(moment)
    }

    pub fn rescued(&self) -> Option<&Rescued> {
        self.landing.rescued.as_ref()
    }
}

impl Machine {
    /// The actors must be held.
    pub(crate) fn begin_landing(&mut self, checkpoint: Arc<Checkpoint>, mut landing: Landing) {
        let unrecorded = std::mem::take(&mut self.recording.changes);
        let player = self.recording.recorder.as_mut().map_or_else(Player::default, |it| it.cut(&checkpoint.spot));
        let mark = self.now.vm.mark().join(self.recording.greatest_mark);
        self.recording.player = Player::default();
        self.put_back(&checkpoint);
        self.history.cut(checkpoint.moments());

        // Children run for real as they catch up. They must not repeat what they did outside, nor use a grant that has gone.
        let takes_away = |change: &Change| matches!(change, Change::Revoke { .. } | Change::Unload(_));
        let has_lost_a_grant =
            || player.clone().flat_map(|moment| moment.changes).chain(unrecorded.clone()).any(|it| takes_away(&it));
        let has_children = || self.now.actors.actors() > 1 || player.clone().any(|moment| moment.has_mail());
        if self.now.actors.have_children_reached_out_since(&checkpoint.actors)
            || self.programs.has_reached_out && has_children() && has_lost_a_grant()
        {
            landing.moments = checkpoint.moments();
        }
        if landing.moments > checkpoint.moments() {
            self.now.actors.let_children_catch_up(&mut self.now.vm);
        }
        self.set_mode(Mode::CatchUp);
        self.task = Some(Task::CatchingUp(Box::new(CatchUp {
            landing,
            player,
            unrecorded,
            made_already: checkpoint.changes.len(),
            refused: None,
            until: self.outlet.now() + CHILDRENS_LEEWAY_SECONDS,
            mark,
            assets_have_changed: checkpoint.asset_swaps != self.programs.asset_swaps,
            notices: self.outlet.notices.len(),
        })));
    }

    /// Begins the next moment on the way, or lands.
    pub(crate) fn catch_up(&mut self, mut way: Box<CatchUp>) {
        let number = self.now.course.moments;
        let is_on_the_way = number < way.landing.moments && self.now.is_running();
        let next = if is_on_the_way { way.next(number) } else { None };
        let Some(moment) = next else { return self.land(*way) };
        way.until += 2.0 / 60.0;
        let until = way.until.max(self.outlet.now() + CHILDRENS_LEEWAY_SECONDS);
        if !self.now.actors.take_again(&mut self.now.vm, &moment.events, until) {
            way.refused = Some(moment);
            return self.land(*way);
        }
        self.task = Some(Task::CatchingUp(way));
        self.begin_moment(moment);
    }

    fn land(&mut self, mut way: CatchUp) {
        self.hold();
        let landed = self.now.course.moments;
        let mut number = landed + u64::from(way.refused.is_some());
        let mut next = way.refused.take();
        let mut choices = Vec::new();
        let mut events = Vec::new();
        let mut first = None;
        while let Some(moment) = next.take().or_else(|| way.next(number).inspect(|_| number += 1)) {
            first.get_or_insert_with(|| (moment.input.clone(), moment.kind));
            choices.extend(moment.changes);
            events.extend(moment.events.into_iter().filter(sandpit_actors::Event::is_answer));
        }
        choices.extend(way.unrecorded.drain(..).skip(way.made_already));

        self.forget_later_admissions();
        self.set_mode(Mode::Live);
        self.outlet.surroundings.voice.mute(true);
        self.open_journal(Vec::new());
        // Whatever is taken away goes first, since a mod that is loaded again may use what it has at once.
        let revocations = choices.iter().filter(|choice| matches!(choice, Change::Revoke { .. })).cloned();
        for choice in revocations.collect::<Vec<_>>().into_iter().chain(choices) {
            self.make_change(choice);
        }
        if self.now.vm.mark() != way.mark.join(self.now.vm.mark()) {
            self.make_change(Change::Mark(way.mark.bits()));
        }
        if way.assets_have_changed {
            self.refresh_assets(&self.programs.lineup.clone());
        }
        self.outlet.surroundings.voice.mute(false);
        self.outlet.notices.truncate(way.notices);
        self.write_whole_saves();
        self.now.actors.carry_on(&mut self.now.vm, events);

        self.now.devices().take_rumbles();
        *self.now.samples = SILENCE;
        self.troubles.clear();
        self.begin_counting();
        if let Some(rescued) = way.landing.rescued {
            self.end_rescue(rescued, &way.landing.removals, first);
        }
    }

    /// Makes each stored save what the game now sees, so that the store never holds parts of two plays.
    pub(crate) fn write_whole_saves(&mut self) {
        // A mod that is not loaded yet will find its save as it was when first loaded.
        let mut seen = self.recording.replay.saves.clone();
        for (owner, open) in self.now.devices().saves().0 {
            seen.0.entry(owner).and_modify(|save| *save = open);
        }
        for (owner, save) in seen.0 {
            let changes = self.outlet.saves.load(&owner).changes_to(&save);
            if changes != Changes::default() {
                self.outlet.saves.commit(&owner, &changes);
            }
        }
    }
}
