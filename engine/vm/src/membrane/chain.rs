//! Chains: which mods' functions a hook or an event calls, and in what order.
//!
//! A link is a mod's function as the game holds it. Its detail is the address of its routine, if it is written in pit.
//! A chain is an array that is empty, or else holds the array of links, innermost first, and then the outermost again.
//! Both arrays are stone, and only this module changes a chain, so calls follow one unchecked. The array of links is
//! replaced and never changed, so a call that is under way keeps the one that it began with.
//!
//! Replacing a long array for each edit would take quadratic time, so its edits wait in two more arrays until the next
//! call. The chain meanwhile shows one link to no function, which every shortcut declines.

use super::{Role, original};
use crate::word::Word;
use crate::{Array, Cx, ErrorKind, Function, Result, Value, View};
use rustc_hash::FxHashMap;
use sandpit_format::layout::flag;

/// The elements of a chain that has links.
const LINKS: usize = 0;
const OUTERMOST: usize = 1;
/// Those that follow while edits are waiting: the links as they were, and those to add and to remove.
const SETTLED: usize = 2;
const ADDED: usize = 3;
const REMOVED: usize = 4;

/// A chain of no more links than this is edited at once.
const SHORT: usize = 32;
const STEPS_PER_LINK: usize = 8;

pub(super) fn is_list_of_links(links: Array) -> bool {
    links.value().is_stone() && links.iter().all(|link| as_link(link).is_some())
}

fn as_link(value: Value<'_>) -> Option<View<'_>> {
    value.as_view().filter(|link| link.is(Role::Foreign))
}

/// A state file could give the engine's code any other array in place of one.
pub(super) fn is_chain(chain: Array) -> bool {
    let Some(links) = chain.get(LINKS).and_then(Value::as_array) else { return chain.is_empty() };
    let Some((last, again)) = links.iter().next_back().zip(chain.get(OUTERMOST)) else { return false };
    let has_right_length = chain.len() == OUTERMOST + 1 || Waiting::of(chain).is_some();
    has_right_length && last.word() == again.word() && is_list_of_links(links)
}

/// Makes sure that an array is a chain, and stays one.
pub(super) fn seal<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Result<()> {
    if !is_chain(chain) {
        return Err(cx.raise(ErrorKind::Type, "this is no chain of a hook or an event"));
    }
    chain.value().object().clear_flag(super::WATCHED);
    chain.value().object().set_flag(flag::STONE);
    Ok(())
}

pub fn link<'v>(cx: &mut Cx<'v>, realm: u32, callee: Function<'v>) -> View<'v> {
    let realm = cx.find_realm(realm).map_or(0, |_| realm);
    let routine = callee.value().word().as_closure().map_or(Word::NULL, |closure| Word::raw(closure.routine()));
    let link = View::new(cx, Role::Foreign, realm, callee.into(), Value::of(routine));
    cx.note_function(link);
    link
}

/// A function that stands where there must be one, and is never called.
pub(super) fn placeholder<'v>(cx: &Cx<'v>) -> Value<'v> {
    cx.builtin(crate::BuiltinId(0)).into()
}

/// The edits that a chain has yet to take in.
#[derive(Clone, Copy)]
struct Waiting<'v> {
    settled: Array<'v>,
    added: Array<'v>,
    removed: Array<'v>,
}

impl<'v> Waiting<'v> {
    #[inline(always)]
    fn of(chain: Array<'v>) -> Option<Self> {
        let part = |at| chain.get(at)?.as_array();
        Some(Waiting { removed: part(REMOVED)?, added: part(ADDED)?, settled: part(SETTLED)? })
    }

    /// Those that the chain has, or else none.
    fn of_any(cx: &mut Cx<'v>, chain: Array<'v>) -> Self {
        Self::of(chain).unwrap_or_else(|| Waiting {
            settled: chain.get(LINKS).and_then(Value::as_array).unwrap_or_else(|| Array::new(cx)),
            added: Array::new(cx),
            removed: Array::new(cx),
        })
    }

