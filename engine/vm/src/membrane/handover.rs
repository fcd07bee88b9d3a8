//! Warns a mod's author who writes to a record after handing it over, since the game has a copy and will not see it.
//!
//! The record is flagged as stone, which costs other records nothing and sends any write to the slow path. It is also
//! flagged as having crossed, which tells that path to warn and let the write through.

use super::memory::Note;
use crate::heap::Object;
use crate::world::Routine;
use crate::{Cx, Frame, Value, Vm};
use sandpit_format::layout::flag;
use sandpit_report::Diagnostic;

pub(crate) const WATCHED: u64 = flag::STONE | flag::HAS_CROSSED;

#[derive(Clone, Default)]
pub(super) struct Handovers {
    /// Each line that has handed something over, and whether it has been warned about.
    sites: Vec<(Frame, bool)>,
    /// The function whose result is crossing, and whose frame has gone.
    pub returning_from: Option<&'static Routine>,
    warnings: Vec<(u32, Diagnostic)>,
}

#[inline]
pub(crate) fn is_watched(object: Object) -> bool {
    object.header() & WATCHED == WATCHED
}

impl<'v> Cx<'v> {
    pub(super) fn note_handed_over(&mut self, realm: u32, sources: impl Iterator<Item = Value<'v>>) {
        if !self.find_realm(realm).is_some_and(|realm| realm.terms.is_in_development) {
            return;
        }
        let running = self.call_stack().next().filter(|frame| self.realm_of(frame.unit) == Some(realm));
        let Handovers { sites, returning_from, .. } = &mut self.vm().realms().handovers;
        let Some(frame) = running.or(returning_from.map(Routine::opening)) else { return };
        let site = sites.iter().rposition(|(known, _)| *known == frame).unwrap_or_else(|| {
            sites.push((frame, false));
            sites.len() - 1
        });
        if sites[site].1 {
            return;
        }
        for source in sources.filter(|it| it.as_record().is_some() || it.as_array().is_some()) {
            if !source.object().is(flag::STONE) {
                source.object().set_flag(WATCHED);
                self.vm().heap.watched.push((source.word(), Note::HandedOver(site as u32).tag()));
            }
        }
    }

    /// Warns, and stops watching all that the same line has handed over.
    #[cold]
    pub(crate) fn warn_of_late_write(&mut self, written: Value<'v>) {
        written.object().clear_flag(WATCHED);
        let site_of = |&(word, tag)| match Note::of(tag) {
            Note::HandedOver(site) if word == written.word() => Some((site as usize, tag)),
            _ => None,
        };
        let Some((site, tag)) = self.heap.watched.iter().rev().find_map(site_of) else { return };
        let alike = self.heap.watched.iter().filter(|(_, other)| *other == tag).map(|(word, _)| word.object());
        alike.filter(|object| is_watched(*object)).for_each(|object| object.clear_flag(WATCHED));

        self.vm().realms().handovers.sites[site].1 = true;
        let frame = self.vm().realms().handovers.sites[site].0.clone();
        let message =
            format!("this changes {} that was handed over, and the copy will not see it", written.description());
        let warning = Diagnostic { place: self.here().map(Box::new), ..Diagnostic::warning(message) }
            .help("finish it before handing it over, or read it back and change that");
        let warning = self.place(&frame).into_iter().fold(warning, |it, place| it.related("it was copied here", place));
        let realm = self.realm();
        self.vm().realms().handovers.warnings.push((realm, warning));
    }
}

impl Vm {
    /// Each comes with the realm that it is about.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<(u32, Diagnostic)> {
        let realms = self.membranes.realms.as_mut();
        realms.map(|realms| std::mem::take(&mut realms.handovers.warnings)).unwrap_or_default()
    }
}
