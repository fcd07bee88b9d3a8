//! The table of mailboxes as a state file holds it.

use std::collections::BTreeSet;

use sandpit_vm::portable::{Damaged, Unportable, require};
use serde::{Deserialize, Serialize};

use super::{Address, Directory, HOSTED, Vacancies};
use crate::child::{Child, PortableChild};
use crate::mailbox::PortableMailbox;
use crate::portable::{Packer, Unpacker};

#[derive(Serialize, Deserialize)]
pub(crate) struct PortableDirectory {
    /// By slot.
    pooled: Vec<PortableMailbox>,
    freed: Vec<u32>,
    /// The open ones, with their realms.
    hosted: Vec<(u32, PortableMailbox)>,
}

impl PortableDirectory {
    /// Whether each open mailbox has one child, and each free one none.
    fn is_consistent(&self, ready: &[PortableChild]) -> bool {
        let open = (0..).zip(&self.pooled).filter(|(_, mailbox)| mailbox.account.is_some());
        let open: Vec<Address> = open.map(|(slot, mailbox)| Address { slot, generation: mailbox.generation }).collect();
        let idle = (0..).zip(&self.pooled).filter_map(|(slot, mailbox)| Some((slot, mailbox.idle.as_ref()?.address())));
        let mut alive: Vec<Address> = ready.iter().map(PortableChild::address).collect();
        alive.extend(idle.clone().map(|(_, address)| address));
        alive.sort_unstable();
        let is_free = |&slot: &u32| {
            self.pooled.get(slot as usize).is_some_and(|it| it.account.is_none() && it.generation < u32::MAX)
        };
        alive == open
            && idle.clone().all(|(slot, address)| address.slot == slot)
            && self.freed.iter().all(is_free)
            && BTreeSet::from_iter(&self.freed).len() == self.freed.len()
    }
}

impl Directory {
    pub fn to_portable(&self, packer: &mut Packer) -> Result<PortableDirectory, Unportable> {
        let mut portable =
            PortableDirectory { pooled: Vec::new(), freed: self.vacancies.lock().freed.clone(), hosted: Vec::new() };
        for (slot, mailbox) in self.mailboxes() {
            let mailbox = mailbox.to_portable(packer)?;
            if slot & HOSTED == 0 {
                portable.pooled.push(mailbox);
            } else if mailbox.account.is_some() {
                portable.hosted.push((slot & !HOSTED, mailbox));
            }
        }
        Ok(portable)
    }

    /// Gives the children that are `ready` to run.
    #[expect(clippy::vec_box)]
    pub fn take_up(
        &self,
        portable: &PortableDirectory,
        ready: &[PortableChild],
        unpacker: &mut Unpacker,
    ) -> Result<Vec<Box<Child>>, Damaged> {
        require(portable.is_consistent(ready), "its actors and their mailboxes do not match")?;
        *self.vacancies.lock() = Vacancies { freed: portable.freed.clone(), made: portable.pooled.len() as u32 };
        for (slot, mailbox) in (0..).zip(&portable.pooled) {
            self.pooled.get_or_make(slot).take_up(mailbox, unpacker)?;
        }
        for (realm, mailbox) in &portable.hosted {
            // No realm is opened twice.
            let own = self.hosted.get(*realm).filter(|_| mailbox.idle.is_none() && mailbox.generation == 1);
            own.ok_or(Damaged("its mods are not its actors"))?.take_up(mailbox, unpacker)?;
        }
        ready.iter().map(|child| Child::from_portable(child, unpacker)).collect()
    }
}
