//! `mod explain`: what a game opens to mods, and what its mods do with that.

use super::describing::{Described, wrap};
use super::terminal::{print_table, say};
use crate::playing;
use sandpit_cart::{AssetKind, PackageId, Profile};
use sandpit_machine::{ModState, Openings, State};
use sandpit_report::{Diagnostic, did_you_mean};
use sandpit_session::{RunOptions, Session};
use sandpit_shop::{Explanation, Lineup, ModChoice, Result, Shop, Target};
use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Duration;

/// How long a game may take to ask for its frames.
const PATIENCE: Duration = Duration::from_secs(5);

fn section(title: &str, rows: impl IntoIterator<Item = Vec<String>>) {
    let rows: Vec<_> = rows.into_iter().collect();
    say!("{title}:{}", if rows.is_empty() { " none" } else { "" });
    print_table("  ", rows);
}

fn lines(title: &str, lines: impl IntoIterator<Item = String>) {
    section(title, lines.into_iter().map(|line| vec![line]));
}

/// As in "painted by luna, then replaced by salt".
fn in_turn(deeds: &[(&str, String)]) -> String {
    Vec::from_iter(deeds.iter().map(|(deed, by)| format!("{deed} by {by}"))).join(", then ")
}

/// Hooks are made by running code, so the game and its mods have their first turns, with no real saves and no outside.
fn first_turns(shop: &Shop, lineup: &Lineup) -> Result<Session> {
    let options = RunOptions { headless: true, ..RunOptions::default() };
    let launch =
        playing::backstage_of(shop.clone()).unseen(playing::lineup(&lineup.game, lineup.mods.clone())?, options);
    let mut session = Session::start(launch).map_err(super::from_session)?;
    session.wait_at_most(PATIENCE);
    Ok(session)
}

/// Prints what failed, and says whether the game did so through a fault of its own.
fn report(session: &Session, failed: &BTreeMap<String, Diagnostic>) -> bool {
    sandpit_report::eprint(failed.values());
    let State::Crashed(crash) = session.state() else { return false };
    let needs_outside = session.plan().reaches_out() || !session.plan().providers.is_empty();
    let excuse = needs_outside.then(|| "the game ran cut off from the outside, which may be the cause".to_owned());
    sandpit_report::eprint([&excuse.into_iter().fold(crash.report.clone(), Diagnostic::note)]);
    !needs_outside
}

/// `inside` asks for the functions of one file, or if it is empty of all.
pub fn explain(shop: &Shop, game: Target, choice: ModChoice, inside: Option<&str>) -> Result<ExitCode> {
    let Explanation { lineup, changes, reached, allows_inside, manual, api, disabled } =
        shop.builds().explain(&game, &choice)?;
    if let Some(file) = inside.filter(|file| !file.is_empty() && manual.files.iter().all(|known| known.name != *file)) {
        let nearest = did_you_mean(file, manual.files.iter().map(|known| &known.name));
        return Err(Diagnostic::error(format!("the game has no file `{file}`")).maybe_help(nearest).into());
    }
    let mut session = first_turns(shop, &lineup)?;
    let failed = session.mods().into_iter().filter_map(|status| match status.state {
        ModState::Failed(report) if lineup.mods.mods.iter().any(|loaded| loaded.name == status.name) => {
            Some((status.name, *report))
        }
        _ => None,
    });
    let failed: BTreeMap<_, _> = failed.collect();
    let has_crashed = report(&session, &failed);
    let Openings { hooks, events, exposed, .. } = session.openings();
    let game = lineup.game.cart.plan()?.root();
    let mods = &lineup.mods;
    say!("{} {}{}", game.identity.name, game.version, api.map(|api| format!(", api {api}")).unwrap_or_default());
    if lineup.game.cart.profile() == Profile::Sealed {
        say!("{} is sealed, and takes no mods", game.identity.name);
        lines("left out", mods.left_out.iter().map(ToString::to_string));
        return Ok(ExitCode::SUCCESS);
    }
    let wrapped =
        |by: Vec<String>| if by.is_empty() { String::new() } else { format!("wrapped by {}", by.join(", then ")) };
    let mut described = Described::new(&manual);
    described.section("hooks", &manual.hooks, hooks.into_iter().map(|(name, by)| (name, wrapped(by))));
    described.section("events", &manual.events, events.into_iter().map(|name| (name, String::new())));
    described.section("exposed", &manual.exposed, exposed.into_iter().map(|name| (name, String::new())));
    if allows_inside {
        described.inside(inside, reached.iter().map(|it| (it.name.as_str(), in_turn(&it.deeds))).collect());
    } else {
        say!("inside: the game does not allow $inside");
    }
    described.records();
    let own = lineup.game.cart.assets(PackageId::ROOT).map(|(name, kind)| (name.to_owned(), kind));
    let added = mods
        .mods
        .iter()
        .flat_map(|by| by.cart.assets(PackageId::ROOT).map(|(name, kind)| (format!("{}:{name}", by.name), kind)));
    let assets: Vec<_> = own.chain(added).collect();
    let of_kind = |kind: AssetKind| {
        let lines = wrap(assets.iter().filter(|(_, own)| *own == kind).map(|(name, _)| name), "  ");
        (0..).zip(lines).map(move |(at, line)| vec![if at == 0 { kind.name() } else { "" }.to_owned(), line])
    };
    section("assets", AssetKind::ALL.into_iter().flat_map(of_kind));

    let mut order = Vec::new();
    for (place, loaded) in (1..).zip(&mods.mods) {
        let fate = if failed.contains_key(&loaded.name) { "failed in its first turn" } else { "" };
        let version = loaded.cart.plan()?.root().version.clone();
        order.push(vec![format!("{place}."), loaded.name.clone(), version, fate.to_owned()]);
    }
    section("load order", order);
    let changed = changes.into_iter().map(|change| {
        let asset = if change.owner == game.identity.name {
            change.asset
        } else {
            format!("{}:{}", change.owner, change.asset)
        };
        vec![asset, change.kind.to_owned(), in_turn(&change.edits)]
    });
    section("changed assets", changed);
    lines("clashes", mods.clashes.clone());
    lines("left out", mods.left_out.iter().map(ToString::to_string));
    lines("disabled", wrap(&disabled, "  "));
    Ok(if has_crashed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
