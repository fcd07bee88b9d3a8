//! `pack`, `export`, `share`, `inspect`, `verify` and `publish`.

use super::building::print_claims;
use super::native_image::ImageOptions;
use super::terminal::{announce_key, count, notice, print_json, print_table, say, size, words};
use sandpit_cart::{Profile, Role};
use sandpit_desktop_export::{Runtime, System};
use sandpit_disk::Resolve;
use sandpit_launcher::ExportForm;
use sandpit_report::{Diagnostic, Severity};
use sandpit_shop::{Failure, Published, Result, Shop};
use sandpit_web_export::link::{self, Link};
use std::path::{Path, PathBuf};

/// Write one signed, reproducible cart of a game, mod or library, with its dependencies
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit pack my-mod -o my-mod.cart
  sandpit pack my-game -o my-game.cart --sealed")]
pub struct Pack {
    dir: PathBuf,
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The game has literal starts only, and takes no mods
    #[arg(long)]
    sealed: bool,
}

/// Refuses to write over one of the package's own files, which a slip of tab completion would otherwise destroy.
fn spare_sources(package: &Path, output: &Path) -> Result<()> {
    let (Ok(package), Ok(file)) = (package.resolved(), output.resolved()) else { return Ok(()) };
    let Ok(within) = file.strip_prefix(package) else { return Ok(()) };
    let is_code = within
        .extension()
        .is_some_and(|it| ["ce", "cm", "toml", "lock"].iter().any(|known| it.eq_ignore_ascii_case(known)));
    if is_code
        || ["assets", "replace", "overlay", "patch", "cover.png", "icon.png"]
            .iter()
            .any(|part| within.starts_with(part))
    {
        let error = Diagnostic::error(format!("{} is one of the package's own files", output.display()));
        return Err(error.help("give -o the name of a new file").into());
    }
    Ok(())
}

impl Pack {
    pub fn run(self, shop: &Shop) -> Result<()> {
        spare_sources(&self.dir, &self.output)?;
        let packed = shop.publishing().pack(&self.dir, &self.output, self.sealed)?;
        sandpit_report::eprint(&packed.warnings);
        packed.new_key.as_deref().inspect(|key| announce_key(key));
        say!(
            "packed {} {} into {} ({})",
            packed.summary.package,
            packed.summary.version,
            self.output.display(),
            size(packed.size)
        );
        say!("claims: {}", words(&packed.summary.claims));
        Ok(())
    }
}

/// Write a game as one executable that needs nothing installed, or as one web page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit export my-game -o my-game-linux
  sandpit export my-game -o index.html --target web --sealed
  sandpit export my-game -o index.html --target web --mod my-mod
  sandpit export my-game -o my-game.exe --sealed --target windows")]
pub struct Export {
    dir: PathBuf,
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Run on the small player, which has no compiler and takes no mods. Unsealed, it loads `mods/` beside it
    #[arg(long)]
    sealed: bool,
    #[arg(long, value_enum, default_value = "desktop")]
    target: ExportTarget,
    /// Carry a mod, from its folder, cart or zip; repeatable
    #[arg(long = "mod", value_name = "PATH", conflicts_with = "sealed")]
    mods: Vec<PathBuf>,
    /// The `sandpit` binary, or with --sealed the `sandpit-player` one, of the system to export to; or the web runtime
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
    /// The role of your own policy whose verdict and limits the export carries
    #[arg(long = "as", value_name = "ROLE", default_value = "developer")]
    role: Role,
    #[command(flatten)]
    native: ImageOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportTarget {
    /// An executable for this system, or for that of --runtime
    Desktop,
    /// An .exe for Windows on x86-64
    Windows,
    /// An executable for Linux on x86-64
    Linux,
    /// An executable for Linux on 64-bit ARM
    LinuxArm64,
    /// An application bundle for macOS
    Macos,
    /// An HTML file
    Web,
}

impl ExportTarget {
    fn system(self) -> Option<System> {
        match self {
            Self::Windows => Some(System::WINDOWS),
            Self::Linux => Some(System::LINUX),
            Self::LinuxArm64 => Some(System::LINUX_ARM64),
            Self::Macos => Some(System::MACOS),
            Self::Desktop | Self::Web => None,
        }
    }
}

impl Export {
    /// As the workshop asks for one.
    pub fn of(dir: &Path, output: &Path, form: ExportForm, role: Role) -> Self {
        Self {
            dir: dir.into(),
            output: output.into(),
            sealed: matches!(form, ExportForm::Program | ExportForm::Page),
            target: match form {
                ExportForm::Page | ExportForm::ModdablePage => ExportTarget::Web,
                _ => ExportTarget::Desktop,
            },
            mods: Vec::new(),
            runtime: None,
            role,
            native: ImageOptions::default(),
        }
    }

    pub fn run(self, shop: &Shop) -> Result<()> {
        let title = self.write(shop, |export| {
            sandpit_report::eprint(&export.warnings);
            export.new_key.as_deref().inspect(|key| announce_key(key));
        })?;
        let written = super::executable::size_of(&self.output);
        say!("exported {title} to {} ({})", self.output.display(), size(written));
        Ok(())
    }

