//! How the console takes memory from Linux.
#![allow(unsafe_code)]

/// It takes memory in huge pages, where page faults would be a third of a large build.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a process that is to run a program. Supplying one huge page can take the system several milliseconds, which a
/// player would see as a late frame.
pub fn prefer_small_pages() {
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: this request takes no pointer, and changes only how later page faults are served.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, on, unused, unused, unused) };
}
