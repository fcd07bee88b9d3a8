//! `pit.toml`: what a package says about itself.

use crate::actions::{WrittenAction, action};
use crate::document::Document;
use crate::failure::Result;
use crate::grants::Written;
use sandpit_cart::{Action, Identity, Screen, Setting, SettingKind, SettingValue};
use sandpit_report::{Diagnostic, Place, did_you_mean};
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use std::collections::BTreeMap;
use std::fmt;
use toml::Spanned;

pub const FILE: &str = "pit.toml";
pub const MAX_BYTES: u64 = 1 << 20;
const MAX_NAME_LENGTH: usize = 64;
const MAX_GRANTS: usize = 256;
const MAX_SCREEN: (u32, u32) = (1280, 720);
/// A tick's input has a bit for each of 64 actions, and 13 are built in.
const MAX_ACTIONS: usize = 51;
const VERSION_RULE: &str = "a version is three numbers, such as \"1.0.0\"";
const KEYS: [&str; 17] = [
    "package",
    "version",
    "title",
    "description",
    "authors",
    "license",
    "homepage",
    "capabilities",
    "sealed",
    "screen",
    "console",
    "input",
    "settings",
    "dependencies",
    "native",
    "mods",
    "mod",
];

#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub version: Version,
    pub title: String,
    pub description: String,
    pub authors: Vec<String>,
    /// Advice, which grants nothing.
    pub capabilities: Option<Vec<Written>>,
    /// Whether it has literal starts only and takes no mods, however it is built.
    pub sealed: bool,
    pub screen: Screen,
    /// Whether players may rewind and freeze it.
    pub rewinds: bool,
    pub actions: Vec<Action>,
    pub settings: Vec<Setting>,
    pub dependencies: BTreeMap<String, Dependency>,
    /// Each native provider's library, by system.
    pub providers: BTreeMap<String, BTreeMap<String, String>>,
    pub mods: ModsTable,
    /// Present in a mod.
    pub modifies: Option<ModTable>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub locator: Locator,
    pub grant: Vec<Written>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Locator {
    Path(String),
    Git { address: String, revision: Option<String> },
    Index { package: String, version: VersionReq, index: Option<String> },
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => write!(f, "path:{path}"),
            Self::Git { address, revision: None } => write!(f, "git:{address}"),
            Self::Git { address, revision: Some(revision) } => write!(f, "git:{address}#{revision}"),
            Self::Index { package, version, index: None } => write!(f, "index:{package} {version}"),
            Self::Index { package, version, index: Some(index) } => write!(f, "index:{package} {version} at {index}"),
        }
    }
}

/// What a game offers its mods.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModsTable {
    #[serde(default, deserialize_with = "api_version")]
    pub api: Option<Version>,
    pub allow: Option<Vec<Written>>,
    /// `false` keeps `$inside` from its mods.
    pub inside: Option<bool>,
    /// Where its mods are to be found. It is contacted only once the player has added it.
    #[serde(default, deserialize_with = "web_address")]
    pub index: Option<String>,
}

fn web_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let address = String::deserialize(deserializer)?;
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    // Any other address could be taken for a repository's, or look like another host's.
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && !b"#?@\\".contains(&byte));
    if is_web && is_plain && !address.trim_end_matches('/').ends_with(".git") {
        Ok(Some(address))
    } else {
        Err(de::Error::custom("an index is a plain web address, such as \"https://example.org/mods\""))
    }
}

/// `authors` may hold anything. A text, or the texts in a list, are shown.
fn authors(written: Option<toml::Value>) -> Vec<String> {
    let items = match written {
        Some(toml::Value::Array(items)) => items,
        other => Vec::from_iter(other),
    };
    items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect()
}

