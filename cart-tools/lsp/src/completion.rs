//! What could be typed at the cursor.

use crate::Document;
use crate::manual::Description;
use crate::members::Known;
use sandpit_compiler::builtins::{self, Global, Owner};
use sandpit_format::declarations::{Declaration, Form};
use sandpit_syntax::{KEYWORDS, Kind, NodeId, Token, TokenKind};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    /// A signature, or a short value.
    pub detail: String,
    /// Markdown.
    pub documentation: String,
    pub offer: Offer,
    /// What has been typed of it so far.
    pub replaces: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Keyword,
    Variable,
    Function,
    Field,
    Module,
}

type Candidate = (String, Offer, Description);

impl Document<'_> {
    /// The completions that start with what is already typed, the likeliest first.
    pub fn complete(&self, offset: usize) -> Vec<Completion> {
        let text = self.tree.file.text;
        let offset = text.floor_char_boundary(offset);
        let mut start = text[..offset].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$').len();
        let before =
            &self.tree.tokens[..self.tree.tokens.partition_point(|token| (token.span.start as usize) < offset)];
        let candidates = match before {
            [.., callee, open, literal] if self.is_import(callee, open) && self.is_inside(literal, offset) => {
                start = literal.span.start as usize + 1;
                self.modules
                    .names(self.path)
                    .into_iter()
                    .map(|name| (name, Offer::Module, Description::default()))
                    .collect()
            }
            [.., open, literal]
                if open.kind == TokenKind::OpenParen
                    && literal.kind == TokenKind::Text
                    && self.is_inside(literal, offset) =>
            {
                start = literal.span.start as usize + 1;
                self.names_in(literal)
            }
            [.., last]
                if self.is_inside(last, offset) || last.kind == TokenKind::Number && last.span.touches(offset) =>
            {
                Vec::new()
            }
            _ if text[..start].ends_with('.') => self.fields_after(start - 1),
            _ => self.names_at(offset),
        };
        let mut seen = HashSet::new();
        let fitting = candidates
            .into_iter()
            .filter(|(label, ..)| label.starts_with(&text[start..offset]) && seen.insert(label.clone()));
        let complete = |(label, offer, Description { signature: detail, documentation })| Completion {
            label,
            detail,
            documentation,
            offer,
            replaces: start..offset,
        };
        fitting.map(complete).collect()
    }

    fn is_import(&self, callee: &Token, open: &Token) -> bool {
        self.tree.source(callee.span) == "use" && open.kind == TokenKind::OpenParen
    }

    /// Whether the cursor is in a comment or a literal, where words are not names.
    fn is_inside(&self, token: &Token, offset: usize) -> bool {
        let written = self.tree.source(token.span);
        let is_closed = match token.kind {
            TokenKind::Comment => written.ends_with("*/"),
            TokenKind::Text => written.len() > 1 && written.ends_with(&written[..1]),
            TokenKind::Pattern | TokenKind::Template => true,
            TokenKind::TemplateHead | TokenKind::TemplateMiddle | TokenKind::TemplateTail => true,
            _ => return false,
        };
        offset + usize::from(is_closed) <= token.span.end as usize
    }

    fn names_at(&self, offset: usize) -> Vec<Candidate> {
        let tree = &self.tree;
        let mut variables: Vec<_> =
            self.analysis.resolution.variables.iter().filter(|it| it.scope.touches(offset)).collect();
        variables.sort_by_key(|variable| variable.scope.end - variable.scope.start);
        let own = variables.into_iter().filter_map(|variable| {
            let home = tree[variable.binding?].span;
            let name = &tree[variable.name];
            (!home.touches(offset)).then(|| {
                (
                    name.to_owned(),
                    self.offer_of(variable.value, Offer::Variable),
                    self.describe(name, variable.value, home),
                )
            })
        });
        let globals = builtins::global_names().map(|name| match builtins::global(name) {
            Some(Global::Builtin(builtin)) => declared(builtin.declaration, ""),
            Some(Global::Module(module)) => (name.to_owned(), Offer::Module, Description::of_owner(module)),
            _ => (name.to_owned(), Offer::Function, Description::of_use()),
        });
        let endowments =
            Owner::endowments().map(|owner| (owner.name().to_owned(), Offer::Module, Description::of_owner(owner)));
        let keywords = KEYWORDS.iter().map(|&keyword| (keyword.to_owned(), Offer::Keyword, Description::default()));
        own.chain(globals).chain(endowments).chain(keywords).collect()
    }

    fn offer_of(&self, value: Option<NodeId>, otherwise: Offer) -> Offer {
        let is_function = |value: NodeId| matches!(self.tree[value].kind, Kind::Function(_) | Kind::DeclareFunction(_));
        if value.is_some_and(is_function) { Offer::Function } else { otherwise }
    }

    fn fields_after(&self, dot: usize) -> Vec<Candidate> {
        let tree = &self.tree;
        let object = tree.nodes().find_map(|(_, node)| match node.kind {
            Kind::Member { object, .. } if tree[object].span.end as usize <= dot && node.span.touches(dot + 1) => {
                Some(object)
            }
            _ => None,
        });
        let (members, are_all) = object.map(|object| self.members(object, None)).unwrap_or_default();
        let candidate = |member: Known| {
            (member.name, if member.is_function { Offer::Function } else { Offer::Field }, member.entry)
        };
        let others = if are_all { Vec::new() } else { self.every_field(dot) };
        members.into_iter().map(candidate).chain(others).collect()
    }

    /// The assets, actions or hooks that a call could name, if `literal` is its first argument.
    fn names_in(&self, literal: &Token) -> Vec<Candidate> {
        let tree = &self.tree;
        let callee = tree.nodes().find_map(|(_, node)| match node.kind {
            Kind::Call { callee, arguments } => {
                tree[arguments].first().filter(|&&first| tree[first].span.start == literal.span.start).map(|_| callee)
            }
            _ => None,
        });
        let Some(callee) = callee else { return Vec::new() };
        if let Some(names) = self.game_names(callee) {
            return names.into_iter().map(|(name, entry)| (name, Offer::Field, entry)).collect();
        }
        let candidate = |name: &str| (name.to_owned(), Offer::Field, Description::default());
        self.infer(|inference, source| inference.names_for(source, callee).into_iter().map(candidate).collect()).0
    }

    /// For a value that could be anything: the fields that this file names elsewhere.
    fn every_field(&self, dot: usize) -> Vec<Candidate> {
        let tree = &self.tree;
        let mut seen = HashSet::new();
        let names = tree.nodes().filter_map(|(id, node)| match node.kind {
            Kind::Field { key, .. } if let Kind::Text(name) = tree[key].kind => Some(name),
            Kind::Member { object, name } if !matches!(tree[object].kind, Kind::Endowment(_)) => {
                (!tree.name_span(id).touches(dot + 1)).then_some(name)
            }
            _ => None,
        });
        let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let names = names.filter(|&name| seen.insert(name)).map(|name| &tree[name]).filter(is_name);
        names.map(|name| (name.to_owned(), Offer::Field, Description::default())).collect()
    }
}

fn declared(declaration: &Declaration, owner: &str) -> Candidate {
    let offer = if matches!(declaration.form, Form::Function | Form::Method) { Offer::Function } else { Offer::Field };
    (declaration.member().to_owned(), offer, Description::of(declaration, owner))
}
