//! Finds the recordings in an Ogg file, which may be several that were joined end to end.

const PAGE_HEADER: usize = 27;
const BEGINS_STREAM: u8 = 2;
/// Each has tables to unpack, however little sound it holds.
const MAX_LINKS: usize = 256;

pub fn links(bytes: &[u8]) -> Result<Vec<&[u8]>, String> {
    let mut links = Vec::new();
    let mut start = 0;
    let mut at = 0;
    let mut has_begun = false;
    while let Some(header) = bytes.get(at..at + PAGE_HEADER).filter(|header| header.starts_with(b"OggS")) {
        let body = at + PAGE_HEADER + usize::from(header[26]);
        let Some(segments) = bytes.get(at + PAGE_HEADER..body) else { break };
        let is_first = header[5] & BEGINS_STREAM != 0;
        if is_first && bytes[body..].starts_with(b"OpusHead") {
            return Err("it is Opus, which the console does not read; save it as Ogg Vorbis".into());
        } else if is_first && has_begun {
            links.push(&bytes[start..at]);
            start = at;
        }
        has_begun = !is_first;
        at = body + segments.iter().map(|&length| usize::from(length)).sum::<usize>();
    }
    links.push(&bytes[start..]);
    if links.len() > MAX_LINKS { Err(format!("it is a chain of more than {MAX_LINKS} recordings")) } else { Ok(links) }
}
