//! `mod explain`: what a game opens to mods, and what its mods do with that.

use super::terminal::{print_table, say};
use crate::playing;
use sandpit_cart::{AssetKind, PackageId};
use sandpit_machine::{ModState, Openings, State};
use sandpit_session::{Launch, RunOptions, Session};
use sandpit_shop::{Explanation, Lineup, ModChoice, Result, Shop, Target};
use std::time::Duration;

/// How long a game may take to ask for its frames.
const PATIENCE: Duration = Duration::from_secs(5);
const LINE_LENGTH: usize = 68;

fn section(title: &str, rows: impl IntoIterator<Item = Vec<String>>) {
    let rows: Vec<_> = rows.into_iter().collect();
    say!("{title}:{}", if rows.is_empty() { " none" } else { "" });
    print_table("  ", rows);
}

fn lines(title: &str, lines: impl IntoIterator<Item = String>) {
    section(title, lines.into_iter().map(|line| vec![line]));
}

/// Puts names on lines that fit a terminal.
fn wrap<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() < LINE_LENGTH) {
            Some(line) => *line += &format!("  {name}"),
            None => lines.push(name.clone()),
        }
    }
    lines
}

/// Hooks are made by running code, so the game and its mods have their first turns, unseen and with no real saves.
fn openings(shop: &Shop, lineup: &Lineup) -> Result<Openings> {
    let options = RunOptions { headless: true, ..RunOptions::default() };
    let launch = playing::launch(shop, playing::lineup(&lineup.game, lineup.mods.clone())?, options);
    let session = Session::start(Launch { is_trial: true, is_quiet: true, ..launch });
    let mut session = session.map_err(super::from_session)?;
    session.wait_at_most(PATIENCE);
    let failed =
        session.mods().into_iter().filter(|status| lineup.mods.mods.iter().any(|loaded| loaded.name == status.name));
    let mut faults: Vec<_> = failed
        .filter_map(|status| if let ModState::Failed(report) = status.state { Some(*report) } else { None })
        .collect();
    faults.extend(if let State::Crashed(crash) = session.state() { Some(crash.report.clone()) } else { None });
    sandpit_report::eprint(&faults);
    Ok(session.openings())
}

pub fn explain(shop: &Shop, game: Target, choice: ModChoice) -> Result<()> {
    let Explanation { lineup, changes, api, disabled } = shop.explain(&game, &choice)?;
    let Openings { hooks, events, exposed } = openings(shop, &lineup)?;
    let (game, mods) = (lineup.game.cart.plan()?.root(), &lineup.mods);
    say!("{} {}{}", game.identity.name, game.version, api.map(|api| format!(", api {api}")).unwrap_or_default());
    let wrapped =
        |by: Vec<String>| if by.is_empty() { String::new() } else { format!("wrapped by {}", by.join(", then ")) };
    section("hooks", hooks.into_iter().map(|(name, by)| vec![name, wrapped(by)]));
    lines("events", wrap(&events));
    lines("exposed", wrap(&exposed));
    let own = lineup.game.cart.assets(PackageId::ROOT).map(|(name, kind)| (name.to_owned(), kind));
    let added = mods
        .mods
        .iter()
        .flat_map(|by| by.cart.assets(PackageId::ROOT).map(|(name, kind)| (format!("{}:{name}", by.name), kind)));
    let assets: Vec<_> = own.chain(added).collect();
    let of_kind = |kind: AssetKind| {
        let lines = wrap(assets.iter().filter(|(_, own)| *own == kind).map(|(name, _)| name));
        (0..).zip(lines).map(move |(at, line)| vec![if at == 0 { kind.name() } else { "" }.to_owned(), line])
    };
    section("assets", AssetKind::ALL.into_iter().flat_map(of_kind));

    let mut order = Vec::new();
    for (place, loaded) in (1..).zip(&mods.mods) {
        order.push(vec![format!("{place}."), loaded.name.clone(), loaded.cart.plan()?.root().version.clone()]);
    }
    section("load order", order);
    let changed = changes.into_iter().map(|change| {
        let asset = if change.owner == game.identity.name {
            change.asset
        } else {
            format!("{}:{}", change.owner, change.asset)
        };
        let edits: Vec<_> = change.edits.iter().map(|(action, by)| format!("{action} by {by}")).collect();
        vec![asset, change.kind.to_owned(), edits.join(", then ")]
    });
    section("changed assets", changed);
    lines("clashes", mods.clashes.clone());
    lines("left out", mods.left_out.iter().map(ToString::to_string));
    lines("disabled", wrap(&disabled));
    Ok(())
}
