//! Points out the parts of a mod that are misnamed. A mod needs none of its parts, so no error would.

use super::assets::{ASSET_FOLDER, asset_folders};
use super::{MAIN, Package};
use crate::failure::Result;
use sandpit_report::{Diagnostic, suggest};

const MAX_WARNINGS: usize = 20;

pub fn warnings(package: &Package) -> Result<Vec<Diagnostic>> {
    let Some(table) = &package.manifest.modifies else { return Ok(misnamed_assets(package)) };
    let files = &package.files;
    let parts = Vec::from_iter(asset_folders(package).chain([MAIN]));
    let left_out = |path: &str| Diagnostic::warning(format!("{} is not part of the mod", files.label(path)));
    // A folder that the build never reads may be one that cannot be listed.
    let Ok(paths) = files.list_all("", 3) else { return Ok(Vec::new()) };
    let top_of = |path| str::split(path, '/').next().unwrap_or_default();

    let mut misnamed = Vec::new();
    for path in paths.iter().filter(|path| !parts.contains(&top_of(path))) {
        let name = top_of(path).to_ascii_lowercase();
        let is_like = |part: &&str| name.starts_with(part.trim_end_matches('s')) || suggest(&name, [*part]).is_some();
        // A folder of code may have any name, so only one of assets is taken for a near miss.
        let is_asset = path.contains('/') && sandpit_import::is_importable(path);
        let meant = parts.iter().copied().find(|part| *part == name);
        let meant = meant.or_else(|| asset_folders(package).filter(|_| is_asset).find(is_like));
        misnamed.extend(meant.map(|meant| (top_of(path), meant)));
    }
    misnamed.dedup();
    let mut warnings =
        Vec::from_iter(misnamed.into_iter().map(|(name, meant)| left_out(name).help(format!("name it {meant}"))));

    // What can be imported and is no patch fails the build.
    let unread = files.list("patch")?.into_iter().filter(|path| !sandpit_import::is_importable(path));
    warnings.extend(unread.map(|path| left_out(&path).help("a patch is a .json or .toml file")));

    // A mod that only requires others is a way to share a choice of them.
    let mut is_empty = warnings.is_empty() && table.requires.is_empty() && !paths.iter().any(|path| path == MAIN);
    for folder in asset_folders(package) {
        is_empty = is_empty && !files.list(folder)?.iter().any(|path| sandpit_import::is_importable(path));
    }
    warnings.extend(is_empty.then(|| {
        Diagnostic::warning(format!("the mod {} changes nothing", package.manifest.name))
            .help(format!("give it a {MAIN}, or files in replace/, overlay/, patch/ or assets/"))
    }));
    warnings.truncate(MAX_WARNINGS);
    Ok(warnings)
}

/// Windows and macOS find a game's `Assets/` by either name, but it is not packed, and Linux does not.
fn misnamed_assets(package: &Package) -> Vec<Diagnostic> {
    let Some(folder) = package.files.folder().filter(|_| package.manifest_text.is_some()) else { return Vec::new() };
    let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let misnamed = names.filter(|name| name.eq_ignore_ascii_case(ASSET_FOLDER) && name != ASSET_FOLDER);
    let warning = |name: std::ffi::OsString| {
        let label = package.files.label(&name.to_string_lossy());
        Diagnostic::warning(format!("{label} is not part of the game")).help(format!("name it {ASSET_FOLDER}"))
    };
    misnamed.map(warning).collect()
}
