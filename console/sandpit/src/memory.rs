//! How the console takes memory from Linux.
#![allow(unsafe_code)]

use sandpit_session::{Extension, Hosted, Lineup};
use sandpit_vm::Vm;

/// It takes memory in huge pages, where page faults would be a third of a large build. A memory checker brings its own.
#[cfg(not(memcheck))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives a game small pages. Supplying one huge page can take the system several milliseconds, which is a late frame.
pub struct SmallPages;

impl Extension for SmallPages {
    fn boot(&self, _: &mut Vm, _: &Hosted, lineup: &Lineup) {
        let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
        if lineup.plan().claims("$frame") {
            // SAFETY: this request takes no pointer, and changes only how later page faults are served.
            unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, on, unused, unused, unused) };
        }
    }
}
