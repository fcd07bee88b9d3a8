//! The signalling that a host's own console serves.

use crate::address::{Invitation, own_address};
use matchbox_signaling::SignalingServer;
use sandpit_cart::Hash;
use sandpit_report::Diagnostic;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

pub(crate) struct Listening {
    pub server: SignalingServer,
    pub for_guests: Invitation,
    /// How the host itself gets in.
    pub for_host: Invitation,
}

/// On loopback it asks for no secret.
pub(crate) fn listen(address: SocketAddr, secret: String) -> Result<Listening, Diagnostic> {
    let secret = Some(secret).filter(|_| !address.ip().is_loopback());
    // Hashes are compared, so that the time which that takes tells nothing.
    let hash = |secret: &Option<String>| secret.as_ref().map(|secret| Hash::of(secret.as_bytes()));
    let wanted = hash(&secret);
    let mut server = SignalingServer::full_mesh_builder(address)
        .on_connection_request(move |request| {
            let origin = request.headers.get("origin").map(|origin| origin.to_str().unwrap_or_default());
            Ok(hash(&request.path) == wanted && (wanted.is_some() || origin.is_none_or(is_local_page)))
        })
        .build();
    let bound = server.bind().map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        Diagnostic::error(format!("cannot listen on {address}: {cause}")).help("port 0 takes any port that is free")
    })?;
    let loopback = if bound.is_ipv4() { IpAddr::from(Ipv4Addr::LOCALHOST) } else { Ipv6Addr::LOCALHOST.into() };
    let at = |instead: IpAddr| {
        let ip = if bound.ip().is_unspecified() { instead } else { bound.ip() };
        Invitation::new(SocketAddr::new(ip, bound.port()), secret.clone())
    };
    Ok(Listening { server, for_guests: at(own_address(bound.is_ipv4()).unwrap_or(loopback)), for_host: at(loopback) })
}

/// Any page that the player has open can reach loopback, so only one from this computer may do without a secret.
fn is_local_page(origin: &str) -> bool {
    let Some((_, rest)) = origin.split_once("://") else { return false };
    let is_port = |rest: &str| rest.is_empty() || rest.strip_prefix(':').is_some_and(|it| it.parse::<u16>().is_ok());
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|host| rest.strip_prefix(host).is_some_and(is_port))
}
