//! The powers that cargo features link into this console, and that `sandpit-player` never has.

use sandpit_cart::{Cart, Grant};
use sandpit_machine::Rejection;
use sandpit_report::Diagnostic;
use sandpit_session::Extension;
use sandpit_shop::{Failure, Shop};
use std::sync::Arc;

pub fn extensions(shop: &Shop, is_replay: bool) -> Vec<Arc<dyn Extension>> {
    let generator: Vec<Arc<dyn Extension>> = vec![
        #[cfg(feature = "native")]
        Arc::new(super::native::Native(shop.clone())),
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

struct Compiler(Shop);

impl Extension for Compiler {
    fn compile(&self, source: &str, grants: &[Grant]) -> Option<Result<Cart, Rejection>> {
        Some(self.0.builds().build_text(source, grants).map_err(|Failure { status, diagnostics }| {
            let first = diagnostics.into_iter().find(Diagnostic::is_error);
            let report = first.unwrap_or_else(|| Diagnostic::error("it does not build"));
            Rejection { is_refusal: status == Failure::REFUSED, report }
        }))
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
