//! Views and realms as a portable heap sees them.

use super::crossing::Sort;
use super::hooks::{INCOMING, LINKS, NOT_CALLED, PLACE, RETURNED, STATE, is_chain, is_list_of_links};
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
    passage: Option<(u32, bool)>,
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
        let mut terms = ViewTerms { role: self.role(), owner: self.owner(), is_link, passage: None };
        if !self.is(Role::Next) {
            return ViewParts { terms, detail: if is_link { Value::NULL } else { self.detail() }, incoming: &[] };
        }
        let passage = self.detail().object();
        terms.passage = Some((passage.get(PLACE).0 as u32, passage.get(STATE) != NOT_CALLED));
        let incoming = Value::slice(passage.words(INCOMING..1 + passage.aux() as usize));
        ViewParts { terms, detail: Value::of(passage.get(LINKS)), incoming }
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
        ViewTerms { role, owner, is_link, passage }: ViewTerms,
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
            Role::Next => detail.as_array().is_some() && cx.has_mods() && !incoming.is_empty(),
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
                let (place, was_called) = passage?;
                let state = if was_called { RETURNED } else { NOT_CALLED };
                let mut words = vec![detail.word(), Word::int(place.try_into().ok()?), state, Word::NULL];
                words.extend(Value::words(incoming));
                let passage = Value::of(cx.buffer(words.len(), &words).ok()?);
                View::new(cx, role, owner, target, passage)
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
                is_list_of_links(links) && terms.passage.is_some_and(|(place, _)| (place as usize) < links.len())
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
