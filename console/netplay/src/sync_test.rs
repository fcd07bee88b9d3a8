//! ggrs's sync test: every frame is taken back and played again, and must come out the same each time.

use crate::grip::{Hands, Row, Seating};
use crate::round::Rules;
use crate::timeline::deserves_foothold;
use ggrs::{GgrsError, GgrsRequest, SessionBuilder, SyncTestSession};
use sandpit_devices::input::{Input, SEATS};
use sandpit_machine::together::{Console, Party, Standing, Tick};
use sandpit_machine::{Foothold, Machine, Stepped};
use sandpit_report::Diagnostic;

/// How many frames each rollback takes back.
const DISTANCE: usize = 8;

pub struct SyncTest {
    session: SyncTestSession<Rules>,
    seating: Seating,
    hands: [Hands; SEATS],
    /// By ggrs's frame, round and round.
    footholds: [Foothold; DISTANCE + 1],
    standing: Standing,
}

fn new_session() -> SyncTestSession<Rules> {
    let builder = SessionBuilder::new().with_max_prediction_window(DISTANCE + 1).with_check_distance(DISTANCE);
    builder.with_num_players(SEATS).and_then(SessionBuilder::start_synctest_session).expect("these settings are valid")
}

impl SyncTest {
    pub fn new(machine: &Machine) -> SyncTest {
        SyncTest {
            session: new_session(),
            seating: Seating::new(machine.actions()),
            hands: Default::default(),
            footholds: Default::default(),
            standing: Standing { is_host: true, has_begun: true, ..Standing::default() },
        }
    }

    /// This console plays every seat.
    fn requests(&mut self, input: &Input) -> Result<Vec<GgrsRequest<Rules>>, GgrsError> {
        for (seat, hands) in self.hands.iter_mut().enumerate() {
            let mut own = if seat == 0 { input.clone() } else { Input::default() };
            own.seats[0] = input.seats[seat];
            if seat == 0 || own != Input::default() || hands.is_present() {
                hands.add(&own);
            }
            self.session.add_local_input(seat, hands.take(seat))?;
        }
        self.session.advance_frame()
    }

    /// Gives the newest frame, which is the only one that has not been played before.
    fn carry_out(&mut self, console: &mut dyn Console, requests: Vec<GgrsRequest<Rules>>) -> Option<Stepped> {
        let tally = &mut self.standing.tally;
        let last = requests.len().saturating_sub(1);
        let mut newest = None;
        let mut loaded = None;
        for (at, request) in requests.into_iter().enumerate() {
            let mut began = console.now();
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, Some(console.machine().checksum().into()));
                    began = console.now();
                    // Each rollback goes to one frame later than the last did.
                    if loaded.is_none_or(|loaded: i32| deserves_foothold((frame - loaded) as usize)) {
                        let foothold = &mut self.footholds[frame as usize % (DISTANCE + 1)];
                        *foothold = console.machine().foothold(std::mem::take(foothold));
                    }
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    console.machine().roll_back(&self.footholds[frame as usize % (DISTANCE + 1)]);
                    loaded = Some(frame);
                    tally.rollbacks += 1;
                    tally.frames_rolled_back += DISTANCE as u64;
                    tally.deepest_rollback = DISTANCE as u64;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let (row, machine): (Row, _) = (std::array::from_fn(|seat| inputs[seat].0), console.machine());
                    newest = Some(machine.step(&self.seating.input(&row, machine)));
                }
            }
            *(if at == last { &mut tally.time_playing } else { &mut tally.time_rolling_back }) += console.now() - began;
        }
        tally.frames += 1;
        newest
    }
}

impl Party for SyncTest {
    fn tick(&mut self, console: &mut dyn Console, input: &Input) -> Tick {
        let frame = console.machine().frames() + 1;
        self.standing.is_over |= console.machine().is_held_up() || console.last_frame().is_some_and(|it| frame > it);
        if self.standing.is_over {
            return Tick::default();
        }
        let input = console.scripted(frame).unwrap_or_else(|| input.clone());
        let newest = match self.requests(&input) {
            Ok(requests) => self.carry_out(console, requests),
            Err(_) => {
                let message = format!("desync: a frame before frame {frame} came out differently when played again");
                console.tell(Diagnostic::error(message));
                self.standing.tally.desyncs += 1;
                self.standing.is_over = true;
                None
            }
        };
        let Some(stepped) = newest else { return Tick::default() };
        let sound = Some(stepped.samples.clone());
        console.record_sound(&stepped.samples);
        console.machine().confirm(stepped);
        if console.machine().is_held_up() {
            console.machine().settle();
            self.session = new_session();
        }
        Tick { sound, wants_pause: false }
    }

    fn standing(&self) -> &Standing {
        &self.standing
    }

    fn keeps_time(&self) -> bool {
        false
    }

    fn leave(&mut self, _: &mut dyn Console) {
        self.standing.is_over = true;
    }
}
