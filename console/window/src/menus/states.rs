//! The slots in which a player keeps states, each with its picture.

use super::backups::age_of;
use super::{Confirm, Message};
use crate::look::{self, Button, colour};
use crate::stage::{Screen, Stage};
use egui::{Align2, Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::{SaveState, Session, Slot, play_time, read_state};
use std::cell::OnceCell;
use std::rc::Rc;

const GAP: f32 = 6.0;
const CAPTION: f32 = 26.0;

#[derive(Default)]
pub(crate) struct StatesPage(Vec<Shelved>);

struct Shelved {
    slot: Slot,
    name: String,
    contents: Contents,
}

enum Contents {
    Empty,
    Unreadable(Diagnostic),
    State { state: Rc<SaveState>, age: String, picture: OnceCell<TextureHandle> },
}

impl Contents {
    fn of(session: &Session, slot: Slot) -> Contents {
        let path = session.slot_path(slot);
        let Ok(written) = path.metadata().and_then(|file| file.modified()) else { return Contents::Empty };
        read_state(&path).map_or_else(Contents::Unreadable, |state| Contents::State {
            state: state.into(),
            age: age_of(written),
            picture: OnceCell::new(),
        })
    }
}

impl Screen for StatesPage {
    fn title(&self) -> String {
        "States".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let Some(session) = stage.session() else { return };
        let numbered = (1..=Slot::COUNT).map(|number| (Slot::Numbered(number), format!("Slot {number}")));
        let all = numbered.chain([(Slot::Continue, "Last quit".into())]);
        self.0 = all.map(|(slot, name)| Shelved { slot, name, contents: Contents::of(session, slot) }).collect();
        self.0.retain(|it| it.slot != Slot::Continue || !matches!(it.contents, Contents::Empty));
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let body = look::wide_page(ui, &self.title(), "Stop anywhere, and come back to it");
        let columns = if self.0.len() > 4 { 3.0 } else { 2.0 };
        let cell = vec2((body.width() + GAP) / columns, (body.height() + GAP) / 2.0).floor();
        let mut has_saved = false;
        for (shelved, at) in self.0.iter().zip(0u8..) {
            let corner = body.min + cell * vec2(f32::from(at) % columns, (f32::from(at) / columns).floor());
            let rect = Rect::from_min_size(corner, cell - vec2(GAP, GAP));
            has_saved |= shelved.show(ui, rect, stage);
        }
        if has_saved {
            self.refresh(stage);
        }
    }
}

impl Shelved {
    /// True if the slot has just been filled.
    fn show(&self, ui: &mut Ui, rect: Rect, stage: &mut Stage) -> bool {
        look::plate(ui.painter(), rect, colour::SLATE);
        look::plate(ui.painter(), rect.shrink(1.0), colour::DUSK);
        let inside = rect.shrink(4.0);
        let (picture, caption) = inside.split_top_bottom_at_y(inside.bottom() - CAPTION);
        self.paint_picture(ui, picture.with_max_y(picture.bottom() - 2.0));
        let remark = match &self.contents {
            Contents::Empty => String::new(),
            Contents::Unreadable(_) => "Damaged".into(),
            Contents::State { age, .. } => age.clone(),
        };
        let write = |at, align, text: &str, ink, width| look::fitted(ui.painter(), at, align, text, 1, ink, width);
        let name = write(caption.left_top(), Align2::LEFT_TOP, &self.name, colour::PAPER, caption.width());
        write(caption.right_top(), Align2::RIGHT_TOP, &remark, colour::MIST, caption.right() - name.right() - 4.0);

        let buttons = caption.with_min_y(caption.bottom() - 15.0);
        let (left, right) = buttons.split_left_right_at_x(buttons.center().x.round());
        let button = |label: &str, rect: Rect, is_enabled| {
            let id = ui.make_persistent_id((&self.name, label));
            let response = Button::new(label).enabled(is_enabled).show_at(ui, rect, id);
            look::speech::name(
                &response,
                &format!("{}: {}", look::translated(ui.ctx(), &self.name), look::translated(ui.ctx(), label)),
            );
            response.clicked()
        };
        let is_empty = matches!(self.contents, Contents::Empty);
        let saves = button("Save", left.with_max_x(left.right() - 2.0), self.slot != Slot::Continue);
        if button("Load", right, !is_empty) {
            self.load(stage);
        }
        let slot = self.slot;
        if saves && is_empty {
            save(stage, slot);
        } else if saves {
            let explanation = "The state that is there now is lost.";
            stage.open(Confirm::new("Save over this state?".into(), explanation, "Save", move |stage| {
                save(stage, slot)
            }));
        }
        saves && is_empty
    }

    fn paint_picture(&self, ui: &Ui, room: Rect) {
        ui.painter().rect_filled(room, 0, colour::NIGHT);
        let Contents::State { state, picture, .. } = &self.contents else {
            let word = if matches!(self.contents, Contents::Empty) { "Empty" } else { "?" };
            look::fitted(ui.painter(), room.center(), Align2::CENTER_CENTER, word, 1, colour::HAZE, room.width());
            return;
        };
        let picture = picture.get_or_init(|| {
            let (width, height) = state.size();
            let whole = image::RgbaImage::from_raw(width, height, state.pixels().into()).unwrap_or_default();
            let shrink = width.max(height).div_ceil(1024).max(1);
            let small = image::imageops::thumbnail(&whole, (width / shrink).max(1), (height / shrink).max(1));
            let pixels = ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small);
            ui.ctx().load_texture("state", pixels, TextureOptions::LINEAR)
        });
        let size = picture.resolution_vec2();
        let place = Rect::from_center_size(room.center(), size * (room.size() / size).min_elem());
        ui.painter().image(picture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }

    fn load(&self, stage: &mut Stage) {
        let state = match &self.contents {
            Contents::State { state, .. } => state.clone(),
            Contents::Unreadable(report) => return stage.open(cannot_load(vec![report.clone()])),
            Contents::Empty => return,
        };
        let takes_back = stage.session().is_some_and(|session| !session.saves_taken_back_by(&state).is_empty());
        let load = move |stage: &mut Stage| {
            let mut refusal = None;
            stage.restart_by(|session| {
                refusal = session.load_state(&state).err();
                Ok(())
            });
            match refusal {
                Some(reports) => stage.open(cannot_load(reports)),
                None => {
                    stage.notices.say(format!("Back at {} of play", play_time(state.frames)));
                    stage.resume();
                }
            }
        };
        if takes_back { stage.open(ask_about_save(load)) } else { load(stage) }
    }
}

fn save(stage: &mut Stage, slot: Slot) {
    if let Some(saved) = stage.session().map(|session| session.save_to_slot(slot)) {
        stage.checked(saved);
    }
}

fn cannot_load(reports: Vec<Diagnostic>) -> Message {
    Message { title: "This state cannot be loaded".into(), reports }
}

/// The question before a state that would take the save back.
pub fn ask_about_save(load: impl Fn(&mut Stage) + 'static) -> Confirm {
    let explanation = "You have saved since this state was made. Loading it takes your save back to what it was then.";
    Confirm::new("Take your save back too?".into(), explanation, "Load", load)
}
