//! Grafting: an edit inside function bodies is swapped into the running game, which keeps its state.
//!
//! It takes two editable builds with the same plan, whose files do the same at their top levels. Its cost depends on
//! the edited files and on the heap, and never on how long the game has been played.

mod matching;

use crate::Machine;
use crate::lineup::plan_of;
use crate::loading::Loaded;
use matching::{Edit, Version};
use sandpit_actors::Hosted;
use sandpit_cart::{Bytes, Cart, OpenedFiles};
use sandpit_format::pool::Pool;
use sandpit_vm::{UnitId, UnitSource};
use std::sync::Arc;

/// One file's new code.
pub(crate) struct Graft {
    unit: UnitId,
    source: UnitSource,
    edit: Edit,
}

impl Machine {
    /// What would bring loaded code up to date with a cart, which is nothing if it is so already. `None` if it has
    /// changed in other ways than grafting can follow.
    pub(crate) fn grafts_for(&self, loaded: &Loaded, cart: &Cart, opened: &OpenedFiles) -> Option<Vec<Graft>> {
        if !crate::swap::has_same_plan(&loaded.cart, cart) {
            return None;
        }
        let world = self.now.vm.world();
        let mut grafts = Vec::new();
        for (unit, id) in plan_of(cart).units.iter().zip(loaded.units.clone()) {
            let opened = opened.get(&(unit.package, unit.path.clone())).map(|file| file.pool.clone());
            let pool: Bytes = opened.or_else(|| cart.pool(unit).ok())?;
            let latest = world.latest(UnitId(id));
            let old = world.source(latest)?;
            if (*old.pool).as_ref() == &pool[..] {
                continue;
            }
            let source = UnitSource { pool: Arc::new(pool), text: Arc::new(cart.source(unit)?), ..old.clone() };
            let edit = matching::compare(&version_of(old)?, &version_of(&source)?).filter(|_| self.options.grafts)?;
            grafts.push(Graft { unit: latest, source, edit });
        }
        // Old code that the game still holds would go on as it was, and nothing would say so.
        let would_stay_old = |unit: UnitId, function: u32, is_suspended: bool| {
            let edit = grafts.iter().find(|graft| graft.unit == unit).map(|graft| &graft.edit);
            edit.is_some_and(|it| it.orphans.contains(&function) || is_suspended && it.changed.contains(&function))
        };
        (grafts.is_empty() || !self.now.vm.holds_function(would_stay_old)).then_some(grafts)
    }

    /// Says whether all have taken.
    pub(crate) fn graft(&mut self, grafts: Vec<Graft>) -> bool {
        if grafts.is_empty() {
            return true;
        }
        let world = self.now.vm.world().clone();
        let take = |Graft { unit, source, edit }| world.supersede(unit, source, &edit.successions).is_ok();
        let have_taken = grafts.into_iter().all(take);
        self.history.grafted_at = self.now.course.moments;
        if self.is_watched() {
            self.while_held(Hosted::forget_diaries);
        }
        self.note_meddling();
        have_taken
    }

    /// How many moments ago code was last grafted, if it has been.
    pub(crate) fn moments_since_graft(&self) -> Option<u64> {
        (self.history.grafted_at > 0).then(|| self.now.course.moments.saturating_sub(self.history.grafted_at))
    }
}

fn version_of(source: &UnitSource) -> Option<Version<'_>> {
    let pool = Pool::open((*source.pool).as_ref()).ok()?;
    Some(Version { pool, notes: pool.notes()?, text: (*source.text).as_ref() })
}
