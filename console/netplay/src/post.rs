//! Messages over a link: cut into packets, put together again, and held to their limits.

use crate::message::Message;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Every browser takes a packet of this size.
const PACKET_BYTES: usize = 16_000;
/// The first byte of each packet of the sure lane.
const MORE_TO_COME: u8 = 1;
const LAST_PART: u8 = 0;

/// One console, for as long as it is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Peer(pub [u8; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Every packet arrives, in order.
    Sure,
    /// A packet that is lost stays lost, and holds up no other.
    Quick,
}

pub enum Event {
    Met(Peer),
    /// Of the link's [own](Link::own) peer, it says that no more can be met. Those that have been, stay.
    Lost(Peer),
    Packet(Peer, Lane, Vec<u8>),
}

/// Carries packets between the consoles of one party. Dropping it disconnects.
pub trait Link: Send {
    fn own(&self) -> Peer;

    /// A packet for a peer that has not been met, or has been lost, is dropped.
    fn send(&mut self, to: Peer, lane: Lane, packet: Vec<u8>);

    /// What has happened since this was last asked. It does not wait.
    fn receive(&mut self) -> Vec<Event>;
}

pub(crate) enum News {
    Met,
    Lost,
    Said(Box<Message>),
    /// Something that is no message, or too large for one.
    Nonsense,
}

pub(crate) struct Post {
    pub own: Peer,
    link: Option<Box<dyn Link>>,
    unfinished: BTreeMap<Peer, Vec<u8>>,
}

impl Post {
    pub fn new(link: Box<dyn Link>) -> Post {
        Post { own: link.own(), link: Some(link), unfinished: BTreeMap::new() }
    }

    pub fn close(&mut self) {
        self.link = None;
    }

    pub fn send(&mut self, to: Peer, message: &Message) {
        let Some(link) = &mut self.link else { return };
        let bytes = postcard::to_stdvec(message).expect("a message is plain data");
        if message.lane() == Lane::Quick {
            return link.send(to, Lane::Quick, bytes);
        }
        let mut parts = bytes.chunks(PACKET_BYTES).peekable();
        while let Some(part) = parts.next() {
            let mark = if parts.peek().is_some() { MORE_TO_COME } else { LAST_PART };
            link.send(to, Lane::Sure, [&[mark], part].concat());
        }
    }

    /// `allowance` gives the most bytes that a message from each peer may have.
    pub fn receive(&mut self, allowance: impl Fn(Peer) -> usize) -> Vec<(Peer, News)> {
        let events = self.link.as_mut().map(|link| link.receive()).unwrap_or_default();
        let news_of = |event| match event {
            Event::Met(peer) => Some((peer, News::Met)),
            Event::Lost(peer) => {
                self.unfinished.remove(&peer);
                Some((peer, News::Lost))
            }
            Event::Packet(peer, _, packet) if packet.len() > PACKET_BYTES + 1 => Some((peer, News::Nonsense)),
            Event::Packet(peer, Lane::Quick, packet) => Some((peer, read(&packet, Lane::Quick))),
            Event::Packet(peer, Lane::Sure, packet) => Some((peer, self.put_together(peer, &packet, allowance(peer))?)),
        };
        events.into_iter().filter_map(news_of).collect()
    }

    fn put_together(&mut self, peer: Peer, packet: &[u8], allowance: usize) -> Option<News> {
        let mut bytes = self.unfinished.remove(&peer).unwrap_or_default();
        let Some((&mark, part)) = packet.split_first().filter(|_| bytes.len() + packet.len() <= allowance) else {
            return Some(News::Nonsense);
        };
        bytes.extend_from_slice(part);
        match mark {
            LAST_PART => Some(read(&bytes, Lane::Sure)),
            MORE_TO_COME => {
                self.unfinished.insert(peer, bytes);
                None
            }
            _ => Some(News::Nonsense),
        }
    }
}

fn read(bytes: &[u8], lane: Lane) -> News {
    match postcard::from_bytes::<Message>(bytes) {
        Ok(message) if message.lane() == lane => News::Said(Box::new(message)),
        _ => News::Nonsense,
    }
}
