//! What the game and its mods expose to each other.

use super::Stage;
use sandpit_vm::{Cx, Handle, Record, Result, Root, Text, Value, membrane};

pub(super) fn list<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Vec<Value<'v>>> {
    let realms = Stage::of(cx, "$mods")?.realms.clone();
    cx.charge(50 * realms.len())?;
    let mut ranked: Vec<_> = realms.iter().filter_map(|(name, &realm)| Some((cx.rank(realm)?, name))).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, name)| Ok(Text::new(cx, name)?.into())).collect()
}

fn root_of(cx: &mut Cx, realm: u32) -> Result<Option<Root>> {
    Ok(cx.host::<Stage>()?.seats.get(&realm).map(|seat| seat.exposed))
}

pub(super) fn exposed<'v>(cx: &mut Cx<'v>) -> Result<Option<Value<'v>>> {
    let view = root_of(cx, cx.realm())?.and_then(|root| cx.rooted(root).as_view());
    Ok(view.map(|view| view.target()))
}

pub(super) fn expose<'v>(cx: &mut Cx<'v>, members: Value<'v>) -> Result<()> {
    if let Some(root) = root_of(cx, cx.realm())? {
        let kept = membrane::expose(cx, cx.realm(), members)?;
        cx.set_root(root, kept);
    }
    Ok(())
}

pub(super) fn api<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Option<Value<'v>>> {
    Stage::of(cx, "$game")?;
    view_of_exposed(cx, 0)
}

pub(super) fn other_mod<'v>(cx: &mut Cx<'v>, _: Handle, name: Text<'v>) -> Result<Option<Value<'v>>> {
    let own = cx.realm();
    let name = name.as_str();
    let stage = Stage::of(cx, "$game")?;
    let is_declared = stage.seats.get(&own).is_some_and(|seat| seat.dependencies.iter().any(|known| known == name));
    match stage.realms.get(name).copied().filter(|&realm| cx.rank(realm).is_some()) {
        Some(realm) if is_declared => view_of_exposed(cx, realm),
        Some(_) => {
            let message =
                format!("$game.mod gives null for {name}: name it under `requires` or `optional` in pit.toml");
            super::stage::warn_here(cx, &message).map(|()| None)
        }
        None => Ok(None),
    }
}

fn view_of_exposed<'v>(cx: &mut Cx<'v>, realm: u32) -> Result<Option<Value<'v>>> {
    let Some(root) = root_of(cx, realm)? else { return Ok(None) };
    if cx.rooted(root).is_null() {
        let nothing_yet = Record::new(cx).into();
        let kept = membrane::expose(cx, realm, nothing_yet)?;
        cx.set_root(root, kept);
    }
    Ok(Some(cx.rooted(root)))
}
