//! What the menus and `mod explain` show of a running game's mods and hooks.

use super::Member;
use crate::calls::Stage;
use crate::{Machine, ModCost, ModState, ModStatus, Openings};
use sandpit_cart::{InstanceId, LeftOut};
use sandpit_report::Diagnostic;
use sandpit_vm::{Value, membrane};
use std::collections::{BTreeMap, BTreeSet};

impl Machine {
    /// The mods of the lineup in load order, then those that were left out. This walks the heap.
    pub fn mods(&mut self) -> Vec<ModStatus> {
        if self.task.is_none() {
            self.now.vm.measure_realms();
        }
        let mut hooks = BTreeMap::<String, Vec<String>>::new();
        let Openings { hooks: opened, functions, .. } = self.openings();
        for (hook, wrappers) in opened.into_iter().chain(functions) {
            wrappers.into_iter().for_each(|name| hooks.entry(name).or_default().push(hook.clone()));
        }
        let mut statuses = Vec::new();
        for member in
            self.programs.lineup.mods.mods.iter().filter_map(|loaded| self.now.roster.members.get(&loaded.name))
        {
            let heap_bytes = self.now.vm.realm_memory(member.realm);
            let memory = self.now.actors.memory(&mut self.now.vm, member.realm, heap_bytes).max(heap_bytes) as usize;
            statuses.push(ModStatus {
                name: member.stamp.name.clone(),
                version: member.stamp.version.clone(),
                state: member.state.clone(),
                grants: grants(member),
                hooks: hooks.remove(&member.stamp.name).unwrap_or_default(),
                cost: ModCost { memory, ..self.cost(member) },
            });
        }
        statuses.extend(self.programs.lineup.mods.left_out.iter().flat_map(left_out));
        statuses
    }

    pub fn openings(&mut self) -> Openings {
        let realms = &self.recording.replay.realms;
        let exposed = self.now.slot::<Stage>().seats.get(&0).map(|seat| seat.exposed);
        self.now.vm.enter(|cx| {
            let [hooks, functions, events] = ["hooks", "functions", "events"].map(|part| Stage::part(cx, part));
            let mut wrappers = |(name, chain): (String, _)| {
                let chain = Value::as_array(chain);
                let mut owners = chain.map(|chain| membrane::realms_in_chain(cx, chain)).unwrap_or_default();
                owners.dedup();
                (name, owners.into_iter().filter_map(|it| realms.get(it.checked_sub(1)? as usize).cloned()).collect())
            };
            Openings {
                hooks: fields(hooks).map(&mut wrappers).collect(),
                functions: fields(functions).map(&mut wrappers).collect(),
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
