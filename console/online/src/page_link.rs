//! A link over the browser's own WebRTC. The page's `peers.js` speaks matchbox's signalling, and is the other side of this file.
//!
//! The first write to the device says which room to enter. After it, each write is a kind, a peer and a packet. Reading gives
//! the same, with the packet's length before it.

use crate::address::Invitation;
use crate::settings::Settings;
use sandpit_netplay::{Event, Lane, Link, Peer};
use sandpit_report::Diagnostic;
use std::fs::File;
use std::io::{Read, Write};

const SURE: u8 = 0;
const QUICK: u8 = 1;
const MET: u8 = 2;
const LOST: u8 = 3;
/// The room has been entered, and the peer is this console.
const ENTERED: u8 = 4;
/// It cannot be, and the packet says why.
const FAILED: u8 = 5;

struct PageLink {
    own: Peer,
    /// Closing it leaves the room.
    device: File,
}

/// `None` while the page has nothing to say.
fn next_record(mut device: &File) -> Option<(u8, Peer, Vec<u8>)> {
    let mut kind = [0];
    let mut peer = Peer([0; 16]);
    let mut length = [0; 4];
    for field in [&mut kind[..], &mut peer.0, &mut length] {
        device.read_exact(field).ok()?;
    }
    let mut packet = vec![0; u32::from_le_bytes(length) as usize];
    device.read_exact(&mut packet).ok()?;
    Some((kind[0], peer, packet))
}

pub(crate) async fn connect(invitation: &Invitation, settings: &Settings) -> Result<Box<dyn Link>, Diagnostic> {
    let cannot =
        |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot reach {}: {cause}", invitation.address()));
    let mut device = sandpit_page::open("peers").map_err(|_| cannot(&"this page does not play online"))?;
    let room = serde_json::json!({"url": invitation.url(), "servers": settings.ice_servers()});
    device.write_all(room.to_string().as_bytes()).map_err(|cause| cannot(&cause))?;
    loop {
        match next_record(&device) {
            Some((ENTERED, own, _)) => return Ok(Box::new(PageLink { own, device })),
            Some((FAILED, _, cause)) => return Err(cannot(&String::from_utf8_lossy(&cause))),
            _ => sandpit_page::next_turn().await,
        }
    }
}

impl Link for PageLink {
    fn own(&self) -> Peer {
        self.own
    }

    fn send(&mut self, to: Peer, lane: Lane, packet: Vec<u8>) {
        let kind = if lane == Lane::Sure { SURE } else { QUICK };
        // The page takes every write.
        _ = self.device.write_all(&[&[kind], &to.0[..], &packet].concat());
    }

    fn receive(&mut self) -> Vec<Event> {
        let event = |(kind, peer, packet)| match kind {
            SURE => Some(Event::Packet(peer, Lane::Sure, packet)),
            QUICK => Some(Event::Packet(peer, Lane::Quick, packet)),
            MET => Some(Event::Met(peer)),
            LOST => Some(Event::Lost(peer)),
            _ => None,
        };
        std::iter::from_fn(|| next_record(&self.device)).filter_map(event).collect()
    }
}
