//! One turn of the console in its page: hear what has happened, play what is due, and draw.

use crate::Contents;
use crate::menu_input::MenuInput;
use crate::painter::Painter;
use crate::status::Status;
use crate::storage_page::{NewHome, StoragePage};
use egui::epaint::ClippedShape;
use egui::{OutputCommand, ViewportId};
use sandpit_peripherals::PagePads;
use sandpit_report::Diagnostic;
use sandpit_session::Session;
use sandpit_window::Console;
use serde_json::json;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A display's frames come a little early or late. Within this much, one is taken to be on time.
const JITTER: Duration = Duration::from_millis(2);
/// How long a change to a save may wait.
const KEEPING_INTERVAL: Duration = Duration::from_millis(400);

pub(crate) struct Page {
    pub contents: Rc<dyn Contents>,
    /// `None` once it has closed, or if it could not start.
    pub console: Option<Console>,
    pub input: MenuInput,
    pub pads: PagePads,
    pub status: Status,
    pub is_touched: bool,
    pub draw_at: Option<Instant>,
    painter: Painter,
    new_home: NewHome,
    kept_at: Instant,
}

impl Page {
    pub fn new(contents: Rc<dyn Contents>) -> Page {
        let mut page = Page {
            contents,
            console: None,
            input: MenuInput::default(),
            pads: PagePads::default(),
            status: Status::default(),
            is_touched: false,
            draw_at: None,
            painter: Painter::default(),
            new_home: NewHome::default(),
            kept_at: Instant::now(),
        };
        page.open();
        page
    }

    pub fn open(&mut self) {
        self.close();
        let mut console = match self.contents.open() {
            Ok(console) => console,
            Err(reports) => return self.fail(&reports),
        };
        let contents = self.contents.clone();
        let new_home = self.new_home.clone();
        console.stage.storage_page = Some(Rc::new(move || Box::new(StoragePage::new(&contents, &new_home))));
        console.set_screen_reader(true);
        console.set_touched(self.is_touched);
        // Only a press can bring full screen, so a page never starts in it.
        if console.is_full_screen() != self.status.is_full_screen {
            console.toggle_full_screen();
        }
        self.console = Some(console);
        self.pads = PagePads::default();
        self.status.ending = None;
        self.draw_at = Some(Instant::now());
    }

    /// Writes all that is unwritten. The last picture stays on the page.
    pub fn close(&mut self) {
        if let Some(session) = self.console.take().and_then(Console::into_session) {
            session.finish();
        }
        sandpit_window::run_waiting_jobs();
        self.status.ending = Some(String::new());
    }

    fn fail(&mut self, reports: &[Diagnostic]) {
        sandpit_report::eprint(reports);
        self.status.ending = Some(Vec::from_iter(reports.iter().map(Diagnostic::to_string)).join("\n"));
    }

    pub fn turn(&mut self, now: Instant) {
        // They come first, so that the page has shown what is being waited for.
        if sandpit_window::run_waiting_jobs() {
            self.draw_at = Some(now);
        }
        self.hear_events(now);
        self.play(now);
        if let Some(unpacked) = self.new_home.take() {
            self.close();
            match crate::storage_page::move_in(&unpacked) {
                Ok(()) => self.open(),
                Err(report) => self.fail(&[report]),
            }
        } else if self.console.as_ref().is_some_and(Console::is_closed) {
            self.close();
        }
        self.status.tell_page();
    }

    fn play(&mut self, now: Instant) {
        let Some(console) = &mut self.console else { return };
        let next_tick = console.next_advance(now);
        let has_changed = console.advance(if next_tick <= now + JITTER { now.max(next_tick) } else { now });
        for rumble in console.stage.session().map(Session::take_rumbles).unwrap_or_default() {
            let effect = json!([self.pads.index_of(rumble.seat), rumble.strength, rumble.seconds]);
            sandpit_page::send("rumble", effect.to_string());
        }
        if now >= self.kept_at + KEEPING_INTERVAL {
            console.stage.session().into_iter().for_each(Session::keep_changes);
            self.kept_at = now;
        }
        if has_changed || self.draw_at.is_some_and(|due| due <= now + JITTER) {
            self.draw(now);
        }
    }

    /// Hands the menus their input. Gives what they drew, and how long they can wait to be drawn again.
    pub fn lay_out(&mut self) -> (Vec<ClippedShape>, Duration) {
        let Some(console) = &mut self.console else { return (Vec::new(), Duration::MAX) };
        let output = console.compose(self.input.take(console));
        self.painter.note(output.textures_delta);
        self.status.follow_menus(&output.platform_output, output.pixels_per_point);
        for command in output.platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                sandpit_page::send("clipboard", text);
            }
        }
        (output.shapes, output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay))
    }

    fn draw(&mut self, now: Instant) {
        let (shapes, rest) = self.lay_out();
        let Some(console) = &mut self.console else { return };
        self.status.follow(console);
        self.painter.paint_menus(console.context(), shapes, self.input.size);
        self.painter.paint_picture(console.picture(self.input.size));
        console.rest();
        self.draw_at = now.checked_add(rest).filter(|_| !console.is_ticking());
    }
}
