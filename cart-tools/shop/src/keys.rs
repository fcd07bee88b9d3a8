//! The author's signing key, which is the origin of every cart that they pack.

use crate::disk::{self, Access};
use crate::failure::{Context, Result, fail};
use crate::jobs::Keys;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sandpit_cart::{Hash, Header};
use std::path::{Path, PathBuf};

const HEADING: &str = "sandpit-secret-key-1";

pub(crate) struct Key(SigningKey);

fn origin_of(publisher: &[u8; 32]) -> String {
    format!("key:{}", hex::encode(publisher))
}

/// A signature of this cannot be passed off as a signature of anything else.
fn statement(root: Hash) -> Vec<u8> {
    [b"sandpit cart root ", &root.0[..]].concat()
}

/// The origin that a cart's signature proves; `None` if it has no signature.
pub(crate) fn signer(header: &Header) -> Result<Option<String>, &'static str> {
    if header.publisher == [0; 32] && header.signature == [0; 64] {
        return Ok(None);
    }
    let key = VerifyingKey::from_bytes(&header.publisher);
    let verified =
        key.and_then(|key| key.verify_strict(&statement(header.root), &Signature::from_bytes(&header.signature)));
    verified.map(|()| claimed_signer(header)).map_err(|_| "this cart is damaged: its signature does not match")
}

/// The same, unchecked, for a cart that was checked on its way into the store.
pub(crate) fn claimed_signer(header: &Header) -> Option<String> {
    (header.publisher != [0; 32]).then(|| origin_of(&header.publisher))
}

impl Key {
    pub fn publisher(&self) -> [u8; 32] {
        self.0.verifying_key().to_bytes()
    }

    pub fn origin(&self) -> String {
        origin_of(&self.publisher())
    }

    pub fn sign(&self, root: Hash) -> [u8; 64] {
        self.0.sign(&statement(root)).to_bytes()
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let mut secret = [0; 32];
        let digits = str::from_utf8(bytes).ok().and_then(|text| Some(text.split_once(HEADING)?.1.trim()));
        if digits.is_none_or(|digits| hex::decode_to_slice(digits, &mut secret).is_err()) {
            fail!("{} is not a signing key", path.display(); "a key is what `sandpit key export` writes");
        }
        Ok(Self(SigningKey::from_bytes(&secret)))
    }

    fn text(&self) -> String {
        format!("{HEADING} {}\n", hex::encode(self.0.to_bytes()))
    }
}

impl Keys<'_> {
    pub fn path(&self) -> PathBuf {
        self.shop.home.join("keys").join("signing.key")
    }

    /// The key, and whether it had to be made.
    pub(crate) fn signing_key(&self) -> Result<(Key, bool)> {
        let path = self.path();
        let mut made = false;
        if self.shop.read_if_present(&path)?.is_none() {
            let mut secret = [0; 32];
            getrandom::fill(&mut secret).cannot("make", &path)?;
            let text = Key(SigningKey::from_bytes(&secret)).text();
            made = self.shop.storage.create(&path, text.as_bytes(), Access::Secret).cannot("write", &path)?;
        }
        Ok((Key::parse(&self.shop.storage.read(&path).cannot("read", &path)?, &path)?, made))
    }

    /// The public key as an origin, and whether the key had to be made.
    pub fn publisher(&self) -> Result<(String, bool)> {
        self.signing_key().map(|(key, made)| (key.origin(), made))
    }

    pub fn export(&self, to: &Path) -> Result<()> {
        if !disk::create(to, self.signing_key()?.0.text().as_bytes(), Access::Secret)? {
            fail!("{} is already there", to.display(); "choose another name; a key is never written over a file");
        }
        Ok(())
    }

    /// Makes a key the one that signs. Another that did so before is kept, at the path that is returned.
    pub fn import(&self, from: &Path) -> Result<Option<PathBuf>> {
        let key = Key::parse(&disk::read_if_present(from)?.ok_or("there is no such file").cannot("read", from)?, from)?;
        let _lock = self.shop.lock_home()?;
        let path = self.path();
        let write =
            |path: &Path, bytes: &[u8]| self.shop.storage.replace(path, bytes, Access::Secret).cannot("write", path);
        let mut kept = None;
        if let Some(old) =
            self.shop.read_if_present(&path)?.filter(|old| !Key::parse(old, &path).is_ok_and(|old| old.0 == key.0))
        {
            let retired = path.with_file_name(format!("retired-{}.key", &Hash::of(&old).hex()[..16]));
            write(&retired, &old)?;
            kept = Some(retired);
        }
        write(&path, key.text().as_bytes()).map(|()| kept)
    }
}
