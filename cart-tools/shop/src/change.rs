//! One change to both the library and the policy, written so that a console may be killed at any moment of it.
//!
//! A package is never installed without its grants: they are written before it comes, and dropped after it has gone.

use crate::Shop;
use crate::failure::Result;
use crate::library::Values;
use crate::library::{About, Library};
use crate::policy;
use crate::storage::Lock;
use sandpit_cart::Identity;

pub(crate) struct Change<'a> {
    shop: &'a Shop,
    pub library: Library,
    pub policy: policy::Draft<'a>,
    /// To be written over what these packages have.
    pub settings: Vec<(Identity, Values)>,
    before: Library,
    /// The library while a package has gone and its grants have not.
    between: Option<Library>,
    _lock: Lock,
}

impl<'a> Change<'a> {
    /// Locks the home, and takes up whatever a killed console left undone.
    pub fn begin(shop: &'a Shop) -> Result<Self> {
        let _lock = shop.lock_home()?;
        let before = shop.library()?;
        let mut policy = policy::Draft::open(shop)?;
        before.leaving.iter().for_each(|gone| _ = policy.forget(&gone.grantee()));
        let library = Library { leaving: Vec::new(), ..before.clone() };
        Ok(Self { shop, library, policy, settings: Vec::new(), before, between: None, _lock })
    }

    /// Whether this change finishes the removal of a package.
    pub fn sees_off(&self, name: &str) -> bool {
        self.before.leaving.iter().any(|gone| gone.name == name)
    }

    /// Takes out an installed package and its grants.
    pub fn take_out(&mut self, about: &About) {
        self.library.packages.remove(&about.name);
        self.library.enabled.remove(&about.name);
        if self.policy.forget(&about.grantee()) {
            let earlier = &self.between.as_ref().unwrap_or(&self.before).leaving;
            let leaving = earlier.iter().chain([about]).cloned().collect();
            self.between = Some(Library { leaving, ..self.library.clone() });
        }
    }

    /// If a write fails, the earlier ones are taken back.
    pub fn commit(self) -> Result<()> {
        let mut overwritten = Vec::new();
        let settings = self.settings.iter().try_for_each(|(identity, values)| {
            let old = self.shop.settings_of(identity)?;
            if old != *values {
                self.shop.write_settings(identity, values.clone())?;
                overwritten.push((identity, old));
            }
            Ok(())
        });
        settings.and_then(|()| self.write_library_and_policy()).inspect_err(|_| {
            overwritten.into_iter().for_each(|(identity, old)| _ = self.shop.write_settings(identity, old));
        })
    }

    fn write_library_and_policy(&self) -> Result<()> {
        let Self { shop, library, policy, before, between, .. } = self;
        between.iter().try_for_each(|between| shop.save_library(between))?;
        let bring_back = || between.iter().try_for_each(|_| shop.save_library(before));
        policy.save().inspect_err(|_| drop(bring_back()))?;
        shop.save_library(library).inspect_err(|_| drop(policy.restore().and_then(|()| bring_back())))
    }
}
