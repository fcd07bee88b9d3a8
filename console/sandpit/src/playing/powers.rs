//! The powers that cargo features link into this console, and that `sandpit-player` never has.

use crate::shop::Export;
use sandpit_backstage::Platform;
use sandpit_cart::Role;
use sandpit_launcher::{ExportForm, Shipped};
use sandpit_powers::Compiler;
use sandpit_session::Extension;
use sandpit_shop::{Result as ShopResult, Shop};
use std::path::Path;
use std::sync::Arc;

pub struct Desktop;

impl Platform for Desktop {
    #[cfg_attr(not(feature = "providers"), expect(unused_variables))]
    fn bindings(&self, shop: &Shop, is_replay: bool) -> Vec<Arc<dyn Extension>> {
        vec![
            Arc::new(Compiler(shop.clone())),
            #[cfg(target_os = "linux")]
            Arc::new(crate::memory::SmallPages),
            #[cfg(feature = "debugging")]
            Arc::new(Debugging),
            #[cfg(feature = "providers")]
            Arc::new(Providers { shop: shop.clone(), is_replay }),
        ]
    }

    #[cfg(feature = "native")]
    fn generator(&self, shop: &Shop) -> Option<Arc<dyn Extension>> {
        Some(Arc::new(sandpit_powers::Native { shop: shop.clone(), program: std::env::current_exe().ok() }))
    }

    fn export(&self, shop: &Shop, folder: &Path, output: &Path, form: ExportForm, role: Role) -> ShopResult<Shipped> {
        let mut shipped = Shipped::default();
        Export::of(folder, output, form, role).write(shop, |export| shipped = Shipped::from(export))?;
        Ok(shipped)
    }
}

#[cfg(feature = "debugging")]
struct Debugging;

#[cfg(feature = "debugging")]
impl Extension for Debugging {
    fn bindings(&self) -> &'static [sandpit_vm::Binding] {
        sandpit_debugging::BINDINGS
    }
}

#[cfg(feature = "providers")]
struct Providers {
    shop: Shop,
    is_replay: bool,
}

#[cfg(feature = "providers")]
impl Extension for Providers {
    fn bindings(&self) -> &'static [sandpit_vm::Binding] {
        sandpit_providers::BINDINGS
    }

    fn provide(&self, provider: &sandpit_cart::Provider) -> Option<Result<sandpit_vm::Import, String>> {
        Some(sandpit_providers::import(&self.shop.upkeep().object_path(provider.library), self.is_replay))
    }
}