fn api_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Version>, D::Error> {
    let version = String::deserialize(deserializer).ok().and_then(|text| text.parse().ok());
    version.map(Some).ok_or_else(|| de::Error::custom(VERSION_RULE))
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModTable {
    pub game: String,
    pub api: Option<VersionReq>,
    #[serde(default)]
    pub requires: BTreeMap<String, VersionReq>,
    #[serde(default)]
    pub optional: BTreeMap<String, VersionReq>,
    #[serde(default)]
    pub conflicts: Vec<String>,
}

type Named<T> = BTreeMap<Spanned<String>, T>;

#[derive(Deserialize)]
struct WrittenManifest {
    package: Spanned<String>,
    version: Option<Spanned<String>>,
    title: Option<String>,
    #[serde(default)]
    description: String,
    authors: Option<toml::Value>,
    capabilities: Option<Vec<Written>>,
    sealed: Option<Spanned<bool>>,
    screen: Option<WrittenScreen>,
    console: Option<WrittenConsole>,
    #[serde(default)]
    input: Named<WrittenAction>,
    #[serde(default)]
    settings: Named<WrittenSetting>,
    #[serde(default)]
    dependencies: Named<OneOr<WrittenDependency>>,
    #[serde(default)]
    native: BTreeMap<String, OneOr<BTreeMap<String, String>>>,
    #[serde(default)]
    mods: ModsTable,
    #[serde(rename = "mod")]
    modifies: Option<ModTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenConsole {
    rewind: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenScreen {
    width: Option<Spanned<u32>>,
    height: Option<Spanned<u32>>,
    #[serde(default)]
    palette: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSetting {
    #[serde(rename = "type")]
    kind: SettingKind,
    title: Option<String>,
    default: Option<Spanned<toml::Value>>,
    min: Option<f64>,
    max: Option<f64>,
    #[serde(default)]
    choices: Vec<Spanned<toml::Value>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenDependency {
    path: Option<String>,
    git: Option<String>,
    #[serde(alias = "tag", alias = "branch")]
    rev: Option<String>,
    version: Option<VersionReq>,
    package: Option<String>,
    index: Option<String>,
    #[serde(default)]
    grant: Vec<Written>,
}

/// A text as the short form of a table. Serde's `untagged` would hide which key of the long form was wrong.
enum OneOr<T> {
    One(String),
    Long(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(std::marker::PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = OneOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a text or a table")
            }

            fn visit_str<E>(self, text: &str) -> Result<OneOr<T>, E> {
                Ok(OneOr::One(text.to_owned()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, _: A) -> Result<OneOr<T>, A::Error> {
                Err(de::Error::invalid_type(de::Unexpected::Other("list"), &self))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<OneOr<T>, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(table)).map(OneOr::Long)
            }
        }
        deserializer.deserialize_any(Either(std::marker::PhantomData))
    }
}

pub fn is_package_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.bytes().all(allowed) && !name.starts_with('-')
}

impl Manifest {
    /// For a package that has no `pit.toml`, named as nearly after `title` as a name can be.
    pub fn implied(title: &str) -> Self {
        let name = Identity::name_for(title);
        Self {
            name: if is_package_name(&name) { name } else { "script".to_owned() },
            version: Version::new(0, 0, 0),
            title: title.to_owned(),
            description: String::new(),
            authors: Vec::new(),
            capabilities: None,
            sealed: false,
            screen: Screen::default(),
            rewinds: true,
            actions: Vec::new(),
            settings: Vec::new(),
            dependencies: BTreeMap::new(),
            providers: BTreeMap::new(),
            mods: ModsTable::default(),
            modifies: None,
            warnings: Vec::new(),
        }
    }

    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let document = Document::new(file, bytes)?;
        let table = toml::de::DeTable::parse(document.text).map_err(|error| document.explain(&error))?;
        let mut warnings = Vec::new();
        for key in table.get_ref().keys().filter(|key| !KEYS.contains(&key.get_ref().as_ref())).take(20) {
            // A near miss is a slip. Anything else may mean something to another tool, or to a later console.
            let message = format!("unknown key `{}`", key.get_ref());
            match did_you_mean(key.get_ref(), KEYS) {
                Some(help) => return Err(document.error(key.span(), message).help(help)),
                None => warnings.push(Diagnostic::warning(message).at(document.place(key.span()))),
            }
        }
        let written = WrittenManifest::deserialize(toml::Deserializer::from(table));
        let written = written.map_err(|error| document.explain(&error))?;
        if [&written.capabilities, &written.mods.allow].into_iter().flatten().any(|list| list.len() > MAX_GRANTS) {
            return Err(
                Diagnostic::error(format!("`capabilities` and `allow` have at most {MAX_GRANTS} items")).in_file(file)
            );
        }
        if !is_package_name(written.package.get_ref()) {
            let rule = format!("a package's name is up to {MAX_NAME_LENGTH} lower-case letters, digits and hyphens");
            let nearest = Self::implied(written.package.get_ref()).name;
            return Err(document.error(written.package.span(), rule).help(format!("try \"{nearest}\"")));
        }
        if let Some(sealed) = written.sealed.as_ref().filter(|sealed| *sealed.get_ref() && written.modifies.is_some()) {
            return Err(document.error(sealed.span(), "only a game can be sealed, and this is a mod"));
        }
        if let Some(extra) = written.input.keys().nth(MAX_ACTIONS) {
            return Err(document.error(extra.span(), format!("[input] has at most {MAX_ACTIONS} actions")));
        }
        if let Some(name) = written.settings.keys().find(|name| name.get_ref() == "set") {
            let warning = Diagnostic::warning("code cannot read this setting, since `$settings.set` is a method");
            warnings.push(warning.at(document.place(name.span())).help("give it another name"));
        }
        let version = written.version.map(|version| {
            let error = |_| document.error(version.span(), VERSION_RULE);
            version.get_ref().parse().map_err(error)
        });
        let providers = written.native.into_iter().map(|(name, library)| match library {
            OneOr::One(path) => (name, BTreeMap::from([("path".to_owned(), path)])),
            OneOr::Long(by_system) => (name, by_system),
        });
        let lines = sandpit_report::SourceFile::new(file, document.text);
        let dependencies = written.dependencies.into_iter().map(|(alias, written)| {
            Ok((alias.get_ref().clone(), dependency(alias.get_ref(), written, lines.place(alias.span()))?))
        });
        Ok(Self {
            title: written.title.unwrap_or_else(|| written.package.get_ref().clone()),
            name: written.package.into_inner(),
            version: version.transpose()?.unwrap_or(Version::new(0, 0, 0)),
            description: written.description,
            authors: authors(written.authors),
            capabilities: written.capabilities,
            sealed: written.sealed.is_some_and(Spanned::into_inner),
            screen: written.screen.map(|written| screen(document, written)).transpose()?.unwrap_or_default(),
            rewinds: written.console.and_then(|console| console.rewind).unwrap_or(true),
            actions: in_written_order(document, written.input, action)?,
            settings: in_written_order(document, written.settings, setting)?,
            dependencies: dependencies.collect::<Result<_, Diagnostic>>()?,
            providers: providers.collect(),
            mods: written.mods,
            modifies: written.modifies,
            warnings,
        })
    }

    /// The path of a provider's library for this machine.
    pub fn library_here(&self, provider: &str) -> Option<&str> {
        use std::env::consts::{ARCH, OS};
        let by_system = self.providers.get(provider)?;
        [&format!("{OS}-{ARCH}"), OS, "path"].iter().find_map(|&system| by_system.get(system)).map(String::as_str)
    }
}

/// Menus list settings and actions as their author did.
fn in_written_order<T, U>(
    document: Document,
    table: Named<T>,
    convert: fn(Document, Spanned<String>, T) -> Result<U, Diagnostic>,
) -> Result<Vec<U>, Diagnostic> {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter().map(|(name, written)| convert(document, name, written)).collect()
}

fn screen(document: Document, written: WrittenScreen) -> Result<Screen, Diagnostic> {
    let side = |written: Option<Spanned<u32>>, name, default, most| match written {
        None => Ok(default),
        Some(side) if (1..=most).contains(side.get_ref()) => Ok(side.into_inner()),
        Some(side) => Err(document.error(side.span(), format!("the screen's {name} is from 1 to {most}"))),
    };
    if let Some(extra) = written.palette.get(256) {
        return Err(document.error(extra.span(), "a palette has at most 256 colours"));
    }
    let colour = |written: &Spanned<String>| match written.get_ref().strip_prefix('#').map(hex::decode) {
        Some(Ok(bytes)) if matches!(bytes.len(), 3 | 4) => {
            Ok([bytes[0], bytes[1], bytes[2], *bytes.get(3).unwrap_or(&255)])
        }
        _ => Err(document.error(written.span(), "a colour is \"#rrggbb\" or \"#rrggbbaa\"")),
    };
    let default = Screen::default();
    Ok(Screen {
        width: side(written.width, "width", default.width, MAX_SCREEN.0)?,
        height: side(written.height, "height", default.height, MAX_SCREEN.1)?,
        palette: written.palette.iter().map(colour).collect::<Result<_, _>>()?,
    })
}

fn setting(document: Document, name: Spanned<String>, written: WrittenSetting) -> Result<Setting, Diagnostic> {
    let WrittenSetting { kind, title, default, min, max, choices } = written;
    if (kind == SettingKind::Choice) == choices.is_empty() {
        return Err(document.error(name.span(), "a setting has `choices` if, and only if, its type is \"choice\""));
    }
    let choices = choices.iter().map(|choice| match choice.get_ref() {
        toml::Value::Integer(n) => Ok(SettingValue::Number(*n as f64)),
        toml::Value::Float(n) if n.is_finite() => Ok(SettingValue::Number(*n)),
        toml::Value::String(text) => Ok(SettingValue::Text(text.clone())),
        _ => Err(document.error(choice.span(), "a choice is a text or a number")),
    });
    let choices = choices.collect::<Result<Vec<_>, _>>()?;
    let span = default.as_ref().map_or(name.span(), Spanned::span);
    let default = match (default.map(Spanned::into_inner), kind) {
        (Some(toml::Value::Integer(n)), _) => SettingValue::Number(n as f64),
        (Some(toml::Value::Float(n)), _) => SettingValue::Number(n),
        (Some(toml::Value::Boolean(logical)), _) => SettingValue::Logical(logical),
        (Some(toml::Value::String(text)), _) => SettingValue::Text(text),
        (Some(_), _) => return Err(document.error(span, "a default is a number, a text, true or false")),
        (None, SettingKind::Number | SettingKind::Integer) => SettingValue::Number(min.unwrap_or(0.0)),
        (None, SettingKind::Logical) => SettingValue::Logical(false),
        (None, _) => choices.first().cloned().unwrap_or(SettingValue::Text(String::new())),
    };
    let name = name.into_inner();
    let setting =
        Setting { title: title.unwrap_or_else(|| name.replace('_', " ")), name, kind, default, min, max, choices };
    match setting.check(&setting.default) {
        Ok(()) => Ok(setting),
        Err(wanted) => Err(document.error(span, format!("the default of `{}` must be {wanted}", setting.name))),
    }
}

fn dependency(alias: &str, written: OneOr<WrittenDependency>, place: Place) -> Result<Dependency, Diagnostic> {
    let WrittenDependency { path, git, rev, version, package, index, grant } = match written {
        OneOr::One(path) => WrittenDependency { path: Some(path), ..Default::default() },
        OneOr::Long(written) => written,
    };
    if alias.contains(['/', ':']) {
        return Err(Diagnostic::error("a dependency's name cannot hold `/` or `:`").at(place));
    }
    if grant.len() > MAX_GRANTS {
        return Err(Diagnostic::error(format!("a dependency can have at most {MAX_GRANTS} grants")).at(place));
    }
    let locator = match (path, git, rev, version.is_some() || index.is_some()) {
        (Some(path), None, None, false) => Locator::Path(path.replace('\\', "/")),
        (None, Some(address), revision, false) => Locator::Git { address, revision },
        (None, None, None, true) => {
            let package = package.unwrap_or_else(|| alias.to_owned());
            Locator::Index { package, version: version.unwrap_or(VersionReq::STAR), index }
        }
        _ => {
            let help = "give one of `path`, `git` (perhaps with `rev`) and `version` (perhaps with `index`)";
            return Err(Diagnostic::error(format!("it is unclear where `{alias}` comes from")).at(place).help(help));
        }
    };
    Ok(Dependency { locator, grant, place })
}
