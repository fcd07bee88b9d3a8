//! One analysed text: its errors, and the program that it is part of.

use crate::manual::Description;
use crate::{Alone, Module, Modules};
use sandpit_compiler::{Analysis, Options, analyze, bound_modules};
use sandpit_disk::Resolve;
use sandpit_infer::{Inference, Program};
use sandpit_report::Diagnostic;
use sandpit_syntax::{Kind, NodeId, Span, Tree, parse_with_tokens};
use std::path::Path;

pub struct Document<'a> {
    pub(crate) path: &'a Path,
    pub(crate) modules: &'a dyn Modules,
    pub(crate) tree: Tree<'a>,
    pub(crate) analysis: Analysis,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, source: &'a str, modules: &'a dyn Modules) -> Self {
        let name = path.to_str().unwrap_or_default();
        let mut tree = parse_with_tokens(name, source);
        let is_hidden = |module: &&str| {
            tree.symbols.find(module).is_some() && modules.find(path, module).is_ok_and(|found| found.is_some())
        };
        let shadowed: Vec<_> = bound_modules().filter(is_hidden).collect();
        let analysis = analyze(&mut tree, &Options { shadowed: &shadowed, ..Options::for_file(name) });
        Self { path, modules, tree, analysis }
    }

    /// A module's text, read only for what it offers.
    pub(crate) fn of_module(module: &'a Module) -> Self {
        Self::new(Path::new("module.cm"), &module.text, &Alone)
    }

    /// The errors and warnings, those about imports included.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.analysis.diagnostics.clone();
        for import in self.analysis.facts.imports.iter().filter(|_| self.tree.errors.is_empty()) {
            match self.modules.find(self.path, &import.name) {
                Ok(Some(module)) if !import.fields.is_empty() => {
                    let exports = Document::of_module(&module).analysis.facts.exports;
                    diagnostics
                        .extend(exports.iter().flat_map(|exports| import.misspelt_fields(&self.tree.file, exports)));
                }
                Ok(_) => {}
                Err(error) => diagnostics
                    .push(error.at(self.tree.file.place(import.span.start as usize..import.span.end as usize))),
            }
        }
        if !diagnostics.iter().any(Diagnostic::is_error) {
            let ((slips, source), program) = self.infer(|inference, source| (inference.slips(), source));
            diagnostics.extend(self.misnamed(&program));
            let own = slips.into_iter().filter_map(|slip| self.as_own(slip, &program.sources[source].label));
            let fresh: Vec<_> = own.filter(|slip| !diagnostics.iter().any(|known| known.covers(slip))).collect();
            diagnostics.extend(fresh);
        }
        diagnostics
    }

    /// A slip, if it is in this text, which the program knows by `label`. Places in other files become notes.
    fn as_own(&self, mut slip: Diagnostic, label: &str) -> Option<Diagnostic> {
        slip.place.as_mut().filter(|place| place.file == label)?.file = self.tree.file.name.to_owned();
        let elsewhere = slip.related.extract_if(.., |related| related.place.file != label);
        slip.notes.extend(elsewhere.map(|related| format!("{}: {}", related.message, related.place)));
        Some(slip)
    }

    /// The whole program, and this text's place among its sources.
    fn program(&self) -> (Program, usize) {
        let text = self.tree.file.text;
        let whole = self.modules.program(self.path, &|path| is_same_file(self.path, path).then(|| text.to_owned()));
        // Nodes are known by their numbers, which are the same only for the same text.
        let whole = whole.filter(|(program, source)| program.sources[*source].text == text);
        whole.unwrap_or_else(|| (Program::alone(self.tree.file.name, text), 0))
    }

    /// Asks about this text, as a source of the program.
    pub(crate) fn infer<T: Send>(&self, ask: impl FnOnce(&Inference, usize) -> T + Send) -> (T, Program) {
        let (program, source) = self.program();
        (sandpit_infer::infer(&program, |inference| ask(inference, source)), program)
    }

    /// The innermost node at `offset` that passes a test.
    pub(crate) fn node_at(&self, offset: usize, wanted: impl Fn(Kind) -> bool) -> Option<NodeId> {
        let found = self.tree.nodes().filter(|(_, node)| node.span.touches(offset) && wanted(node.kind));
        found.min_by_key(|(_, node)| node.span.end - node.span.start).map(|(id, _)| id)
    }

    /// Describes a variable or a field by its value, and by the comment at `home`.
    pub(crate) fn describe(&self, name: &str, value: Option<NodeId>, home: Span) -> Description {
        const LONGEST_VALUE: usize = 60;
        let tree = &self.tree;
        let signature = match value.map(|value| tree[value]) {
            Some(node) if let Kind::Function(function) | Kind::DeclareFunction(function) = node.kind => {
                let parameters: Vec<_> =
                    tree[tree[function].parameters].iter().map(|&it| tree.source(tree[it].span)).collect();
                format!("{name}({})", parameters.join(", "))
            }
            Some(node) if node.span.range().len() <= LONGEST_VALUE => format!("{name} = {}", tree.source(node.span)),
            _ => name.to_owned(),
        };
        Description { signature, documentation: tree.comment_at(home.start as usize) }
    }
}

/// The shop's paths have their links resolved, and an editor's need not. A file may not have been saved yet.
pub(crate) fn is_same_file(in_editor: &Path, in_shop: &Path) -> bool {
    let resolved = || Some(in_editor.parent()?.resolved().ok()?.join(in_editor.file_name()?));
    in_editor == in_shop || (in_editor.file_name() == in_shop.file_name() && resolved().is_some_and(|it| it == in_shop))
}
