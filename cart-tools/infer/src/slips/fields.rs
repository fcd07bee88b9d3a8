//! Fields and methods that are read from values which lack them.

use super::spelling::{Likeness, nearest};
use super::usage::{Root, Usage, root_of, within};
use super::{Finder, listed};
use crate::flow::{Keys, Name, Object, Origin, RecordId, Site};
use crate::library::{self, Vocabulary};
use crate::types::{Kinds, Type};
use sandpit_report::{Diagnostic, habit_of_field};
use sandpit_syntax::{Kind, NodeId, Symbol};

/// One reading of a field by its name.
#[derive(Clone, Copy)]
struct Reading<'a> {
    site: Site,
    receiver: Type,
    /// The expression that it is read from, unless it is unpacked.
    object: Option<NodeId>,
    name: Name,
    spelling: &'a str,
}

impl<'a> Finder<'a> {
    /// Looks at a member, an index or a pattern that unpacks a record.
    pub(super) fn fields_read_at(&mut self, site: Site) {
        let tree = &self.unit(site).tree;
        match self.kind(site) {
            Kind::Member { object, name } => self.field(site, self.type_of(site, object), Some(object), name),
            Kind::Index { object, key } if let Kind::Text(name) = tree[key].kind => {
                self.field(site, self.type_of(site, object), Some(object), name)
            }
            Kind::Record(fields) => {
                for &field in &tree[fields] {
                    if let Kind::Field { key, value } = tree[field].kind
                        && let (Kind::Text(name), Kind::Binding { .. }) = (tree[key].kind, tree[value].kind)
                    {
                        self.field(Site { node: field, ..site }, self.flow.type_at(site), None, name);
                    }
                }
            }
            _ => {}
        }
    }

    fn field(&mut self, site: Site, receiver: Type, object: Option<NodeId>, symbol: Symbol) {
        let flow = self.flow;
        let Some(name) = flow.known_name(site.file, symbol) else { return };
        let spelling = flow.spelling(name);
        let mut is_settings = false;
        let has_it = flow.objects_in(receiver).any(|object| match object {
            Object::Record(record) => self.has_own(record, name),
            Object::Owner(owner) => {
                is_settings = owner.member(spelling).is_some_and(|member| member.declaration.name == "$settings.*");
                owner.member(spelling).is_some() || owner.shows(spelling)
            }
            Object::Instance(class) => library::class_member(class, spelling).is_some(),
            Object::Map { .. } => library::class_member("map", spelling).is_some(),
            Object::Function(_) => flow.written_blindly.contains(&name),
            _ => false,
        });
        if is_settings && !self.may_be_borrowed(site) {
            return self.name_among(site, Vocabulary::Setting, 0, spelling, true);
        }
        if has_it || receiver.kinds.without(Kinds::NULL | Kinds::UNKNOWN) == Kinds::NONE {
            return;
        }
        let reading = Reading { site, receiver, object, name, spelling };
        let slip = if receiver.may_be(Kinds::RECORD) { self.of_record(reading) } else { self.of_other(reading) };
        if let Some(slip) = slip {
            self.misread.insert(name);
            self.report(site, slip);
        }
    }

    fn has_own(&self, record: RecordId, name: Name) -> bool {
        self.flow.find_slot(record, name).is_some_and(|slot| slot.written.is_some())
    }

    fn root(&self, reading: Reading) -> Option<Root> {
        root_of(self.unit(reading.site), reading.object?)
    }

    /// What messages call the value that is read from.
    fn subject(&self, reading: Reading, otherwise: &str) -> String {
        const LONGEST_QUOTED: usize = 32;
        let tree = &self.unit(reading.site).tree;
        let written = reading.object.map(|object| tree.source(tree[object].span));
        let written = written.filter(|written| written.len() <= LONGEST_QUOTED && !written.contains('\n'));
        written.map_or(otherwise.to_owned(), |written| format!("`{written}`"))
    }

    /// For a name that is unpacked, it is the uses of its variable that say whether null is expected.
    fn usage_of(&self, Reading { site, object, .. }: Reading) -> Usage {
        let unit = self.unit(site);
        let (None, Kind::Field { value, .. }) = (object, self.kind(site)) else { return self.usage(site) };
        let variable = unit.resolution.variable_of(value);
        let is_scope = |&(parent, _): &(Site, NodeId)| {
            matches!(
                self.kind(parent),
                Kind::Block(_) | Kind::ForOf { .. } | Kind::Function(_) | Kind::DeclareFunction(_)
            )
        };
        let scope: Vec<NodeId> = match self.ancestors(site).find(is_scope) {
            Some((scope, _)) => within(unit, scope.node).collect(),
            None => unit.tree.nodes().map(|(node, _)| node).collect(),
        };
        if !self.can_afford(scope.len()) {
            return Usage::Defaulted;
        }
        let uses = scope.into_iter().filter(|&node| node != value && unit.resolution.variable_of(node) == variable);
        let usages: Vec<Usage> = uses.map(|node| self.usage(Site { node, ..site })).collect();
        [Usage::Defaulted, Usage::Tested].into_iter().find(|usage| usages.contains(usage)).unwrap_or(Usage::Other)
    }

