//! Where a game is hosted, and the invitation that leads there.

use sandpit_netplay::SECRET_LENGTH;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

pub const USUAL_PORT: u16 = 7263;
const SCHEMES: [&str; 2] = ["ws://", "wss://"];

/// Where guests find a host.
#[derive(Clone, Debug, PartialEq)]
pub enum Venue {
    /// The host's own console listens there.
    Console(SocketAddr),
    /// A matchbox server, by its URL.
    Server(String),
}

/// `ADDRESS/SECRET`, or on loopback the address alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Invitation {
    /// A host and a port, or a matchbox server's URL.
    address: String,
    pub secret: Option<String>,
}

pub(crate) fn is_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme))
}

/// Adds the usual port to a name or address that has none.
fn with_port(text: &str) -> Result<String, String> {
    if let Ok(ip) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(SocketAddr::new(ip, USUAL_PORT).to_string());
    }
    let (host, port) = text.rsplit_once(':').map_or((text, Ok(USUAL_PORT)), |(host, port)| (host, port.parse()));
    let is_plain = !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || ".-_:[]".contains(it));
    match port {
        Ok(port) if is_plain => Ok(format!("{host}:{port}")),
        _ => Err(format!("an address is like 192.168.1.20:{USUAL_PORT}")),
    }
}

impl Venue {
    /// Every network that the computer is on.
    pub fn everywhere(port: u16) -> Venue {
        Venue::Console(SocketAddr::new(Ipv4Addr::UNSPECIFIED.into(), port))
    }
}

impl FromStr for Venue {
    type Err = String;

    fn from_str(text: &str) -> Result<Venue, String> {
        if is_url(text) {
            return Ok(Venue::Server(text.trim_end_matches('/').into()));
        } else if let Ok(port) = text.trim_start_matches(':').parse() {
            return Ok(Venue::everywhere(port));
        }
        let found =
            with_port(text)?.to_socket_addrs().map_err(|cause| cause.to_string())?.min_by_key(SocketAddr::is_ipv6);
        found.map(Venue::Console).ok_or_else(|| "that name has no address".into())
    }
}

impl Invitation {
    pub(crate) fn new(address: impl ToString, secret: Option<String>) -> Invitation {
        Invitation { address: address.to_string(), secret }
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// The secret is the name of the room.
    pub(crate) fn url(&self) -> String {
        let scheme = if is_url(&self.address) { "" } else { SCHEMES[0] };
        format!("{scheme}{}/{}", self.address, self.secret.as_deref().unwrap_or_default())
    }
}

impl FromStr for Invitation {
    type Err = String;

    fn from_str(text: &str) -> Result<Invitation, String> {
        let text = text.trim().trim_end_matches('/');
        let after_scheme = text.find("://").map_or(0, |at| at + "://".len());
        let (address, secret) = match text[after_scheme..].rfind('/') {
            Some(slash) => (&text[..after_scheme + slash], Some(text[after_scheme + slash + 1..].to_ascii_lowercase())),
            None => (text, None),
        };
        let is_secret = |it: &String| it.len() == SECRET_LENGTH && it.chars().all(|it| it.is_ascii_alphanumeric());
        if !secret.as_ref().is_none_or(is_secret) {
            return Err(format!("an invitation's secret, after its last /, has {SECRET_LENGTH} letters and digits"));
        }
        Ok(Invitation { address: if is_url(address) { address.into() } else { with_port(address)? }, secret })
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.address)?;
        self.secret.iter().try_for_each(|secret| write!(f, "/{secret}"))
    }
}

/// The address by which others on the local network most likely reach this computer.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn own_address(is_ipv4: bool) -> Option<IpAddr> {
    let addresses = rtc_shared::ifaces::ifaces().ok()?.into_iter().filter_map(|interface| Some(interface.addr?.ip()));
    let rank = |address: &IpAddr| match address {
        IpAddr::V4(address) if address.is_link_local() => 3,
        // Those of 172.16.0.0/12 are more often a container's bridge.
        IpAddr::V4(address) if address.is_private() => u8::from(address.octets()[0] == 172),
        IpAddr::V6(address) if address.is_unicast_link_local() => 3,
        _ => 2,
    };
    addresses.filter(|address| address.is_ipv4() == is_ipv4 && !address.is_loopback()).min_by_key(rank)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_read_as_people_pass_it_on() {
        let url = |text: &str| text.parse::<Invitation>().map(|invitation| invitation.url()).ok();
        assert_eq!(url(" 10.0.0.2:99/ABCDEFGHJKMN/ ").unwrap(), "ws://10.0.0.2:99/abcdefghjkmn");
        assert_eq!(url("localhost").unwrap(), "ws://localhost:7263/");
        assert_eq!(url("::1").unwrap(), "ws://[::1]:7263/");
        assert_eq!(url("wss://example.org/box/abcdefghjkmn").unwrap(), "wss://example.org/box/abcdefghjkmn");
        assert_eq!(["", "a b", "host:port", "10.0.0.2/short", "http://host"].map(url), [const { None }; 5]);
    }
}
