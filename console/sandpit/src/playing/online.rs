//! `play --host`, `play --sync-test` and `join`.

use crate::shop::{ask_to_grant, notice};
use clap::value_parser;
use pollster::block_on;
use sandpit_backstage::Backstage;
use sandpit_devices::input::SEATS;
use sandpit_online::{Caller, Door, Invitation, LONGEST_DELAY, Settings, SyncTest, Terms, Venue, Wish};
use sandpit_report::{Diagnostic, Severity};
use sandpit_session::{Company, Failure, Launch, RunOptions, Session, State};
use sandpit_shop::{Consent, Shop, shell_word};
use std::path::PathBuf;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Online")]
pub struct HostOptions {
    /// Let others join: on a port, at an address such as 127.0.0.1:7263, or through a matchbox server's ws:// or wss:// URL
    #[arg(long, value_name = "ADDRESS", conflicts_with = "replay")]
    host: Option<Venue>,
    /// How many seats there are, the host's included [default: 2]
    #[arg(long, value_name = "N", requires = "host", value_parser = value_parser!(u8).range(2..=SEATS as i64))]
    players: Option<u8>,
    /// Begin once this many have a seat; the others can join late [default: all]
    #[arg(long, value_name = "N", requires = "host", value_parser = value_parser!(u8).range(1..=SEATS as i64))]
    wait_for: Option<u8>,
    /// Frames from a press to its effect; more means fewer rollbacks [default: by the round trips]
    #[arg(long, value_name = "FRAMES", requires = "host", value_parser = value_parser!(u8).range(..=i64::from(LONGEST_DELAY)))]
    delay: Option<u8>,
    /// Roll every frame back and play it again, to find what would desync online
    #[arg(long, conflicts_with_all = ["host", "replay"])]
    sync_test: bool,
}

#[derive(clap::Args)]
pub struct Join {
    /// The invitation, as the host's console shows it
    #[arg(value_name = "ADDRESS")]
    invitation: Invitation,
    /// Only watch
    #[arg(long)]
    spectate: bool,
    /// Ask to be this player, as when coming back
    #[arg(long, value_name = "N", conflicts_with = "spectate", value_parser = value_parser!(u8).range(2..=SEATS as i64))]
    player: Option<u8>,
    /// Allow this to whichever of the host's packages needs it, for this one game; repeatable
    #[arg(long = "grant", value_name = "CAPABILITY")]
    grants: Vec<String>,
    /// Your own copy of a sealed game that is not installed
    #[arg(long, value_name = "CART|DIR")]
    game: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

impl HostOptions {
    pub fn start(self, shop: &Shop, launch: Launch) -> Result<Session, Failure> {
        if self.host.is_none() && !self.sync_test {
            return Session::start(launch);
        }
        let players = usize::from(self.players.unwrap_or(2));
        let wait_for = self.wait_for.map_or(players, usize::from);
        if wait_for > players {
            return Err(Failure::usage(Diagnostic::error(format!("--wait-for is more than the {players} players"))));
        }
        let settings = Settings::load(shop.home())?;
        // A guest that comes while the game is being built can wait inside.
        let door = self.host.map(|venue| block_on(Door::open(&venue, &settings))).transpose()?;
        let mut session = Session::start(Launch { company: Company::Host { hides_saves: false }, ..launch })?;
        session.wait_for_frames();
        match door {
            _ if matches!(session.state(), State::Crashed(_)) || !session.has_frames() => {}
            None => session.gather(|machine| Box::new(SyncTest::new(machine))),
            Some(door) => {
                let command = format!("sandpit join {}", shell_word(&door.invitation.to_string()));
                door.host(&mut session, shop, Terms { players, wait_for, delay: self.delay.or(settings.delay()) })?;
                notice(
                    Severity::Note,
                    format!("hosting {} for {players} players; they run: {command}", session.title()),
                );
            }
        }
        Ok(session)
    }
}

impl Join {
    pub fn start(self, backstage: &Backstage) -> Result<Session, Failure> {
        let shop = &backstage.shop;
        let RunOptions { seed, replay, load_state, args, .. } = &self.options;
        let hosts =
            [("--seed", seed.is_some()), ("--replay", replay.is_some()), ("--load-state", load_state.is_some())];
        if let Some((option, _)) =
            hosts.into_iter().chain([("$args", !args.is_empty())]).find(|(_, is_given)| *is_given)
        {
            return Err(Failure::usage(Diagnostic::error(format!(
                "a guest starts where the host is, so it takes no {option}"
            ))));
        }
        let caller = block_on(Caller::call(shop, &self.invitation, self.game.as_slice(), &mut |_, _| true))?;
        let entrants = &caller.visit.entrants;
        for about in entrants.iter().filter(|entrant| entrant.is_hosts).map(|entrant| &entrant.about) {
            notice(
                Severity::Note,
                format!("playing with the host's {} {}, which is not installed", about.name, about.version),
            );
        }
        let needs: Vec<_> =
            entrants.iter().map(|entrant| (entrant.about.name.as_str(), &entrant.missing[..])).collect();
        let all_missing = self.grants.is_empty() && ask_to_grant(shop, &needs);
        let consent = Consent { grants: self.grants, all_missing, ..Consent::default() };
        let wish = if self.spectate { Wish::Watch } else { Wish::Play(self.player.map(|player| player - 1)) };
        block_on(caller.enter(shop, &consent, wish, &mut |_, _| true))?
            .start(|lineup| backstage.launch(lineup, self.options))
    }
}
