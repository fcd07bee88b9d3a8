//! Between our offsets, paths and diagnostics and the protocol's. It counts columns in UTF-16 units.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, MarkupContent, MarkupKind, Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sandpit_disk::Resolve;
use sandpit_report::{Diagnostic, Place, Severity, SourceFile};
use std::cell::Cell;
use std::ops::Range;
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn offset(file: &SourceFile, position: Position) -> usize {
    let line = file.line_span(position.line as usize);
    let mut units = 0;
    let past = file.text[line.clone()].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > position.character as usize
    });
    past.map_or(line.end, |(at, _)| line.start + at)
}

/// Finds the positions of offsets. It goes on from the last, so that many on one long line take linear time.
pub struct Positions<'a> {
    file: &'a SourceFile<'a>,
    last: Cell<Option<(usize, Position)>>,
}

impl<'a> Positions<'a> {
    pub fn new(file: &'a SourceFile<'a>) -> Self {
        Self { file, last: Cell::new(None) }
    }

    pub fn range(&self, span: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(span.start), self.position(span.end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.file.line_of(offset);
        let start = self.file.line_span(line).start;
        let offset = self.file.text.floor_char_boundary(offset).max(start);
        let last = self.last.get().filter(|(_, last)| last.line as usize == line);
        let (from, column) = last.map_or((start, 0), |(from, last)| (from, last.character));
        let units = self.file.text[from.min(offset)..from.max(offset)].encode_utf16().count() as u32;
        let position = Position::new(line as u32, if from <= offset { column + units } else { column - units });
        self.last.set(Some((offset, position)));
        position
    }
}

pub fn range(file: &SourceFile, span: Range<usize>) -> lsp_types::Range {
    Positions::new(file).range(span)
}

/// The real path of a file. A buffer that is no file gets a relative one.
pub fn path(uri: &Uri) -> PathBuf {
    let decoded = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    // On Windows the path is `/C:/…`.
    let is_rooted = uri.as_str().starts_with("file:") && !cfg!(windows);
    let path = PathBuf::from(if is_rooted { &decoded } else { decoded.trim_start_matches('/') });
    if path.is_absolute() { path.resolved().unwrap_or(path) } else { path }
}

pub fn uri(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn diagnostic(positions: &Positions, uri: &Uri, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let range_of = |place: &Place| positions.range(place.span.start as usize..place.span.end as usize);
    let related = diagnostic.related.iter().map(|related| DiagnosticRelatedInformation {
        location: Location::new(uri.clone(), range_of(&related.place)),
        message: related.message.clone(),
    });
    let lines = [&*diagnostic.message].into_iter().chain(diagnostic.help.as_deref());
    lsp_types::Diagnostic {
        range: diagnostic.place.as_deref().map(range_of).unwrap_or_default(),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        source: Some("sandpit".to_owned()),
        message: lines.chain(diagnostic.notes.iter().map(String::as_str)).collect::<Vec<_>>().join("\n"),
        related_information: Some(related.collect()),
        ..Default::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_the_same_in_any_order() {
        let file = SourceFile::new("", "\u{feff}a😀b\nsé c");
        let positions = Positions::new(&file);
        for (offset, line, column) in [(8, 0, 3), (4, 0, 1), (9, 0, 4), (14, 1, 3), (11, 1, 1), (0, 0, 0), (15, 1, 4)] {
            assert_eq!(positions.position(offset), Position::new(line, column));
        }
    }
}
