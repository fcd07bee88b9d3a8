//! What is drawn over a game as it runs: its costs, a build error, and whether it is frozen or rewinding.

use super::mod_summary;
use crate::game::Game;
use crate::look::{self, colour, icon};
use crate::ticker::TICK;
use egui::{Align2, Area, Context, Id, Order, Rect, Ui, pos2, vec2};
use sandpit_report::Diagnostic;
use sandpit_session::{ModState, ModStatus, Stats};
use std::time::Duration;

/// Measuring a mod's memory walks the heap, so it is not done every frame.
const MEASURE_EVERY_SECONDS: f64 = 1.0;
const MOST_MODS_LISTED: usize = 8;
const GRAPH: egui::Vec2 = vec2(160.0, 24.0);

#[derive(Default)]
pub(crate) struct Overlay {
    shown: bool,
    /// The costliest first, with when they were measured.
    mods: Option<(f64, Vec<ModStatus>)>,
}

impl Overlay {
    pub fn toggle(&mut self) {
        *self = Self { shown: !self.shown, mods: None };
    }

    /// Beside the workshop, which reports errors and has its own buttons, the game is not `bare`.
    pub fn show(&mut self, context: &Context, game: &mut Game, bare: bool) {
        if self.shown {
            self.mods.take_if(|(measured, _)| context.time() > *measured + MEASURE_EVERY_SECONDS);
            let (_, mods) = self.mods.get_or_insert_with(|| {
                let mut mods = game.session.mods();
                mods.retain(|status| matches!(status.state, ModState::Loaded));
                mods.sort_by_key(|status| std::cmp::Reverse(status.cost.steps));
                (context.time(), mods)
            });
            corner(context, Align2::LEFT_TOP, GRAPH.x + 14.0, |ui| {
                costs(ui, &game.session.stats(), mods);
                if let Some(standing) = game.session.standing() {
                    look::card(ui, colour::STONE, |ui| super::online::figures(ui, standing));
                }
            });
        }
        if !bare {
            return;
        }
        let errors: Vec<_> = game.session.build_errors().iter().filter(|report| report.is_error()).collect();
        if !errors.is_empty() {
            let width = (context.content_rect().width() - 12.0).min(460.0);
            corner(context, Align2::CENTER_BOTTOM, width, |ui| build_errors(ui, &errors));
        }
        match (game.session.standing(), game.rewinding, game.frozen) {
            (Some(standing), ..) => super::online::show_wait(context, standing),
            _ if game.session.is_held() => badge(context, &format!("{} Stopped by the debugger", icon::PAUSE)),
            (_, true, _) => badge(context, &format!("{} Rewinding", icon::REWIND)),
            (_, _, true) => {
                badge(context, &format!("{} Frame {}   F6 steps, F5 plays", icon::PAUSE, game.session.stats().frames))
            }
            _ if sandpit_page::IN_BROWSER && game.session.is_replay() => badge(context, "Playing a replay"),
            _ => {}
        }
    }
}

pub(super) fn badge(context: &Context, text: &str) {
    let text = look::translated(context, text).into_owned();
    let width = context.fonts_mut(|fonts| fonts.layout_no_wrap(text.clone(), look::font(1), colour::SAND).size().x);
    corner(context, Align2::CENTER_TOP, width + 16.0, |ui| {
        look::card(ui, colour::SAND, |ui| look::brief(ui, &text, colour::SAND, 1));
    });
}

fn corner(context: &Context, align: Align2, width: f32, contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(align)).anchor(align, align.to_sign() * -6.0);
    area.order(Order::Foreground).interactable(false).fade_in(false).show(context, |ui| {
        ui.set_width(width);
        contents(ui);
    });
}

fn build_errors(ui: &mut Ui, errors: &[&Diagnostic]) {
    look::card(ui, colour::EMBER, |ui| {
        let count = if errors.len() > 1 { format!(" ({} errors)", errors.len()) } else { String::new() };
        let heading = format!("{} The saved file does not build{count}. The last good one plays on.", icon::WARNING);
        look::paragraph(ui, &heading, colour::EMBER);
        look::report(ui, errors[0]);
    });
}

fn costs(ui: &mut Ui, stats: &Stats, mods: &[ModStatus]) {
    look::card(ui, colour::STONE, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let times = &stats.frame_times[stats.frame_times.len().saturating_sub(GRAPH.x as usize)..];
        let mean = times.iter().sum::<Duration>() / times.len().max(1) as u32;
        let worst = times.iter().max().copied().unwrap_or_default();
        let [mean_ms, worst_ms] = [mean, worst].map(|time| time.as_secs_f64() * 1000.0);
        figure(ui, "Frame", &format!("{mean_ms:.2} ms, worst {worst_ms:.1}"));
        graph(ui, times, worst);
        figure(ui, "Heap", &look::byte_count(stats.heap_bytes));
        figure(ui, "Steps", &stats.steps.to_string());
        figure(ui, "Actors", &stats.actors.to_string());
        if !mods.is_empty() {
            look::caption(ui, "Mods");
        }
        mods.iter().take(MOST_MODS_LISTED).for_each(|status| figure(ui, &status.name, &mod_summary(status).0));
    });
}

pub(super) fn figure(ui: &mut Ui, name: &str, value: &str) {
    let width = ui.available_width();
    let (_, line) = ui.allocate_space(vec2(width, 11.0));
    let value = look::fitted(ui.painter(), line.right_top(), Align2::RIGHT_TOP, value, 1, colour::PAPER, width);
    look::fitted(ui.painter(), line.min, Align2::LEFT_TOP, name, 1, colour::MIST, width - value.width() - 4.0);
}

/// A bar a frame, scaled to the worst. One that misses its sixtieth of a second is red.
fn graph(ui: &mut Ui, times: &[Duration], worst: Duration) {
    let rect = ui.allocate_space(GRAPH + vec2(0.0, 4.0)).1.shrink2(vec2(0.0, 2.0));
    ui.painter().rect_filled(rect, 0, colour::NIGHT);
    let top = worst.max(Duration::from_millis(1));
    for (&time, x) in times.iter().rev().zip(1u16..) {
        let height = (time.div_duration_f32(top) * GRAPH.y).ceil();
        let bar = Rect::from_min_size(pos2(rect.right() - f32::from(x), rect.bottom() - height), vec2(1.0, height));
        ui.painter().rect_filled(bar, 0, if time > TICK { colour::EMBER } else { colour::SEA });
    }
}
