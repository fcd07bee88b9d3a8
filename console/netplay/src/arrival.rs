//! A guest before it has a machine: it finds the host, fetches what it lacks, and is told where the game is.

use crate::message::{Greeting, Message, PIECE_BYTES, VERSION, Wish};
use crate::post::{Link, News, Peer, Post};
use sandpit_cart::Hash;
use sandpit_machine::together::Outset;
use sandpit_machine::{Builds, STATE_LIMIT};
use sandpit_report::Diagnostic;
use std::collections::VecDeque;

const LARGEST_GREETING: usize = 1 << 20;
/// About twenty minutes of play.
const MOST_UNREAD: usize = 20_000;
const MOST_UNREAD_OUTSETS: usize = 8;

/// What the host plays.
pub struct Welcome {
    pub builds: Builds,
    /// Its packages, in the shop's words.
    pub bill: Vec<u8>,
}

/// Each step is asked for again until it gives something.
pub struct Arrival {
    pub(crate) post: Post,
    secret: Option<String>,
    pub(crate) host: Option<Peer>,
    /// What the host has said on the sure lane, and what is yet to be acted on.
    pub(crate) unread: VecDeque<Message>,
    pub(crate) has_lost_host: bool,
    pub(crate) checksum: u64,
}

pub(crate) fn nonsense() -> Diagnostic {
    Diagnostic::error("the host has sent something that makes no sense")
}

pub(crate) fn lost() -> Diagnostic {
    Diagnostic::error("the connection to the host is lost")
}

impl Arrival {
    /// With no secret, whoever first greets it is taken for the host.
    pub fn new(link: Box<dyn Link>, secret: Option<String>) -> Arrival {
        let post = Post::new(link);
        Arrival { post, secret, host: None, unread: VecDeque::new(), has_lost_host: false, checksum: 0 }
    }

    pub fn welcome(&mut self) -> Result<Option<Welcome>, Diagnostic> {
        let mut welcome = None;
        for (peer, news) in self.post.receive(|_| LARGEST_GREETING) {
            if matches!(news, News::Lost) && peer == self.post.own && self.host.is_none() {
                return Err(lost());
            }
            let News::Said(message) = news else { continue };
            match *message {
                Message::Hello { .. } if self.host.is_some() => {}
                Message::Hello { version, .. } if version != VERSION => {
                    let message = format!("the host plays online by version {version}, and this console by {VERSION}");
                    return Err(Diagnostic::error(message).help("both need the same version of Sandpit"));
                }
                Message::Hello { greeting, .. } => {
                    let Ok(Greeting { proof, builds, bill }) = postcard::from_bytes(&greeting) else { continue };
                    if self.secret.as_ref().is_none_or(|secret| proof.holds(secret, peer, self.post.own)) {
                        self.host = Some(peer);
                        welcome = Some(Welcome { builds, bill: bill.into_vec() });
                    }
                }
                farewell @ Message::Farewell(_) if self.host == Some(peer) => self.unread.push_back(farewell),
                _ => {}
            }
        }
        Ok(welcome)
    }

    /// Asks for what follows the bytes of a cart that have come, which must all be whole pieces.
    pub fn ask_for_piece(&mut self, cart: Hash, received: usize) {
        self.tell_host(&Message::Fetch { cart, piece: (received / PIECE_BYTES) as u32 });
    }

    pub fn piece(&mut self) -> Result<Option<Vec<u8>>, Diagnostic> {
        match self.next()? {
            Some(Message::Piece(piece)) if !piece.is_empty() => Ok(Some(piece.into_vec())),
            Some(_) => Err(nonsense()),
            None => Ok(None),
        }
    }

    /// Says that the game and its mods are built.
    pub fn ask_for_outset(&mut self, wish: Wish) {
        self.tell_host(&Message::Ready(wish));
    }

    /// A machine that is booted from it makes this a [`Guest`](crate::Guest).
    pub fn outset(&mut self) -> Result<Option<Outset>, Diagnostic> {
        match self.next()? {
            Some(Message::Outset { outset, checksum }) => {
                self.checksum = checksum;
                Ok(Some(*outset))
            }
            Some(_) => Err(nonsense()),
            None => Ok(None),
        }
    }

    fn next(&mut self) -> Result<Option<Message>, Diagnostic> {
        for (peer, message) in self.listen()? {
            if let Message::Ping { stamp, .. } = message
                && self.host == Some(peer)
            {
                self.tell_host(&Message::Pong { stamp, outsets: 0, frame: 0 });
            }
        }
        match self.unread.pop_front() {
            Some(Message::Farewell(cause)) => {
                Err(Diagnostic::error(cause.map_or("the game has stopped".into(), |cause| cause.report().message)))
            }
            None if self.has_lost_host => Err(lost()),
            next => Ok(next),
        }
    }

    pub(crate) fn tell_host(&mut self, message: &Message) {
        self.host.into_iter().for_each(|host| self.post.send(host, message));
    }

    /// Puts the host's sure messages in line, and gives anybody's quick ones.
    pub(crate) fn listen(&mut self) -> Result<Vec<(Peer, Message)>, Diagnostic> {
        let host = self.host;
        let mut quick = Vec::new();
        for (peer, news) in self.post.receive(|peer| if host == Some(peer) { STATE_LIMIT } else { 0 }) {
            match news {
                News::Said(message) if message.lane() == crate::Lane::Quick => quick.push((peer, *message)),
                _ if host != Some(peer) => {}
                News::Said(message) => self.put_in_line(*message)?,
                News::Lost => self.has_lost_host = true,
                News::Nonsense => return Err(nonsense()),
                News::Met => {}
            }
        }
        Ok(quick)
    }

    fn put_in_line(&mut self, mut message: Message) -> Result<(), Diagnostic> {
        let is_large = |it: &Message| matches!(it, Message::Outset { .. } | Message::Piece(_) | Message::Replay(_));
        match &mut message {
            Message::Confirmed(verdicts) if verdicts.len() > crate::message::MOST_FRAMES => return Err(nonsense()),
            Message::Hello { .. } | Message::Desync { .. } => return Err(nonsense()),
            Message::Remark(remark) | Message::Farewell(Some(remark)) => remark.text = remark.report().message.into(),
            _ => {}
        }
        if self.unread.len() == MOST_UNREAD
            || is_large(&message) && self.unread.iter().filter(|it| is_large(it)).count() == MOST_UNREAD_OUTSETS
        {
            return Err(Diagnostic::error("this console has fallen too far behind the host"));
        }
        self.unread.push_back(message);
        Ok(())
    }
}
