//! What the name under the cursor is, and where it is defined.

use crate::Document;
use crate::manual::Description;
use crate::members::Known;
use sandpit_compiler::builtins::{self, Global, Owner};
use sandpit_compiler::imported_name;
use sandpit_compiler::resolve::VariableId;
use sandpit_syntax::{Kind, NodeId, Role, Span};
use std::ops::Range;
use std::path::PathBuf;

pub struct Definition {
    /// The other file that it is in, with that file's text.
    pub elsewhere: Option<(PathBuf, String)>,
    pub span: Range<usize>,
}

/// A declaration in a file's outermost block.
pub struct Outline {
    pub name: String,
    pub is_function: bool,
    pub span: Range<usize>,
}

/// What is known of a name.
struct Meaning {
    entry: Description,
    definition: Option<Definition>,
}

impl From<Description> for Meaning {
    fn from(entry: Description) -> Self {
        Self { entry, definition: None }
    }
}

impl Document<'_> {
    /// A description of the name at `offset`, in Markdown, with the name's place.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, String)> {
        if let Some((literal, entry)) = self.game_name_at(offset) {
            return Some((self.tree[literal].span.range(), entry.markdown()));
        }
        let node = self.name_at(offset)?;
        Some((self.tree.name_span(node).range(), self.meaning(node)?.entry.markdown()))
    }

    pub fn definition(&self, offset: usize) -> Option<Definition> {
        let import = self.node_at(offset, |kind| matches!(kind, Kind::Call { .. }));
        let name = import.and_then(|call| imported_name(&self.tree, &self.analysis.resolution, call));
        match name.and_then(|name| self.modules.find(self.path, &self.tree[name]).ok().flatten()) {
            Some(module) => Some(Definition { elsewhere: Some((module.path?, module.text)), span: 0..0 }),
            None => self.meaning(self.name_at(offset)?)?.definition,
        }
    }

    /// The signature and documentation of the call whose arguments hold `offset`, and which argument that is.
    pub fn signature(&self, offset: usize) -> Option<(String, String, usize)> {
        let tree = &self.tree;
        let is_open = |span: Span| offset < span.end as usize || !tree.source(span).ends_with(')');
        let (callee, arguments) = tree.nodes().find_map(|(_, node)| match node.kind {
            Kind::Call { callee, arguments }
                if (tree[callee].span.end as usize) < offset
                    && node.span.touches(tree.file.text[..offset].trim_end().len()) =>
            {
                is_open(node.span).then_some((callee, arguments))
            }
            _ => None,
        })?;
        let is_passed = |argument: &&NodeId| {
            tree.file.text.get(tree[**argument].span.end as usize..offset).is_some_and(|after| after.contains(','))
        };
        let Description { signature, documentation } = self.meaning(callee)?.entry;
        Some((signature, documentation, tree[arguments].iter().take_while(is_passed).count()))
    }

    pub fn outline(&self) -> Vec<Outline> {
        let tree = &self.tree;
        let roots = self.analysis.resolution.variables.iter().filter(|variable| variable.is_root);
        let is_function = |value: NodeId| matches!(tree[value].kind, Kind::Function(_) | Kind::DeclareFunction(_));
        roots
            .filter_map(|variable| {
                let name = tree[variable.name].to_owned();
                let span = tree[variable.binding?].span.range();
                Some(Outline { name, is_function: variable.value.is_some_and(is_function), span })
            })
            .collect()
    }

    fn name_at(&self, offset: usize) -> Option<NodeId> {
        let is_name =
            |kind| matches!(kind, Kind::Name(_) | Kind::Binding { .. } | Kind::Endowment(_) | Kind::Member { .. });
        self.node_at(offset, is_name).filter(|&node| self.tree.name_span(node).touches(offset))
    }

    fn meaning(&self, node: NodeId) -> Option<Meaning> {
        let tree = &self.tree;
        match (tree[node].kind, self.analysis.resolution.variable_of(node)) {
            (_, Some(id)) => self.variable(id),
            (Kind::Name(name), None) => match builtins::global(&tree[name])? {
                Global::Builtin(builtin) => Some(Description::of(builtin.declaration, "").into()),
                Global::Module(module) => Some(Description::of_owner(module).into()),
                Global::Use => Some(Description::of_use().into()),
            },
            (Kind::Endowment(name), _) => Some(Description::of_owner(Owner::endowment(&tree[name])?).into()),
            (Kind::Member { object, name }, _) => {
                let Known { entry, definition, .. } = self.members(object, Some(&tree[name])).0.pop()?;
                Some(Meaning { entry, definition })
            }
            _ => None,
        }
    }

    fn variable(&self, id: VariableId) -> Option<Meaning> {
        let variable = &self.analysis.resolution[id];
        let binding = variable.binding?;
        let home = self.tree[binding].span;
        let mut entry = self.describe(&self.tree[variable.name], variable.value, home);
        match variable.role {
            Role::Var => entry.signature.insert_str(0, "var "),
            Role::Def => entry.signature.insert_str(0, "def "),
            Role::Function => entry.signature.insert_str(0, "function "),
            Role::Parameter => entry.documentation = "A parameter.".to_owned(),
        }
        let entry = entry.typed(self.infer(|inference, source| inference.describe(source, binding)).0);
        Some(Meaning { entry, definition: Some(Definition { elsewhere: None, span: home.range() }) })
    }
}
