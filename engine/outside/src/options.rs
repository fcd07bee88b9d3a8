//! Reads the arguments of an outside call into plain Rust.

use std::time::Duration;

use sandpit_vm::{Cx, ErrorKind, Raised, Record, Result, Value};

/// A longer time-out is taken as this one, a year.
const LONGEST_SECONDS: f64 = 365.0 * 86_400.0;

/// One argument or option, with the names that an error about it needs.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a, 'v> {
    pub call: &'a str,
    pub name: &'a str,
    pub value: Value<'v>,
}

pub(crate) struct Options<'a, 'v> {
    call: &'a str,
    record: Option<Record<'v>>,
}

impl<'a, 'v> Given<'a, 'v> {
    fn wrong(self, cx: &mut Cx<'v>, wanted: &str) -> Raised {
        cx.wrong_argument(self.call, usize::MAX, &format!("{wanted} as `{}`", self.name), self.value)
    }

    pub fn or_none<T>(self, cx: &mut Cx<'v>, read: fn(Self, &mut Cx<'v>) -> Result<T>) -> Result<Option<T>> {
        if self.value.is_null() { Ok(None) } else { read(self, cx).map(Some) }
    }

    pub fn text(self, cx: &mut Cx<'v>) -> Result<&'v str> {
        let text = self.value.as_text().ok_or_else(|| self.wrong(cx, "a text"))?;
        cx.charge(1 + text.steps())?;
        Ok(text.as_str())
    }

    /// The bytes of a text or blob.
    pub fn bytes(self, cx: &mut Cx<'v>) -> Result<Vec<u8>> {
        let value = cx.plain(self.value)?;
        let bytes = match (value.as_text(), value.as_blob()) {
            (Some(text), _) => text.as_str().as_bytes().to_vec(),
            (_, Some(blob)) => blob.bytes(cx).to_vec(),
            _ => return Err(self.wrong(cx, "a text or blob")),
        };
        cx.charge(bytes.len() / 8)?;
        Ok(bytes)
    }

    pub fn positive(self, cx: &mut Cx<'v>) -> Result<f64> {
        let number = self.value.as_number().ok_or_else(|| self.wrong(cx, "a number"))?;
        if number > 0.0 {
            return Ok(number);
        }
        Err(cx.raise(ErrorKind::Range, format!("{} needs `{}` to be above zero", self.call, self.name)))
    }

    pub fn seconds(self, cx: &mut Cx<'v>) -> Result<Duration> {
        Ok(Duration::from_secs_f64(self.positive(cx)?.min(LONGEST_SECONDS)))
    }

    pub fn texts(self, cx: &mut Cx<'v>) -> Result<Vec<&'v str>> {
        let array = cx.plain(self.value)?.as_array().ok_or_else(|| self.wrong(cx, "an array of texts"))?;
        array.iter().map(|value| Given { value, ..self }.text(cx)).collect()
    }

    /// The fields of a record of texts.
    pub fn fields(self, cx: &mut Cx<'v>) -> Result<Vec<(&'v str, &'v str)>> {
        let record = cx.plain(self.value)?.as_record().ok_or_else(|| self.wrong(cx, "a record of texts"))?;
        record.iter().map(|(key, value)| Ok((key.as_str(), Given { value, ..self }.text(cx)?))).collect()
    }

    /// A record of options, or null. A misspelt one is an error, never ignored.
    pub fn options(self, cx: &mut Cx<'v>, known: &[&str]) -> Result<Options<'a, 'v>> {
        let record =
            self.or_none(cx, |it, cx| cx.plain(it.value)?.as_record().ok_or_else(|| it.wrong(cx, "a record")))?;
        if let Some((name, _)) =
            record.iter().flat_map(|it| it.iter()).find(|(name, _)| !known.contains(&name.as_str()))
        {
            let message = format!("{} has no option `{}`: it has {}", self.call, name.as_str(), known.join(", "));
            return Err(cx.raise(ErrorKind::Type, message));
        }
        Ok(Options { call: self.call, record })
    }
}

impl<'a, 'v> Options<'a, 'v> {
    pub fn get(&self, name: &'a str) -> Given<'a, 'v> {
        Given { call: self.call, name, value: self.record.map_or(Value::NULL, |record| record.get(name)) }
    }
}
