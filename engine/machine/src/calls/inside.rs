//! Where the files that were opened for `$inside` meet the mods that name them: two tables on the first actor's stage.

use super::Stage;
use sandpit_vm::{Array, Cx, Function, Handle, Record, Result, Text, Value, View, membrane};

/// The entry of one of the tables, which is made when either side first asks. Another actor has no stage, and gets none.
fn entry<'v>(
    cx: &mut Cx<'v>,
    table: &str,
    name: Text<'v>,
    make: fn(&mut Cx<'v>) -> Value<'v>,
) -> Result<Option<Value<'v>>> {
    let Some(table) = Stage::part(cx, table).as_record() else { return Ok(None) };
    if table.get_own(name).is_none() {
        let made = make(cx);
        table.set(cx, name, made)?;
    }
    Ok(table.get_own(name))
}

fn variables_of<'v>(cx: &mut Cx<'v>, file: Text<'v>) -> Result<Option<View<'v>>> {
    Ok(entry(cx, "files", file, |cx| membrane::new_variables(cx).into())?.and_then(Value::as_view))
}

pub(super) fn open_function<'v>(cx: &mut Cx<'v>, name: Text<'v>, original: Function<'v>) -> Result<Value<'v>> {
    match entry(cx, "functions", name, |cx| Array::new(cx).into())?.and_then(Value::as_array) {
        Some(chain) => membrane::hook(cx, original, chain).map(Value::from),
        None => Ok(original.into()),
    }
}

pub(super) fn open_file<'v>(cx: &mut Cx<'v>, file: Text<'v>, names: Text<'v>) -> Result<Value<'v>> {
    let Some(variables) = variables_of(cx, file)? else { return Ok(Record::new(cx).into()) };
    let vars = Record::new(cx);
    for name in names.as_str().split_whitespace() {
        let name = Text::new(cx, name)?;
        vars.set(cx, name, true)?;
    }
    Ok(membrane::claim_variables(cx, variables, vars)?.unwrap_or_else(|| Record::new(cx).into()))
}

pub(super) fn view<'v>(cx: &mut Cx<'v>, _: Handle, file: Text<'v>) -> Result<Option<View<'v>>> {
    Stage::of(cx, "$inside")?;
    Ok(variables_of(cx, file)?.map(|variables| membrane::lend_variables(cx, variables)))
}
