//! `$save`. A turn's changes lie over the committed save until the turn ends.

use std::collections::BTreeSet;
use std::sync::Arc;

use sandpit_vm::kernel::{Kind, Mark, Rights};
use sandpit_vm::{Continuation, Cx, ErrorKind, Function, Handle, IntoValue, Result, Text, Value};

use super::{Changes, SAVE_LIMIT, Save, encoding};
use crate::Devices;
use crate::packages::Caller;

/// What each key counts for beyond its bytes, so that the limit also bounds memory.
const ENTRY_OVERHEAD: usize = 32;

#[derive(Clone)]
pub struct OpenSave {
    owner: Arc<str>,
    /// Shared with snapshots until it changes.
    committed: Arc<Save>,
    committed_size: usize,
    changes: Changes,
    /// With the changes.
    size: usize,
}

fn size_of_entry(key: &str, value: Option<&Arc<[u8]>>) -> usize {
    value.map_or(0, |value| ENTRY_OVERHEAD + key.len() + value.len())
}

impl OpenSave {
    pub fn new(owner: String, save: Save) -> OpenSave {
        let size = save.entries.iter().map(|(key, value)| size_of_entry(key, Some(value))).sum();
        OpenSave {
            owner: owner.into(),
            committed: save.into(),
            committed_size: size,
            changes: Changes::default(),
            size,
        }
    }

    pub fn committed(&self) -> (String, Save) {
        (self.owner.to_string(), Save::clone(&self.committed))
    }

    pub fn commit(&mut self) -> Option<(String, Changes)> {
        if self.changes == Changes::default() {
            return None;
        }
        Arc::make_mut(&mut self.committed).apply(&self.changes);
        self.committed_size = self.size;
        Some((self.owner.to_string(), std::mem::take(&mut self.changes)))
    }

    pub fn abort(&mut self) {
        (self.changes, self.size) = (Changes::default(), self.committed_size);
    }

    fn get(&self, key: &str) -> Option<&Arc<[u8]>> {
        self.changes.entries.get(key).map_or_else(|| self.committed.entries.get(key), Option::as_ref)
    }

    /// Says no if the save would be too large. Saving what is already there is no change.
    fn put(&mut self, key: &str, value: Option<Arc<[u8]>>, mark: Mark) -> bool {
        let size = self.size - size_of_entry(key, self.get(key)) + size_of_entry(key, value.as_ref());
        if size > SAVE_LIMIT.max(self.size) {
            return false;
        }
        self.size = size;
        if self.committed.entries.get(key) == value.as_ref() {
            self.changes.entries.remove(key);
        } else {
            self.changes.entries.insert(key.into(), value);
        }
        self.add_mark(mark);
        true
    }

    fn add_mark(&mut self, mark: Mark) {
        self.changes.mark |= mark.bits() & !self.committed.mark;
    }
}

fn save_of<'c>(cx: &'c mut Cx, realm: u32) -> Result<&'c mut OpenSave> {
    let saves = &mut cx.host::<Devices>()?.saves;
    Ok(saves.get_mut(&realm).expect("a save is added with each realm, and never removed"))
}

/// The caller's save. Even a write tells something of what it holds, so every use passes its mark to the heap.
fn open<'c>(cx: &'c mut Cx, this: Handle, right: Rights) -> Result<&'c mut OpenSave> {
    cx.invoke(this, Kind::Save, right)?;
    let realm = Caller::of(cx, this)?.realm;
    let mark = save_of(cx, realm)?.committed.mark;
    cx.add_mark(Mark::from_bits(mark));
    save_of(cx, realm)
}

pub fn get<'v>(cx: &mut Cx<'v>, this: Handle, key: Text<'v>) -> Result<Value<'v>> {
    cx.charge(key.steps())?;
    open(cx, this, Rights::READ)?
        .get(key.as_str())
        .cloned()
        .map_or(Ok(Value::NULL), |bytes| encoding::decode(cx, &bytes))
}

pub fn set<'v>(cx: &mut Cx<'v>, this: Handle, key: Text<'v>, data: Value<'v>) -> Result<()> {
    let bytes = encoding::encode(cx, data)?;
    put(cx, this, key, Some(bytes.into()))
}

pub fn remove(cx: &mut Cx, this: Handle, key: Text) -> Result<()> {
    put(cx, this, key, None)
}

fn put(cx: &mut Cx, this: Handle, key: Text, value: Option<Arc<[u8]>>) -> Result<()> {
    cx.charge(key.steps())?;
    let mark = cx.mark();
    let right = if value.is_some() { Rights::WRITE } else { Rights::REMOVE };
    if open(cx, this, right)?.put(key.as_str(), value, mark) { Ok(()) } else { Err(encoding::too_large(cx)) }
}

pub fn keys<'v>(cx: &mut Cx<'v>, this: Handle) -> Result<Vec<Value<'v>>> {
    let save = open(cx, this, Rights::LIST)?;
    let mentioned = save.committed.entries.keys().chain(save.changes.entries.keys());
    let steps = mentioned.clone().map(|key| 200 + key.len()).sum();
    let keys: BTreeSet<Arc<str>> = mentioned.filter(|key| save.get(key).is_some()).cloned().collect();
    cx.charge(steps)?;
    keys.iter().map(|key| (**key).into_value(cx)).collect()
}

pub fn migrate<'v>(cx: &mut Cx<'v>, this: Handle, version: i64, upgrade: Function<'v>) -> Result<()> {
    static THEN_RAISE_VERSION: Continuation = Continuation {
        returned: |cx, [realm, version, ..], _| {
            let [realm, version] = [realm, version].map(|saved| saved.as_whole().unwrap_or_default() as u32);
            let mark = cx.mark();
            let save = save_of(cx, realm)?;
            save.changes.version = save.changes.version.max(Some(version));
            save.add_mark(mark);
            Ok(Value::NULL)
        },
        unwound: |cx, _, _| Err(cx.rethrow()),
        yieldable: false,
    };
    let Ok(version) = u32::try_from(version) else {
        return Err(cx.raise(ErrorKind::Range, format!("a save's version is from 0 to {}, not {version}", u32::MAX)));
    };
    let save = open(cx, this, Rights::MIGRATE)?;
    let present = save.changes.version.unwrap_or(save.committed.version);
    if present >= version {
        return Ok(());
    }
    let [present, realm, version] = [present, Caller::of(cx, this)?.realm, version].map(|n| f64::from(n).into());
    Err(cx.call_then(upgrade, Value::NULL, &[present], &THEN_RAISE_VERSION, [realm, version, Value::NULL, Value::NULL]))
}
