//! The powers that cargo features link into this console, and that `sandpit-player` never has.

use sandpit_session::Extension;
use sandpit_shop::Shop;
use std::sync::Arc;

#[cfg_attr(not(any(feature = "native", feature = "providers")), expect(unused_variables))]
pub fn extensions(shop: &Shop) -> Vec<Arc<dyn Extension>> {
    vec![
        #[cfg(target_os = "linux")]
        Arc::new(crate::memory::SmallPages),
        #[cfg(feature = "debugging")]
        Arc::new(Debugging),
        #[cfg(feature = "native")]
        Arc::new(super::native::Native(shop.clone())),
        #[cfg(feature = "providers")]
        Arc::new(Providers(shop.clone())),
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
struct Providers(Shop);

#[cfg(feature = "providers")]
impl Extension for Providers {
    fn bindings(&self) -> &'static [sandpit_vm::Binding] {
        sandpit_providers::BINDINGS
    }

    fn provide(&self, provider: &sandpit_cart::Provider) -> Option<Result<sandpit_vm::Import, String>> {
        Some(sandpit_providers::import(&self.0.object_path(provider.library)))
    }
}
