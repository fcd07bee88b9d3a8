//! Shows what installing would mean, asks about it once, and does it.

use super::terminal::{confirm, is_attended, notice, print_table, say, words};
use sandpit_report::{Diagnostic, Severity};
use sandpit_shop::{Answer, Consent, Move, Offer, Query, Request, Result, Shop, Step, shell_word};

/// `way_out` is the help for when there is no solution.
pub fn obtain(shop: &Shop, requests: &[Request], alone: bool, way_out: &str) -> Result<Offer> {
    match shop.installer().offer(requests, alone)? {
        Answer::Offer(offer) => Ok(*offer),
        Answer::NoSolution(why) => Err(why.help(way_out).into()),
        Answer::Index(index, wares) => {
            super::searching::print_wares(&wares, &Query::default(), &shop.catalog().situation());
            let address = &index.location;
            let error = Diagnostic::error(format!("{address} is an index, so name what to install from it"))
                .help(format!("sandpit install {}", shell_word(&format!("{address}#NAME"))))
                .note(format!("to keep it: sandpit mount add NAME {} --allow locators", shell_word(address)));
            Err(error.into())
        }
    }
}

pub fn describe(offer: &Offer) {
    offer.steps.iter().for_each(describe_step);
    if let Some(set) = offer.set.as_ref().filter(|set| !set.switched_off.is_empty()) {
        say!("disable {}", set.switched_off.join(", "));
    }
    offer.held_back.iter().for_each(|held| say!("{held}"));
    offer.remarks.iter().for_each(|remark| notice(Severity::Warning, remark));
}

fn describe_step(step: &Step) {
    let about = &step.about;
    let kind = about.game.as_ref().map_or("a game".to_owned(), |game| format!("a mod of {game}"));
    let before = step.before.as_ref().filter(|_| step.kind != Move::Keep);
    let was = before.map(|old| format!(" (was {})", old.version)).unwrap_or_default();
    let cause = step.needed_by.as_ref().map(|other| format!(", for {other}")).unwrap_or_default();
    say!("{} {} {}{was}: {}, {kind}{cause}", step.verb(), about.name, about.version, about.title);
    let lists = [
        ("new claims", &step.new_claims),
        ("native providers", &step.providers),
        ("its author lists", &about.capabilities),
        ("needs granting", &step.missing),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| (name, words(list)));
    let rows = [("origin", about.origin.clone()), ("claims", words(&step.claims))].into_iter().chain(lists);
    let rows = rows.chain(step.pin().map(|pin| ("pinned at", pin)));
    print_table("  ", rows.map(|(name, value)| vec![name.to_owned(), value]));
    sandpit_report::eprint(&step.warnings);
}

/// Installs. At a terminal, first asks about whatever the command line did not settle.
pub fn accept(shop: &Shop, offer: &Offer, mut consent: Consent) -> Result<()> {
    if is_attended() && (consent.replace || !offer.replaces()) && !ask(shop, offer, &mut consent) {
        say!("nothing was changed");
        return Ok(());
    }
    shop.installer().install(offer, &consent)?;
    for step in &offer.steps {
        let name = &step.about.name;
        match (step.kind, step.is_enabled_by_this) {
            (Move::Install | Move::Replace, true) => say!("installed and enabled {name}"),
            (Move::Keep, true) => say!("enabled {name}"),
            (Move::Keep, false) if !step.missing.is_empty() => say!("granted {name} {}", words(&step.missing)),
            (Move::Keep, false) if offer.set.is_some() || offer.steps.len() > 1 => {}
            (Move::Keep, false) => say!("{name} is installed already"),
            (Move::Install | Move::Replace, false) => say!("installed {name}"),
            (Move::Upgrade | Move::Reinstall, _) => say!("updated {name}"),
            (Move::Downgrade, _) => say!("downgraded {name}"),
        }
        if let Some(id) = step.earlier_saves.as_ref().filter(|_| !consent.move_saves) {
            notice(
                Severity::Note,
                format!("another {name} has saves here; to move them to this one: sandpit saves move {id} {name}"),
            );
        }
    }
    offer.set.iter().for_each(|set| say!("{} now uses the set {}", set.game, set.name));
    Ok(())
}

/// False if the player would rather not go on. Grants that are withheld are for the gate to report.
fn ask(shop: &Shop, offer: &Offer, consent: &mut Consent) -> bool {
    let names = |wanted: fn(&&Step) -> bool| {
        offer.steps.iter().filter(wanted).map(|step| step.about.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let others = names(|step| step.needed_by.is_some() && matches!(step.kind, Move::Upgrade | Move::Downgrade));
    if consent.grants.is_empty() && offer.needs_grants() {
        let needs: Vec<_> = offer.steps.iter().map(|step| (step.about.name.as_str(), &step.missing[..])).collect();
        consent.all_missing = ask_to_grant(shop, &needs);
        if !consent.all_missing {
            return true;
        }
    } else if !others.is_empty() && !confirm(&format!("Change the version of {others} too?")) {
        return false;
    }
    let heirs = names(|step| step.earlier_saves.is_some());
    if !heirs.is_empty() && !consent.move_saves {
        consent.move_saves = confirm(&format!("Another {heirs} has saves here. Move them to this one?"));
    }
    true
}

/// Says in plain words what each package lacks, and asks once. With nobody to ask, or nothing to ask for, it is no.
pub fn ask_to_grant(shop: &Shop, needs: &[(&str, &[String])]) -> bool {
    let needy: Vec<_> = needs.iter().filter(|(_, missing)| !missing.is_empty()).map(|&(name, _)| name).collect();
    if needy.is_empty() || !is_attended() {
        return false;
    }
    for (name, missing) in needs {
        let who = if needs.len() == 1 { "it" } else { name };
        for grant in *missing {
            let meaning = sandpit_shop::plain_words(&shop.permissions().in_effect(grant)).unwrap_or_default();
            say!("  {grant} lets {who} {meaning}");
        }
    }
    confirm(&format!("Grant this to {}?", needy.join(", ")))
}
