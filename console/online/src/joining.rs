//! Joining a game, in steps between which the player may be asked. Each waits for the host, so a window makes it a job.

use crate::address::Invitation;
use crate::settings::Settings;
use sandpit_cart::Hash;
use sandpit_machine::together::{Outset, must_be_shareable};
use sandpit_machine::{Builds, Lineup};
use sandpit_netplay::{Arrival, Guest, Wish};
use sandpit_powers::failure;
use sandpit_report::Diagnostic;
use sandpit_session::{Company, Failure, Launch, REFUSED, Session};
use sandpit_shop::{Consent, Shop, Visit};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// For each answer of the host's.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(5);

/// It is told what is being waited for, and how far that has come if that is known. It says whether to go on.
pub type Patience<'a> = dyn FnMut(&str, Option<f32>) -> bool + Send + 'a;

/// A guest that has the host's packages, and has built none of them.
pub struct Caller {
    arrival: Arrival,
    builds: Builds,
    pub visit: Visit,
}

/// A guest that has all it needs to start.
pub struct Admitted {
    arrival: Arrival,
    lineup: Lineup,
    outset: Outset,
}

/// `None` if the answer has not come in time.
async fn wait<T>(
    mut goes_on: impl FnMut() -> bool,
    mut look: impl FnMut() -> Result<Option<T>, Diagnostic>,
) -> Result<Option<T>, Diagnostic> {
    let began = Instant::now();
    while began.elapsed() < LONGEST_WAIT {
        if let Some(answer) = look()? {
            return Ok(Some(answer));
        } else if !goes_on() {
            return Err(Diagnostic::error("joining was given up"));
        }
        if sandpit_page::IN_BROWSER {
            sandpit_page::next_turn().await;
        } else {
            std::thread::sleep(TIME_BETWEEN_LOOKS);
        }
    }
    Ok(None)
}

fn silence() -> Diagnostic {
    Diagnostic::error("the host has stopped answering")
}

async fn fetch(
    arrival: &mut Arrival,
    name: &str,
    cart: Hash,
    size: u64,
    patience: &mut Patience<'_>,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let errand = format!("Fetching {name}…");
    while (bytes.len() as u64) < size {
        arrival.ask_for_piece(cart, bytes.len());
        let part = bytes.len() as f32 / size as f32;
        bytes.extend(wait(|| patience(&errand, Some(part)), || arrival.piece()).await?.ok_or_else(silence)?);
    }
    Ok(bytes)
}

impl Caller {
    /// `places` may hold packages that the console has not installed.
    pub async fn call(
        shop: &Shop,
        invitation: &Invitation,
        places: &[PathBuf],
        patience: &mut Patience<'_>,
    ) -> Result<Caller, Failure> {
        let link = crate::enter_room(invitation, &Settings::load(shop.home())?).await?;
        let mut arrival = Arrival::new(link, invitation.secret.clone());
        let welcome =
            wait(|| patience("Looking for the host…", None), || arrival.welcome()).await?.ok_or_else(|| {
                let error = Diagnostic::error(format!("no host has answered at {}", invitation.address()));
                error.help("between two networks, both consoles need a STUN or TURN server in online.toml")
            })?;
        let (_hold, lacking) = shop.gatherings().lacking(&welcome.bill, places).map_err(failure)?;
        for cart in lacking {
            let bytes = fetch(&mut arrival, &cart.name, cart.hash, cart.size, patience).await?;
            shop.gatherings().take_in(&cart, &bytes).map_err(failure)?;
        }
        let visit = shop.gatherings().visit(&welcome.bill, places).map_err(failure)?;
        for entrant in &visit.entrants {
            let shareable = must_be_shareable(&entrant.about.name, &entrant.claims, &entrant.providers);
            shareable.map_err(|error| Failure { status: REFUSED, diagnostics: vec![error] })?;
        }
        Ok(Caller { arrival, builds: welcome.builds, visit })
    }

    pub async fn enter(
        mut self,
        shop: &Shop,
        consent: &Consent,
        wish: Wish,
        patience: &mut Patience<'_>,
    ) -> Result<Admitted, Failure> {
        let (game, mods) = shop.gatherings().build(&self.visit, consent).map_err(failure)?;
        let lineup = sandpit_powers::lineup(&game, mods)?;
        let differences = self.builds.differences(&lineup);
        if !differences.is_empty() {
            let error = Diagnostic::error("the host's game does not come out the same when it is built here");
            let causes = differences.into_iter().chain(lineup.mods.left_out.iter().map(ToString::to_string));
            return Err(causes.fold(error, Diagnostic::note).help("both need the same version of Sandpit").into());
        }
        self.arrival.ask_for_outset(wish);
        let outset = wait(|| patience("Catching up with the game…", None), || self.arrival.outset()).await?;
        Ok(Admitted { arrival: self.arrival, lineup, outset: outset.ok_or_else(silence)? })
    }
}

impl Admitted {
    /// `launch` makes one for the lineup.
    pub fn start(self, launch: impl FnOnce(Lineup) -> Launch) -> Result<Session, Failure> {
        let mut session =
            Session::start(Launch { company: Company::Guest(self.outset.into()), ..launch(self.lineup) })?;
        session.gather(|machine| Box::new(Guest::new(self.arrival, machine)));
        Ok(session)
    }
}
