//! What the tools write and the engine reads: opcodes, pools, value layout, built-in declarations.

pub mod boundary;
pub mod declarations;
pub mod intrinsic;
pub mod layout;
pub mod native;
pub mod opcode;
pub mod pool;
pub mod profile;

/// Raise this when the meaning of a pool, plan or native image changes in a way that no name shows.
const ABI_REVISION: u64 = 1;

/// Names everything that a built cart assumes of the engine. The floor boots only a cart with this stamp.
pub const ABI_STAMP: u64 = declarations::stamp(opcode::stamp(ABI_REVISION));

/// Folds bytes into a running FNV-1a hash.
pub const fn fold(mut hash: u64, bytes: &[u8]) -> u64 {
    let mut at = 0;
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}
