//! A mailbox as a state file holds it.

use std::sync::atomic::Ordering::Relaxed;

use sandpit_vm::portable::{Damaged, Unportable, require};
use serde::{Deserialize, Serialize};

use super::{Extras, Inside, Mailbox};
use crate::child::{Child, PortableChild};
use crate::directory::Address;
use crate::mail::Mail;
use crate::portable::{Packer, Unpacker};

#[derive(Serialize, Deserialize)]
pub(crate) struct PortableMailbox {
    pub generation: u32,
    /// Present while it serves an actor.
    pub account: Option<usize>,
    /// In the order in which it came.
    mail: Vec<Mail>,
    children: Vec<Address>,
    coupled: Vec<Address>,
    is_doomed: bool,
    pub idle: Option<PortableChild>,
}

impl Mailbox {
    pub fn to_portable(&self, packer: &mut Packer) -> Result<PortableMailbox, Unportable> {
        let mut inside = self.inside.lock();
        let extras = inside.extras.as_deref();
        Ok(PortableMailbox {
            generation: inside.generation,
            account: inside.account.as_ref().filter(|_| inside.is_open).map(|account| packer.account(account)),
            mail: inside.all_mail().cloned().collect(),
            children: extras.iter().flat_map(|extras| &extras.children).copied().collect(),
            coupled: extras.iter().flat_map(|extras| &extras.coupled).copied().collect(),
            is_doomed: self.is_doomed(),
            idle: inside.idle.as_mut().map(|child| child.pack(packer)).transpose()?,
        })
    }

    pub fn take_up(&self, portable: &PortableMailbox, unpacker: &mut Unpacker) -> Result<(), Damaged> {
        require(portable.account.is_some() || portable.mail.is_empty(), "a closed mailbox has mail")?;
        let idle = portable.idle.as_ref().map(|child| Child::from_portable(child, unpacker)).transpose()?;
        let mut mail: std::collections::VecDeque<_> = portable.mail.iter().map(|mail| unpacker.mail(mail)).collect();
        let bytes = mail.iter().map(Mail::weight).sum();
        // All that waits beside an idle child came before it had a receiver.
        let held = if idle.is_some() { std::mem::take(&mut mail) } else { Default::default() };
        let children = portable.children.iter().copied().collect();
        let extras = Extras { held, children, coupled: portable.coupled.iter().copied().collect() };
        let has_extras = !(extras.held.is_empty() && extras.children.is_empty() && extras.coupled.is_empty());
        let mut inside = self.inside.lock();
        *inside = Inside {
            generation: portable.generation,
            is_open: portable.account.is_some(),
            account: portable.account.map(|number| unpacker.account(number)).transpose()?,
            events: mail,
            bytes,
            charge: Default::default(),
            idle,
            extras: has_extras.then(|| Box::new(extras)),
        };
        self.is_doomed.store(portable.is_doomed, Relaxed);
        self.publish(&mut inside);
        Ok(())
    }
}
