//! Fields that are set and never read, beside one of nearly that name that is.

use super::spelling::{Likeness, nearest};
use super::{Finder, patches};
use crate::flow::{Exposure, Keys, Origin, Site, Slot};
use foldhash::HashSet;
use sandpit_report::{Diagnostic, did_you_mean};
use sandpit_syntax::{Kind, NodeId};

impl<'a> Finder<'a> {
    pub(super) fn unread_fields(&mut self) {
        let flow = self.flow;
        let read: HashSet<_> = flow.slots.iter().filter(|slot| slot.is_read).map(|slot| slot.name).collect();
        for slot in flow.slots.iter().filter(|slot| !slot.is_read && !flow.read_blindly.contains(&slot.name)) {
            let Some(origin) = slot.written else { continue };
            let is_own = match origin {
                Origin::Code(site) => self.is_own(site),
                Origin::Data(package, _) => package == 0 || !flow.program.patches.is_empty(),
                Origin::Console => false,
            };
            let Some(meant) = is_own.then(|| self.meant_by(slot, read.contains(&slot.name))).flatten() else {
                continue;
            };
            let spelling = flow.spelling(slot.name);
            let slip = Diagnostic::warning(format!("nothing reads the field `{spelling}`"))
                .help(format!("did you mean `{meant}`?"));
            match origin {
                Origin::Code(site) => self.report(site, slip),
                Origin::Data(package, asset) => {
                    let place = patches::place_in_data(flow.program, package as usize, flow.spelling(asset), spelling);
                    self.found.extend(place.map(|place| slip.at(place)));
                }
                Origin::Console => {}
            }
        }
    }

    /// The field that an unread one was meant to be. `is_a_field` says whether its name is read from other records.
    fn meant_by(&self, slot: &Slot, is_a_field: bool) -> Option<&'a str> {
        let flow = self.flow;
        let record = flow.record(slot.record);
        let spelling = flow.spelling(slot.name);
        if record.read_by == Keys::Any || !self.can_afford(record.slots.len()) {
            return None;
        }
        let is_wanted = |other: &&Slot| other.is_read && !self.misread.contains(&other.name);
        let wanted = flow.slots_of(slot.record).filter(is_wanted);
        let (likeness, meant) = nearest(spelling, wanted.map(|other| flow.spelling(other.name)))?;
        let other = flow.find_slot(slot.record, flow.name_spelt(meant)?)?;
        let is_in_literal = |slot: &Slot| matches!(slot.written, Some(Origin::Code(site)) if matches!(self.kind(site), Kind::Field { .. }));
        let is_sure = match likeness {
            _ if is_in_literal(slot) && is_in_literal(other) => false,
            // The record lacks what is wanted of it, and has this instead.
            Likeness::Typo if other.written.is_none() => record.exposure == Exposure::Hidden || !is_a_field,
            Likeness::Plural if other.written.is_none() => record.exposure == Exposure::Hidden,
            Likeness::Near if other.written.is_none() => {
                record.exposure == Exposure::Hidden && !is_a_field && spelling.len() >= 5
            }
            Likeness::Typo => !is_a_field,
            _ => false,
        };
        let may_be_indexed = || record.read_by == Keys::Spelt && self.mentions().spelt.contains(spelling);
        (is_sure && !may_be_indexed()).then_some(meant)
    }

    /// A function in a scene that is written out for `$frame`, and that nothing calls, was meant for the console.
    pub(super) fn frame_parts(&mut self, site: Site, scene: NodeId) {
        const PARTS: [&str; 2] = ["update", "draw"];
        let flow = self.flow;
        let tree = &self.unit(site).tree;
        if !matches!(tree[scene].kind, Kind::Record(_)) {
            return;
        }
        for &record in
            flow.lineage(self.type_of(site, scene)).0.iter().filter(|&&it| flow.record(it).read_by == Keys::None)
        {
            for slot in flow.slots_of(record).filter(|slot| !slot.is_read && !flow.read_blindly.contains(&slot.name)) {
                let (Some(Origin::Code(field)), spelling) = (slot.written, flow.spelling(slot.name)) else { continue };
                if flow.peek(slot.cell).may_be(crate::types::Kinds::FUNCTION) {
                    let help = did_you_mean(spelling, PARTS).unwrap_or("it calls only `update` and `draw`".to_owned());
                    self.report(field, Diagnostic::warning(format!("`$frame` has no part `{spelling}`")).help(help));
                }
            }
        }
    }
}
