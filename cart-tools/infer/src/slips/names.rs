//! Names of assets, actions, settings, hooks and events that do not exist.
//!
//! A parameter that a function hands to a built-in as such a name makes the same demand of the function's callers.

use super::{Finder, listed};
use crate::flow::{Body, Object, Site};
use crate::library::{self, Vocabulary};
use crate::types::{Kinds, Type};
use foldhash::HashMap;
use sandpit_compiler::builtins::Builtin;
use sandpit_compiler::resolve::VariableId;
use sandpit_report::{Diagnostic, did_you_mean};
use sandpit_syntax::{Kind, NodeId, Role};

/// A parameter, by its file and its index there.
type Parameter = (u32, usize);

#[derive(Default)]
pub struct Demands {
    /// The parameters that are handed to built-ins, with the package that looks the name up.
    made: Vec<(Parameter, Vocabulary, usize)>,
    /// The texts, and the other parameters, that are passed for each parameter.
    texts: Vec<(Parameter, Site)>,
    passed: Vec<(Parameter, Parameter)>,
}

impl<'a> Finder<'a> {
    fn text_at(&self, site: Site) -> Option<(Site, &'a str)> {
        let unit = self.unit(site);
        let node = sandpit_compiler::origin(&unit.tree, &unit.resolution, site.node);
        if let Kind::Text(text) = unit.tree[node].kind { Some((Site { node, ..site }, &unit.tree[text])) } else { None }
    }

    fn parameter_at(&self, site: Site) -> Option<Parameter> {
        let resolution = &self.unit(site).resolution;
        let is_given = |&id: &VariableId| resolution[id].role == Role::Parameter && !resolution[id].assigned;
        resolution.variable_of(site.node).filter(is_given).map(|id| (site.file, id.index()))
    }

    pub(super) fn name_taken(&mut self, call: Site, builtin: Builtin, arguments: &[NodeId]) {
        let (Some(vocabulary), Some(&first)) = (library::manner(builtin).name_among, arguments.first()) else { return };
        let site = Site { node: first, ..call };
        let package = self.unit(call).source.package;
        if let Some(parameter) = self.parameter_at(site).filter(|_| !self.expects_failure(call)) {
            self.demands.made.push((parameter, vocabulary, package));
        } else if let Some((_, name)) = self.text_at(site).filter(|_| package == 0) {
            let Kind::Call { callee, .. } = self.kind(call) else { return };
            let is_per_package = matches!(vocabulary, Vocabulary::Asset | Vocabulary::Setting);
            if !(is_per_package && self.may_be_borrowed(Site { node: callee, ..call })) {
                self.name_among(site, vocabulary, package, name, true);
            }
        }
    }

    /// Whether a member may be that of the game's handle, which knows the game's assets and settings and not the mod's.
    pub(super) fn may_be_borrowed(&self, member: Site) -> bool {
        let unit = self.unit(member);
        let Kind::Member { object, .. } = self.kind(member) else { return self.flow.program.game.is_some() };
        let handle = sandpit_compiler::origin(&unit.tree, &unit.resolution, object);
        self.flow.program.game.is_some() && !matches!(unit.tree[handle].kind, Kind::Endowment(_))
    }

    pub(super) fn note_texts_passed(&mut self, call: Site, callee: Type, arguments: &[NodeId]) {
        let Some(Object::Function(body)) = self.flow.only_object(callee) else { return };
        let Body { file, function: Some(function), .. } = self.flow.body_of(body) else { return };
        let tree = &self.flow.units[file as usize].tree;
        for (&argument, &parameter) in arguments.iter().zip(&tree[tree[function].parameters]) {
            let site = Site { node: argument, ..call };
            if !self.flow.type_at(site).may_be(Kinds::SPELT_TEXT) {
                continue;
            }
            let binding = if let Kind::Declarator { target, .. } = tree[parameter].kind { target } else { parameter };
            let Some(parameter) = self.parameter_at(Site { file, node: binding }) else { continue };
            match self.parameter_at(site) {
                Some(own) => self.demands.passed.push((parameter, own)),
                None if self.is_own(site) => self.demands.texts.push((parameter, site)),
                None => {}
            }
        }
    }

