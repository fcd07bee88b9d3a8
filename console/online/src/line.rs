//! The data channels to one peer: a matchbox socket of their own, on a thread of their own.
//!
//! matchbox panics when a peer hangs up in the middle of a handshake, and a panic ends a release build. So a panic on one of
//! these threads only stops that thread for good, and costs that peer's connection.

use crate::settings::{IceServers, Settings};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::channel::oneshot;
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{
    ChannelConfig, PeerEvent, PeerId, PeerRequest, PeerState, RtcIceServerConfig, SignalingError, Signaller,
    SignallerBuilder, WebRtcSocket, WebRtcSocketBuilder,
};
use parking_lot::Mutex;
use sandpit_netplay::{Event, Lane, Peer};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

const THREAD: &str = "online peer";
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(60);
/// In the order of their channels.
const LANES: [Lane; 2] = [Lane::Sure, Lane::Quick];

pub(crate) fn peer_of(id: PeerId) -> Peer {
    Peer(id.0.into_bytes())
}

pub(crate) struct Line {
    pub id: PeerId,
    socket: WebRtcSocket,
    began: Instant,
    is_met: bool,
    /// Dropping it ends the thread.
    _alive: oneshot::Sender<()>,
}

/// One peer's share of the signalling.
#[derive(Debug)]
struct Signals {
    events: UnboundedReceiver<PeerEvent>,
    requests: UnboundedSender<PeerRequest>,
}

#[async_trait]
impl Signaller for Signals {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        _ = self.requests.unbounded_send(request);
        Ok(())
    }

    /// Peers that have met play on if the signalling ends.
    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        match self.events.next().await {
            Some(event) => Ok(event),
            None => std::future::pending().await,
        }
    }
}

#[derive(Debug)]
struct Connected(Mutex<Option<Signals>>);

#[async_trait]
impl SignallerBuilder for Connected {
    async fn new_signaller(&self, _: Option<u16>, _: String) -> Result<Box<dyn Signaller>, SignalingError> {
        Ok(Box::new(self.0.lock().take().ok_or(SignalingError::UserImplementationError("it connects once".into()))?))
    }
}

fn contain_panics() {
    static CONTAINED: Once = Once::new();
    CONTAINED.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            while std::thread::current().name() == Some(THREAD) {
                std::thread::park();
            }
            usual(panic);
        }));
    });
}

impl Line {
    /// Gives also where to send the signalling's events about this peer.
    pub fn open(
        id: PeerId,
        settings: &Settings,
        requests: UnboundedSender<PeerRequest>,
    ) -> Option<(Line, UnboundedSender<PeerEvent>)> {
        contain_panics();
        let ((to_line, events), (alive, dropped)) = (unbounded(), oneshot::channel());
        let IceServers { urls, username, credential } = settings.ice_servers();
        let (socket, messages) = WebRtcSocketBuilder::new("")
            .ice_server(RtcIceServerConfig { urls, username, credential })
            .signaller_builder(Arc::new(Connected(Some(Signals { events, requests }).into())))
            .signaling_keep_alive_interval(None)
            .add_channel(ChannelConfig::reliable())
            .add_channel(ChannelConfig::unreliable())
            .build();
        let work = move || drop(futures::executor::block_on(futures::future::select(messages, dropped)));
        std::thread::Builder::new().name(THREAD.into()).spawn(work).ok()?;
        Some((Line { id, socket, began: Instant::now(), is_met: false, _alive: alive }, to_line))
    }

    pub fn send(&mut self, lane: Lane, packet: Vec<u8>) {
        if let Ok(channel) = self.socket.get_channel_mut(usize::from(lane == LANES[1]))
            && self.is_met
        {
            // If the channel has closed, the peer is about to be lost.
            _ = channel.try_send(packet.into(), self.id);
        }
    }

    /// A peer is met before its packets come, and lost after them. It says whether the line is still of use.
    pub fn receive(&mut self, events: &mut Vec<Event>) -> bool {
        let peer = peer_of(self.id);
        let changes = self.socket.try_update_peers().unwrap_or(vec![(self.id, PeerState::Disconnected)]);
        let has_become = |state| changes.contains(&(self.id, state));
        if has_become(PeerState::Connected) && !std::mem::replace(&mut self.is_met, true) {
            events.push(Event::Met(peer));
        }
        let is_gone = has_become(PeerState::Disconnected);
        if !self.is_met {
            return !is_gone && self.began.elapsed() < LONGEST_HANDSHAKE;
        }
        for (index, lane) in LANES.into_iter().enumerate() {
            let packets = self.socket.get_channel_mut(index).map(|channel| channel.receive()).unwrap_or_default();
            events.extend(packets.into_iter().map(|(_, packet)| Event::Packet(peer, lane, packet.into())));
        }
        events.extend(is_gone.then_some(Event::Lost(peer)));
        !is_gone
    }
}
