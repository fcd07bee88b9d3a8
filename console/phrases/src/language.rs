//! The tags that name languages, such as `ja` and `pt-BR`.

use std::fmt;
use std::str::FromStr;

const LONGEST: usize = 64;

/// A tag in its usual spelling. It holds only letters, digits and hyphens, so it is safe in a file's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language(String);

impl Default for Language {
    fn default() -> Self {
        Language("en".into())
    }
}

impl Language {
    /// The one that the player's system is set to, or else English.
    pub fn of_system() -> Language {
        // A page hands the browser's languages over as a Unix shell would.
        let of_page = std::env::var("LANGUAGE").ok().filter(|_| cfg!(target_family = "wasm")).unwrap_or_default();
        let mut locales = sys_locale::get_locales().chain(of_page.split(':').map(String::from));
        locales.find_map(|locale| locale.parse().ok()).unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The language alone, as `pt` is of `pt-BR`.
    pub fn base(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }
}

impl FromStr for Language {
    type Err = &'static str;

    /// Takes `pt_br` too, in any case.
    fn from_str(tag: &str) -> Result<Language, Self::Err> {
        let mut parts = tag.split(['-', '_']);
        let base = parts.next().unwrap_or_default();
        let is_base = (2..=3).contains(&base.len()) && base.bytes().all(|it| it.is_ascii_alphabetic());
        let is_part = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric());
        if tag.len() > LONGEST || !is_base || !parts.clone().all(is_part) {
            return Err("write a language as its tag, such as en, ja or pt-BR");
        }
        let mut spelling = base.to_ascii_lowercase();
        for part in parts {
            // A region is in capitals, and a script starts with one.
            let capitals = match part.len() {
                2 => 2,
                4 => 1,
                _ => 0,
            };
            spelling += &format!("-{}{}", part[..capitals].to_ascii_uppercase(), part[capitals..].to_ascii_lowercase());
        }
        Ok(Language(spelling))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_get_their_usual_spelling() {
        let spelt = |tag: &str| tag.parse::<Language>().map(|language| language.0).ok();
        assert_eq!(spelt("PT_br").unwrap(), "pt-BR");
        assert_eq!(spelt("zh-hant-tw").unwrap(), "zh-Hant-TW");
        for wrong in ["", "C", "POSIX", "Japanese", "../ja", "ja-", "日本", "en-é"] {
            assert_eq!(spelt(wrong), None, "{wrong}");
        }
    }
}
