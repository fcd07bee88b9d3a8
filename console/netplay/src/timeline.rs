//! Keeps a machine on the frames that are believed to be the true ones, and takes back those that turn out not to be.

use crate::grip::{Row, Seating};
use sandpit_machine::together::{Console, Standing, Tally, Tick};
use sandpit_machine::{Foothold, Machine, Stepped};
use sandpit_mixer::{FRAME_SAMPLES, Listener, Mixer, SoundFrame};
use std::collections::VecDeque;

const CHECKSUM_INTERVAL: u64 = 30;
/// Of frames that are older than this and still not confirmed, only one in so many keeps its foothold.
const FOOTHOLD_INTERVAL: usize = 16;

/// Whether a guessed frame that is being played again gets a foothold, by how many such frames came before it.
/// One costs as much as a frame, and the next rollback nearly always goes to the earliest guesses.
pub(crate) fn deserves_foothold(guesses_before: usize) -> bool {
    guesses_before == 1 || guesses_before.is_multiple_of(4)
}

pub(crate) struct Timeline {
    seating: Seating,
    /// The last frame that stands.
    confirmed: u64,
    /// The frames after that, and before them those since the foothold that they need.
    played: VecDeque<Played>,
    /// How many of those are confirmed.
    standing: usize,
    /// The foothold that the machine has just rolled back to, which need not be taken again.
    underfoot: Option<Foothold>,
    spare: Vec<Foothold>,
    ear: Ear,
    /// That of a new frame of this tick in which the game asked for the pause menu.
    pausing_row: Option<Row>,
}

struct Played {
    row: Row,
    /// From before it.
    foothold: Option<Foothold>,
    /// Until it is confirmed.
    stepped: Option<Stepped>,
    checksum: Option<u64>,
    is_held_up: bool,
}

pub(crate) struct Confirmed {
    pub row: Row,
    pub checksum: Option<u64>,
    /// The machine has not moved since, and waits for the host to settle its trouble.
    pub is_held_up: bool,
}

/// Gives one frame's sound for each tick, however many frames the tick has played.
struct Ear {
    listener: Listener,
    /// The first and the last of the tick's new frames.
    sounds: Option<(Box<SoundFrame>, Box<SoundFrame>)>,
    new_frames: u64,
}

impl Ear {
    /// Says whether the frame is new.
    fn note(&mut self, frame: u64, unmixed: &Mixer) -> bool {
        let Some(samples) = self.listener.hear(unmixed, frame).map(Box::new) else { return false };
        let first = self.sounds.take().map_or_else(|| samples.clone(), |(first, _)| first);
        self.sounds = Some((first, samples));
        self.new_frames += 1;
        true
    }

    fn take(&mut self) -> Option<Box<SoundFrame>> {
        let (first, mut last) = self.sounds.take()?;
        fade(&first, &mut last);
        Some(last)
    }
}

/// Makes `to` begin as `from` does, so that a jump over some frames does not click.
fn fade(from: &SoundFrame, to: &mut SoundFrame) {
    for (share, (from, to)) in (1..).zip(from.iter().zip(to)) {
        for (&from, to) in from.iter().zip(to) {
            *to = (i32::from(from) + (i32::from(*to) - i32::from(from)) * share / FRAME_SAMPLES as i32) as i16;
        }
    }
}

impl Timeline {
    pub fn new(machine: &Machine) -> Timeline {
        Timeline {
            seating: Seating::new(machine.actions()),
            confirmed: machine.frames(),
            played: VecDeque::new(),
            standing: 0,
            underfoot: None,
            spare: Vec::new(),
            ear: Ear { listener: Listener::new(machine.frames()), sounds: None, new_frames: 0 },
            pausing_row: None,
        }
    }

    pub fn confirmed(&self) -> u64 {
        self.confirmed
    }

    fn present(&self) -> u64 {
        self.confirmed + (self.played.len() - self.standing) as u64
    }

    /// How many more frames this console's run has to confirm.
    pub fn frames_left(&self, console: &dyn Console) -> usize {
        console.last_frame().map_or(usize::MAX, |last| last.saturating_sub(self.confirmed) as usize)
    }

    /// Brings the machine to the end of `rows`, which follow the last confirmed frame. The first `certain` of them must
    /// then be confirmed.
    pub fn follow(&mut self, console: &mut dyn Console, rows: &[Row], certain: usize, tally: &mut Tally) {
        let unconfirmed = self.played.range(self.standing..);
        let agreed = unconfirmed.clone().zip(rows).take_while(|(played, row)| played.row == **row).count();
        let mistaken = (unconfirmed.len() - agreed) as u64;
        let mut began = console.now();
        self.go_back_to(console.machine(), self.standing + agreed);
        if mistaken > 0 {
            tally.rollbacks += 1;
            tally.frames_rolled_back += mistaken;
            tally.deepest_rollback = tally.deepest_rollback.max(mistaken);
        }
        for (at, row) in rows.iter().enumerate().skip(agreed) {
            let is_played_again = ((at - agreed) as u64) < mistaken;
            let wants_foothold = at >= certain && (!is_played_again || deserves_foothold(at - certain.max(agreed)));
            self.play(console.machine(), row, wants_foothold);
            let time = console.now().saturating_sub(began);
            began += time;
            if is_played_again {
                tally.time_rolling_back += time;
            } else {
                tally.time_playing += time;
            }
        }
    }

