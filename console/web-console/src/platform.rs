//! The powers that a browser gives a game, and the forms in which it ships one.

use sandpit_backstage::Platform;
use sandpit_cart::{Profile, Role};
use sandpit_launcher::{ExportForm, Shipped};
use sandpit_powers::Compiler;
use sandpit_report::Diagnostic;
use sandpit_session::Extension;
use sandpit_shop::{Result, Shop};
use sandpit_web_export::Runtime;
use sandpit_web_export::link::Link;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub struct Browser;

impl Platform for Browser {
    fn bindings(&self, shop: &Shop, _is_replay: bool) -> Vec<Arc<dyn Extension>> {
        vec![Arc::new(Compiler(shop.clone()))]
    }

    fn export(&self, shop: &Shop, folder: &Path, output: &Path, form: ExportForm, role: Role) -> Result<Shipped> {
        match form {
            ExportForm::Zip => Ok(sandpit_browser::archive::pack(folder, "", output).map(|()| Shipped::default())?),
            ExportForm::Link => {
                let site = site()?;
                let (cart, packed) = shop.publishing().pack_in_memory(folder)?;
                let link = Some(Link::Cart(cart).to_site(&site)?);
                Ok(Shipped { warnings: packed.warnings, new_key: packed.new_key, link })
            }
            ExportForm::Page | ExportForm::ModdablePage => {
                // It comes first, since all this is begun again once it has arrived.
                let wanted = runtime(form == ExportForm::ModdablePage)?;
                let export = shop.publishing().export(folder, role, !wanted.takes_mods)?;
                let runtime = if export.cart.profile() == Profile::Sealed { runtime(false)? } else { wanted };
                sandpit_web_export::check(export.cart.plan()?)?;
                export.write_page(output, |cart| sandpit_web_export::page(cart, &runtime))?;
                Ok(Shipped::from(&export))
            }
            ExportForm::Program | ExportForm::ModdableProgram => {
                Err(Diagnostic::error("a browser cannot make a program for a desktop").into())
            }
        }
    }
}

/// The address of the site. An exported page has none.
fn site() -> Result<String> {
    let missing = |_| Diagnostic::error("this page plays one game, so no link leads to it").help("ship a cart instead");
    Ok(std::env::var("SANDPIT_SITE").map_err(missing)?)
}

/// The site has both, as it has been told.
fn runtime(takes_mods: bool) -> Result<Runtime> {
    let address = std::env::var(if takes_mods { "SANDPIT_CONSOLE" } else { "SANDPIT_PLAYER" }).unwrap_or_default();
    let mut gzipped = Vec::new();
    let read = sandpit_page::fetch(&address).and_then(|mut file| file.read_to_end(&mut gzipped));
    read.map_err(|cause| Diagnostic::error(format!("cannot download {address}: {cause}")))?;
    Ok(Runtime { gzipped, takes_mods })
}
