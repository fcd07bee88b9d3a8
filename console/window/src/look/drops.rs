//! Whether files can be dropped on this window, so that no menu invites what cannot come.

use egui::{Context, Id, Ui};

#[derive(Clone)]
struct TakesDrops(bool);

pub fn set_takes_drops(context: &Context, takes_drops: bool) {
    context.data_mut(|data| data.insert_temp(Id::NULL, TakesDrops(takes_drops)));
}

pub fn invite_drop<'t>(ui: &Ui, invitation: &'t str, otherwise: &'t str) -> &'t str {
    match ui.data(|data| data.get_temp(Id::NULL)) {
        Some(TakesDrops(false)) => otherwise,
        _ => invitation,
    }
}
