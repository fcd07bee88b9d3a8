//! Reads JSON, TOML and CSV. A cart holds all three as compact JSON.

use sandpit_report::{Diagnostic, SourceFile, misread};
use serde_json::Value;

use crate::{extension, table, text_of, toml_error};

/// Reads a file in the format that its extension names.
pub fn parse(path: &str, bytes: &[u8]) -> Result<Value, Diagnostic> {
    let text = text_of(path, bytes)?;
    match extension(path).as_str() {
        "toml" => {
            // The parser keeps a multi-line text's line ends, which would make a Windows checkout differ from others.
            let text = &text.replace("\r\n", "\n");
            let table = text.parse().map_err(|error| toml_error(path, text, &error))?;
            from_toml(toml::Value::Table(table)).map_err(|cause| Diagnostic::error(cause).in_file(path))
        }
        "csv" | "tsv" => table::parse(path, text),
        _ => serde_json::from_str(text).map_err(|error| json_error(path, text, &error)),
    }
}

/// A data asset's bytes.
pub fn encode(value: &Value) -> Vec<u8> {
    value.to_string().into_bytes()
}

fn json_error(path: &str, text: &str, error: &serde_json::Error) -> Diagnostic {
    let file = SourceFile::new(path, text);
    let offset = file.line_span(error.line().saturating_sub(1)).start + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let error = misread(path, text, &format!("this is not valid JSON: {cause}"), Some(offset..offset));
    match text.get(offset..) {
        Some(rest) if rest.starts_with("//") || rest.starts_with("/*") => {
            error.help("JSON has no comments; a TOML file can have them")
        }
        _ => error,
    }
}

/// The TOML parser has already limited how deep this goes.
fn from_toml(value: toml::Value) -> Result<Value, String> {
    Ok(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(_) => return Err("data cannot hold `inf` or `nan`".into()),
        toml::Value::Boolean(logical) => logical.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect::<Result<_, _>>()?,
        toml::Value::Table(fields) => {
            let fields = fields.into_iter().map(|(key, value)| Ok((key, from_toml(value)?)));
            Value::Object(fields.collect::<Result<_, String>>()?)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toml_keeps_its_order_and_gives_dates_as_texts() {
        let value = parse("a.toml", "\u{feff}z = 1\r\nday = 2024-02-01\r\n[a]\r\nb = [0.5, true]".as_bytes()).unwrap();
        assert_eq!(encode(&value), br#"{"z":1,"day":"2024-02-01","a":{"b":[0.5,true]}}"#);
    }

    #[test]
    fn a_long_text_in_toml_is_the_same_with_windows_line_ends() {
        let value = parse("a.toml", b"note = \"\"\"\r\na\r\nb\\r\\n\"\"\"\r\n").unwrap();
        assert_eq!(value["note"], "a\nb\r\n");
    }

    #[test]
    fn errors_have_a_place() {
        let place = |path, bytes: &[u8]| parse(path, bytes).unwrap_err().place.unwrap().to_string();
        assert_eq!(place("a.json", "{\n  \"é\": 1,}".as_bytes()), "a.json:2:10");
        assert_eq!(place("a.toml", b"a = 1\nb = "), "a.toml:2:5");
        assert_eq!(place("a.csv", b"name\ncaf\xe9"), "a.csv:2");
    }

    #[test]
    fn a_comment_in_json_is_named() {
        let error = parse("a.json", b"{\n  // the foes\n}").unwrap_err();
        assert!(error.help.is_some_and(|help| help.contains("no comments")));
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(parse("a.json", "[".repeat(100_000).as_bytes()).is_err());
        assert!(parse("a.toml", format!("a = {}", "[".repeat(100_000)).as_bytes()).is_err());
        assert!(parse("a.toml", format!("{}b = 1", "a.".repeat(100_000)).as_bytes()).is_err());
    }
}
