//! A document as plain blocks, and its two forms. A package's words stay words in either.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sandpit_report::harmless;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

#[derive(Clone)]
pub enum Span {
    Text(String),
    Code(String),
    /// Code that leads to the heading with this anchor.
    Link(String, String),
}

pub type Line = Vec<Span>;

pub enum Block {
    /// Its level, and its anchor if anything leads to it.
    Heading(usize, Line, Option<String>),
    Paragraph(Line),
    List(Vec<Line>),
    Table(&'static [&'static str], Vec<Vec<Line>>),
    Json(String),
}

pub fn text(words: impl Into<String>) -> Span {
    Span::Text(words.into())
}

pub fn code(words: impl Into<String>) -> Span {
    Span::Code(words.into())
}

/// Prose, in which backquotes mark code.
pub fn prose(words: &str) -> Line {
    let parts: Vec<&str> = words.split('`').collect();
    if parts.len().is_multiple_of(2) {
        return vec![text(words)];
    }
    let spans = parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty());
    spans.map(|(at, part)| if at % 2 == 1 { code(part) } else { text(part) }).collect()
}

pub fn markdown(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(level, line, anchor) => {
            let anchor = anchor.as_ref().map(|anchor| format!("<a id=\"{anchor}\"></a>")).unwrap_or_default();
            format!("{} {anchor}{}", "#".repeat(*level), markdown_line(line, false))
        }
        Block::Paragraph(line) => markdown_line(line, false),
        Block::List(lines) => {
            Vec::from_iter(lines.iter().map(|it| format!("- {}", markdown_line(it, false)))).join("\n")
        }
        Block::Table(heads, rows) => {
            let cells = |row: &Vec<Line>| Vec::from_iter(row.iter().map(|cell| markdown_line(cell, true))).join(" | ");
            let rows: String = rows.iter().map(|row| format!("\n| {} |", cells(row))).collect();
            format!("| {} |\n{}|{rows}", heads.join(" | "), "|---".repeat(heads.len()))
        }
        // No line of JSON starts with a backquote, so none can close the fence.
        Block::Json(json) => format!("```json\n{}\n```", harmless(json)),
    };
    Vec::from_iter(blocks.iter().map(block)).join("\n\n") + "\n"
}

fn markdown_line(line: &Line, is_cell: bool) -> String {
    let on_one_line = |words: &str| harmless(words).replace(['\n', '\t'], " ");
    let quoted = |words: &str| {
        let words = on_one_line(words).replace('`', "'");
        format!("`{}`", if is_cell { words.replace('|', "\\|") } else { words })
    };
    let span = |span: &Span| match span {
        Span::Text(words) => on_one_line(words).chars().flat_map(escaped).collect(),
        Span::Code(words) => quoted(words),
        Span::Link(words, anchor) => format!("[{}](#{anchor})", quoted(words)),
    };
    let line: String = line.iter().map(span).collect();
    // These begin a list or a rule, but only at the start of a line.
    let line = line.trim_start();
    if line.starts_with(['-', '+', '=']) { format!("\\{line}") } else { line.to_owned() }
}

fn escaped(letter: char) -> impl Iterator<Item = char> {
    "\\`*_[]<>#|&~".contains(letter).then_some('\\').into_iter().chain([letter])
}

pub fn html(title: &str, blocks: &[Block]) -> String {
    let sections = blocks.iter().filter_map(|block| match block {
        Block::Heading(2, line, Some(anchor)) => Some((line, anchor)),
        _ => None,
    });
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (harmless(title)) }
                style { (PreEscaped(include_str!("../publish/page.css"))) (PreEscaped(include_str!("manual.css"))) }
            }
            body {
                nav { @for (line, anchor) in sections { a href={ "#" (anchor) } { (html_line(line)) } " " } }
                @for block in blocks { (html_block(block)) }
            }
        }
    };
    page.into_string()
}

fn html_block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(1, line, _) => h1 { (html_line(line)) },
            Block::Heading(2, line, anchor) => h2 id=[anchor] { (html_line(line)) },
            Block::Heading(3, line, anchor) => h3 id=[anchor] { (html_line(line)) },
            Block::Heading(_, line, anchor) => h4 id=[anchor] { (html_line(line)) },
            Block::Paragraph(line) => p { (html_line(line)) },
            Block::List(lines) => ul { @for line in lines { li { (html_line(line)) } } },
            Block::Table(heads, rows) => table {
                tr { @for head in *heads { th { (head) } } }
                @for row in rows { tr { @for cell in row { td { (html_line(cell)) } } } }
            },
            Block::Json(json) => pre { (harmless(json)) },
        }
    }
}

fn html_line(line: &Line) -> Markup {
    html! {
        @for span in line {
            @match span {
                Span::Text(words) => (harmless(words)),
                Span::Code(words) => code { (harmless(words)) },
                Span::Link(words, anchor) => a href={ "#" (anchor) } { code { (harmless(words)) } },
            }
        }
    }
}
