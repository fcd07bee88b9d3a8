//! Membranes: the one implementation behind `caretaker`, `$mods.read_only` and the boundary around each mod.
//!
//! A view is a target and a [`Role`], which says what happens to whatever passes through it. Views are made afresh
//! whenever a value crosses, and are equal when their targets and roles are, so no table has to remember them.
//!
//! The game and each mod are a *realm*: code with its own steps and memory, on one heap. A realm holds views of what
//! belongs to those before it in load order, and gives them only copies, so nothing depends on a later realm's life.

mod access;
mod calls;
mod caretaker;
mod chain;
mod copying;
mod crossing;
mod deeds;
mod handover;
mod hooks;
mod inlined;
mod loans;
mod memory;
mod oddity;
mod output;
mod portable;
pub(crate) mod quick;
mod realm;
mod variables;
mod wrapper_call;

pub use access::{assigned, length};
pub use caretaker::{new_membrane, read_only, revoke, view};
pub use chain::{edit_chain, link, realms_in_chain, tidy_chain};
pub use deeds::{Crossing, Deed, FailedAt, Scrutiny, Site, Suspicion};
pub use hooks::{event, expose, guard, hook};
pub use output::Chatter;
pub use realm::{Departure, RealmTerms, WhyGone};
pub use variables::{claim_variables, lend_variables, new_variables};

pub(crate) use access::{delete, get, has, next, pop, push, set};
pub(crate) use calls::{WITHIN_REALM, call};
pub(crate) use handover::{WATCHED, is_watched};
pub(crate) use loans::Spans;
pub(crate) use portable::ViewTerms;
pub(crate) use realm::Membranes;
pub(crate) use variables::Variables;

use crate::word::Word;
use crate::{Cx, Value, View, Vm};
use sandpit_format::layout::view::{DETAIL, TARGET};
use sandpit_format::layout::{self, Kind};

/// How many views can lie one over another. Each operation on a view recurses this deep at most.
pub const MAX_VIEW_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[repr(u8)]
enum Role {
    /// Something of the realm that the header names, as any other realm sees it.
    Foreign = layout::view::FOREIGN,
    /// The same, for an exposed record: its direct members may be handles.
    Exposed = layout::view::EXPOSED,
    ReadOnly,
    /// Something that was passed in through a read-only view. Whatever is passed to it becomes read-only.
    Lent,
    /// Something inside a caretaker's membrane, seen from outside. The detail is the membrane.
    Inner,
    /// Something outside that membrane, seen from inside.
    Outer,
    /// A hook's original. The detail is its chain.
    Hook = layout::view::HOOK,
    /// The detail is a chain of listeners.
    Event,
    /// The `next` of one call of a wrapper. The detail is what is kept of that call.
    Next = layout::view::NEXT,
    /// A mod's function. The detail is its fallback.
    Guard,
    /// The top-level names of a file of the game. The detail says which can be assigned.
    Variables = layout::view::VARIABLES,
}

impl Role {
    /// Whether it only says what a call does, and stands for no other value.
    #[inline(always)]
    fn is_function(self) -> bool {
        (Role::Hook..=Role::Guard).contains(&self)
    }
}

impl<'v> View<'v> {
    #[inline(always)]
    fn new(cx: &mut Cx<'v>, role: Role, owner: u32, target: Value<'v>, detail: Value<'v>) -> Self {
        let below = target.as_view().filter(|_| !role.is_function()).map_or(0, View::depth);
        let view = cx.vm().allocate(Self::header(role, owner, below + 1), 3);
        view.init(TARGET, target.word());
        view.init(DETAIL, detail.word());
        Self(Value::of(view.word_with(layout::OTHER)))
    }

    #[inline(always)]
    fn header(role: Role, owner: u32, depth: usize) -> u64 {
        layout::header(Kind::View, owner, (role as usize | depth.min(0x7f) << 8) as u16)
    }

    #[inline(always)]
    fn is(self, role: Role) -> bool {
        self.0.object().extra() as u8 == role as u8
    }

    #[inline(always)]
    fn role(self) -> Role {
        use Role::*;
        const ROLES: [Role; 11] = [Foreign, Exposed, ReadOnly, Lent, Inner, Outer, Hook, Event, Next, Guard, Variables];
        ROLES[(self.0.object().extra() & 0xff).min(ROLES.len() - 1)]
    }

    #[inline(always)]
    fn depth(self) -> usize {
        self.0.object().extra() >> 8
    }

    #[inline(always)]
    fn is_foreign(self) -> bool {
        self.is(Role::Foreign) || self.is(Role::Exposed)
    }

    /// The realm that a link, or any other view across a mod's boundary, leads into.
    #[inline(always)]
    pub fn owner(self) -> u32 {
        self.0.object().aux()
    }

    /// What lies under this one view. It must reach only the code on that side.
    #[inline(always)]
    pub fn target(self) -> Value<'v> {
        Value::of(self.0.object().get(TARGET))
    }

    #[inline(always)]
    fn detail(self) -> Value<'v> {
        Value::of(self.0.object().get(DETAIL))
    }
}

/// What a value is under all its views; any other value is itself. It is for telling a type or an identity, and must
/// never reach a program.
#[inline]
pub fn original(mut value: Value<'_>) -> Value<'_> {
    while let Some(view) = value.as_view() {
        value = view.target();
    }
    value
}

/// Whether two views that are different objects are equal.
pub(crate) fn same<'v>(mut left: View<'v>, mut right: View<'v>) -> bool {
    loop {
        let is_alike = left.role().max(Role::Exposed) == right.role().max(Role::Exposed)
            && !left.role().is_function()
            && left.owner() == right.owner()
            && left.detail().word() == right.detail().word();
        if !is_alike || left.target().word() == right.target().word() {
            return is_alike;
        }
        match left.target().as_view().zip(right.target().as_view()) {
            Some(below) => (left, right) = below,
            None => return left.target().equals(right.target()),
        }
    }
}

/// The view's target, if a number, logical, null or text may be read from it as it stands. This is a hot path.
#[inline(always)]
pub(crate) fn readable_target(_: &Vm, mut view: View<'_>) -> Option<Word> {
    loop {
        if view.is_revoked() {
            return None;
        }
        match view.target().as_view() {
            Some(below) => view = below,
            None => return Some(view.target().word()),
        }
    }
}
