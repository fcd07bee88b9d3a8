//! Resuming a coroutine natively. Each way in which one can be paused is a region, which runs to the next `yield`.

use super::{Pace, Region};
use crate::cx::within_world;
use crate::heap::Slot;
use crate::interpreter::{CONTINUATION_WORDS, PausedCells, Suspended};
use crate::word::Word;
use crate::{Coroutine, Spender, Vm, World};
use sandpit_format::layout::places::GOLDEN;
use sandpit_format::native::Pause;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BUCKET_BITS: u32 = 12;
const PROBES: usize = 8;
/// The rest of the table is the game's.
const MOST_FOR_MODS: usize = 1 << (BUCKET_BITS - 2);

/// The pauses that have been met, by their cells. One that finds no room is interpreted. Reading takes no lock.
#[derive(Default)]
pub(super) struct Resumptions {
    buckets: OnceLock<Box<[OnceLock<Box<Resumption>>]>>,
    made_for_mods: AtomicUsize,
}

struct Resumption {
    cells: PausedCells,
    /// `None` if some frame is not a function's that may be compiled.
    region: Option<Region>,
}

impl Resumptions {
    /// The region for these cells, or else the free bucket where it would go.
    #[inline(always)]
    fn search(&self, cells: &PausedCells) -> Result<Option<&'static Region>, Option<&OnceLock<Box<Resumption>>>> {
        let buckets = self.buckets.get_or_init(|| (0..1 << BUCKET_BITS).map(|_| OnceLock::new()).collect());
        let mixed = cells.iter().fold(0, |mixed: u64, cell| mixed.rotate_left(9) ^ *cell as u64);
        let first = (mixed.wrapping_mul(GOLDEN) >> (64 - BUCKET_BITS)) as usize;
        for bucket in buckets.iter().skip(first).take(PROBES) {
            let known = bucket.get().ok_or(Some(bucket))?;
            if std::iter::zip(&known.cells, cells).all(|(known, wanted)| known == wanted) {
                return Ok(known.region.as_ref().map(within_world));
            }
        }
        Err(None)
    }

    #[inline(always)]
    fn region_of(&self, world: &World, suspended: Suspended) -> Option<&'static Region> {
        let cells = suspended.cells()?;
        self.search(&cells).unwrap_or_else(|free| self.add(world, free?, suspended))
    }

    #[cold]
    fn add(&self, world: &World, bucket: &OnceLock<Box<Resumption>>, suspended: Suspended) -> Option<&'static Region> {
        let routines: Vec<_> = suspended.frames().map(|(ip, frame)| ip.routine(frame)).collect();
        let is_mods = routines.iter().flatten().any(|routine| routine.unit.source.spender != Spender::GAME);
        if is_mods && self.made_for_mods.fetch_add(1, Relaxed) >= MOST_FOR_MODS {
            return None;
        }
        let cells = suspended.cells()?;
        // If another thread has taken the bucket meanwhile, the next resumption tries again.
        bucket.set(Box::new(Resumption { cells, region: region_for(suspended) })).ok()?;
        let region = within_world(bucket.get()?.region.as_ref()?);
        world.natives.get()?.load_stored(world, region.id());
        Some(region)
    }

    /// The region of a pause that has been met.
    pub fn find(&self, world: &World, pause: &Pause) -> Option<&'static Region> {
        let mut cells = PausedCells::default();
        for (cell, &(function, pc)) in cells.iter_mut().zip(pause.calls().iter().rev()) {
            *cell = world.routine(function)?.code.get()?.instruction(pc)?.0;
        }
        self.search(&cells).ok()?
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
            // The code checks for room too, but must be able to leave at once.
            let has_room = base.plus(CONTINUATION_WORDS + suspended.words()).address() <= self.hot.stack_end;
            Some((suspended, self.visit_resumption(suspended)?.loaded().filter(|_| has_room)?))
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

    #[inline(always)]
    fn visit_resumption(&self, suspended: Suspended) -> Option<&'static Region> {
        let natives = self.world.natives.get()?;
        let region = natives.resumptions.region_of(&self.world, suspended)?;
        if region.loaded().is_none() && !region.is_retired() {
            region.count(self, natives, &self.world);
        }
        Some(region)
    }

    /// Only native code resumes natively, and there is none while an image is being prepared.
    #[inline(always)]
    pub(crate) fn count_for_image(&self, suspended: Suspended) {
        if self.world.natives.get().is_some_and(|natives| natives.pace == Pace::Counting) {
            self.count_resumption(suspended);
        }
    }

    #[cold]
    fn count_resumption(&self, suspended: Suspended) {
        self.visit_resumption(suspended);
    }
}
