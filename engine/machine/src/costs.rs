//! What the game and each mod cost, and the rest of what the menus show about mods.

use crate::calls::Stage;
use crate::mods::Member;
use crate::moments::Mode;
use crate::replay::Change;
use crate::{Machine, ModCost, ModState, ModStatus, Openings, Stats};
use sandpit_cart::{InstanceId, LeftOut};
use sandpit_report::Diagnostic;
use sandpit_vm::{Value, membrane};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

const FRAME_TIMES_KEPT: usize = 240;
/// Costs are counted this often, and are means since the count before last.
const FRAMES_PER_COUNT: u64 = 30;

#[derive(Default)]
pub(crate) struct Costs {
    frame_times: VecDeque<Duration>,
    last_steps: u64,
    total_time: Duration,
    marks: [Mark; 2],
}

/// Totals at some frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    frames: u64,
    steps: u64,
    time: Duration,
}

impl Machine {
    fn mark(&self) -> Mark {
        Mark { frames: self.frames, steps: self.vm.steps_used(), time: self.costs.total_time }
    }

    /// Leaves what loading cost out of the means.
    pub(crate) fn begin_counting(&mut self) {
        self.costs.marks = [self.mark(); 2];
        self.members.values_mut().for_each(|member| member.marks = [self.vm.realm_steps(member.realm); 2]);
    }

    pub(crate) fn begin_timing(&self) -> (f64, u64) {
        (self.surroundings.host.now(), self.vm.steps_used())
    }

    pub(crate) fn end_timing(&mut self, (began, steps): (f64, u64)) {
        let time = Duration::try_from_secs_f64(self.surroundings.host.now() - began).unwrap_or_default();
        let costs = &mut self.costs;
        if costs.frame_times.len() == FRAME_TIMES_KEPT {
            costs.frame_times.pop_front();
        }
        costs.frame_times.push_back(time);
        (costs.last_steps, costs.total_time) = (self.vm.steps_used() - steps, costs.total_time + time);
    }

    /// Also holds each mod to its memory, with its children, mail and timers counted in.
    pub(crate) fn count_costs(&mut self) {
        if !self.frames.is_multiple_of(FRAMES_PER_COUNT) || self.mode == Mode::Rewind {
            return;
        }
        self.costs.marks = [self.costs.marks[1], self.mark()];
        let mut evicted = Vec::new();
        for (name, member) in &mut self.members {
            member.marks = [member.marks[1], self.vm.realm_steps(member.realm)];
            let (heap_bytes, limit) =
                (self.vm.realm_memory(member.realm), member.loaded.plan().terms.limits.max_memory);
            if member.is_loaded()
                && (member.is_overdue || self.actors.memory(&mut self.vm, member.realm, heap_bytes) > limit)
            {
                self.vm.doom_realm(member.realm);
                evicted.extend(std::mem::replace(&mut member.is_overdue, true).then(|| name.clone()));
            }
        }
        for name in evicted {
            self.evict(&name);
            self.changes.push(Change::Evict(name));
        }
    }

    pub fn last_frame_time(&self) -> Duration {
        self.costs.frame_times.back().copied().unwrap_or_default()
    }

    pub fn stats(&self) -> Stats {
        Stats {
            frames: self.frames,
            frame_times: self.costs.frame_times.iter().copied().collect(),
            steps: self.costs.last_steps,
            total_steps: self.vm.steps_used(),
            heap_bytes: self.vm.heap_bytes() as usize,
            actors: self.actors.actors(),
        }
    }

