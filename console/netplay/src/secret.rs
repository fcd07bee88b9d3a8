//! The invitation's secret. It lets a guest in, and it also tells the host from the other guests, who know it too: it is
//! the start of the hash of a key that only the host can sign with.

use crate::post::Peer;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sandpit_cart::Hasher;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

/// Sixty bits.
pub const SECRET_LENGTH: usize = 12;
/// With no two that look alike.
const LETTERS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

/// A host has a new one for each party.
pub struct HostKey(SigningKey);

#[derive(Serialize, Deserialize)]
pub(crate) struct Proof {
    key: [u8; 32],
    signature: ByteArray<64>,
}

impl HostKey {
    pub fn new(random: [u8; 32]) -> HostKey {
        HostKey(SigningKey::from_bytes(&random))
    }

    pub fn secret(&self) -> String {
        secret_of(self.0.verifying_key().as_bytes())
    }

    pub(crate) fn prove(&self, host: Peer, guest: Peer) -> Proof {
        let signature = self.0.sign(&statement(host, guest)).to_bytes().into();
        Proof { key: self.0.verifying_key().to_bytes(), signature }
    }
}

impl Proof {
    pub fn holds(&self, secret: &str, host: Peer, guest: Peer) -> bool {
        let signature = Signature::from_bytes(&self.signature);
        let has_signed = |key: VerifyingKey| key.verify_strict(&statement(host, guest), &signature).is_ok();
        secret_of(&self.key) == secret && VerifyingKey::from_bytes(&self.key).is_ok_and(has_signed)
    }
}

/// It names both ends, so that a guest cannot pass on the proof that it was given.
fn statement(host: Peer, guest: Peer) -> [u8; 32] {
    Hasher::default().part("sandpit host").part(host.0).part(guest.0).finish().0
}

fn secret_of(key: &[u8; 32]) -> String {
    let hash = Hasher::default().part("sandpit secret").part(key).finish();
    hash.0[..SECRET_LENGTH].iter().map(|&byte| char::from(LETTERS[usize::from(byte) % LETTERS.len()])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_host_can_prove_itself_and_only_to_one_guest() {
        let [host, guest, other] = [1, 2, 3].map(|byte| Peer([byte; 16]));
        let key = HostKey::new([1; 32]);
        let impostor = HostKey::new([2; 32]);
        assert!(key.prove(host, guest).holds(&key.secret(), host, guest));
        assert!(!key.prove(host, other).holds(&key.secret(), other, guest));
        assert!(!impostor.prove(other, guest).holds(&key.secret(), other, guest));
    }
}
