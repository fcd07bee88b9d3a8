//! A peer's offer or answer, written anew from the few things that a data channel needs of it. matchbox panics on one
//! that its WebRTC does not take.

const FINGERPRINT_BYTES: usize = 32;

fn attribute<'s>(sdp: &'s str, name: &str) -> Option<&'s str> {
    attributes(sdp, name).next()
}

pub(crate) fn attributes<'s>(sdp: &'s str, name: &str) -> impl Iterator<Item = &'s str> {
    sdp.lines().filter_map(move |line| line.strip_prefix("a=")?.strip_prefix(name)?.strip_prefix(':'))
}

pub(crate) fn rewritten(sdp: &str, is_offer: bool) -> Option<String> {
    let ice_text = |name, shortest| {
        let is_plain = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "+/".contains(it));
        attribute(sdp, name).filter(|text| (shortest..=256).contains(&text.len()) && is_plain(text))
    };
    let user = ice_text("ice-ufrag", 4)?;
    let password = ice_text("ice-pwd", 22)?;
    let fingerprint = attribute(sdp, "fingerprint")?.strip_prefix("sha-256 ")?;
    let is_byte = |text: &str| text.len() == 2 && text.chars().all(|it| it.is_ascii_hexdigit());
    if fingerprint.split(':').count() != FINGERPRINT_BYTES || !fingerprint.split(':').all(is_byte) {
        return None;
    }
    let setup =
        if is_offer { "actpass" } else { attribute(sdp, "setup").filter(|it| ["active", "passive"].contains(it))? };
    let lines = [
        "v=0",
        "o=- 0 0 IN IP4 0.0.0.0",
        "s=-",
        "t=0 0",
        "a=group:BUNDLE 0",
        "m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
        "c=IN IP4 0.0.0.0",
        "a=mid:0",
        "a=sctp-port:5000",
        "a=ice-options:trickle",
        &format!("a=ice-ufrag:{user}"),
        &format!("a=ice-pwd:{password}"),
        &format!("a=fingerprint:sha-256 {fingerprint}"),
        &format!("a=setup:{setup}"),
    ];
    Some(lines.join("\r\n") + "\r\n")
}
