//! A child as a state file holds it.

use sandpit_vm::portable::{Damaged, Unportable, require};
use serde::{Deserialize, Serialize};

use super::{CHILD_BYTES, Child, Next, state_of};
use crate::account::Limits;
use crate::directory::Address;
use crate::mail::Mail;
use crate::portable::{Packer, PortableResident, Unpacker};
use crate::state::Outgoing;
use crate::tickets::Ticket;

#[derive(Serialize, Deserialize)]
pub(crate) struct PortableChild {
    resident: PortableResident,
    #[serde(with = "serde_bytes")]
    heap: Vec<u8>,
    #[serde(with = "serde_bytes")]
    equipment: Vec<u8>,
    /// What its paused turn has sent, and the steps that are left to that turn.
    outbox: Vec<Sent>,
    steps_left: u64,
    next: Due,
    steps_while_doomed: u32,
}

#[derive(Serialize, Deserialize)]
enum Due {
    Program(u32),
    Mail(Mail),
    Resume { steps_ahead: u64 },
}

#[derive(Serialize, Deserialize)]
enum Sent {
    Mail(Address, Mail),
    Start(Ticket, u32, Option<Limits>),
    Timer(Ticket),
    Couple(Address),
    Stop(Address),
}

impl PortableChild {
    pub fn address(&self) -> Address {
        self.resident.id.address
    }
}

impl Child {
    pub fn pack(&mut self, packer: &mut Packer) -> Result<PortableChild, Unportable> {
        // A child whose mod has gone is about to stop.
        let number_of = |unit| packer.passport.number_of(unit).map_err(|_| Unportable::NotNow);
        let describe = |(_, outgoing): &(u32, Outgoing)| {
            Ok(match outgoing {
                Outgoing::Mail(to, mail) => Sent::Mail(*to, mail.clone()),
                Outgoing::Start(ticket, unit, limits) => {
                    Sent::Start(*ticket, number_of(*unit)?, limits.as_deref().copied())
                }
                Outgoing::Timer(ticket) => Sent::Timer(*ticket),
                Outgoing::Couple(leader) => Sent::Couple(*leader),
                Outgoing::Stop(child) => Sent::Stop(*child),
            })
        };
        let outbox = state_of(&mut self.vm).outbox.iter().map(describe).collect::<Result<_, _>>()?;
        let next = match &self.next {
            Next::Program(unit) => Due::Program(number_of(*unit)?),
            Next::Mail(mail) => Due::Mail(mail.clone()),
            Next::Resume => Due::Resume { steps_ahead: 0 },
            Next::Ahead(steps) => Due::Resume { steps_ahead: *steps },
            Next::Departure(_) => return Err(Unportable::NotNow),
        };
        Ok(PortableChild {
            resident: packer.resident(self.resident()),
            heap: self.vm.write_portable(packer.passport)?,
            equipment: packer.system.host.describe_equipment(&self.vm),
            outbox,
            steps_left: self.vm.steps_left(),
            next,
            steps_while_doomed: self.steps_while_doomed,
        })
    }

    pub fn from_portable(portable: &PortableChild, unpacker: &mut Unpacker) -> Result<Box<Child>, Damaged> {
        let resident = unpacker.resident(&portable.resident)?;
        let account = resident.account.clone();
        let mut child = Child::new(unpacker.system, resident.id, &account);
        unpacker.system.host.equip_as_described(&mut child.vm, &portable.equipment)?;
        child.take_on(&account);
        child.vm.set_memory_limit(account.room());
        child.vm.read_portable(&portable.heap, unpacker.passport)?;
        child.vm.set_steps_left(portable.steps_left.min(account.limits.max_steps.unwrap_or(u64::MAX)));
        child.charge.update(&account, CHILD_BYTES + child.vm.footprint() + resident.bytes());
        require(account.room() > 0, "it needs more memory than the game may have")?;
        child.next = match &portable.next {
            Due::Program(unit) => Next::Program(unpacker.passport.unit(*unit)?),
            Due::Mail(mail) => Next::Mail(unpacker.mail(mail)),
            Due::Resume { steps_ahead: 0 } => Next::Resume,
            Due::Resume { steps_ahead } => Next::Ahead((*steps_ahead).min(1 << 48)),
        };
        let send = |sent: &Sent| {
            Ok(match *sent {
                Sent::Mail(to, ref mail) => Outgoing::Mail(to, unpacker.mail(mail)),
                Sent::Start(ticket, unit, limits) => {
                    Outgoing::Start(ticket, unpacker.passport.unit(unit)?, limits.map(Box::new))
                }
                Sent::Timer(ticket) => Outgoing::Timer(ticket),
                Sent::Couple(leader) => Outgoing::Couple(leader),
                Sent::Stop(child) => Outgoing::Stop(child),
            })
        };
        child.is_receiving = resident.receiver.is_some();
        child.steps_while_doomed = portable.steps_while_doomed.min(1 << 30);
        let state = state_of(&mut child.vm);
        state.outbox = portable.outbox.iter().map(|sent| Ok((0, send(sent)?))).collect::<Result<_, _>>()?;
        state.first = resident;
        Ok(child)
    }
}
