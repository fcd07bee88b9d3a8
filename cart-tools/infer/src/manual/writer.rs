//! Finds a manual's topics among the results of inference.

use super::{FileManual, Manual, Topic};
use crate::flow::{Body, Flow, Hook, Object, Origin, Site, Slot, Unit};
use crate::types::{Kinds, Type};
use foldhash::{HashMap, HashSet};
use sandpit_syntax::{Kind, NodeId, Tree};
use std::cell::OnceCell;
use std::collections::VecDeque;

pub(super) struct Writer<'f, 'a> {
    pub flow: &'f Flow<'a>,
    pub manual: Manual,
    /// By file. Inference's own trees leave comments out.
    commented: Vec<OnceCell<Tree<'a>>>,
    /// Each record's place in the manual, by its fields' names in order.
    pub known_records: HashMap<Vec<&'a str>, usize>,
    /// The records whose fields are still to be written.
    pub unwritten: VecDeque<(usize, Type)>,
}

impl<'f, 'a> Writer<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>) -> Self {
        let commented = flow.units.iter().map(|_| OnceCell::new()).collect();
        Self {
            flow,
            manual: Manual::default(),
            commented,
            known_records: HashMap::default(),
            unwritten: VecDeque::new(),
        }
    }

    pub fn write(mut self) -> Manual {
        let flow = self.flow;
        let mut declared: Vec<(Site, &Hook)> = flow.hooks.iter().filter_map(|it| Some((it.declared?, it))).collect();
        declared.sort_by_key(|(site, _)| (site.file, site.node));
        for (site, hook) in declared {
            let topic = self.hook(site, hook);
            if hook.is_event { &mut self.manual.events } else { &mut self.manual.hooks }.push(topic);
        }
        self.manual.exposed = self.members(flow.exposed());
        self.write_records();
        let mut files: Vec<_> =
            (0..).zip(flow.units).filter_map(|(at, it)| Some((it.source.name.as_ref()?, at))).collect();
        let subject = flow.program.game.unwrap_or(0);
        let is_own = |file: u32| flow.units[file as usize].source.package == subject;
        files.sort_by_key(|&(name, file)| (!is_own(file), name));
        for (name, file) in files {
            let written = FileManual { name: name.clone(), is_own: is_own(file), ..self.file(file) };
            self.manual.files.push(written);
        }
        self.write_records();
        self.manual
    }

    fn unit(&self, file: u32) -> &'a Unit<'a> {
        &self.flow.units[file as usize]
    }

    fn commented(&self, file: u32) -> &Tree<'a> {
        let source = self.unit(file).source;
        self.commented[file as usize].get_or_init(|| sandpit_syntax::parse_with_tokens(&source.label, &source.text))
    }

    /// A topic with the place of a node, and the comment on its line.
    fn topic_at(&self, name: &str, Site { file, node }: Site) -> Topic {
        let Unit { source, tree, .. } = self.unit(file);
        let offset = tree[node].span.start as usize;
        let extension = source.label.rsplit('.').next().unwrap_or_default();
        let path = source.name.as_ref().map_or(source.label.clone(), |name| format!("{name}.{extension}"));
        Topic {
            name: name.to_owned(),
            comment: self.commented(file).comment_at(offset),
            place: format!("{path}:{}", tree.file.line_of(offset) + 1),
            ..Topic::default()
        }
    }

    /// Gives a topic its value, or if that is a function its parameters and its result.
    fn holding(&mut self, topic: Topic, value: Type) -> Topic {
        // Unknown code may put anything in its place, and it is still best described as what it begins as.
        let mut known = value;
        known.kinds = value.kinds.without(Kinds::UNKNOWN);
        match self.flow.only_object(known) {
            Some(Object::Function(body)) => self.calling(topic, self.flow.body_of(body)),
            Some(Object::Hook(id)) => {
                let hook = &self.flow.hooks[id.0 as usize];
                let Some(declared) = hook.declared.map(|site| self.hook(site, hook)) else { return topic };
                Topic { parameters: declared.parameters, value: declared.value, ..topic }
            }
            _ => Topic { value: self.sort_of(&topic.name, value), ..topic },
        }
    }

    fn calling(&mut self, topic: Topic, Body { file, function, result, .. }: Body) -> Topic {
        let tree = &self.unit(file).tree;
        let parameters = function.iter().flat_map(|&function| &tree[tree[function].parameters]);
        let parameters = parameters.map(|&parameter| {
            let name = parameter_name(tree, parameter);
            Topic { value: self.sort_of(&name, self.flow.type_of_parameter(file, parameter)), name, ..Topic::default() }
        });
        let parameters = Some(parameters.collect());
        Topic { parameters, value: self.sort_of(&format!("{} result", topic.name), self.flow.peek(result)), ..topic }
    }

    fn hook(&mut self, declared: Site, hook: &Hook) -> Topic {
        let mut topic = self.topic_at(hook.name, declared);
        let Some(call) = hook.first_call.filter(|_| hook.is_event) else {
            return match self.flow.only_object(self.flow.peek(hook.original)) {
                Some(Object::Function(body)) => self.calling(topic, self.flow.body_of(body)),
                _ => Topic { parameters: Some(Vec::new()), ..topic },
            };
        };
        let tree = &self.unit(call.file).tree;
        let arguments = if let Kind::Call { arguments, .. } = tree[call.node].kind { &tree[arguments] } else { &[] };
        // An event has no parameters of its own, so its comment may begin by naming them: `// (foe), when it falls`.
        let listed = topic.comment.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let listed =
            listed.map(|(names, rest)| (Vec::from_iter(names.split(',').map(|it| it.trim().to_owned())), rest));
        let names = match listed.filter(|(names, _)| names.len() == arguments.len()) {
            Some((names, rest)) => {
                if rest.is_empty() {
                    topic.comment.clear();
                }
                names
            }
            None => arguments.iter().map(|&argument| argument_name(tree, argument)).collect(),
        };
        let parameters = names.into_iter().zip(hook.arguments).map(|(name, given)| Topic {
            value: self.sort_of(&name, self.flow.peek(given)),
            name,
            ..Topic::default()
        });
        Topic { parameters: Some(parameters.collect()), ..topic }
    }

    /// The fields that are set in a record, each once.
    pub fn slots(&self, of: Type) -> Vec<(&'a str, Vec<&'f Slot>)> {
        let flow = self.flow;
        let mut places = HashMap::default();
        let mut fields: Vec<(&str, Vec<&Slot>)> = Vec::new();
        for slot in flow.lineage(of).0.into_iter().flat_map(|record| flow.slots_of(record)) {
            if slot.written.is_some() {
                let place = *places.entry(slot.name).or_insert(fields.len());
                fields.extend((place == fields.len()).then(|| (flow.spelling(slot.name), Vec::new())));
                fields[place].1.push(slot);
            }
        }
        fields
    }

    pub fn members(&mut self, of: Type) -> Vec<Topic> {
        let member = |(name, slots): (&str, Vec<&Slot>)| {
            let topic = match slots[0].written {
                Some(Origin::Code(site)) => self.field_at(name, site),
                _ => Topic { name: name.to_owned(), ..Topic::default() },
            };
            let values = slots.iter().map(|slot| self.flow.peek(slot.cell));
            let kinds = values.clone().fold(Kinds::NONE, |all, value| all | value.kinds);
            let richest = values.max_by_key(|&value| self.flow.objects_in(value).count()).unwrap_or_default();
            (topic, richest.or(kinds))
        };
        let members: Vec<_> = self.slots(of).into_iter().map(member).collect();
        members.into_iter().map(|(topic, value)| self.holding(topic, value)).collect()
    }

    /// A field's comment is its own, or else that of the variable which it names.
    fn field_at(&self, name: &str, site: Site) -> Topic {
        let Unit { tree, resolution, .. } = self.unit(site.file);
        let mut topic = self.topic_at(name, site);
        let Kind::Field { value, .. } = tree[site.node].kind else { return Topic { comment: String::new(), ..topic } };
        let line = tree.file.line_span(tree.file.line_of(tree[site.node].span.start as usize));
        let before = tree.file.text.get(line.start..tree[site.node].span.start as usize).unwrap_or_default();
        let variable = resolution.variable_of(value).map(|id| &resolution[id]).filter(|variable| variable.is_root);
        let declared = variable.and_then(|it| it.binding).map(|node| self.topic_at(name, Site { node, ..site }));
        // On the line where its record opens, a comment is about more than this field.
        let is_shared = before.len() > LONGEST_LINE || before.contains('{');
        match declared.filter(|declared| !declared.comment.is_empty()) {
            Some(declared) if is_shared || topic.comment.is_empty() => topic = declared,
            _ if is_shared && !before.contains(".expose(") => topic.comment.clear(),
            _ => {}
        }
        topic
    }

    fn file(&mut self, file: u32) -> FileManual {
        let unit = self.unit(file);
        let mut manual = FileManual { comment: self.commented(file).opening_comment(), ..FileManual::default() };
        let mut seen = HashSet::default();
        for named in unit.functions().iter().filter(|named| seen.insert(named.name.as_str())) {
            let topic = self.topic_at(&named.name, Site { file, node: named.named_at });
            manual.functions.push(match self.flow.function_at(file, named.function) {
                Some(body) => self.calling(topic, body),
                None => Topic { parameters: Some(Vec::new()), ..topic },
            });
        }
        for top in sandpit_compiler::top_level_names(&unit.tree) {
            let Some(id) = unit.resolution.variable_of(top.binding) else { continue };
            let imports = |value| sandpit_compiler::imported_name(&unit.tree, &unit.resolution, value).is_some();
            if top.is_var || !seen.contains(top.name) && !unit.resolution[id].value.is_some_and(imports) {
                let topic = Topic { is_var: top.is_var, ..self.topic_at(top.name, Site { file, node: top.binding }) };
                let comment = if topic.comment == manual.comment { String::new() } else { topic.comment.clone() };
                manual.variables.push(self.holding(Topic { comment, ..topic }, self.flow.type_of_variable(file, id)));
            }
        }
        if self.flow.program.game.is_none() && self.flow.program.has_strangers {
            manual.exports = self.members(self.flow.returned_by(file));
        }
        manual
    }
}

/// A file may be one line, which is not to be searched again for each field.
const LONGEST_LINE: usize = 1000;

/// As it is written, less its default and on one line.
fn parameter_name(tree: &Tree, parameter: NodeId) -> String {
    let node = if let Kind::Declarator { target, .. } = tree[parameter].kind { target } else { parameter };
    Vec::from_iter(tree.source(tree[node].span).split_whitespace()).join(" ")
}

fn argument_name(tree: &Tree, argument: NodeId) -> String {
    match tree[argument].kind {
        Kind::Name(name) | Kind::Member { name, .. } => tree[name].to_owned(),
        _ => "value".to_owned(),
    }
}
