//! Links to the console for browsers. What they carry is in the address's fragment, which no server sees.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::read::GzDecoder;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use sandpit_report::Diagnostic;
use std::io::Read;

/// Every browser takes an address of this many characters.
const LONGEST_LINK: usize = 64_000;
/// Once unpacked.
pub const LARGEST_CART: usize = 16 << 20;
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'`');

#[derive(Debug, PartialEq)]
pub enum Link {
    /// `#cart=`, and a whole cart. The gzip around it, and the cart's own header, give its version.
    Cart(Vec<u8>),
    /// `#from=`, and the address of a cart, a zip or an index.
    Address(String),
    /// `#play=`, and an installed game's name.
    Play(String),
    /// `#join=`, and an invitation.
    Join(String),
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

impl Link {
    pub fn to_site(&self, site: &str) -> Result<String, Diagnostic> {
        if !is_web_address(site) {
            return Err(Diagnostic::error(format!("{site} is not a web address")).help("it starts with https://"));
        }
        let escaped = |text| utf8_percent_encode(text, ESCAPED).to_string();
        let (kind, value) = match self {
            Link::Cart(cart) => ("cart", BASE64_URL_SAFE_NO_PAD.encode(crate::compressed(cart))),
            Link::Address(address) => ("from", escaped(address)),
            Link::Play(name) => ("play", escaped(name)),
            Link::Join(invitation) => ("join", escaped(invitation)),
        };
        let link = format!("{}#{kind}={value}", site.split('#').next().unwrap_or_default());
        if link.len() > LONGEST_LINK {
            let message =
                format!("its link would have {} characters, and a link has at most {LONGEST_LINK}", link.len());
            return Err(
                Diagnostic::error(message).help("put its cart on any web host, and share a link to that address")
            );
        }
        Ok(link)
    }

    /// Reads what follows the `#`.
    pub fn read(fragment: &str) -> Result<Link, Diagnostic> {
        let (kind, value) = fragment.split_once('=').unwrap_or((fragment, ""));
        let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
        match kind {
            "cart" => unpacked(&value).map(Link::Cart),
            "from" if is_web_address(&value) => Ok(Link::Address(value)),
            "from" => Err(Diagnostic::error("this link's `from` is not a web address")),
            "play" => Ok(Link::Play(value)),
            "join" => Ok(Link::Join(value)),
            _ => Err(Diagnostic::error("this link is of a kind that this console does not know")),
        }
    }
}

fn unpacked(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let damaged = || {
        Diagnostic::error("the cart in this link is damaged or cut short")
            .help("some chats shorten long links: ask for it again, or for the cart as a file")
    };
    let (packed, mut cart) = (BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| damaged())?, Vec::new());
    GzDecoder::new(&packed[..]).take(LARGEST_CART as u64 + 1).read_to_end(&mut cart).map_err(|_| damaged())?;
    if cart.len() > LARGEST_CART {
        return Err(Diagnostic::error(format!("the cart in this link is larger than {} MiB", LARGEST_CART >> 20)));
    }
    Ok(cart)
}
