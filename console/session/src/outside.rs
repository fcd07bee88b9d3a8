//! `$fs`, `$net`, `$exec`, `$env` and `$device`, which a desktop gives and a browser cannot.

use sandpit_machine::Extension;
use std::path::Path;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
pub(crate) fn extensions(home: &Path) -> Vec<Arc<dyn Extension>> {
    struct Outside(std::path::PathBuf);

    impl Extension for Outside {
        fn bindings(&self) -> &'static [sandpit_vm::Binding] {
            sandpit_outside::BINDINGS
        }

        fn boot(&self, _: &mut sandpit_vm::Vm, actors: &crate::Hosted, _: &crate::Lineup) {
            actors.provide(sandpit_outside::Outside::new(&self.0));
        }
    }

    vec![Arc::new(Outside(home.into()))]
}

#[cfg(target_family = "wasm")]
pub(crate) fn extensions(_: &Path) -> Vec<Arc<dyn Extension>> {
    Vec::new()
}
