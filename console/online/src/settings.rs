//! `online.toml` in the console's home, which the player writes.

use crate::address::{USUAL_PORT, Venue};
use sandpit_netplay::LONGEST_DELAY;
use sandpit_report::{Diagnostic, misread};
use sandpit_session::files;
use serde::{Deserialize, Serialize};
use std::path::Path;
use toml::Spanned;
use toml_edit::DocumentMut;

const FILE: &str = "online.toml";
const VERSION: u32 = 1;
const FILE_LIMIT: usize = 1 << 20;
const SERVERS_LOOK: &str = "a matchbox server is like wss://example.org or ws://example.org:3536";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Option<Spanned<u32>>,
    port: Option<u16>,
    server: Option<Spanned<String>>,
    /// STUN and TURN servers.
    ice: Vec<Spanned<String>>,
    username: Option<String>,
    credential: Option<String>,
    delay: Option<Spanned<u8>>,
}

impl Settings {
    pub fn load(home: &Path) -> Result<Settings, Diagnostic> {
        let path = home.join(FILE);
        if !path.exists() {
            return Ok(Settings::default());
        }
        let bytes = files::read(&path, FILE_LIMIT)?;
        let text = String::from_utf8_lossy(&bytes);
        let wrong = |cause: &str, span| misread(&path.display().to_string(), &text, cause, span);
        let settings: Settings = toml::from_str(&text).map_err(|error| wrong(error.message(), error.span()))?;
        settings.check().map_err(|(cause, span)| wrong(&cause, Some(span)))?;
        Ok(settings)
    }

    /// Names the matchbox server, and keeps the rest of the file as the player wrote it.
    pub fn set_server(home: &Path, server: &str) -> Result<(), Diagnostic> {
        if !crate::address::is_url(server) {
            return Err(Diagnostic::error(SERVERS_LOOK));
        }
        let path = home.join(FILE);
        let bytes =
            if path.exists() { files::read(&path, FILE_LIMIT)? } else { format!("version = {VERSION}\n").into() };
        let mut file: DocumentMut = String::from_utf8_lossy(&bytes).parse().map_err(files::cannot_read(&path))?;
        file["server"] = server.into();
        files::keep(&path, file.to_string().as_bytes())
    }

    /// matchbox panics on a server that it cannot use.
    fn check(&self) -> Result<(), (String, std::ops::Range<usize>)> {
        if let Some(version) = self.version.as_ref().filter(|version| *version.get_ref() != VERSION) {
            return Err((format!("this console reads version {VERSION} of these settings"), version.span()));
        } else if let Some(delay) = self.delay.as_ref().filter(|delay| *delay.get_ref() > LONGEST_DELAY) {
            return Err((format!("the delay is at most {LONGEST_DELAY} frames"), delay.span()));
        } else if let Some(server) =
            self.server.as_ref().filter(|it| !it.get_ref().starts_with("ws") || !it.get_ref().contains("://"))
        {
            return Err((SERVERS_LOOK.into(), server.span()));
        }
        let has_login =
            [&self.username, &self.credential].iter().all(|it| it.as_ref().is_some_and(|it| !it.is_empty()));
        for server in &self.ice {
            let cause = match needs_login(server.get_ref()) {
                Some(true) if !has_login => "a TURN server needs `username` and `credential`",
                Some(_) => continue,
                None => "a server here is like stun:example.org:3478 or turn:example.org:3478",
            };
            return Err((cause.into(), server.span()));
        }
        Ok(())
    }

    pub fn port(&self) -> u16 {
        self.port.unwrap_or(USUAL_PORT)
    }

    pub fn server(&self) -> Option<Venue> {
        self.server.as_ref().map(|server| Venue::Server(server.get_ref().trim_end_matches('/').into()))
    }

    pub fn delay(&self) -> Option<u8> {
        self.delay.as_ref().map(|delay| *delay.get_ref())
    }

    /// It has only what the player has named. matchbox's own default would ask a public STUN server.
    pub(crate) fn ice_servers(&self) -> IceServers {
        let urls = self.ice.iter().map(|url| url.get_ref().clone()).collect();
        IceServers { urls, username: self.username.clone(), credential: self.credential.clone() }
    }
}

/// As a browser's `RTCIceServer`.
#[derive(Serialize)]
pub(crate) struct IceServers {
    pub urls: Vec<String>,
    pub username: Option<String>,
    pub credential: Option<String>,
}

/// `None` if it is no STUN or TURN server.
fn needs_login(server: &str) -> Option<bool> {
    #[cfg(not(target_family = "wasm"))]
    rtc_ice::url::Url::parse_url(server).ok()?;
    match server.split_once(':')?.0.to_ascii_lowercase().as_str() {
        "stun" | "stuns" => Some(false),
        "turn" | "turns" => Some(true),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_server_is_asked_unless_the_player_names_it() {
        assert!(Settings::default().ice_servers().urls.is_empty() && Settings::default().server().is_none());
    }
}
