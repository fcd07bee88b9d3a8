//! An application bundle for macOS. The runtime goes into it unchanged, so the signature that its linker gave it holds.

use crate::{Game, write_file};
use quick_xml::escape::escape;
use sandpit_disk::Access;
use sandpit_floor::{BUNDLE_CART, BUNDLE_PROGRAMS};
use sandpit_report::Diagnostic;
use sandpit_session::files::cannot_write;
use std::io::Write;
use std::path::Path;

/// It is the same for every game, so that exporting over another game's bundle leaves no second program in it.
const PROGRAM: &str = "game";
const ICON: &str = "icon.icns";

pub(crate) fn write(program: &[u8], game: &Game, out: &Path) -> Result<(), Diagnostic> {
    let is_free = !out.exists() || out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let cart = out.join(BUNDLE_CART);
    if !is_free && !cart.is_file() {
        return Err(cannot_write(out)("an application bundle is a folder, and something else has this name"));
    }
    // The cart is first, since it is what marks the folder as an export's.
    write_file(&cart, Access::Usual, game.write_cart)?;
    let put = |path: &Path, access, bytes: &[u8]| write_file(path, access, |file| file.write_all(bytes));
    put(&out.join(BUNDLE_PROGRAMS).join(PROGRAM), Access::Program, program)?;
    put(&cart.with_file_name(ICON), Access::Usual, &game.icon.icns())?;
    put(&out.join("Contents/Info.plist"), Access::Usual, property_list(game).as_bytes())?;
    // A signature of an earlier export would have macOS call this one damaged.
    let signature = out.join("Contents/_CodeSignature");
    sandpit_disk::if_present(std::fs::remove_dir_all(&signature)).map_err(cannot_write(&signature))?;
    Ok(())
}

fn property_list(game: &Game) -> String {
    let version = game.version().map(|number| number.to_string()).join(".");
    let texts = [
        ("CFBundleDisplayName", game.title()),
        ("CFBundleExecutable", PROGRAM.into()),
        ("CFBundleIconFile", ICON.into()),
        ("CFBundleIdentifier", format!("sandpit.game.{}", game.plan.root().identity.slug().replace('_', "-"))),
        ("CFBundleInfoDictionaryVersion", "6.0".into()),
        ("CFBundleName", game.title()),
        ("CFBundlePackageType", "APPL".into()),
        ("CFBundleShortVersionString", version.clone()),
        ("CFBundleVersion", version),
        ("LSApplicationCategoryType", "public.app-category.games".into()),
    ];
    let texts = texts.map(|(key, text)| format!("  <key>{key}</key><string>{}</string>\n", escape(text))).concat();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
{texts}  <key>NSHighResolutionCapable</key><true/>
</dict>
</plist>
"#
    )
}
