//! Reads synth patches, and tells one with a slip in it from a TOML file that is only data.

use sandpit_mixer::Tone;
use sandpit_report::{Diagnostic, suggest};

use crate::{text_of, toml_error};

/// A file that is longer, or has more names that no patch has, is taken for data.
const LONGEST_PATCH: usize = 16 << 10;
const MOST_SLIPS: usize = 4;

pub fn parse_patch(path: &str, bytes: &[u8]) -> Result<Tone, Diagnostic> {
    let text = text_of(path, bytes)?;
    let tone: Tone = toml::from_str(text).map_err(|error| toml_error(path, text, &error))?;
    tone.check().map_err(|cause| Diagnostic::error(cause).in_file(path))?;
    Ok(tone)
}

/// Refuses a file that would be a sound patch, with a wave and another field, if its misspelt names were put right.
pub fn check_spelling(path: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.len() > LONGEST_PATCH {
        return Ok(());
    }
    let text = text_of(path, bytes)?;
    let mut mended = text.to_owned();
    let mut first = None;
    for _ in 0..MOST_SLIPS {
        let Err(error) = toml::from_str::<Tone>(&mended) else { break };
        let Some((better, meant)) = mend(&mended, &error) else { return Ok(()) };
        let help = format!("did you mean `{meant}`? If this file is data and not a sound, save it as JSON");
        first.get_or_insert_with(|| toml_error(path, text, &error).help(help));
        mended = better;
    }
    let has_a_wave = mended.parse().is_ok_and(|table: toml::Table| table.contains_key("wave") && table.len() > 1);
    first.filter(|_| has_a_wave && parse_patch(path, mended.as_bytes()).is_ok()).map_or(Ok(()), Err)
}

/// The text with one unknown name put right, and the name that was meant.
fn mend(text: &str, error: &toml::de::Error) -> Option<(String, String)> {
    // serde quotes the unknown field or variant, and then all those that it knows.
    let mut names = error.message().strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let written = names.next()?;
    let span = error.span()?;
    let meant = suggest(written, names)?;
    let rest = text.get(span.start..)?.replacen(written, meant, 1);
    Some((text[..span.start].to_owned() + &rest, meant.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_in_a_patch_is_shown_with_what_was_meant() {
        for (text, place, meant) in [
            ("wave = 'saw'\nfreqency = 200", "2:1", "frequency"),
            ("wave = 'sqare'\nseconds = 1", "1:8", "square"),
            ("wav = 'saw'\nsecnds = 1", "1:1", ""),
            ("wave = 'saw'\n[[layer]]\nenvelope = { atack = 1 }", "3:14", "attack"),
        ] {
            let error = check_spelling("a.toml", text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(&format!("a.toml:{place}")) && error.contains(&format!("mean `{meant}")), "{error}");
        }
    }

    #[test]
    fn data_that_is_somewhat_like_a_patch_is_left_alone() {
        for text in [
            "wave = 3\nsecond = 1",
            "waves = 'sine'",
            "wave = 'sine'\namplitude = 3",
            "wave = 'sine'\nfrequency = 0.5",
            "volumes = 1\nsteps = 2",
        ] {
            assert!(check_spelling("a.toml", text.as_bytes()).is_ok(), "{text}");
        }
    }
}
