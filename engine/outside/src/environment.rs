//! `$env`. Changing a process's own environment is unsafe once it has threads, so changes are kept beside it.

use std::collections::BTreeMap;
use std::process::Command;

use parking_lot::RwLock;
use sandpit_actors::{Datum, reading, service};
use sandpit_kernel::{Holder, Kind, Mark, Rights, Trust};
use sandpit_vm::{Cx, Handle, Result, Text, Value};

use crate::Outside;
use crate::failure::{Failure, Outcome, or_disrupt};

const MAX_CHANGES: usize = 1024;
/// For one name and its value. Linux passes no more to a program.
const MAX_VARIABLE_BYTES: usize = 128 << 10;

/// The variables that were set, and (with no value) removed.
#[derive(Default)]
pub(crate) struct Environment(RwLock<BTreeMap<String, Option<String>>>);

impl Environment {
    pub fn apply(&self, command: &mut Command) {
        for (name, value) in self.0.read().iter() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    fn get(&self, name: &str) -> Option<String> {
        let inherited = || std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        self.0.read().get(&key(name)).cloned().unwrap_or_else(inherited)
    }

    fn set(&self, name: &str, value: Option<&str>) -> Outcome {
        let mut changes = self.0.write();
        if changes.len() >= MAX_CHANGES && !changes.contains_key(&key(name)) {
            return Err(Failure::new("range", format!("at most {MAX_CHANGES} environment variables can be set")));
        }
        changes.insert(key(name), value.map(str::to_owned));
        Ok(Datum::Null)
    }
}

fn key(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}

fn check_variable(name: &str, value: &str) -> Outcome<()> {
    if name.len() + value.len() > MAX_VARIABLE_BYTES {
        return Err(Failure::new("range", format!("a variable may take at most {MAX_VARIABLE_BYTES} bytes")));
    }
    if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
        return Err(Failure::new("range", "a variable needs a name with no `=`, and cannot hold a zero character"));
    }
    Ok(())
}

/// Some variables steer the console, and others decide which code a program loads.
fn check_guards(name: &str, holder: &Holder) -> Outcome<()> {
    let upper = name.to_uppercase();
    let steers_loading =
        ["PATH", "PATHEXT"].contains(&&*upper) || upper.starts_with("LD_") || upper.starts_with("DYLD_");
    let why = match holder.trust {
        Trust::Developer => return Ok(()),
        _ if upper.starts_with("SANDPIT_") => "it belongs to the console",
        _ if steers_loading && !holder.holds_exec => "that takes $exec as well",
        _ => return Ok(()),
    };
    Err(Failure::capability("$env", &holder.package, format!("{} cannot set {name}: {why}", holder.package)))
}

pub(crate) fn get<'v>(cx: &mut Cx<'v>, _: Handle, name: Text<'v>) -> Result<Option<Value<'v>>> {
    or_disrupt(cx, check_variable(name.as_str(), ""))?;
    let outside = service::<Outside>(cx)?;
    let look_up = || Ok(outside.environment.get(name.as_str()).map_or(Datum::Null, Datum::Text));
    reading(cx, Kind::Env, Mark::of(Kind::Env), look_up)
}

pub(crate) fn set<'v>(cx: &mut Cx<'v>, this: Handle, name: Text<'v>, value: Option<Text<'v>>) -> Result<()> {
    let name = name.as_str();
    let value = value.map(Text::as_str);
    let holder = cx.world().kernel.invoke(this, Kind::Env, Rights::WRITE, cx.mark()).and_then(|permit| permit.holder());
    let holder = holder.map_err(|refusal| cx.refuse(&refusal))?;
    or_disrupt(cx, check_variable(name, value.unwrap_or_default()).and_then(|()| check_guards(name, &holder)))?;
    cx.charge(name.len() + value.map_or(0, str::len))?;
    let outside = service::<Outside>(cx)?;
    reading(cx, Kind::Env, Mark::CLEAN, || Ok(outside.environment.set(name, value)?)).map(drop)
}