    pub(super) fn names_passed_on(&mut self) {
        let Demands { mut made, texts, mut passed } = std::mem::take(&mut self.demands);
        passed.sort_unstable();
        let mut demanded = HashMap::default();
        while let Some((parameter, vocabulary, package)) = made.pop() {
            if demanded.insert(parameter, (vocabulary, package)).is_none() {
                let sources = passed[passed.partition_point(|&(to, _)| to < parameter)..].iter();
                made.extend(
                    sources.take_while(|&&(to, _)| to == parameter).map(|&(_, from)| (from, vocabulary, package)),
                );
            }
        }
        for (parameter, site) in texts {
            if let (Some(&(vocabulary, package)), Some((_, name))) = (demanded.get(&parameter), self.text_at(site)) {
                self.name_among(site, vocabulary, package, name, false);
            }
        }
    }

    /// A name that is not handed over `directly` may be one that the function in between deals with itself.
    pub(super) fn name_among(
        &mut self,
        site: Site,
        vocabulary: Vocabulary,
        package: usize,
        name: &str,
        directly: bool,
    ) {
        let program = self.flow.program;
        let asset = program.owner_of_asset(package, name).filter(|_| vocabulary == Vocabulary::Asset);
        let (package, sought) = match asset {
            // An accent can be written in two ways, and either finds the file.
            Some(_) if !name.is_ascii() => return,
            Some(found) => found,
            None if vocabulary == Vocabulary::Asset => return,
            None => (package, name),
        };
        let Some(known) = self.flow.names_among(vocabulary, package) else { return };
        if !self.can_afford(known.len() / 16) || known.contains(&sought) || !self.can_afford(known.len()) {
            return;
        }
        let is_open =
            matches!(vocabulary, Vocabulary::Hook | Vocabulary::Event | Vocabulary::Action) && program.has_strangers;
        let near = did_you_mean(sought, &known);
        if near.is_none() && (!directly || is_open) {
            return;
        }
        let (message, otherwise) = match vocabulary {
            Vocabulary::Asset => ("there is no asset", Some(self.where_asset_is(sought, &known))),
            Vocabulary::Action => ("there is no action", None),
            Vocabulary::Axis => ("there is no axis", None),
            Vocabulary::Setting => {
                ("the manifest has no setting", Some(format!("declare it as [settings.{name}] in pit.toml")))
            }
            Vocabulary::Hook => {
                ("the game has no hook", self.other_sort(name, Vocabulary::Event, "an event: use `$game.on`"))
            }
            Vocabulary::Event => {
                ("the game has no event", self.other_sort(name, Vocabulary::Hook, "a hook: use `$game.hook`"))
            }
        };
        let listing = || {
            if known.is_empty() {
                "there are none".into()
            } else {
                format!("there are {}", listed(known.iter().copied()))
            }
        };
        self.report(
            site,
            Diagnostic::warning(format!("{message} `{name}`")).help(near.or(otherwise).unwrap_or_else(listing)),
        );
    }

    fn other_sort(&self, name: &str, vocabulary: Vocabulary, advice: &str) -> Option<String> {
        self.flow.names_among(vocabulary, 0)?.contains(&name).then(|| format!("`{name}` is {advice}"))
    }

    fn where_asset_is(&self, name: &str, own: &[&str]) -> String {
        let bare = name.trim_start_matches("assets/");
        let bare = bare.rsplit_once('.').map_or(bare, |(stem, _)| stem);
        let deeper = own.iter().find(|known| **known == bare || known.rsplit('/').next() == Some(bare));
        let game = self.flow.program.game.map(|game| &self.flow.program.packages[game]);
        match (deeper, game.filter(|game| game.assets.iter().flatten().any(|known| known == bare))) {
            (Some(meant), _) => format!("did you mean `{meant}`?"),
            (_, Some(game)) => format!("did you mean `{}:{bare}`?", game.name),
            _ => "an asset's name is its path under assets/, without the extension".to_owned(),
        }
    }
}
