//! The proxy that the player has set. It may be there to hide their address, so no request goes round it.

use std::env;
use std::net::IpAddr;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

const VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// The first of the variables that is set, and its value.
fn setting() -> Option<(&'static str, String)> {
    VARIABLES.into_iter().find_map(|name| {
        let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
        if value.is_empty() { None } else { Some((name, value)) }
    })
}

/// The address of the player's proxy, if it is a SOCKS proxy.
pub fn socks_proxy() -> Option<String> {
    setting().map(|(_, address)| address).filter(|address| address.to_ascii_lowercase().starts_with("socks"))
}

pub fn for_request(uri: &Uri) -> Result<Option<Proxy>, ureq::Error> {
    let Some((variable, address)) = setting() else { return Ok(None) };
    // The library would pass over a setting that it cannot read, and connect directly.
    let Ok(named) = Proxy::new(&address) else {
        let why = format!("{variable} is not the address of an HTTP or SOCKS proxy, so nothing is sent");
        return if is_loopback(uri) { Ok(None) } else { Err(std::io::Error::other(why).into()) };
    };
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(username) = named.username() {
        proxy = proxy.username(username);
    }
    if let Some(password) = named.password() {
        proxy = proxy.password(password);
    }
    // Looking a name up here would show its owner who is asking. Only SOCKS4 cannot take a name.
    proxy = proxy.resolve_target(named.protocol() == ProxyProtocol::Socks4);
    let exempt = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    // The proxy cannot reach the player's own machine, but a redirect from there must still go through it.
    let own = uri.host().filter(|_| is_loopback(uri));
    exempt.split(',').map(str::trim).chain(own).fold(proxy, |proxy, host| proxy.no_proxy(host)).build().map(Some)
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
