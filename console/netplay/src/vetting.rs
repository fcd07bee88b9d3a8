//! Looks at each packet before ggrs does, since ggrs trusts its peers: a forged one could make it panic, or allocate
//! without end. Its types are private, so those here mirror them.

use serde::Deserialize;
use std::collections::VecDeque;

/// ggrs's queue holds 128 frames, some of them in the past.
const FURTHEST_AHEAD: i32 = 64;
const MOST_INPUT_BYTES: usize = 16 << 10;
const PINGS_REMEMBERED: usize = 32;

#[derive(Deserialize)]
struct Packet {
    _magic: u16,
    body: Body,
}

#[derive(Deserialize)]
enum Body {
    SyncRequest { _random: u32 },
    SyncReply { _random: u32 },
    Input(Inputs),
    InputAck { _frame: i32 },
    QualityReport { _advantage: i16, ping: u128 },
    QualityReply { pong: u128 },
    ChecksumReport,
    KeepAlive,
}

#[derive(Deserialize)]
struct Inputs {
    /// For each player, whether the sender holds them to be gone, and their last frame.
    statuses: Vec<(bool, i32)>,
    asks_to_disconnect: bool,
    start_frame: i32,
    acknowledged: i32,
    bytes: Vec<u8>,
}

pub(crate) struct Forged;

/// For the packets to and from one player.
#[derive(Default)]
pub(crate) struct Vetter {
    pings: VecDeque<u128>,
    frames_received: i32,
    /// How many more frames that player had sent than it had received, when it sent the newest.
    surplus: Option<i32>,
    last_input: Option<Vec<u8>>,
}

impl Vetter {
    /// Gives the packets to send for those that ggrs has made in one tick. Input acknowledges too, so of all that only the
    /// newest is sent. With no new input the last goes again, since ggrs would wait long before it makes up for a loss.
    pub fn outgoing(&mut self, messages: impl Iterator<Item = ggrs::Message>) -> Vec<Vec<u8>> {
        let mut packets = Vec::new();
        let mut acknowledgement = None;
        let earlier_input = self.last_input.take();
        for message in messages {
            let bytes = postcard::to_stdvec(&message).expect("a packet is plain data");
            match postcard::from_bytes(&bytes).map(|packet: Packet| packet.body) {
                Ok(Body::Input(_)) => self.last_input = Some(bytes),
                Ok(Body::InputAck { .. }) => acknowledgement = Some(bytes),
                Ok(Body::QualityReport { ping, .. }) => {
                    self.pings.push_front(ping);
                    self.pings.truncate(PINGS_REMEMBERED);
                    packets.push(bytes);
                }
                _ => packets.push(bytes),
            }
        }
        if self.last_input.is_none() {
            self.last_input = earlier_input;
            packets.extend(acknowledgement);
        }
        packets.extend(self.last_input.clone());
        packets
    }

    /// `None` is a packet that an honest player may have sent, but that has come too late to be of use.
    pub fn admit(&mut self, bytes: &[u8], current_frame: i32) -> Result<Option<ggrs::Message>, Forged> {
        match postcard::from_bytes::<Packet>(bytes).map_err(|_| Forged)?.body {
            Body::Input(inputs) => {
                let end = count_frames(&inputs.bytes).and_then(|frames| inputs.start_frame.checked_add(frames));
                let end = end.filter(|&end| inputs.start_frame >= 0 && end <= current_frame + FURTHEST_AHEAD);
                let end = end.ok_or(Forged)?;
                if end > self.frames_received {
                    self.frames_received = end;
                    self.surplus =
                        Some((end - 1).saturating_sub(inputs.acknowledged).clamp(-FURTHEST_AHEAD, FURTHEST_AHEAD));
                }
                if inputs.asks_to_disconnect || inputs.statuses.iter().any(|&(is_gone, _)| is_gone) {
                    return Ok(None);
                }
            }
            Body::QualityReply { pong } if !self.pings.contains(&pong) => return Ok(None),
            Body::ChecksumReport => return Err(Forged),
            _ => {}
        }
        postcard::from_bytes(bytes).map(Some).map_err(|_| Forged)
    }

    /// How many frames a console that has sent so many is ahead of that player. Each sees the other late by the time that
    /// a packet takes, which so drops out.
    pub fn lead_of(&self, frames_sent: i32) -> Option<f32> {
        Some((frames_sent - self.frames_received - self.surplus?) as f32 / 2.0)
    }

    pub fn frames_received(&self) -> i32 {
        self.frames_received
    }
}

/// Each frame is its length in two bytes and then that many, all of it run-length encoded.
fn count_frames(encoded: &[u8]) -> Option<i32> {
    let decoded = decode_runs(encoded)?;
    let mut frames = 0;
    let mut rest = &decoded[..];
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk()?;
        rest = after.get(usize::from(u16::from_le_bytes(*length))..)?;
        frames += 1;
    }
    Some(frames)
}

fn decode_runs(mut encoded: &[u8]) -> Option<Vec<u8>> {
    const IS_RUN: u32 = 1;
    const IS_OF_ONES: u32 = 2;
    let mut decoded = Vec::new();
    while !encoded.is_empty() {
        let (header, rest) = postcard::take_from_bytes::<u32>(encoded).ok()?;
        let length = (if header & IS_RUN != 0 { header >> 2 } else { header >> 1 }) as usize;
        if decoded.len() + length > MOST_INPUT_BYTES {
            return None;
        } else if header & IS_RUN != 0 {
            decoded.resize(decoded.len() + length, if header & IS_OF_ONES != 0 { u8::MAX } else { 0 });
            encoded = rest;
        } else {
            let (bytes, rest) = rest.split_at_checked(length)?;
            decoded.extend_from_slice(bytes);
            encoded = rest;
        }
    }
    Some(decoded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(start_frame: i32, is_gone: bool, bytes: &[u8]) -> Option<bool> {
        let input = (7u16, 2u32, vec![(is_gone, 0i32); 2], false, start_frame, -1i32, bytes);
        Vetter::default().admit(&postcard::to_stdvec(&input).unwrap(), 0).ok().map(|message| message.is_some())
    }

    #[test]
    fn input_that_would_break_ggrs_is_kept_from_it() {
        let one_frame = [6, 1, 0, 9];
        assert_eq!(admits(0, false, &one_frame), Some(true));
        assert_eq!(admits(0, true, &one_frame), Some(false));
        assert_eq!(admits(FURTHEST_AHEAD, false, &one_frame), None);
        assert_eq!(admits(i32::MAX, false, &one_frame), None);
        assert_eq!(admits(0, false, &one_frame[..3]), None);
        assert_eq!(admits(0, false, &[0xfd, 0xff, 0xff, 0xff, 0x0f]), None);
        assert_eq!(admits(0, false, &[0x80]), None);
    }
}
