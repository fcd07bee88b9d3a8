//! Where a link to the console in a browser leads. Whoever wrote the link is a stranger, so all but playing asks first.

use crate::Launcher;
use crate::detail::Detail;
use crate::install::Install;
use sandpit_session::Slot;
use sandpit_shop::Installed;
use sandpit_window::Stage;
use sandpit_window::menus::{Confirm, Message};
use std::path::Path;

impl Launcher {
    /// Starts an installed or bundled game, or shows its page if there is a play to go on from.
    pub fn play(&self, stage: &mut Stage, name: &str) {
        let Some(game) = crate::installed(&self.shop, stage).into_iter().find(|it| it.about.name == name) else {
            return stage.notices.say(format!("{name} is not installed"));
        };
        match stage.session() {
            None => self.begin(stage, &game),
            Some(session) if crate::game_name(session) == name => stage.resume(),
            Some(session) => {
                let launcher = self.clone();
                let question = format!("Leave {}?", session.title());
                let leave = move |stage: &mut Stage| launcher.begin(stage, &game);
                stage.open(Confirm::new(question, "The link leads to another game.", "Leave", leave));
            }
        }
    }

    fn begin(&self, stage: &mut Stage, game: &Installed) {
        stage.put_game_away();
        if Slot::Continue.path(stage.home(), &game.about.identity()).exists() {
            stage.leave();
            return stage.open(Detail::new(self.clone(), game.clone()));
        }
        match self.games.start(&game.about.name) {
            Ok(session) => stage.play(session),
            Err(reports) => {
                stage.leave();
                stage.open(Message { title: format!("{} cannot start", game.about.title), reports });
            }
        }
    }

    /// Only a signed cart has an origin that no other link can claim.
    pub fn offer_cart(&self, stage: &mut Stage, cart: &Path) {
        match self.shop.publishing().verify(cart) {
            Ok(_) => stage.open(Install::to_play(self, &cart.to_string_lossy())),
            Err(failure) => {
                stage.open(Message { title: "This link cannot be opened".into(), reports: failure.diagnostics })
            }
        }
    }

    pub fn offer_download(&self, stage: &mut Stage, address: &str) {
        let explanation =
            format!("{address}\n\nThe console will contact that site. You see what it is before it is installed.");
        let launcher = self.clone();
        let address = address.to_owned();
        let fetch = move |stage: &mut Stage| stage.open(Install::to_play(&launcher, &address));
        stage.open(Confirm::new("Fetch this?".into(), &explanation, "Fetch", fetch));
    }

    #[cfg(feature = "online")]
    pub fn offer_invitation(&self, stage: &mut Stage, invitation: &str) {
        self.last_invitation.replace(invitation.into());
        stage.open(crate::online::ask_for_invitation(self));
    }
}
