//! What an editor asks: what an expression is, and what it offers.

use crate::Inference;
use crate::flow::{Flow, Object, Origin, Site};
use crate::library::{self, Vocabulary};
use crate::types::{Kinds, Type};
use foldhash::HashSet;
use sandpit_format::declarations::{self, Declaration};
use sandpit_syntax::{Kind, NodeId};

/// A field or a method.
pub struct Member<'a> {
    pub name: &'a str,
    pub home: Home,
    pub is_function: bool,
    /// Its type in words, if anything is known of it.
    pub description: Option<String>,
}

/// Where a member comes from.
#[derive(Clone, Copy)]
pub enum Home {
    /// A built-in, with the module, endowment or class through which it is reached.
    Declared(&'static Declaration, &'static str),
    /// A field of a literal, or the target of an assignment, in one of the program's sources.
    Written { source: usize, node: NodeId },
    /// Data, a setting, or a record that the console makes.
    Elsewhere,
}

impl<'a> Inference<'a> {
    pub(crate) fn type_at(&self, source: usize, node: NodeId) -> Type {
        let variable = self.flow.units[source].resolution.variable_of(node);
        let is_this = self.flow.units[source].tree[node].kind == Kind::This;
        match variable.filter(|_| !is_this) {
            Some(variable) => self.flow.type_of_variable(source as u32, variable),
            None => self.flow.type_at(Site { file: source as u32, node }),
        }
    }

    /// The members of an expression, and whether those are surely all. Nodes are numbered as by `parse`.
    pub fn members(&self, source: usize, node: NodeId) -> (Vec<Member<'a>>, bool) {
        let of = self.type_at(source, node);
        let mut members = self.flow.members(of);
        let is_settings = |object| matches!(object, Object::Owner(owner) if owner.name() == "$settings");
        if self.flow.objects_in(of).any(is_settings) {
            let settings = self.flow.names_among(Vocabulary::Setting, 0).into_iter().flatten();
            members.extend(settings.map(|name| Member {
                name,
                home: Home::Elsewhere,
                is_function: false,
                description: None,
            }));
        }
        let is_known = of.kinds.without(Kinds::NULL | Kinds::UNKNOWN) != Kinds::NONE;
        (members, is_known && self.flow.lineage(of).1)
    }

    /// The type of an expression or a variable in words, if anything is known of it.
    pub fn describe(&self, source: usize, node: NodeId) -> Option<String> {
        self.flow.describe(self.type_at(source, node))
    }

    /// The names that a callee takes as its first argument, such as those of assets.
    pub fn names_for(&self, source: usize, callee: NodeId) -> Vec<&'a str> {
        let Some(Object::Builtin(builtin)) = self.flow.only_object(self.type_at(source, callee)) else {
            return Vec::new();
        };
        library::manner(builtin).name_among.and_then(|among| self.flow.names_among(among, 0)).unwrap_or_default()
    }
}

impl<'a> Flow<'a> {
    pub fn members(&self, of: Type) -> Vec<Member<'a>> {
        let declared = |declaration: &'static Declaration, owner| Member {
            name: declaration.member(),
            home: Home::Declared(declaration, owner),
            is_function: matches!(declaration.form, declarations::Form::Function | declarations::Form::Method),
            description: None,
        };
        let of_class = |class| library::class_members(class).iter().map(move |it| declared(it.declaration, class));
        let mut members = Vec::new();
        for object in self.objects_in(of) {
            match object {
                Object::Owner(owner) => {
                    members.extend(owner.members().map(|it| declared(it.declaration, owner.name())))
                }
                Object::Instance(class) => members.extend(of_class(class)),
                Object::Map { .. } => members.extend(of_class("map")),
                _ => {}
            }
        }
        for slot in self.lineage(of).0.into_iter().flat_map(|record| self.slots_of(record)) {
            let home = match slot.written {
                Some(Origin::Code(Site { file, node })) => Home::Written { source: file as usize, node },
                Some(_) => Home::Elsewhere,
                None => continue,
            };
            let holds = self.peek(slot.cell);
            let is_function = holds.may_be(Kinds::FUNCTION);
            let description = self.describe(holds);
            members.push(Member { name: self.spelling(slot.name), home, is_function, description });
        }
        let mut seen = HashSet::default();
        members.retain(|member| seen.insert(member.name));
        members
    }

    /// Such as "a number or an image".
    pub fn describe_kind(&self, of: Type) -> String {
        let mut names: Vec<String> = of.kinds.without(Kinds::OPAQUE | Kinds::NULL).names().map(str::to_owned).collect();
        for object in self.objects_in(of) {
            let name = match object {
                Object::Owner(owner) => format!("`{}`", owner.name()),
                Object::Instance("image") => "an image".to_owned(),
                Object::Instance(class) => format!("a {class}"),
                Object::Map { .. } => "a map".to_owned(),
                _ => continue,
            };
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        names.extend(of.may_be(Kinds::NULL).then(|| "null".to_owned()));
        names.join(" or ")
    }

    /// The kind, with a record's fields or an array's elements.
    fn describe(&self, of: Type) -> Option<String> {
        const MOST_FIELDS: usize = 12;
        if of.kinds.without(Kinds::NULL | Kinds::UNKNOWN) == Kinds::NONE {
            return None;
        }
        let mut words = self.describe_kind(of);
        let mut fields: Vec<&str> = Vec::new();
        let slots = self.lineage(of).0.into_iter().flat_map(|record| self.slots_of(record));
        for name in slots.filter(|slot| slot.written.is_some()).map(|slot| self.spelling(slot.name)) {
            if fields.len() == MOST_FIELDS {
                fields.push("…");
                break;
            }
            fields.extend(Some(name).filter(|name| !fields.contains(name)));
        }
        if !fields.is_empty() {
            words = words.replace("a record", &format!("a record `{{{}}}`", fields.join(", ")));
        }
        if let Some(Object::Array(elements)) = self.only_object(of)
            && let element = self.describe_kind(self.peek(elements).not_null())
            && !element.is_empty()
        {
            words = words.replace("an array", &format!("an array (each {element})"));
        }
        Some(if of.is_unknown() { words + ", as far as is known" } else { words })
    }

    /// All the names of a sort that a package can use, if they can be known.
    pub fn names_among(&self, vocabulary: Vocabulary, package: usize) -> Option<Vec<&'a str>> {
        let package = &self.program.packages[package];
        let listed = |names: &'a Option<Vec<String>>| names.as_ref().map(|names| names.iter().map(String::as_str));
        let declared = |is_event| {
            let hooks = self.hooks.iter().filter(move |hook| hook.is_event == is_event && hook.declared.is_some());
            hooks.map(|hook| hook.name)
        };
        Some(match vocabulary {
            Vocabulary::Asset => listed(&package.assets)?.collect(),
            Vocabulary::Setting => listed(&package.settings)?.collect(),
            Vocabulary::Action => {
                declarations::ACTIONS.into_iter().chain(listed(&self.program.packages[0].actions)?).collect()
            }
            Vocabulary::Axis => declarations::AXES.to_vec(),
            Vocabulary::Hook | Vocabulary::Event if self.program.game.is_none() || self.has_nameless_hooks => {
                return None;
            }
            Vocabulary::Hook => declared(false).chain(["update", "draw"]).collect(),
            Vocabulary::Event => declared(true).collect(),
        })
    }
}
