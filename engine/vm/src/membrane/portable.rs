//! Views and realms as a portable heap sees them.

use super::chain::{is_chain, is_list_of_links};
use super::crossing::Sort;
use super::wrapper_call::{NextState, WrapperCall};
use super::{MAX_VIEW_DEPTH, Role};
use crate::word::Word;
use crate::{Cx, Handle, Value, View, Vm};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ViewTerms {
    role: Role,
    owner: u32,
    is_link: bool,
    /// For a `next` that has outlived its wrapper: that wrapper's place, and whether it has been called.
    call: Option<(u32, bool)>,
}

/// What a view is made of.
pub(crate) struct ViewParts<'v> {
    pub terms: ViewTerms,
    pub detail: Value<'v>,
    /// The receiver and arguments that a `next` passes on.
    pub incoming: &'v [Value<'v>],
}

impl<'v> View<'v> {
    pub(crate) fn parts(self) -> ViewParts<'v> {
        let is_link = self.is(Role::Foreign) && !self.detail().is_null();
        let mut terms = ViewTerms { role: self.role(), owner: self.owner(), is_link, call: None };
        if !self.is(Role::Next) {
            return ViewParts { terms, detail: if is_link { Value::NULL } else { self.detail() }, incoming: &[] };
        }
        let call = WrapperCall::of(self.0.word());
        terms.call = Some((call.place(), call.state() != NextState::NOT_CALLED));
        ViewParts { terms, detail: call.links().into(), incoming: Value::slice(call.incoming()) }
    }

    /// Whether a program can tell it from another with the same parts.
    pub(crate) fn has_identity(self) -> bool {
        self.role().is_function()
    }

    pub(crate) fn is_within_realm(self) -> bool {
        !self.is_foreign() && !self.role().is_function()
    }

    /// `None` for parts that no view has. The arrays among them are checked later, by [`Self::is_whole`].
    pub(crate) fn of_parts(
        cx: &mut Cx<'v>,
        ViewTerms { role, owner, is_link, call }: ViewTerms,
        target: Value<'v>,
        detail: Value<'v>,
        incoming: &[Value<'v>],
    ) -> Option<Self> {
        let is_function = |value: Value| value.as_function().is_some();
        let has_right_target = match role.is_function() {
            true => is_function(target),
            false => {
                // A view across a mod's boundary may lie over the deepest of a caretaker's.
                let is_shallow = target.as_view().is_none_or(|below| below.depth() <= MAX_VIEW_DEPTH + 1);
                is_shallow && matches!(Sort::of(target), Sort::Data | Sort::Code)
            }
        };
        let has_right_detail = match role {
            Role::Foreign | Role::Exposed | Role::ReadOnly | Role::Lent => detail.is_null(),
            Role::Inner | Role::Outer | Role::Hook | Role::Event => detail.as_array().is_some(),
            Role::Next => detail.as_array().is_some() && cx.has_mods() && !incoming.is_empty() && owner == 0,
            Role::Guard => is_function(detail) && cx.has_mods(),
            Role::Variables => detail.as_array().is_some() && target.as_record().is_some() && owner == 0,
        };
        let has_owner = owner == 0 || cx.find_realm(owner).is_some();
        if !(has_right_target && has_right_detail && has_owner) {
            return None;
        }
        Some(match role {
            Role::Foreign if is_link => super::link(cx, owner, target.as_function()?),
            Role::Next => {
                let (place, was_called) = call?;
                let place = (detail.as_array()?, place as usize);
                let next =
                    WrapperCall::new_next(cx, target, place, incoming.len(), |_, at| incoming[at].word()).ok()?;
                if was_called {
                    WrapperCall::of(next.0.word()).note_outcome(cx.vm(), NextState::RETURNED, Word::NULL);
                }
                next
            }
            _ => {
                let view = View::new(cx, role, owner, target, detail);
                if role == Role::Foreign && matches!(Sort::of(target), Sort::Code) {
                    cx.note_function(view);
                }
                view
            }
        })
    }

    /// Whether its chain or its links, if it has any, can be followed unchecked.
    pub(crate) fn is_whole(self) -> bool {
        let ViewParts { terms, detail, .. } = self.parts();
        match (terms.role, detail.as_array()) {
            (Role::Hook | Role::Event, Some(chain)) => detail.is_stone() && is_chain(chain),
            (Role::Next, Some(links)) => {
                is_list_of_links(links) && terms.call.is_some_and(|(place, _)| (place as usize) < links.len())
            }
            _ => true,
        }
    }
}

impl Vm {
    /// Each realm, with a handle that was exposed to it and the one that it was lent in place of that.
    pub(crate) fn lent_handles(&self) -> Vec<(u32, Handle, Handle)> {
        let realms = (0..).zip(self.membranes.realms.iter().flat_map(|realms| &realms.all));
        let mut all: Vec<_> =
            realms.flat_map(|(at, realm)| realm.lent.iter().map(move |(&from, &lent)| (at, from, lent))).collect();
        all.sort_unstable();
        all
    }

    pub(crate) fn note_lent_handle(&mut self, realm: u32, original: Handle, lent: Handle) {
        if self.find_realm(realm).is_some() {
            self.realm_mut(realm).lent.insert(original, lent);
        }
    }
}
