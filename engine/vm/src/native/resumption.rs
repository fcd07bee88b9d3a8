//! Resuming a coroutine natively. Each way in which one can be paused is a region, which runs to the next `yield`.

use super::{Pace, Region};
use crate::cx::within_world;
use crate::heap::Slot;
use crate::interpreter::{CONTINUATION_WORDS, Ip, Suspended};
use crate::word::Word;
use crate::{Coroutine, Spender, Vm, World};
use rustc_hash::FxHasher;
use sandpit_format::native::Pause;
use std::hash::Hasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BUCKETS: usize = 1 << 12;
const PROBES: usize = 8;
/// The rest of the table is the game's.
const MOST_FOR_MODS: usize = BUCKETS / 4;

/// The pauses that have been met, by their cells. One that finds no room is interpreted. Reading takes no lock.
#[derive(Default)]
pub(super) struct Resumptions {
    buckets: OnceLock<Box<[OnceLock<Box<Resumption>>]>>,
    made_for_mods: AtomicUsize,
}

pub(crate) struct Resumption {
    /// Innermost first.
    cells: Box<[Ip]>,
    /// `None` if some frame is not a function's that may be compiled.
    region: Option<Region>,
}

enum Found<'r> {
    Known(&'static Resumption),
    Free(&'r OnceLock<Box<Resumption>>),
    NoRoom,
}

impl Resumptions {
    #[inline(always)]
    fn search(&self, cells: impl Iterator<Item = Ip> + Clone) -> Found<'_> {
        let mut hasher = FxHasher::default();
        for (index, cell) in cells.clone().enumerate() {
            if index == Pause::MOST_FRAMES {
                return Found::NoRoom;
            }
            hasher.write_usize(cell.0);
        }
        let first = hasher.finish() as usize % BUCKETS;
        let buckets = self.buckets.get_or_init(|| (0..BUCKETS + PROBES).map(|_| OnceLock::new()).collect());
        for bucket in &buckets[first..first + PROBES] {
            match bucket.get() {
                Some(known) if known.cells.iter().copied().eq(cells.clone()) => {
                    return Found::Known(within_world(known));
                }
                Some(_) => {}
                None => return Found::Free(bucket),
            }
        }
        Found::NoRoom
    }

    #[inline(never)]
    fn look_up(&self, world: &World, suspended: Suspended) -> Option<&'static Resumption> {
        let resumption = match self.search(suspended.cells()) {
            Found::Known(known) => known,
            Found::Free(bucket) => self.add(world, bucket, suspended)?,
            Found::NoRoom => return None,
        };
        suspended.set_resumption(resumption);
        Some(resumption)
    }

    #[cold]
    fn add(
        &self,
        world: &World,
        bucket: &OnceLock<Box<Resumption>>,
        suspended: Suspended,
    ) -> Option<&'static Resumption> {
        let routines: Vec<_> = suspended.frames().map(|(ip, frame)| ip.routine(frame)).collect();
        let is_mods = routines.iter().flatten().any(|routine| routine.unit.source.spender != Spender::GAME);
        if is_mods && self.made_for_mods.fetch_add(1, Relaxed) >= MOST_FOR_MODS {
            return None;
        }
        let cells = suspended.cells().collect();
        // If another thread has taken the bucket meanwhile, the next resumption tries again.
        bucket.set(Box::new(Resumption { cells, region: region_for(suspended) })).ok()?;
        let resumption = within_world(&**bucket.get()?);
        if let Some((region, natives)) = resumption.region.as_ref().zip(world.natives.get()) {
            natives.load_stored(world, region.id());
        }
        Some(resumption)
    }

    /// The region of a pause that has been met.
    pub fn find(&self, world: &World, pause: &Pause) -> Option<&'static Region> {
        let cell = |&(function, pc): &(u32, u32)| world.routine(function)?.code.get()?.instruction(pc);
        let cells: Vec<Ip> = pause.calls().iter().rev().map(cell).collect::<Option<_>>()?;
        let Found::Known(known) = self.search(cells.into_iter()) else { return None };
        known.region.as_ref()
    }

    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.buckets.get().into_iter().flatten().filter_map(|bucket| bucket.get()?.region.as_ref())
    }
}

fn region_for(suspended: Suspended) -> Option<Region> {
    let (mut calls, mut outermost) = (Vec::new(), None);
    for (ip, frame) in suspended.frames() {
        let routine = ip.routine(frame).filter(|routine| routine.unit.source.native)?;
        calls.insert(0, (routine.id(), routine.code.get()?.pc(ip)));
        outermost = Some(routine);
    }
    Some(Region::resumption(outermost?, Pause::of(&calls)?))
}

impl Vm {
    /// Resumes a coroutine for native code, whose callee's frame would be at `base`.
    #[inline(always)]
    pub(super) fn resume_for_native(&mut self, coroutine: Coroutine, value: Word, base: Slot) -> Word {
        let ready = Suspended::of(coroutine).and_then(|suspended| {
            let known = suspended.resumption().and_then(|known| known.region.as_ref()?.loaded());
            let loaded = known.or_else(|| self.visit_resumption(suspended)?.loaded())?;
            // The code checks for room too, but must be able to leave at once.
            let has_room = base.plus(CONTINUATION_WORDS + suspended.words()).address() <= self.hot.stack_end;
            has_room.then_some((suspended, loaded))
        });
        let Some((suspended, loaded)) = ready else { return self.interpret_resumption(coroutine, value, base) };
        suspended.hand_to_native(base, value);
        self.set_running(suspended);
        self.run_for_native(loaded, base)
    }

    #[inline(never)]
    fn interpret_resumption(&mut self, coroutine: Coroutine, value: Word, base: Slot) -> Word {
        self.interpret_call(base, |vm| vm.begin_resuming(coroutine, value))
    }

    #[inline(never)]
    fn visit_resumption(&self, suspended: Suspended) -> Option<&'static Region> {
        let natives = self.world.natives.get()?;
        let resumption = suspended.resumption().or_else(|| natives.resumptions.look_up(&self.world, suspended))?;
        let region = resumption.region.as_ref()?;
        if region.loaded().is_none() && !region.is_retired() {
            region.count(self, natives, &self.world);
        }
        Some(region)
    }

    /// Only native code resumes natively, and there is none while an image is being prepared.
    #[inline(always)]
    pub(crate) fn count_for_image(&self, suspended: Suspended) {
        if self.world.natives.get().is_some_and(|natives| natives.pace == Pace::Counting) {
            self.visit_resumption(suspended);
        }
    }
}
