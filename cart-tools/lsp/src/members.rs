//! The members that inference finds for an expression, described from the files that set them.

use crate::manual::Description;
use crate::{Alone, Definition, Document};
use sandpit_infer::Home;
use sandpit_syntax::{Kind, NodeId, Span};
use std::collections::HashMap;
use std::path::Path;

pub struct Known {
    pub name: String,
    pub is_function: bool,
    pub entry: Description,
    pub definition: Option<Definition>,
}

impl Document<'_> {
    /// The members of an expression, or just the one that is `wanted`, and whether it surely has no others.
    pub(crate) fn members(&self, object: NodeId, wanted: Option<&str>) -> (Vec<Known>, bool) {
        let ((members, are_all, own), program) = self.infer(|inference, source| {
            let (members, are_all) = inference.members(source, object);
            let members = members.into_iter().filter(|member| wanted.is_none_or(|wanted| wanted == member.name));
            let members: Vec<_> =
                members.map(|it| (it.name.to_owned(), it.home, it.is_function, it.description)).collect();
            (members, are_all, source)
        });
        let mut homes = HashMap::new();
        let known = members.into_iter().map(|(name, home, is_function, description)| {
            let (entry, definition) = match home {
                Home::Declared(declaration, owner) => (Description::of(declaration, owner), None),
                Home::Elsewhere => (Description { signature: name.clone(), ..Description::default() }, None),
                Home::Written { source: index, node } => {
                    let source = &program.sources[index];
                    let home = homes.entry(index).or_insert_with(|| Document::new(Path::new(""), &source.text, &Alone));
                    let (entry, span) = home.describe_setting(&name, node);
                    // Only a request for one member goes on to its definition, which carries a whole file.
                    let file = source.path.clone().filter(|_| wanted.is_some()).map(|path| (path, source.text.clone()));
                    let elsewhere = if index == own { Some(None) } else { file.map(Some) };
                    (entry, elsewhere.map(|elsewhere| Definition { elsewhere, span: span.range() }))
                }
            };
            Known { name, is_function, entry: entry.typed(description), definition }
        });
        (known.collect(), are_all)
    }

    /// Describes a field by the node that sets it. For `{name}` and `{key: name}`, its home is where that is declared.
    fn describe_setting(&self, name: &str, node: NodeId) -> (Description, Span) {
        let tree = &self.tree;
        let resolution = &self.analysis.resolution;
        let (home, value) = match tree[node].kind {
            Kind::Field { key, value } => {
                let binding = resolution.variable_of(value).and_then(|id| resolution[id].binding);
                (tree[binding.unwrap_or(key)].span, Some(value))
            }
            Kind::Binding { .. } => (tree[node].span, resolution.variable_of(node).and_then(|id| resolution[id].value)),
            _ => {
                let value = tree.nodes().find_map(|(_, parent)| match parent.kind {
                    Kind::Assign { target, value } if target == node => Some(value),
                    _ => None,
                });
                (tree.name_span(node), value)
            }
        };
        (self.describe(name, value.map(|value| sandpit_compiler::origin(tree, resolution, value)), home), home)
    }
}
