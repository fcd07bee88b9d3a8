//! Where a link to the console in a browser leads. Whoever wrote the link is a stranger, so all but playing asks first.

use crate::Launcher;
use crate::install::Install;
use sandpit_window::Stage;
use sandpit_window::menus::{Confirm, Message};
use std::path::Path;

impl Launcher {
    /// Starts an installed or bundled game.
    pub fn play(&self, stage: &mut Stage, name: &str) {
        if stage.session().is_some_and(|session| crate::game_name(session) == name) {
            return stage.resume();
        }
        // A name that is no package's would be taken for a path.
        if crate::installed(&self.shop, stage).iter().all(|it| it.about.name != name) {
            return stage.notices.say(format!("{name} is not installed"));
        }
        stage.put_game_away();
        match self.games.start(name) {
            Ok(session) => stage.play(session),
            Err(reports) => {
                stage.leave();
                stage.open(Message { title: format!("{name} cannot start"), reports });
            }
        }
    }

    pub fn offer_cart(&self, stage: &mut Stage, cart: &Path) {
        stage.open(Install::to_play(self, &cart.to_string_lossy()));
    }

    pub fn offer_download(&self, stage: &mut Stage, address: &str) {
        let explanation =
            format!("{address}\n\nThe console will contact that site. You see what it is before it is installed.");
        let (launcher, address) = (self.clone(), address.to_owned());
        let fetch = move |stage: &mut Stage| stage.open(Install::to_play(&launcher, &address));
        stage.open(Confirm::new("Fetch this?".into(), &explanation, "Fetch", fetch));
    }

    #[cfg(feature = "online")]
    pub fn offer_invitation(&self, stage: &mut Stage, invitation: &str) {
        self.last_invitation.replace(invitation.into());
        stage.open(crate::online::ask_for_invitation(self));
    }
}
