//! A link over WebRTC. One thread does the signalling, and for a host serves it too, until the link is dropped.

use crate::address::Invitation;
use crate::line::{Line, peer_of};
use crate::settings::Settings;
use crate::signaller::Guard;
use futures::StreamExt;
use futures::channel::oneshot;
use matchbox_signaling::SignalingServer;
use matchbox_socket::{PeerEvent, PeerRequest};
use sandpit_netplay::{Event, Lane, Link, Peer};
use sandpit_report::Diagnostic;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc;
use std::time::Duration;

/// A proxy before a matchbox server closes a connection that is idle.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(10);
/// Their descriptors are enough for smol, tokio and the signalling's own connection.
const SPARE_PIPES: usize = 8;

struct Lines {
    own: Peer,
    lines: BTreeMap<Peer, Line>,
    /// `None` once the signalling has ended.
    opened: Option<mpsc::Receiver<Line>>,
    /// Dropping it ends the thread.
    _alive: oneshot::Sender<()>,
}

/// Enters the room that an invitation leads to. Its peers are met afterwards, one by one.
pub fn connect(invitation: &Invitation, settings: &Settings) -> Result<Box<dyn Link>, Diagnostic> {
    open(None, invitation, settings)
}

pub(crate) fn open(
    server: Option<SignalingServer>,
    invitation: &Invitation,
    settings: &Settings,
) -> Result<Box<dyn Link>, Diagnostic> {
    let cannot = |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot go online: {cause}"));
    start_executor().map_err(|it| cannot(&it))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|it| cannot(&it))?;
    let invitation = invitation.clone();
    let settings = settings.clone();
    let (report, reported) = mpsc::channel();
    let (hand_over, opened) = mpsc::channel();
    let (alive, dropped) = oneshot::channel();
    let work = async move {
        server.into_iter().for_each(|server| drop(tokio::spawn(server.serve())));
        let connected = Guard::connect(&invitation).await;
        _ = report.send(connected.as_ref().map(|guard| peer_of(guard.own)).map_err(Clone::clone));
        if let Ok(guard) = connected {
            tokio::spawn(signal(guard, settings, hand_over));
            _ = dropped.await;
        }
    };
    std::thread::Builder::new()
        .name("online".into())
        .spawn(move || runtime.block_on(work))
        .map_err(|it| cannot(&it))?;
    let own = reported.recv().map_err(|it| cannot(&it))??;
    Ok(Box::new(Lines { own, lines: BTreeMap::new(), opened: Some(opened), _alive: alive }))
}

/// WebRTC runs on smol, which opens descriptors when it is first used, and panics if there are none left. So it is
/// started now, when some have just been seen to be free, and not when the first peer comes.
fn start_executor() -> std::io::Result<()> {
    let spare: std::io::Result<Vec<_>> = (0..SPARE_PIPES).map(|_| std::io::pipe()).collect();
    drop(spare?);
    smol::block_on(smol::spawn(async {}));
    Ok(())
}

/// Opens a line for each peer, and carries its signals, for as long as the server is there.
async fn signal(mut guard: Guard, settings: Settings, hand_over: mpsc::Sender<Line>) -> Option<()> {
    let (requests, mut requested) = futures::channel::mpsc::unbounded();
    let mut keep_alive = tokio::time::interval(KEEP_ALIVE_INTERVAL);
    let mut to_lines = HashMap::new();
    loop {
        let event = tokio::select! {
            event = guard.next() => event?,
            request = requested.next() => { guard.send(&request?).await?; continue }
            _ = keep_alive.tick() => { guard.send(&PeerRequest::KeepAlive).await?; continue }
        };
        let (PeerEvent::NewPeer(id) | PeerEvent::PeerLeft(id) | PeerEvent::Signal { sender: id, .. }) = event else {
            continue;
        };
        if let Entry::Vacant(place) = to_lines.entry(id) {
            let Some((line, to_line)) = Line::open(id, &settings, requests.clone()) else { continue };
            hand_over.send(line).ok()?;
            place.insert(to_line);
        }
        // A line that has been given up hears no more.
        _ = to_lines[&id].unbounded_send(event);
    }
}

impl Link for Lines {
    fn own(&self) -> Peer {
        self.own
    }

    fn send(&mut self, to: Peer, lane: Lane, packet: Vec<u8>) {
        if let Some(line) = self.lines.get_mut(&to) {
            line.send(lane, packet);
        }
    }

    fn receive(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(opened) = &self.opened {
            match opened.try_recv() {
                Ok(line) => drop(self.lines.insert(peer_of(line.id), line)),
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => {
                    self.opened = None;
                    events.push(Event::Lost(self.own));
                }
            }
        }
        self.lines.retain(|_, line| line.receive(&mut events));
        events
    }
}
