//! The connection to a signalling server. It passes on only what is in order, and from only so many peers.

use crate::address::Invitation;
use crate::sdp;
use async_tungstenite::WebSocketStream;
use async_tungstenite::smol::{ConnectStream, connect_async_with_config};
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use async_tungstenite::tungstenite::{Error, Message};
use futures::StreamExt;
use matchbox_socket::{PeerEvent, PeerId, PeerRequest, PeerSignal};
use sandpit_report::Diagnostic;
use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::time::Duration;

const LARGEST_SIGNAL: usize = 64 << 10;
const MOST_CANDIDATES: usize = 64;
/// Some more than a host takes, so that it can tell them that it is full.
const MOST_PEERS_AT_ONCE: usize = sandpit_netplay::MOST_GUESTS + 5;
/// In all, since a handshake that is broken off may cost a thread and its sockets for good.
const MOST_PEERS: usize = 200;
/// A host that was started at the same moment may not be listening yet.
const ATTEMPTS: u32 = 20;
const TIME_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(PartialEq)]
enum Handshake {
    AwaitsAnswer,
    Described { candidates: usize },
    Left,
}

pub(crate) struct Guard {
    stream: WebSocketStream<ConnectStream>,
    pub own: PeerId,
    peers: HashMap<PeerId, Handshake>,
    passed: VecDeque<PeerEvent>,
}

impl Guard {
    pub async fn connect(invitation: &Invitation) -> Result<Guard, Diagnostic> {
        let cannot =
            |cause: &dyn fmt::Display| Diagnostic::error(format!("cannot reach {}: {cause}", invitation.address()));
        match tokio::time::timeout(PATIENCE, Self::enter(invitation.url())).await {
            Ok(Ok(Some(guard))) => Ok(guard),
            Ok(Err(Error::Http(response))) if response.status() == 401 => {
                let lack = if invitation.secret.is_some() { "that is not its secret" } else { "it needs its secret" };
                let error = Diagnostic::error(format!("the host at {} refuses: {lack}", invitation.address()));
                Err(error.help("ask the host for the whole invitation, which is new each time"))
            }
            Ok(Err(Error::Io(cause))) => Err(cannot(&cause).help("is the game being hosted there?")),
            Ok(Ok(None) | Err(Error::Http(_) | Error::Protocol(_))) => Err(cannot(&"no game is hosted there")),
            Ok(Err(cause)) => Err(cannot(&cause)),
            Err(_) => Err(cannot(&"it does not answer")),
        }
    }

    async fn enter(url: String) -> Result<Option<Guard>, Error> {
        let config = WebSocketConfig::default().max_message_size(Some(LARGEST_SIGNAL));
        let mut attempts = 1..ATTEMPTS;
        let mut stream = loop {
            match connect_async_with_config(&url, Some(config)).await {
                Err(Error::Io(cause))
                    if cause.kind() == std::io::ErrorKind::ConnectionRefused && attempts.next().is_some() =>
                {
                    tokio::time::sleep(TIME_BETWEEN_ATTEMPTS).await;
                }
                connected => break connected?.0,
            }
        };
        let Some(PeerEvent::IdAssigned(own)) = stream.next().await.transpose()?.and_then(read) else { return Ok(None) };
        Ok(Some(Guard { stream, own, peers: HashMap::new(), passed: VecDeque::new() }))
    }

    /// `None` if the server has gone.
    pub async fn send(&mut self, request: &PeerRequest) -> Option<()> {
        self.stream.send(Message::text(serde_json::to_string(request).ok()?)).await.ok()
    }

    pub async fn next(&mut self) -> Option<PeerEvent> {
        while self.passed.is_empty() {
            let message = self.stream.next().await?.ok()?;
            read(message).into_iter().for_each(|event| self.consider(event));
        }
        self.passed.pop_front()
    }

    fn has_room_for(&self, peer: PeerId) -> bool {
        let present = self.peers.values().filter(|&handshake| *handshake != Handshake::Left).count();
        peer != self.own
            && !self.peers.contains_key(&peer)
            && present < MOST_PEERS_AT_ONCE
            && self.peers.len() < MOST_PEERS
    }

    fn consider(&mut self, event: PeerEvent) {
        match event {
            PeerEvent::NewPeer(peer) if self.has_room_for(peer) => {
                self.peers.insert(peer, Handshake::AwaitsAnswer);
                self.passed.push_back(event);
            }
            PeerEvent::PeerLeft(peer) if self.peers.get(&peer).is_some_and(|it| *it != Handshake::Left) => {
                self.peers.insert(peer, Handshake::Left);
                self.passed.push_back(event);
            }
            PeerEvent::Signal { sender, data: PeerSignal::Offer(sdp) } if self.has_room_for(sender) => {
                self.pass_description(sender, &sdp, true);
            }
            PeerEvent::Signal { sender, data: PeerSignal::Answer(sdp) }
                if self.peers.get(&sender) == Some(&Handshake::AwaitsAnswer) =>
            {
                self.pass_description(sender, &sdp, false);
            }
            PeerEvent::Signal { sender, data: PeerSignal::IceCandidate(json) } => {
                let candidate = serde_json::from_str::<serde_json::Value>(&json).unwrap_or_default();
                candidate["candidate"]
                    .as_str()
                    .into_iter()
                    .for_each(|candidate| self.pass_candidate(sender, candidate));
            }
            _ => {}
        }
    }

    fn pass_description(&mut self, sender: PeerId, sdp: &str, is_offer: bool) {
        let Some(rewritten) = sdp::rewritten(sdp, is_offer) else { return };
        let data = if is_offer { PeerSignal::Offer(rewritten) } else { PeerSignal::Answer(rewritten) };
        self.peers.insert(sender, Handshake::Described { candidates: 0 });
        self.passed.push_back(PeerEvent::Signal { sender, data });
        sdp::attributes(sdp, "candidate").for_each(|it| self.pass_candidate(sender, &format!("candidate:{it}")));
    }

    /// Only those for UDP, so that no peer has this console open a connection to an address of its choosing.
    fn pass_candidate(&mut self, sender: PeerId, candidate: &str) {
        let is_udp = candidate.split(' ').nth(2).is_some_and(|transport| transport.eq_ignore_ascii_case("udp"));
        if let Some(Handshake::Described { candidates: count @ ..MOST_CANDIDATES }) = self.peers.get_mut(&sender)
            && is_udp
        {
            *count += 1;
            let json = serde_json::json!({"candidate": candidate, "sdpMid": "0", "sdpMLineIndex": 0});
            self.passed.push_back(PeerEvent::Signal { sender, data: PeerSignal::IceCandidate(json.to_string()) });
        }
    }
}

fn read(message: Message) -> Option<PeerEvent> {
    serde_json::from_str(message.to_text().ok()?).ok()
}
