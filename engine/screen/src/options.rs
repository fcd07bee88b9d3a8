//! Reading option records and short arrays of numbers, which a mod may pass as views.

use sandpit_vm::{Array, Cx, ErrorKind, FromValue, Raised, Record, Result, Value};

/// How many records' options are read along a line of inheritance.
const MAX_PARENTS: usize = 64;

#[derive(Clone, Copy)]
pub struct Options<'v>(Record<'v>);

impl<'v> FromValue<'v> for Options<'v> {
    const WANTED: &'static str = "a record";

    #[inline(always)]
    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        match value.as_record() {
            Some(record) if record.parent().is_none() => Ok(Some(Options(record))),
            _ => Ok(flattened(cx, value)?.map(Options)),
        }
    }
}

#[cold]
fn flattened<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Record<'v>>> {
    let Some(mut record) = cx.plain(value)?.as_record() else { return Ok(None) };
    let flat = Record::new(cx);
    for _ in 0..MAX_PARENTS {
        cx.charge(40 * record.len())?;
        for (key, value) in record.iter().filter(|(key, _)| flat.get_own(*key).is_none()) {
            flat.set(cx, key, value)?;
        }
        let Some(parent) = cx.plain(record.parent().into())?.as_record() else { break };
        record = parent;
    }
    Ok(Some(flat))
}

impl<'v> Options<'v> {
    /// Each option that is given. Going through the record once is quicker than asking it for every name.
    #[inline(always)]
    pub fn given(self, cx: &mut Cx<'v>) -> Result<impl Iterator<Item = Choice<'v>> + use<'v>> {
        cx.charge(4 * self.0.len())?;
        Ok(self.0.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| Choice { name: key.as_str(), value }))
    }
}

#[derive(Clone, Copy)]
pub struct Choice<'v> {
    pub name: &'v str,
    pub value: Value<'v>,
}

impl<'v> Choice<'v> {
    #[inline(always)]
    pub fn get<T: FromValue<'v>>(self, cx: &mut Cx<'v>) -> Result<T> {
        T::from_value(cx, self.value)?.ok_or_else(|| self.needs(cx, T::WANTED))
    }

    #[inline]
    pub fn numbers<const COUNT: usize>(self, cx: &mut Cx<'v>, wanted: &str) -> Result<[f64; COUNT]> {
        numbers(cx, self.value)?.ok_or_else(|| self.needs(cx, wanted))
    }

    #[cold]
    pub fn needs(self, cx: &mut Cx<'v>, wanted: &str) -> Raised {
        let got = if self.value.as_array().is_some() {
            "this array".to_owned()
        } else {
            self.value.description_beside(wanted)
        };
        cx.raise(ErrorKind::Type, format!("the option `{:.40}` needs {wanted}, not {got}", self.name))
    }

    #[cold]
    pub fn unknown(self, cx: &mut Cx<'v>, call: &str, known: &[&str]) -> Raised {
        unknown(cx, &format!("{call} option"), self.name, known)
    }
}

/// The thing that has this name.
#[inline]
pub fn named<T: Copy>(cx: &mut Cx, sort: &str, things: &[(&str, T)], name: &str) -> Result<T> {
    let thing = things.iter().find(|thing| thing.0 == name).map(|thing| thing.1);
    thing.ok_or_else(|| unknown(cx, sort, name, &things.iter().map(|thing| thing.0).collect::<Vec<_>>()))
}

#[cold]
pub fn unknown(cx: &mut Cx, sort: &str, name: &str, known: &[impl AsRef<str>]) -> Raised {
    let name = format!("{name:.40}");
    let known = known.iter().take(32).map(AsRef::as_ref).collect::<Vec<_>>();
    let choices = if known.is_empty() { "there are none".into() } else { format!("there are: {}", known.join(", ")) };
    let raised = cx.raise(ErrorKind::Range, format!("there is no {sort} `{name}` ({choices})"));
    match sandpit_report::did_you_mean(&name, known) {
        Some(help) => cx.with_help(raised, help),
        None => raised,
    }
}

#[inline]
pub fn array<'v>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Array<'v>>> {
    value.as_array().map_or_else(|| Ok(cx.plain(value)?.as_array()), |array| Ok(Some(array)))
}

#[inline]
pub fn numbers<'v, const COUNT: usize>(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<[f64; COUNT]>> {
    let Some(array) = array(cx, value)?.filter(|array| array.len() == COUNT) else { return Ok(None) };
    let mut numbers = [0.0; COUNT];
    let read = numbers.iter_mut().zip(array.iter()).try_for_each(|(to, value)| value.as_number().map(|it| *to = it));
    Ok(read.map(|()| numbers))
}

/// The three corners of a triangle.
pub struct Corners(pub [[f64; 2]; 3]);

impl<'v> FromValue<'v> for Corners {
    const WANTED: &'static str = "an array of six numbers";

    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(numbers::<6>(cx, value)?.map(|numbers| Corners(bytemuck::cast(numbers))))
    }
}

/// The two ends of a line.
pub struct Ends(pub [[f64; 2]; 2]);

impl<'v> FromValue<'v> for Ends {
    const WANTED: &'static str = "an array of four numbers";

    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(numbers::<4>(cx, value)?.map(|numbers| Ends(bytemuck::cast(numbers))))
    }
}
