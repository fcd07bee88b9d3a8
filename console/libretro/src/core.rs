//! One game in a frontend: its frames, and what comes of them.

use crate::abi::{AvInfo, Geometry};
use crate::frontend::Frontend;
use crate::menu::{Deed, Menu, summary};
use crate::options::Options;
use crate::pads::{self, Pads};
use crate::states::{self, States};
use sandpit_devices::input::{Input, SEATS};
use sandpit_mixer::{SAMPLE_RATE, SoundFrame};
use sandpit_phrases::Phrasebook;
use sandpit_report::Diagnostic;
use sandpit_session::{NoticeKind, Session, State};
use std::path::Path;

const SILENCE: SoundFrame = [[0; 2]; _];
const FRAMES_A_SECOND: u32 = 60;

pub struct Core {
    pub pads: Pads,
    session: Session,
    options: Options,
    states: States,
    phrases: Phrasebook,
    menu: Option<Menu>,
    /// The size that the frontend knows of.
    size: (u32, u32),
    picture: Vec<u32>,
    runs: u32,
}

fn complain(frontend: Frontend, errors: &[Diagnostic]) {
    sandpit_report::eprint(errors);
    if let Some(error) = errors.iter().find(|report| report.is_error()) {
        frontend.tell(&summary(error));
    }
}

impl Core {
    pub fn load(frontend: Frontend, path: Option<&Path>) -> Option<Self> {
        if !frontend.agree_terms() {
            complain(frontend, &[Diagnostic::error("this frontend cannot show 32-bit colour")]);
            return None;
        }
        frontend.keep_core_loaded();
        let started = crate::content::start(frontend, path);
        let (session, options) = started.map_err(|failure| complain(frontend, &failure.diagnostics)).ok()?;
        pads::describe(frontend, session.actions());
        Some(Self {
            pads: Pads::default(),
            options,
            states: States::default(),
            phrases: sandpit_phrases::load(session.home(), &frontend.language()).unwrap_or_default(),
            menu: None,
            size: session.size(),
            picture: Vec::new(),
            runs: 0,
            session,
        })
    }

    pub fn unload(mut self, frontend: Frontend) {
        self.options.give_changes(frontend, &self.session);
        (0..SEATS).for_each(|seat| frontend.rumble(seat, 0.0));
        self.session.finish();
    }

    pub fn av_info(&self) -> AvInfo {
        let (width, height) = self.size;
        let size = [width, height];
        AvInfo {
            geometry: Geometry { size, largest_size: size, aspect_ratio: width as f32 / height as f32 },
            frames_a_second: FRAMES_A_SECOND.into(),
            samples_a_second: SAMPLE_RATE.into(),
        }
    }

    pub fn run(&mut self, frontend: Frontend) {
        self.states.note_change();
        self.pads.read(frontend);
        if frontend.have_options_changed() {
            self.options.take_changes(frontend, &mut self.session);
        } else if self.runs.is_multiple_of(FRAMES_A_SECOND) {
            self.options.give_changes(frontend, &self.session);
        }
        self.runs = self.runs.wrapping_add(1);
        if self.menu.is_some() {
            self.steer_menu(frontend);
            frontend.play(&SILENCE);
        } else {
            self.play_frame(frontend);
        }
        self.pads.rumble(frontend, self.session.take_rumbles());
        self.show(frontend);
        self.session.rest();
    }

    fn play_frame(&mut self, frontend: Frontend) {
        let session = &mut self.session;
        let input = match session.busy() {
            Some(_) => Input::default(),
            None => self.pads.input(frontend, session.actions(), session.size()),
        };
        session.frame(&input);
        frontend.play(session.samples());

        if let Some(bereft) = session.bereft() {
            frontend.tell(&format!("This save was last played with {}. A copy of it is kept.", bereft.mods.join(", ")));
            session.go_on_without_mods();
        }
        for notice in session.take_notices() {
            match notice.kind {
                NoticeKind::Rescue { .. } => {
                    self.menu = Some(Menu::paused(session, &self.phrases, summary(&notice.report)))
                }
                NoticeKind::Plain | NoticeKind::Slow => frontend.tell(&summary(&notice.report)),
            }
        }
        match session.state() {
            State::Crashed(crash) => self.menu = Some(Menu::crashed(crash, &self.phrases)),
            State::Ended => frontend.close_game(),
            State::Running if session.wants_pause() => {
                self.menu = Some(Menu::paused(session, &self.phrases, String::new()))
            }
            State::Running => {}
        }
    }

    fn steer_menu(&mut self, frontend: Frontend) {
        let deed = self.menu.as_mut().and_then(|menu| menu.steer(&self.pads));
        self.pads.spend(frontend);
        match deed {
            None => return,
            Some(Deed::Resume) => {}
            Some(Deed::Choose(entry)) => self.pads.choose(&entry),
            Some(Deed::Restart { with_mods }) => return self.restart(frontend, with_mods),
        }
        self.menu = None;
    }

    fn show(&mut self, frontend: Frontend) {
        if self.size != self.session.size() {
            self.size = self.session.size();
            frontend.change_screen(self.av_info());
        }
        self.picture.resize(self.session.pixels().len() / size_of::<u32>(), 0);
        bytemuck::cast_slice_mut(&mut self.picture).copy_from_slice(self.session.pixels());
        if let Some(menu) = &self.menu {
            menu.draw(&mut self.picture, self.size);
        }
        for pixel in &mut self.picture {
            // The console's bytes are red, green, blue and alpha, and the frontend's blue, green, red and nothing.
            *pixel = pixel.swap_bytes() >> u8::BITS;
        }
        frontend.show(&self.picture, self.size.0);
    }

    pub fn restart(&mut self, frontend: Frontend, with_mods: bool) {
        self.states.note_change();
        match self.session.restart(with_mods) {
            Ok(()) => self.menu = None,
            Err(errors) => complain(frontend, &errors),
        }
    }

    pub fn state_room(&mut self) -> usize {
        self.states.room(&mut self.session)
    }

    pub fn save_state(&mut self, block: &mut [u8]) -> bool {
        self.states.write(&mut self.session, block)
    }

    pub fn load_state(&mut self, frontend: Frontend, block: &[u8]) -> bool {
        if !self.session.allows_rewind() {
            return false;
        }
        let loaded = states::read(block).map_err(|error| vec![error]).and_then(|state| self.session.load_state(&state));
        if let Err(errors) = loaded {
            complain(frontend, &errors);
            return false;
        }
        self.states.note_change();
        self.menu = None;
        // They were told as the game began, and rewind loads a state in every frame.
        self.session.take_notices();
        true
    }
}
