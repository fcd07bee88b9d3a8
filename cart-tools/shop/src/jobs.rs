//! The shop's jobs. Each borrows a [`Shop`], and has its methods in the modules that do that job.

use crate::Shop;

macro_rules! jobs {
    ($($(#[$purpose:meta])* $method:ident: $job:ident,)*) => {
        $(
            $(#[$purpose])*
            #[derive(Clone, Copy)]
            pub struct $job<'a> {
                pub(crate) shop: &'a Shop,
            }
        )*

        impl Shop {
            $(
                $(#[$purpose])*
                pub fn $method(&self) -> $job<'_> {
                    $job { shop: self }
                }
            )*
        }
    };
}

jobs! {
    /// Building games and mods, and lining them up to boot.
    builds: Builds,
    /// Checking a package, locking its dependencies, finding its modules for an editor, and remixing a game.
    authoring: Authoring,
    /// Carts, indexes and executables for other people.
    publishing: Publishing,
    /// The author's signing key.
    keys: Keys,
    /// The games and mods that the console has, and taking one into the store.
    packages: Packages,
    /// Browsing what indexes offer.
    catalog: Catalog,
    /// Installing, updating and removing.
    installer: Installer,
    /// Which mods are on, their order, their profiles, and why one cannot load.
    mods: Mods,
    /// Sharing a profile as one file.
    sets: Sets,
    /// Handing a game and its mods to the guests who play it online, and taking them from a host.
    gatherings: Gatherings,
    /// What the policy grants.
    permissions: Permissions,
    /// The places that packages come from.
    mounts: Mounts,
    /// The folders of saves.
    saves: Saves,
    /// Looking after the store.
    upkeep: Upkeep,
}
