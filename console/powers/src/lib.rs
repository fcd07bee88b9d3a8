//! What a session gets from a shop, in the console and in the libretro core alike: builds, `$compile` and native code.

#[cfg(feature = "native")]
mod native;

#[cfg(feature = "native")]
pub use native::Native;
use sandpit_cart::{Cart, Grant, ModSet, Profile};
use sandpit_machine::Rejection;
use sandpit_report::Diagnostic;
use sandpit_session::{Extension, Failure, Lineup};
use sandpit_shop::{Realization, Shop};

/// Has the floor check every cart that is about to boot.
pub fn lineup(game: &Realization, mods: ModSet) -> Result<Lineup, Diagnostic> {
    let mut lineup = Lineup::new(game.cart.clone(), mods)?;
    let checked = lineup.carts().try_for_each(|cart| sandpit_floor::check(cart, Profile::Console));
    checked.map_err(|cause| Diagnostic::error(cause.to_string()))?;
    lineup.hash = game.hash;
    Ok(lineup)
}

/// The shop and a session know nothing of each other, and each has a failure of its own.
pub fn failure(sandpit_shop::Failure { status, diagnostics }: sandpit_shop::Failure) -> Failure {
    Failure { status, diagnostics }
}

pub struct Compiler(pub Shop);

impl Extension for Compiler {
    fn compile(&self, source: &str, grants: &[Grant]) -> Option<Result<Cart, Rejection>> {
        Some(self.0.builds().build_text(source, grants).map_err(|sandpit_shop::Failure { status, diagnostics }| {
            let first = diagnostics.into_iter().find(Diagnostic::is_error);
            let report = first.unwrap_or_else(|| Diagnostic::error("it does not build"));
            Rejection { is_refusal: status == sandpit_shop::Failure::REFUSED, report }
        }))
    }
}