    fn count(self) -> usize {
        self.added.len() + self.removed.len()
    }

    /// The links of the mods that are still there, in load order and then in the order in which they were added.
    fn outcome(self, cx: &Cx<'v>) -> Vec<View<'v>> {
        // A state keeps no link's identity, so one is known by its mod and its function.
        let name = |link: View<'v>| (link.owner(), original(link.target()).word());
        let mut unwanted: FxHashMap<_, usize> = FxHashMap::default();
        for link in self.removed.iter().filter_map(as_link) {
            *unwanted.entry(name(link)).or_default() += 1;
        }
        let mut links = Vec::new();
        for link in self.settled.iter().chain(self.added.iter()).filter_map(as_link) {
            match unwanted.get_mut(&name(link)) {
                Some(count @ 1..) => *count -= 1,
                _ if cx.rank(link.owner()).is_some() => links.push(link),
                _ => {}
            }
        }
        links.sort_by_key(|link| cx.rank(link.owner()));
        links
    }

    fn settle(self, cx: &mut Cx<'v>, chain: Array<'v>) -> Result<()> {
        cx.charge(STEPS_PER_LINK * (self.settled.len() + self.count()))?;
        let links: Vec<Value> = self.outcome(cx).into_iter().map(Value::from).collect();
        set_chain(cx, chain, &links, &[])
    }

    fn put_off(self, cx: &mut Cx<'v>, chain: Array<'v>) -> Result<()> {
        let nothing = placeholder(cx);
        let decoy = View::new(cx, Role::Foreign, 0, nothing, Value::NULL);
        set_chain(cx, chain, &[decoy.into()], &[self.settled, self.added, self.removed].map(Value::from))
    }
}

/// It does all that can fail first, so that a mod's limit cannot fall between the changes and leave half a chain.
fn set_chain<'v>(cx: &mut Cx<'v>, chain: Array<'v>, links: &[Value<'v>], more: &[Value<'v>]) -> Result<()> {
    let mut elements = Vec::new();
    if let Some(&outermost) = links.last() {
        let links = Array::from_slice(cx, links)?;
        links.value().object().set_flag(flag::STONE);
        elements = [&[links.into(), outermost], more].concat();
    }
    let elements = Array::from_slice(cx, &elements)?;
    seal(cx, chain)?;
    chain.take_over(cx, elements);
    Ok(())
}

/// Puts a link into a chain, after those of the mods that load no later than its own does, or takes one out.
pub fn edit_chain<'v>(cx: &mut Cx<'v>, chain: Array<'v>, link: Value<'v>, is_added: bool) -> Result<()> {
    let waiting = Waiting::of_any(cx, chain);
    let edits = if is_added { waiting.added } else { waiting.removed };
    edits.push(cx, link)?;
    if waiting.settled.len() <= SHORT || waiting.count() > waiting.settled.len() {
        waiting.settle(cx, chain)
    } else if Waiting::of(chain).is_none() {
        waiting.put_off(cx, chain)
    } else {
        Ok(())
    }
}

/// Takes in any edits, and drops the links of the mods that have gone, which each call would have to pass over.
pub fn tidy_chain<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Result<()> {
    Waiting::of_any(cx, chain).settle(cx, chain)
}

/// The mods that a chain leads into, once for each link.
pub fn realms_in_chain<'v>(cx: &mut Cx<'v>, chain: Array<'v>) -> Vec<u32> {
    Waiting::of_any(cx, chain).outcome(cx).into_iter().map(View::owner).collect()
}

impl<'v> View<'v> {
    /// The links of a hook or event, unless it has none.
    #[inline(always)]
    pub(super) fn links(self, cx: &mut Cx<'v>) -> Result<Option<Array<'v>>> {
        let chain = Array(self.detail());
        if let Some(waiting) = Waiting::of(chain) {
            waiting.settle(cx, chain)?;
        }
        Ok(chain.get(LINKS).map(Array))
    }
}
