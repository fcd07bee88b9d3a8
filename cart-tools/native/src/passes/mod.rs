//! The optimizer. Each pass is a function from a graph to a better one, and none depends on another having run.

mod bounds;
mod escape;
mod hoist;
mod scoped;
mod simplify;
mod sweep;
#[cfg(test)]
mod tests;
mod unbox;

use crate::ir::Graph;

pub type Pass = fn(&mut Graph);

/// In the order in which they run.
pub const ALL: &[(&str, Pass)] = &[
    ("simplify", simplify::run),
    ("escape", escape::run),
    ("simplify", simplify::run),
    ("unbox", unbox::run),
    ("simplify", simplify::run),
    ("hoist", hoist::run),
    ("simplify", simplify::run),
    ("bounds", bounds::run),
    ("sweep", sweep::run),
];
