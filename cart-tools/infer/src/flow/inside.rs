//! Follows values through `$inside`: from a function's parameters to its wrappers, and from a file's names to its views.

use super::{Exposure, Flow, Origin, Site};
use crate::types::Type;
use sandpit_syntax::{FunctionId, Kind, NodeId};

impl<'a> Flow<'a> {
    /// The file of the game that mods know by this name.
    pub fn file_named(&self, name: &str) -> Option<u32> {
        (0..).zip(self.units).find(|(_, unit)| unit.source.name.as_deref() == Some(name)).map(|(file, _)| file)
    }

    /// A function as a value, if anything has led to it.
    pub fn function_at(&self, file: u32, function: FunctionId) -> Option<super::Body> {
        self.files[file as usize].bodies[function.index()].map(|body| self.body_of(body))
    }

    /// All that a function's parameter has been given.
    pub fn type_of_parameter(&self, file: u32, parameter: NodeId) -> Type {
        let unit = &self.units[file as usize];
        let node = if let Kind::Declarator { target, .. } = unit.tree[parameter].kind { target } else { parameter };
        unit.resolution
            .variable_of(node)
            .map_or(self.type_at(Site { file, node }), |id| self.type_of_variable(file, id))
    }

    pub(super) fn wrap_inside(&mut self, name: &str, wrapper: Type, site: Site) {
        self.steps += self.units.len() / 8;
        let named = name.rsplit_once(':').and_then(|(file, function)| Some((self.file_named(file)?, function)));
        let Some((file, name)) = named else { return self.expose(wrapper, Exposure::Lost) };
        let unit = &self.units[file as usize];
        self.steps += unit.functions().len() / 8;
        for function in unit.functions().iter().filter(|function| function.name == name) {
            let Some(id) = self.files[file as usize].bodies[function.function.index()] else { continue };
            self.wrapped_inside.insert(id);
            let body = self.body_of(id);
            let mut arguments = vec![body.itself];
            for &parameter in &unit.tree[unit.tree[function.function].parameters] {
                // Reading it has this call followed again when the parameter is given more.
                unit.resolution.variable_of(parameter).map(|id| self.read(self.variable(file, id)));
                arguments.push(self.type_of_parameter(file, parameter));
            }
            let this = self.read(body.this);
            let given = self.call(wrapper, this, &arguments, site);
            self.write(body.result, given.not_null());
        }
    }

    pub(super) fn view_inside(&mut self, name: &str, view: Type) -> Type {
        self.steps += self.units.len() / 8;
        let Some(file) = self.file_named(name) else { return Type::UNKNOWN };
        let unit = &self.units[file as usize];
        for top in sandpit_compiler::top_level_names(&unit.tree) {
            let Some(id) = unit.resolution.variable_of(top.binding) else { continue };
            let name = self.intern(top.name);
            let value = self.read(self.variable(file, id));
            self.set_field(view, name, value, Some(Origin::Code(Site { file, node: top.binding })));
        }
        view
    }
}
