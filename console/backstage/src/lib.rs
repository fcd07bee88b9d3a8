//! What the launcher asks of the rest of the console: to build, start, bisect, test and export games. The command line and the
//! browser share it, and each supplies a [`Platform`].

mod bisect;
mod builder;
mod games;
mod modules;
mod testing;
mod watch;

pub use bisect::Suspects;
pub use builder::{Editing, ShopBuilder};
pub use modules::ShopModules;
pub use testing::{Test, say};

use sandpit_cart::Role;
use sandpit_launcher::{ExportForm, Shipped};
use sandpit_session::{Builder, Extension, Launch, RunOptions};
use sandpit_shop::{ModChoice, Shop, Target};
use std::path::Path;
use std::sync::Arc;

/// What differs between a desktop and a browser.
pub trait Platform: Sync {
    /// The powers that a program can tell are there.
    fn bindings(&self, shop: &Shop, is_replay: bool) -> Vec<Arc<dyn Extension>>;

    /// The generator of native code.
    fn generator(&self, _shop: &Shop) -> Option<Arc<dyn Extension>> {
        None
    }

    fn export(
        &self,
        shop: &Shop,
        folder: &Path,
        output: &Path,
        form: ExportForm,
        role: Role,
    ) -> sandpit_shop::Result<Shipped>;
}

#[derive(Clone)]
pub struct Backstage {
    pub shop: Shop,
    pub platform: &'static dyn Platform,
}

impl Backstage {
    /// A launch with all the powers that this console has.
    pub fn launch(&self, builder: impl Builder + 'static, options: RunOptions) -> Launch {
        let mut extensions = self.platform.bindings(&self.shop, options.replay.is_some());
        extensions.extend(self.platform.generator(&self.shop));
        Launch { extensions, ..Launch::new(builder, options) }
    }

    pub fn launch_of(&self, target: Target, choice: ModChoice, options: RunOptions) -> Launch {
        let editing = if options.headless { Editing::Never } else { Editing::IfAGame };
        self.launch(ShopBuilder::new(self.shop.clone(), target, choice).editing(editing), options)
    }

    /// A launch that has no effect at all, and so loads no native provider either.
    pub fn unseen(&self, builder: impl Builder + 'static, options: RunOptions) -> Launch {
        let extensions = self.platform.bindings(&self.shop, true);
        Launch { extensions, is_trial: true, is_unseen: true, ..Launch::new(builder, options) }
    }
}
