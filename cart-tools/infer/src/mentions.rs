//! Every place in a program that names the same variable or field.
//!
//! Two mentions of a field are the same if some record may be at both, or at both ends of a chain of such mentions. A
//! variable that a module returns as `{name}`, or takes as `def {name} = use(…)`, is the same as that field.

use crate::Inference;
use crate::flow::{Exposure, Origin, RecordId, Unit};
use foldhash::{HashMap, HashSet};
use sandpit_compiler::resolve::VariableId;
use sandpit_syntax::{BinaryOp, Kind, NodeId};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub source: usize,
    pub span: Range<usize>,
    pub spelling: Spelling,
    /// Whether it declares the variable, or gives a record the field.
    pub declares: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Plain,
    /// In `{name}`, which stands for `{name: name}`, only the field is meant.
    FieldOfShorthand,
    VariableOfShorthand,
}

#[derive(Default)]
pub struct Mentions {
    pub name: String,
    /// In the order of the sources and of their texts, as are the next.
    pub sure: Vec<Mention>,
    /// Fields of that name in values of which nothing is known.
    pub doubtful: Vec<Mention>,
    pub has_variable: bool,
    /// The other fields of the records that have this one.
    pub fellow_fields: Vec<String>,
    /// Whether a data file or the console sets the field, or the console may read it.
    pub is_used_outside_code: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Variable(usize, usize),
    Record(RecordId),
}

struct Candidate {
    mention: Mention,
    owners: Vec<Owner>,
    is_field: bool,
}

/// The name that is written at an offset, be it only in quotes.
fn name_at<'a>(unit: &'a Unit, offset: usize) -> Option<&'a str> {
    let tree = &unit.tree;
    tree.nodes().filter(|&(id, _)| tree.name_span(id).touches(offset)).find_map(|(_, node)| match node.kind {
        Kind::Name(name) | Kind::Binding { name, .. } | Kind::Member { name, .. } | Kind::Text(name) => {
            Some(&tree[name]).filter(|name| !name.is_empty())
        }
        _ => None,
    })
}

/// The records that a module returns, and the patterns that unpack one.
fn module_records(unit: &Unit) -> HashSet<NodeId> {
    let Unit { tree, resolution, .. } = unit;
    let origin = |value| sandpit_compiler::origin(tree, resolution, value);
    let returned = tree[tree.root].iter().filter_map(|&statement| match tree[statement].kind {
        Kind::Return(value) => value.map(origin),
        _ => None,
    });
    let unpacking = tree.nodes().filter_map(|(_, node)| match node.kind {
        Kind::Declarator { target, value } => {
            sandpit_compiler::imported_name(tree, resolution, origin(value)).map(|_| target)
        }
        _ => None,
    });
    returned.chain(unpacking).collect()
}