    /// Gives the game's title. `tell` is shown the build before anything is written.
    pub fn write(&self, shop: &Shop, tell: impl FnOnce(&sandpit_shop::Export)) -> Result<String> {
        spare_sources(&self.dir, &self.output)?;
        let mut export = shop.publishing().export(&self.dir, self.role, self.sealed)?;
        let is_sealed = export.cart.profile() == Profile::Sealed;
        if self.native.asks_for_one() && (!is_sealed || matches!(self.target, ExportTarget::Web)) {
            return Err(Failure::usage(Diagnostic::error("only a sealed executable carries a native image")));
        }
        shop.publishing().carry(&mut export, &self.mods)?;
        tell(&export);
        match self.target {
            ExportTarget::Web => {
                let refused = |refusal| Failure { status: Failure::REFUSED, diagnostics: vec![refusal] };
                sandpit_web_export::check(export.cart.plan()?).map_err(refused)?;
                let runtime = sandpit_web_export::Runtime::find(self.runtime.as_deref(), !is_sealed)?;
                if !runtime.takes_mods && !self.mods.is_empty() {
                    let error = Diagnostic::error("that runtime is the one for sealed games, which takes no mods");
                    return Err(Failure::usage(error.help("leave --runtime out")));
                }
                export.write_page(&self.output, |cart| sandpit_web_export::page(cart, &runtime))?;
            }
            desktop => {
                let runtime = Runtime::find(self.runtime.as_deref(), desktop.system(), is_sealed)?;
                super::executable::write(shop, &mut export, &runtime, &self.native, &self.dir, &self.output)?;
            }
        }
        Ok(export.cart.plan()?.title.clone())
    }
}

/// Print a link that opens a game or a mod in the console for browsers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit share my-game --site https://example.org/sandpit/
  sandpit share https://example.org/carts/large.cart --site https://example.org/sandpit/")]
pub struct Share {
    /// A small package's folder or cart, which travels in the link; or the web address of a cart of any size
    #[arg(value_name = "DIR|CART|ADDRESS")]
    package: String,
    /// Where the console for browsers is served
    #[arg(long, value_name = "ADDRESS")]
    site: String,
}

impl Share {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let path = Path::new(&self.package);
        let link = if link::is_web_address(&self.package) {
            Link::Address(self.package.clone())
        } else if path.is_dir() {
            let (cart, packed) = shop.publishing().pack_in_memory(path)?;
            sandpit_report::eprint(&packed.warnings);
            packed.new_key.as_deref().inspect(|key| announce_key(key));
            Link::Cart(cart)
        } else {
            shop.publishing().verify(path)?;
            Link::Cart(sandpit_session::files::read(path, link::LARGEST_CART)?)
        };
        say!("{}", link.to_site(&self.site)?);
        Ok(())
    }
}

/// Show a cart's header, publisher, claims, native providers and contents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit inspect moth.cart
  sandpit inspect \"$(sandpit build my-game)\" --json")]
pub struct Inspect {
    /// A cart file, or the hash of a realization
    cart: String,
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let found = shop.publishing().inspect(&self.cart)?;
        if self.json {
            print_json(&serde_json::json!(found));
            return Ok(());
        }
        let summary = &found.summary;
        let kind = summary.game.as_ref().map(|game| format!(", a mod of {game}")).unwrap_or_default();
        say!(
            "{} {} ({}){kind}{}",
            summary.package,
            summary.version,
            summary.title,
            if summary.sealed { ", sealed" } else { "" }
        );
        let stamp = format!("{} ({} console's)", found.abi_stamp, if found.abi_matches { "this" } else { "another" });
        let sections = found.sections.iter().map(|(name, &bytes)| format!("{name} {}", size(bytes)));
        let header = [
            ("publisher", found.publisher.clone().unwrap_or_else(|| "none".to_owned())),
            ("hash", found.hash.to_string()),
            ("root hash", found.root.to_string()),
            ("format", format!("version {}, {} profile", found.format_version, found.profile)),
            ("ABI stamp", stamp),
            ("size", format!("{}: {}", size(found.size), sections.collect::<Vec<_>>().join(", "))),
        ];
        print_table("  ", header.map(|(name, value)| vec![name.to_owned(), value]));
        print_claims(summary);
        summary.capabilities.iter().for_each(|advice| say!("its author lists: {}", words(advice)));
        say!("contents: {}", count(found.files.len(), "file"));
        print_table(
            "  ",
            found.files.iter().map(|file| vec![format!("{}/{}", file.package, file.path), size(file.size)]),
        );
        found.remarks.into_iter().for_each(|remark| notice(Severity::Warning, remark));
        Ok(())
    }
}

/// Check every hash in a cart, and its signature
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sandpit verify moth.cart")]
pub struct Verify {
    cart: PathBuf,
}

impl Verify {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let publisher = shop.publishing().verify(&self.cart)?;
        say!("{} is intact, and signed by {publisher}", self.cart.display());
        Ok(())
    }
}

/// Make a folder of carts an index, with a web page, that any web host can serve
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sandpit publish my-carts
  sandpit publish my-carts -o site/games")]
pub struct Publish {
    dir: PathBuf,
    /// Write the index here, with copies of the carts, instead of in DIR
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Publish {
    pub fn run(self, shop: &Shop) -> Result<()> {
        let Published { listings, warnings } = shop.publishing().publish(&self.dir, self.output.as_deref())?;
        sandpit_report::eprint(&warnings);
        say!(
            "published {} in {}",
            count(listings.len(), "cart"),
            self.output.unwrap_or(self.dir).join("index.json").display()
        );
        print_table(
            "  ",
            listings.into_iter().map(|listing| {
                vec![listing.package.clone(), listing.version.to_string(), words(listing.claims.iter().flatten())]
            }),
        );
        Ok(())
    }
}
