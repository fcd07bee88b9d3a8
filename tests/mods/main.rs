//! Whole-console tests of mods with code: hooks, the boundary and containment.

mod boundary;
mod buggy;
mod caretaker;
mod containment;
mod corruption;
mod hooks;
mod inside;
mod rescue;
mod saves;
mod scene;
mod together;