    /// Takes back every frame that is not confirmed.
    pub fn hold(&mut self, machine: &mut Machine) {
        self.go_back_to(machine, self.standing);
        // Whoever holds the machine may change it.
        self.spare.extend(self.underfoot.take());
        self.forget_what_stands();
    }

    /// Keeps this many of the frames that have been played.
    fn go_back_to(&mut self, machine: &mut Machine, kept: usize) {
        if kept == self.played.len() {
            return;
        }
        let mut footholds =
            self.played.range(..=kept).enumerate().filter_map(|(at, it)| Some((at, it.foothold.as_ref()?)));
        let (from, foothold) =
            footholds.next_back().expect("a frame that is not certain has a foothold at or before it");
        machine.roll_back(foothold);
        self.ear.listener.take_back(self.confirmed + (kept - self.standing) as u64);
        for played in self.played.range(from..kept) {
            machine.step(&self.seating.input(&played.row, machine));
        }
        self.underfoot = self.played[kept].foothold.take();
        self.spare.extend(self.played.drain(kept..).filter_map(|played| played.foothold));
    }

    fn play(&mut self, machine: &mut Machine, row: &Row, wants_foothold: bool) {
        let foothold = match self.underfoot.take() {
            None if wants_foothold => Some(machine.foothold(self.spare.pop().unwrap_or_default())),
            underfoot => underfoot,
        };
        // Only the newest frame's are felt.
        machine.take_rumbles();
        let stepped = machine.step(&self.seating.input(row, machine));
        let frame = self.present() + 1;
        let is_held_up = machine.is_held_up();
        if self.ear.note(frame, &stepped.unmixed) && machine.wants_pause() {
            self.pausing_row = Some(*row);
        }
        let checksum = frame.is_multiple_of(CHECKSUM_INTERVAL).then(|| machine.checksum());
        self.played.push_back(Played { row: *row, foothold, stepped: Some(stepped), checksum, is_held_up });

        let aged = self.played.len().saturating_sub(FOOTHOLD_INTERVAL);
        let has_one_near = |played: &Played| played.foothold.is_some();
        if self.played.range(aged.saturating_sub(FOOTHOLD_INTERVAL)..aged).any(has_one_near) {
            self.spare.extend(self.played[aged].foothold.take());
        }
    }

    /// Lets out what the next frame printed and saved.
    pub fn confirm_next(&mut self, console: &mut dyn Console) -> Option<Confirmed> {
        let played = self.played.get_mut(self.standing)?;
        let stepped = played.stepped.take()?;
        console.record_sound(&stepped.samples);
        self.ear.listener.confirm(&stepped.unmixed, self.confirmed + 1);
        console.machine().confirm(stepped);
        let confirmed = Confirmed { row: played.row, checksum: played.checksum, is_held_up: played.is_held_up };
        self.standing += 1;
        self.confirmed += 1;
        self.forget_what_stands();
        Some(confirmed)
    }

    fn forget_what_stands(&mut self) {
        let is_footing = |&at: &usize| self.played.get(at).is_none_or(|played| played.foothold.is_some());
        let needless = (0..=self.standing).rfind(is_footing).unwrap_or(0);
        self.spare.extend(self.played.drain(..needless).filter_map(|played| played.foothold));
        self.standing -= needless;
    }

    /// What has come of this tick for the player.
    pub fn end_tick(&mut self, console: &mut dyn Console, standing: &mut Standing) -> Tick {
        let sound = self.ear.take();
        standing.tally.frames += std::mem::take(&mut self.ear.new_frames);
        if sound.is_some() {
            let now = console.now();
            standing.tally.span.get_or_insert((now, now)).1 = now;
        }
        standing.ticks_waited = if sound.is_some() { 0 } else { standing.ticks_waited.saturating_add(1) };
        let pausing = self.pausing_row.take().zip(standing.seat);
        Tick { wants_pause: pausing.is_some_and(|(row, seat)| row[seat].has_pressed_anything()), sound }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_over_frames_is_faded() {
        let mut sound = [[-8000; 2]; FRAME_SAMPLES];
        fade(&[[8000; 2]; FRAME_SAMPLES], &mut sound);
        assert_eq!((sound[0], sound[FRAME_SAMPLES - 1]), ([7980; 2], [-8000; 2]));
        assert!(sound.windows(2).all(|pair| pair[0][0] - pair[1][0] == 20));
    }
}