    fn of_record(&self, reading: Reading<'a>) -> Option<Diagnostic> {
        let (flow, Reading { name, spelling, .. }) = (self.flow, reading);
        let (records, is_whole) = flow.lineage(reading.receiver);
        if records.iter().any(|&record| self.has_own(record, name)) || flow.written_blindly.contains(&name) {
            return None;
        }
        let written_by = records.iter().map(|&record| flow.record(record).written_by).max()?;
        let slots = || records.iter().flat_map(|&record| flow.slots_of(record));
        let usage = self.usage_of(reading);
        if written_by == Keys::Any || usage == Usage::Assigned || !self.can_afford(slots().count()) {
            return None;
        }
        let mut fields: Vec<&str> = Vec::new();
        for field in slots().filter(|slot| slot.written.is_some()).map(|slot| flow.spelling(slot.name)) {
            fields.extend(Some(field).filter(|field| fields.len() > 64 || !fields.contains(field)));
        }
        let near = nearest(spelling, fields.iter().copied());
        if near.is_none() && !usage.refuses_null() {
            return None;
        }
        let mentions = self.mentions();
        let is_foreign = !mentions.written.contains(spelling);
        let is_typo = matches!(near, Some((Likeness::Typo, _)));
        let is_sure = match usage {
            _ if written_by == Keys::Spelt && mentions.spelt.contains(spelling) => false,
            // A value from elsewhere, such as an older save, may have fields that the program never sets.
            _ if !is_whole => is_typo && is_foreign && usage != Usage::Defaulted && !mentions.spelt.contains(spelling),
            _ if usage.expects_null() || mentions.optional.contains(spelling) => is_typo && is_foreign,
            _ if is_typo => true,
            _ if near.is_some() => is_foreign || usage.refuses_null(),
            _ => {
                // Mods add to data, and a record that has one optional field may have others that go with it.
                // Where records of several sorts meet, the code may be meant for one that has yet to be made.
                let is_mixed = flow.sets.objects(reading.receiver).len() > 1;
                let is_data = records.iter().any(|&record| matches!(flow.record(record).origin, Origin::Data(..)));
                let is_optional = |name| !fields.contains(&name) && mentions.optional.contains(name);
                let is_open = is_data || is_mixed || slots().any(|slot| is_optional(flow.spelling(slot.name)));
                !(is_open || flow.program.has_strangers || self.depends_on(reading.site, self.root(reading)))
            }
        };
        if !is_sure {
            return None;
        }
        let what = if usage == Usage::Called { "method" } else { "field" };
        let slip = Diagnostic::warning(format!("{} has no {what} `{spelling}`", self.subject(reading, "this record")));
        Some(match near {
            Some((_, meant)) => slip.help(format!("did you mean `{meant}`?")),
            None if spelling == "length" => slip.help("write `length(value)`"),
            None if fields.is_empty() => slip.help("nothing sets it, so it is null"),
            None => slip.help(format!("nothing sets it, so it is null; there are {}", listed(fields))),
        })
    }

    /// Plain values, arrays and the console's own values have just the members that are declared.
    fn of_other(&self, reading: Reading<'a>) -> Option<Diagnostic> {
        let (flow, Reading { receiver, spelling, .. }) = (self.flow, reading);
        let usage = self.usage_of(reading);
        if receiver.is_unknown() || usage == Usage::Assigned || !self.can_afford(100) {
            return None;
        }
        let members = flow.members(receiver);
        let near = nearest(spelling, members.iter().map(|member| member.name));
        let habit = habit_of_field(spelling).filter(|_| receiver.may_be(Kinds::ARRAY | Kinds::TEXT));
        let is_tested = usage.expects_null() || self.depends_on(reading.site, self.root(reading));
        let is_sure = match near {
            Some((Likeness::Typo, _)) => true,
            _ if habit.is_some() => !usage.expects_null() || spelling == "length",
            Some(_) => !is_tested,
            None => !is_tested && usage.refuses_null() && !self.mentions().optional.contains(spelling),
        };
        if !is_sure {
            return None;
        }
        let what = if usage == Usage::Called { "method" } else { "field" };
        let subject = self.subject(reading, "this");
        let kind = flow.describe_kind(receiver.not_null());
        let slip = Diagnostic::warning(format!("{subject} is {kind}, which has no {what} `{spelling}`"));
        let listing = || format!("it has {}", listed(members.iter().map(|member| member.name)));
        let help = near.map(|(_, meant)| format!("did you mean `{meant}`?")).or(habit.map(str::to_owned));
        Some(slip.maybe_help(help.or_else(|| (!members.is_empty()).then(listing))))
    }
}