    /// The mods of the lineup in load order, then those that were left out. This walks the heap.
    pub fn mods(&mut self) -> Vec<ModStatus> {
        self.vm.measure_realms();
        let mut hooks = BTreeMap::<String, Vec<String>>::new();
        for (hook, wrappers) in self.openings().hooks {
            wrappers.into_iter().for_each(|name| hooks.entry(name).or_default().push(hook.clone()));
        }
        let mut statuses = Vec::new();
        for member in self.lineup.mods.mods.iter().filter_map(|loaded| self.members.get(&loaded.name)) {
            let heap_bytes = self.vm.realm_memory(member.realm);
            let memory = self.actors.memory(&mut self.vm, member.realm, heap_bytes).max(heap_bytes) as usize;
            statuses.push(ModStatus {
                name: member.stamp.name.clone(),
                version: member.stamp.version.clone(),
                state: member.state.clone(),
                grants: grants(member),
                hooks: hooks.remove(&member.stamp.name).unwrap_or_default(),
                cost: ModCost { memory, ..self.cost(member) },
            });
        }
        statuses.extend(self.lineup.mods.left_out.iter().flat_map(left_out));
        statuses
    }

    fn cost(&self, member: &Member) -> ModCost {
        let (then, now, total_steps) = (self.costs.marks[0], self.mark(), self.vm.realm_steps(member.realm));
        let (frames, steps) =
            (now.frames.saturating_sub(then.frames).max(1), total_steps.saturating_sub(member.marks[0]));
        let share = (steps as f64 / (now.steps - then.steps).max(1) as f64).min(1.0);
        ModCost {
            steps: steps / frames,
            total_steps,
            time: (now.time - then.time).mul_f64(share / frames as f64),
            memory: 0,
        }
    }

    pub fn openings(&mut self) -> Openings {
        let (realms, exposed) = (&self.replay.realms, self.slot::<Stage>().seats.get(&0).map(|seat| seat.exposed));
        self.vm.enter(|cx| {
            let [hooks, events] = ["hooks", "events"].map(|part| Stage::part(cx, part));
            let wrappers = |chain: Value| {
                let links = chain.as_array().and_then(|chain| chain.get(0)?.as_array());
                let mut owners: Vec<_> =
                    links.iter().flat_map(|it| it.iter()).filter_map(|it| Some(it.as_view()?.owner())).collect();
                owners.dedup();
                owners
                    .into_iter()
                    .filter(|&realm| cx.rank(realm).is_some())
                    .map(|it| realms[it as usize - 1].clone())
                    .collect()
            };
            Openings {
                hooks: fields(hooks).map(|(name, chain)| (name, wrappers(chain))).collect(),
                events: fields(events).map(|(name, _)| name).collect(),
                exposed: exposed.into_iter().flat_map(|root| fields(cx.rooted(root))).map(|(name, _)| name).collect(),
            }
        })
    }
}

pub(crate) fn fields(record: Value<'_>) -> impl Iterator<Item = (String, Value<'_>)> {
    let fields = membrane::original(record).as_record().into_iter().flat_map(|record| record.iter());
    fields.map(|(name, value)| (name.as_str().to_owned(), value))
}

fn grants(member: &Member) -> Vec<String> {
    let granted = member.loaded.plan()[InstanceId::ROOT].grants.iter();
    let held = granted.filter(|grant| member.revoked.iter().all(|kind| kind.name() != grant.endowment()));
    let spelled = held.flat_map(|grant| match &grant.scopes {
        Some(scopes) => scopes.iter().map(|scope| scope.spelled(&grant.capability)).collect(),
        None => vec![grant.capability.clone()],
    });
    spelled.collect::<BTreeSet<_>>().into_iter().collect()
}

fn left_out(LeftOut { name, reason, dependents, .. }: &LeftOut) -> impl Iterator<Item = ModStatus> {
    let orphans = dependents.iter().map(move |dependent| (dependent, format!("it requires {name}, which is left out")));
    std::iter::once((name, reason.clone())).chain(orphans).map(|(name, reason)| ModStatus {
        name: name.clone(),
        version: String::new(),
        state: ModState::Failed(Box::new(Diagnostic::error(reason))),
        grants: Vec::new(),
        hooks: Vec::new(),
        cost: ModCost::default(),
    })
}
