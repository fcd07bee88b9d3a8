//! What a set of mods does inside its game, together: the pools that it needs, and where the mods clash.

use super::Interior;
use crate::Shop;
use crate::mods::Party;
use sandpit_cart::{OpenedFile, OpenedFiles};
use sandpit_compiler::{Opening, Wish};
use std::collections::BTreeMap;

/// Something in a game, and what mods do with it.
#[derive(Clone, Debug)]
pub struct Reached {
    /// As in `rules/foes:strike`, or a file alone.
    pub name: String,
    /// In load order, as in `("wrapped", "glass-cannon")`.
    pub deeds: Vec<(&'static str, String)>,
}

/// By file and name, each mod that wishes for more than to read it, in load order.
fn wishes<'p>(mods: &[&'p Party]) -> BTreeMap<(&'p str, &'p str), Vec<(Wish, &'p str)>> {
    let mut wishes = BTreeMap::<_, Vec<_>>::new();
    for party in mods {
        for named in party.visit.named.iter().filter(|named| named.wish != Wish::Read) {
            wishes.entry((&*named.file, &*named.name)).or_default().push((named.wish, &*party.manifest.name));
        }
    }
    wishes
}

/// Compiles again each file that these mods name. It fails with the mods, by their places, that name one which will not.
pub fn open(shop: &Shop, game: &Interior, mods: &[&Party]) -> Result<OpenedFiles, Vec<(usize, String)>> {
    let mut openings = BTreeMap::<&str, Opening>::new();
    for named in mods.iter().flat_map(|party| &party.visit.named) {
        let opening = openings.entry(&named.file).or_default();
        match named.wish {
            Wish::Wrap | Wish::Replace => _ = opening.hooks.insert(named.name.clone()),
            Wish::View | Wish::Read | Wish::Assign => opening.is_viewed = true,
        }
    }
    let mut opened = OpenedFiles::new();
    for (name, opening) in openings {
        let Some(file) = game.files.get(name) else { continue };
        let path = &file.listed.path;
        let opening = Opening { file: name.to_owned(), ..opening };
        let shadowed = Vec::from_iter(file.listed.shadowed.iter().map(String::as_str));
        let options = shop.compiler_options(path, &shadowed);
        let compiled = sandpit_compiler::compile_opened(path, file.text(), &options, &opening);
        let Some(pool) = compiled.pool else {
            let cause = compiled.diagnostics.first().map_or("", |error| &error.message);
            let names_it = |at: &usize| mods[*at].visit.named.iter().any(|named| named.file == name);
            return Err((0..mods.len())
                .filter(names_it)
                .map(|at| (at, format!("`{name}` cannot be opened: {cause}")))
                .collect());
        };
        let Opening { hooks, is_viewed, .. } = opening;
        opened.insert((file.listed.package, path.clone()), OpenedFile { pool: pool.into(), hooks, is_viewed });
    }
    Ok(opened)
}

/// Wrappers stack, so mods clash only where one cuts an earlier one off, or two assign one variable.
pub fn clashes(mods: &[&Party]) -> Vec<String> {
    let mut clashes = Vec::new();
    for ((file, name), wishes) in wishes(mods) {
        for (deed, outdone, outcome) in [
            (Wish::Replace, &[Wish::Wrap, Wish::Replace][..], "whose wrapper of it then never runs"),
            (Wish::Assign, &[Wish::Assign], "which assigns it too"),
        ] {
            let Some(last) = wishes.iter().rposition(|&(wish, _)| wish == deed) else { continue };
            let winner = wishes[last].1;
            let losers = wishes[..last].iter().filter(|(wish, loser)| outdone.contains(wish) && *loser != winner);
            let verb = if deed == Wish::Replace { "replaces" } else { "assigns" };
            clashes.extend(losers.map(|(_, loser)| format!("{winner} {verb} {file}:{name} after {loser}, {outcome}")));
        }
    }
    clashes.dedup();
    clashes
}

pub fn reached(mods: &[&Party]) -> Vec<Reached> {
    let deed = |(wish, by): (Wish, &str)| {
        let verb = match wish {
            Wish::Wrap => "wrapped",
            Wish::Replace => "replaced",
            Wish::View | Wish::Read => "viewed",
            Wish::Assign => "assigned",
        };
        (verb, by.to_owned())
    };
    let all = wishes(mods).into_iter().map(|((file, name), wishes)| Reached {
        name: if name.is_empty() { file.to_owned() } else { format!("{file}:{name}") },
        deeds: wishes.into_iter().map(deed).collect(),
    });
    all.collect()
}
