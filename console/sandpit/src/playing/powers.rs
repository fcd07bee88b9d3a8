//! The powers that cargo features link into this console, and that `sandpit-player` never has.

use sandpit_powers::Compiler;
use sandpit_session::Extension;
use sandpit_shop::Shop;
use std::sync::Arc;

pub fn extensions(shop: &Shop, is_replay: bool) -> Vec<Arc<dyn Extension>> {
    let generator: Vec<Arc<dyn Extension>> = vec![
        #[cfg(feature = "native")]
        Arc::new(sandpit_powers::Native { shop: shop.clone(), program: std::env::current_exe().ok() }),
    ];
    [bindings(shop, is_replay), generator].concat()
}

/// The powers that a program can tell are there.
#[cfg_attr(not(feature = "providers"), expect(unused_variables))]
pub fn bindings(shop: &Shop, is_replay: bool) -> Vec<Arc<dyn Extension>> {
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
