//! The one renderer of diagnostics.

use crate::{Diagnostic, Place, Severity, harmless, harmless_line};
use annotate_snippets::{AnnotationKind, Group, Level, Message, Origin, Renderer, Snippet};
use std::io::{IsTerminal, Write};

/// The diagnostic as lines of text, with no newline at the end.
pub fn render(diagnostic: &Diagnostic, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(harmless(help)));
    let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(harmless(note)));
    let mut groups = Vec::new();
    add_section(&mut groups, level, &diagnostic.message, diagnostic.place.as_deref(), help.chain(notes).collect());
    for related in &diagnostic.related {
        add_section(&mut groups, Level::NOTE, &related.message, Some(&related.place), Vec::new());
    }
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    // Excerpts are clipped when they are made, so the renderer need not clip them again.
    renderer.term_width(1000).render(&groups)
}

/// Writes diagnostics to standard error, in colour if that is a terminal and `NO_COLOR` is not set.
pub fn eprint<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut stderr = std::io::stderr().lock();
    let colour = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    for diagnostic in diagnostics {
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(stderr, "{}", render(diagnostic, colour));
    }
}

fn add_section<'a>(
    groups: &mut Vec<Group<'a>>,
    level: Level<'a>,
    title: &'a str,
    place: Option<&Place>,
    footer: Vec<Message<'a>>,
) {
    let mut group = Group::with_title(level.clone().primary_title(harmless(title)));
    let origin = place.map(|place| Origin::path(place.to_string()));
    if let Some((place, [before, marked, after])) = place.zip(place.and_then(excerpt_parts)) {
        let mut excerpt = Snippet::source([&*before, &marked, &after].concat())
            .line_start(place.line as usize)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
        if before.chars().count() + 1 == place.column as usize {
            excerpt = excerpt.path(harmless_line(&place.file).into_owned());
        } else {
            // A snippet counts columns from its own start, so a clipped one goes under a separate origin.
            groups.push(group.elements(origin));
            group = Group::with_level(level);
        }
        group = group.element(excerpt);
    } else {
        group = group.elements(origin);
    }
    groups.push(group.elements(footer));
}

fn excerpt_parts(place: &Place) -> Option<[String; 3]> {
    let excerpt = &place.excerpt;
    let start = place.marked.start as usize;
    let end = place.marked.end as usize;
    let parts = [excerpt.get(..start)?, excerpt.get(start..end)?, excerpt.get(end..)?];
    (!excerpt.is_empty()).then(|| parts.map(|part| harmless_line(part).into_owned()))
}
