//! Rewrites the scopes in an export's plan, so that they mean the same on a player's machine and tell nothing of the
//! author's. A relative scope in a plan starts at the executable's folder.

use crate::build::Resolved;
use crate::grants::{Written, resolve_scope};
use crate::policy::Policy;
use sandpit_cart::{Plan, Scope};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) struct Portable {
    /// The game's, for which the executable's folder will stand.
    folder: PathBuf,
    /// Each scope that was written as a relative path, by what that came to here.
    written: HashMap<String, String>,
}

impl Portable {
    pub fn new(resolved: &Resolved, policy: &Policy, home: &Path) -> Self {
        let in_manifests = resolved.packages.iter().flat_map(|package| {
            let grants = package.manifest.dependencies.values().flat_map(|dependency| &dependency.grant);
            grants.map(|grant| (package.scope_base.as_path(), grant))
        });
        let mut written = HashMap::new();
        for (base, grant) in in_manifests.chain(policy.granted().map(|grant| (home, grant))) {
            if let Some(scope) = Written::scope(grant).filter(|scope| Path::new(scope).is_relative()) {
                written.entry(resolve_scope(base, scope)).or_insert_with(|| scope.to_owned());
            }
        }
        Self { folder: resolved.root().scope_base.clone(), written }
    }

    pub fn apply(&self, plan: &mut Plan) {
        for Scope(chain) in plan.scopes_mut() {
            // An export carries its author's decision, so each of its scopes counts as granted.
            chain.retain(|path| !path.is_empty());
            chain.iter_mut().for_each(|path| *path = self.path(path));
            // A wider scope that does not move with the narrower one no longer holds it.
            let parting = chain.windows(2).rposition(|pair| !self.holds(&pair[0], &pair[1]));
            chain.drain(..parting.map_or(0, |at| at + 1));
        }
    }

    fn path(&self, resolved: &str) -> String {
        match Path::new(resolved).strip_prefix(&self.folder) {
            Ok(within) => within.iter().fold(".".to_owned(), |path, name| format!("{path}/{}", name.display())),
            Err(_) => self.written.get(resolved).map_or(resolved, String::as_str).to_owned(),
        }
    }

    fn holds(&self, wider: &str, narrower: &str) -> bool {
        Path::new(wider).is_relative() == Path::new(narrower).is_relative()
            && Path::new(&resolve_scope(&self.folder, narrower)).starts_with(resolve_scope(&self.folder, wider))
    }
}