impl Inference<'_> {
    /// `None` unless a variable, or a field of a known record, is named at this offset.
    pub fn mentions(&self, source: usize, offset: usize) -> Option<Mentions> {
        let name = name_at(&self.flow.units[source], offset)?;
        let candidates: Vec<_> = (0..self.flow.units.len()).flat_map(|source| self.candidates(source, name)).collect();
        let is_asked = |it: &&Candidate| {
            it.mention.source == source && (it.mention.span.start..=it.mention.span.end).contains(&offset)
        };
        // In `{name}` it is the variable that is meant.
        let asked = candidates.iter().filter(is_asked).min_by_key(|it| it.is_field)?;
        let owners = connected(&asked.owners, &candidates);
        let records: Vec<_> =
            owners.iter().filter_map(|it| if let Owner::Record(record) = it { Some(*record) } else { None }).collect();

        let mut found =
            Mentions { name: name.into(), has_variable: records.len() < owners.len(), ..Default::default() };
        for Candidate { mention, owners: own, .. } in candidates {
            match own.first() {
                Some(owner) if owners.contains(owner) => found.sure.push(mention),
                None if !records.is_empty() => found.doubtful.push(mention),
                _ => {}
            }
        }
        for list in [&mut found.sure, &mut found.doubtful] {
            list.sort_by_key(|mention| (mention.source, mention.span.start));
            list.dedup_by(|later, first| {
                let is_same = (later.source, &later.span) == (first.source, &first.span);
                if is_same {
                    first.spelling = Spelling::Plain;
                }
                is_same
            });
        }
        self.describe_fields(&mut found, &records);
        Some(found).filter(|found| !found.sure.is_empty())
    }

    fn describe_fields(&self, found: &mut Mentions, records: &[RecordId]) {
        let mut is_read = false;
        let mut is_handed_over = false;
        for &record in records {
            for slot in self.flow.slots_of(record) {
                let name = self.flow.spelling(slot.name);
                if name == found.name {
                    is_read |= slot.is_read;
                    is_handed_over |= self.flow.record(record).exposure != Exposure::Hidden;
                    found.is_used_outside_code |= matches!(slot.written, Some(Origin::Data(..) | Origin::Console));
                } else if slot.written.is_some() {
                    found.fellow_fields.push(name.into());
                }
            }
        }
        found.is_used_outside_code |= is_handed_over && !is_read && !found.has_variable;
        found.is_used_outside_code |= !records.is_empty() && self.is_given_to_console(records.iter().collect());
    }

    /// Whether one of the records is an argument of an endowment, which may go by the names of its fields.
    fn is_given_to_console(&self, records: HashSet<&RecordId>) -> bool {
        self.flow.units.iter().enumerate().any(|(source, Unit { tree, .. })| {
            let is_endowment = |node: NodeId| match tree[node].kind {
                Kind::Member { object, .. } => matches!(tree[object].kind, Kind::Endowment(_)),
                kind => matches!(kind, Kind::Endowment(_)),
            };
            let mut arguments = tree.nodes().flat_map(|(_, node)| match node.kind {
                Kind::Call { callee, arguments } if is_endowment(callee) => &tree[arguments],
                _ => &[],
            });
            arguments.any(|&it| self.flow.lineage(self.type_at(source, it)).0.iter().any(|it| records.contains(it)))
        })
    }

    fn candidates(&self, source: usize, name: &str) -> Vec<Candidate> {
        let unit @ Unit { tree, resolution, .. } = &self.flow.units[source];
        let Some(symbol) = tree.symbols.find(name) else { return Vec::new() };
        let variable = |id: VariableId| Owner::Variable(source, id.index());
        let field = |object: NodeId, key: NodeId, spelling, declares| {
            let span = tree.name_span(key).range();
            let quote = usize::from(tree.file.text[span.clone()].starts_with(['"', '\'']));
            let mention = Mention { source, span: span.start + quote..span.end - quote, spelling, declares };
            let records = self.flow.lineage(self.type_at(source, object)).0;
            Candidate { mention, owners: records.into_iter().map(Owner::Record).collect(), is_field: true }
        };
        let is_key = |key: NodeId| tree[key].kind == Kind::Text(symbol);
        let module_records = module_records(unit);
        let mut fields = Vec::new();
        let mut shorthands = HashSet::default();
        for (id, node) in tree.nodes() {
            match node.kind {
                Kind::Member { object, name } if name == symbol => {
                    fields.push((object, field(object, id, Spelling::Plain, false)));
                }
                Kind::Index { object, key } | Kind::Binary { op: BinaryOp::In, left: key, right: object }
                    if is_key(key) =>
                {
                    fields.push((object, field(object, key, Spelling::Plain, false)));
                }
                Kind::Record(members) => {
                    for &member in &tree[members] {
                        let Kind::Field { key, value } = tree[member].kind else { continue };
                        if !is_key(key) {
                            continue;
                        }
                        let is_shorthand = tree[key].span == tree[value].span;
                        let spelling = if is_shorthand { Spelling::FieldOfShorthand } else { Spelling::Plain };
                        let unpacks = matches!(tree[value].kind, Kind::Binding { .. });
                        let mut candidate = field(id, key, spelling, !unpacks && !is_shorthand);
                        if is_shorthand {
                            shorthands.insert(value);
                            let is_exported = |_: &VariableId| module_records.contains(&id);
                            candidate.owners.extend(resolution.variable_of(value).filter(is_exported).map(variable));
                        }
                        fields.push((id, candidate));
                    }
                }
                _ => {}
            }
        }
        // A built-in's member is no doubtful field.
        fields.retain(|(object, it)| !it.owners.is_empty() || self.type_at(source, *object).is_unknown());
        let variables = tree.nodes().filter_map(|(id, node)| {
            let (Kind::Name(name) | Kind::Binding { name, .. }) = node.kind else { return None };
            let owner = variable(resolution.variable_of(id).filter(|_| name == symbol)?);
            let spelling = if shorthands.contains(&id) { Spelling::VariableOfShorthand } else { Spelling::Plain };
            let declares = matches!(node.kind, Kind::Binding { .. });
            let mention = Mention { source, span: node.span.range(), spelling, declares };
            Some(Candidate { mention, owners: vec![owner], is_field: false })
        });
        variables.chain(fields.into_iter().map(|(_, candidate)| candidate)).collect()
    }
}

/// The owners that can be reached from these through candidates that have several.
fn connected(start: &[Owner], candidates: &[Candidate]) -> HashSet<Owner> {
    let mut neighbours: HashMap<Owner, Vec<Owner>> = HashMap::default();
    for pair in candidates.iter().flat_map(|candidate| candidate.owners.windows(2)) {
        neighbours.entry(pair[0]).or_default().push(pair[1]);
        neighbours.entry(pair[1]).or_default().push(pair[0]);
    }
    let mut reached = HashSet::default();
    let mut waiting = start.to_vec();
    while let Some(owner) = waiting.pop() {
        reached.insert(owner);
        waiting.extend(neighbours.remove(&owner).unwrap_or_default());
    }
    reached
}
