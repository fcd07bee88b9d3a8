//! Turns the files under `assets/` into the forms that the devices read.

mod bindings;
pub mod data;
mod kinds;
mod mml;
mod model;
mod patch;
mod recording;
mod table;
mod tracker;

pub use bindings::binding_named;
pub use kinds::{is_image, is_importable, precedence, yields_to};
pub use mml::tune;
pub use patch::parse_patch;
use sandpit_cart::AssetKind;
use sandpit_import_art as art;
pub use sandpit_import_art::{Folder, Reader, asset_name, is_project, overlay, pixels_in};
use sandpit_import_art::{Job, extension};
use sandpit_mixer::Score;
use sandpit_report::{Diagnostic, Place};

/// Changes whenever the same file would be imported as other bytes, so it belongs in the key of any cache.
pub const VERSION: u32 = 3000 + art::VERSION;

/// The largest JSON, TOML, CSV or MML file.
const TEXT_LIMIT: usize = 32 << 20;

#[derive(Debug, Default)]
pub struct Imported {
    /// They are all named as the file is, without its extension.
    pub assets: Vec<(AssetKind, Vec<u8>)>,
    /// Of whatever will not be as it is in the file's editor.
    pub warnings: Vec<Diagnostic>,
    /// The images that it needs although their sources have their names. Each goes by its whole path instead.
    pub exports: Vec<String>,
    /// Whether it depends on which files are in the folder.
    pub has_looked_around: bool,
}

/// Imports the file at `path`, which is relative to `assets/` and written with `/`. A file that is not meant for the
/// console, such as a note, gives no assets.
pub fn import(path: &str, bytes: &[u8], folder: &Folder, reader: Reader) -> Result<Imported, Diagnostic> {
    let mut job = Job::new(path, folder, reader);
    let assets = assets_in(&mut job, bytes)?;
    Ok(Imported { assets, warnings: job.warnings, exports: job.exports, has_looked_around: job.has_looked_around })
}

/// Imports a file as if there were no other.
pub fn import_alone(path: &str, bytes: &[u8]) -> Result<Imported, Diagnostic> {
    import(path, bytes, &Folder::default(), &|_| None)
}

fn assets_in(job: &mut Job, bytes: &[u8]) -> Result<Vec<(AssetKind, Vec<u8>)>, Diagnostic> {
    let path = job.path;
    if !is_importable(path) || art::is_companion(path, bytes) {
        return Ok(Vec::new());
    }
    let refused = |cause: String| Diagnostic::error(format!("this file cannot be imported: {cause}")).in_file(path);
    if let Some(kind) = art::kind_of(path, bytes) {
        let kind = match kind {
            art::Kind::Image => AssetKind::Image,
            art::Kind::Map => AssetKind::Map,
            art::Kind::Font => AssetKind::Font,
        };
        return Ok(art::import(job, bytes).map_err(refused)?.map(|bytes| (kind, bytes)).into_iter().collect());
    }
    let extension = extension(path);
    if let Some(format) = kinds::recording_format(&extension) {
        return Ok(vec![recording::import(job, format, bytes).map_err(refused)?]);
    }
    Ok(match extension.as_str() {
        "mod" | "xm" | "s3m" | "it" => vec![(AssetKind::Music, tracker::import(job, bytes).map_err(refused)?)],
        "mml" => {
            let text = text_of(path, bytes)?;
            let score = mml::compile(path, text)?;
            mml::uneven_track(path, text).into_iter().for_each(|doubt| job.tell(doubt.minor()));
            vec![(AssetKind::Music, score.asset())]
        }
        "json" | "csv" | "tsv" => {
            let data = data::parse(path, bytes)?;
            art::check_sheet(job, &data);
            vec![(AssetKind::Data, data::encode(&data))]
        }
        "obj" => vec![(AssetKind::Data, model::import(job, bytes)?)],
        "mtl" => Vec::new(),
        "toml" => {
            // Nothing but its fields marks a patch, so it stays readable as data too.
            let data = data::parse(path, bytes)?;
            let patch = data.get("wave").and_then(|_| parse_patch(path, bytes).ok());
            if patch.is_none() {
                patch::check_spelling(path, bytes)?;
            }
            let sound = patch.map(|tone| (AssetKind::Sound, Score::of_tone(&tone).asset()));
            sound.into_iter().chain([(AssetKind::Data, data::encode(&data))]).collect()
        }
        unread => {
            let warning = Diagnostic::warning("this file is passed over: the console does not read its format");
            let warning = warning.maybe_help(kinds::advice_on(unread).map(String::from));
            // A world is there for Tiled's sake, more often than not.
            job.tell(if unread == "world" { warning.minor() } else { warning });
            Vec::new()
        }
    })
}

fn text_of<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, Diagnostic> {
    if bytes.len() > TEXT_LIMIT {
        return Err(Diagnostic::error(format!("this file is larger than {} MiB", TEXT_LIMIT >> 20)).in_file(path));
    }
    let first_bad = match str::from_utf8(bytes) {
        // UTF-16 without a byte order mark is valid UTF-8, full of zeros.
        Ok(text) => match text.find('\0') {
            Some(zero) => zero,
            None => return Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
        },
        Err(error) => error.valid_up_to(),
    };
    let line = bytes[..first_bad].split(|&byte| byte == b'\n').count() as u32;
    let error = Diagnostic::error("this file is not UTF-8 text").at(Place::without_excerpt(path, line, 0));
    Err(error.help("save it again with the encoding UTF-8"))
}

fn toml_error(path: &str, text: &str, error: &toml::de::Error) -> Diagnostic {
    sandpit_report::misread(path, text, error.message(), error.span())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(path: &str, bytes: &[u8]) -> Vec<AssetKind> {
        import_alone(path, bytes).unwrap().assets.into_iter().map(|(kind, _)| kind).collect()
    }

    #[test]
    fn stray_files_are_not_assets() {
        for path in ["Thumbs.db", "a/.DS_Store", "._hero.png", "foes.json~", "#foes.json#", "~$foes.csv", "a.png.bak"] {
            assert_eq!(kinds(path, b"\xff junk"), [], "{path}");
        }
    }

    #[test]
    fn toml_is_also_a_sound_when_it_is_a_patch() {
        assert_eq!(kinds("jump.TOML", b"wave = 'saw'\r\nslide = 200"), [AssetKind::Sound, AssetKind::Data]);
        assert_eq!(kinds("level.toml", b"wave = 3"), [AssetKind::Data]);
    }

    #[test]
    fn an_unread_format_says_what_to_save_as() {
        assert!(import_alone("theme.m4a", b"").unwrap().warnings[0].to_string().contains("Ogg Vorbis"));
    }
}
