//! Opening a game to guests.

use crate::address::{Invitation, Venue};
use crate::settings::Settings;
use sandpit_netplay::{Host, HostKey, Hosting, Link};
use sandpit_powers::failure;
use sandpit_report::Diagnostic;
use sandpit_session::{Failure, Session};
use sandpit_shop::Shop;

#[derive(Clone, Copy)]
pub struct Terms {
    pub players: usize,
    /// The game begins once this many have a seat.
    pub wait_for: usize,
    pub delay: Option<u8>,
}

/// A room that guests can come to. They are greeted once it has a game.
pub struct Door {
    link: Box<dyn Link>,
    key: HostKey,
    pub invitation: Invitation,
}

impl Door {
    pub async fn open(venue: &Venue, settings: &Settings) -> Result<Door, Diagnostic> {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|cause| Diagnostic::error(format!("cannot choose a secret: {cause}")))?;
        let key = HostKey::new(random);
        let (link, invitation) = match venue {
            #[cfg(target_family = "wasm")]
            Venue::Console(_) => return Err(Diagnostic::error("a browser can host only through a matchbox server")),
            #[cfg(not(target_family = "wasm"))]
            Venue::Console(address) => {
                let listening = crate::server::listen(*address, key.secret())?;
                (crate::transport::open(Some(listening.server), &listening.for_host, settings)?, listening.for_guests)
            }
            Venue::Server(url) => {
                let invitation = Invitation::new(url, Some(key.secret()));
                (crate::enter_room(&invitation, settings).await?, invitation)
            }
        };
        Ok(Door { link, key, invitation })
    }

    pub fn host(self, session: &mut Session, shop: &Shop, terms: Terms) -> Result<(), Failure> {
        session.must_be_shareable()?;
        let spread = shop.gatherings().spread(session.lineup().carts(), &session.places()).map_err(failure)?;
        session.become_host()?;
        let Terms { players, wait_for, delay } = terms;
        let invitation = self.invitation.to_string();
        let key = self.key;
        let hosting = Hosting { players, wait_for, delay, invitation, key, bill: spread.bill, carts: spread.carts };
        session.gather(|machine| Box::new(Host::new(self.link, hosting, machine)));
        Ok(())
    }
}
