//! All raw authority: one private table behind `mint`, `invoke`, `attenuate` and `revoke`.
//!
//! The table has two halves. Each entry's liveness, kind and rights are packed in one atomic word, which is all that
//! `invoke` reads for an ordinary call. The rest (scopes, deadlines, who derives from whom) sits behind a lock.

mod flow;
mod handle;
mod kind;
mod refusal;
mod table;
mod terms;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use flow::{Clearance, Mark};
pub use handle::Handle;
pub use kind::{Group, Kind, Rights};
pub use refusal::{Cause, Refusal};
pub use table::{Descent, MAX_DERIVED, Saved};
use table::{Table, Words};
pub use terms::{Allowance, Holder, Narrowing, Scope, Terms, Trust, normalize};

/// The host's time in seconds. Only differences matter.
pub type Clock = Arc<dyn Fn() -> f64 + Send + Sync>;

pub struct Kernel {
    words: Words,
    table: Mutex<Table>,
    clock: Clock,
}

/// Proof that `invoke` allowed a call. A provider that touches a path must also ask it where that path may be opened.
#[derive(Clone, Copy)]
pub struct Permit<'k> {
    kernel: &'k Kernel,
    handle: Handle,
    right: Rights,
}

impl Kernel {
    pub fn new(clock: Clock) -> Self {
        Self { words: Words::new(), table: Mutex::default(), clock }
    }

    /// Creates authority. Only plan start-up and providers may call this.
    pub fn mint(&self, terms: Terms) -> Result<Handle, Box<Refusal>> {
        self.table().mint(&self.words, terms)
    }

    /// Allows or refuses one use of `handle` from a heap that carries `mark`.
    #[inline(always)]
    pub fn invoke(&self, handle: Handle, kind: Kind, right: Rights, mark: Mark) -> Result<Permit<'_>, Box<Refusal>> {
        let may_leak = kind.lets_data_out() && mark.source().is_some();
        if may_leak || !handle.is_plainly_allowed_by(self.words.load(handle), kind, right) {
            self.check_in_full(handle, kind, right, mark)?;
        }
        Ok(Permit { kernel: self, handle, right })
    }

    /// Derives a handle that allows no more than `handle` does, and that ends when it ends.
    pub fn attenuate(&self, handle: Handle, narrowing: &Narrowing) -> Result<Handle, Box<Refusal>> {
        let mut table = self.current_table();
        let terms = table.terms(handle)?.narrowed(narrowing)?;
        let deadline = narrowing.seconds.map(|seconds| table.now() + seconds.max(0.0));
        table.derive(&self.words, handle, terms, deadline, narrowing)
    }

    /// As [`Kernel::attenuate`], for one that ends at a time on the clock, and not after some seconds.
    pub fn attenuate_until(
        &self,
        handle: Handle,
        narrowing: &Narrowing,
        deadline: Option<f64>,
    ) -> Result<Handle, Box<Refusal>> {
        let mut table = self.current_table();
        let terms = table.terms(handle)?.narrowed(narrowing)?;
        table.derive(&self.words, handle, terms, deadline.map(|deadline| deadline.max(0.0)), narrowing)
    }

    /// Every handle that has been minted, and each that is alive and derived from one, after its parent.
    pub fn family_tree(&self) -> Vec<(Handle, Descent)> {
        self.table().family_tree()
    }

    /// Ends `handle` and everything derived from it, for good. Ending one twice does nothing.
    pub fn revoke(&self, handle: Handle) {
        self.table().remove(&self.words, handle);
    }

    pub fn save(&self) -> Saved {
        self.table().save()
    }

    /// Makes every handle as it was, and those minted since as they began. Like `mint`, this creates authority: the
    /// caller must revoke again whatever is to stay revoked, before any program can use it.
    pub fn restore(&self, saved: &Saved) {
        self.table().restore(&self.words, saved);
    }

    /// The whole check, for whatever one word cannot settle: deadlines, marked heaps and every refusal.
    #[cold]
    #[inline(never)]
    fn check_in_full(&self, handle: Handle, kind: Kind, right: Rights, mark: Mark) -> Result<(), Box<Refusal>> {
        let table = self.current_table();
        let terms = table.terms(handle)?;
        if terms.kind != kind {
            return Err(terms.refuse(right, Cause::WrongKind { wanted: kind }));
        }
        if !terms.rights().contains(right) {
            return Err(terms.refuse(right, Cause::NotGranted));
        }
        match mark.source() {
            Some(source) if kind.lets_data_out() && terms.clearance == Clearance::Public => {
                Err(terms.refuse(right, Cause::Flow { source }))
            }
            _ => Ok(()),
        }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The table, less whatever has expired by now.
    fn current_table(&self) -> MutexGuard<'_, Table> {
        let now = (self.clock)();
        let mut table = self.table();
        table.advance(&self.words, now);
        table
    }
}

impl Permit<'_> {
    /// The scope that admits `path`, which must be absolute, or `None` if the handle reaches everywhere. The provider
    /// must open the path beneath that scope, because the kernel compares names and knows nothing of links.
    pub fn scope_of(self, path: &Path) -> Result<Option<Scope>, Box<Refusal>> {
        self.kernel.table().terms(self.handle)?.scope_of(self.right, &normalize(path))
    }

    /// The places that policy named, of all the scopes that admit `path`.
    pub fn granted_over(self, path: &Path) -> Result<Vec<PathBuf>, Box<Refusal>> {
        Ok(self.kernel.table().terms(self.handle)?.granted_over(self.right, &normalize(path)))
    }

    pub fn holder(self) -> Result<Arc<Holder>, Box<Refusal>> {
        Ok(self.kernel.table().terms(self.handle)?.holder.clone())
    }

    /// The terms under which the call was allowed.
    pub fn terms(self) -> Result<Terms, Box<Refusal>> {
        self.kernel.table().terms(self.handle).cloned()
    }
}
