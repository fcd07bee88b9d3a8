//! Markdown, as the manual and the descriptions of names are written, drawn for a narrow column.

use super::code::colour_of;
use egui::text::LayoutJob;
use egui::{CursorIcon, Label, Rect, Sense, TextFormat, Ui, vec2};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use sandpit_report::harmless;
use sandpit_window::look::{self, Button, colour};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Paragraph,
    Title,
    Heading,
    /// Of a list, or a table's row.
    Item,
    Pit,
    Listing,
}

#[derive(Clone, Default, PartialEq)]
enum Manner {
    #[default]
    Plain,
    Strong,
    Code,
    Faint,
    Link(String),
}

#[derive(Default)]
pub struct Block {
    pub kind: Kind,
    spans: Vec<(String, Manner)>,
}

pub enum Clicked {
    Link(String),
    /// The button of an example.
    Example(String),
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    open: Block,
    manner: Manner,
    is_in_image: bool,
    /// Of the table being read.
    headers: Vec<String>,
    is_in_head: bool,
    column: usize,
}

pub fn parse(text: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    Parser::new_ext(text, Options::ENABLE_TABLES).for_each(|event| reader.read(event));
    reader.begin(Kind::Paragraph);
    reader.blocks
}

impl Reader {
    fn begin(&mut self, kind: Kind) {
        let done = std::mem::replace(&mut self.open, Block { kind, spans: Vec::new() });
        self.blocks.extend(Some(done).filter(|block| !block.spans.is_empty()));
    }

    fn write(&mut self, text: &str, manner: Manner) {
        match self.headers.last_mut().filter(|_| self.is_in_head) {
            Some(header) => header.push_str(text),
            None if self.is_in_image => {}
            None => self.open.spans.push((harmless(text).into(), manner)),
        }
    }

    fn read(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Paragraph) if self.open.kind == Kind::Item => {}
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Item | TagEnd::Table) => self.begin(Kind::Paragraph),
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => self.begin(Kind::Title),
            Event::Start(Tag::Heading { .. }) => self.begin(Kind::Heading),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if ["", "js", "pit"].contains(&&*language) =>
            {
                self.begin(Kind::Pit);
            }
            Event::Start(Tag::CodeBlock(_)) => self.begin(Kind::Listing),
            Event::Start(Tag::Item) => self.begin(Kind::Item),
            Event::Start(Tag::TableHead) => (self.headers, self.is_in_head) = (Vec::new(), true),
            Event::End(TagEnd::TableHead) => self.is_in_head = false,
            Event::Start(Tag::TableRow) => {
                self.begin(Kind::Item);
                self.column = 0;
            }
            Event::Start(Tag::TableCell) => self.begin_cell(),
            Event::Start(Tag::Strong | Tag::Emphasis) => self.manner = Manner::Strong,
            Event::Start(Tag::Link { dest_url, .. }) => self.manner = Manner::Link(dest_url.into_string()),
            Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Link | TagEnd::TableCell) => {
                self.manner = Manner::Plain
            }
            Event::Start(Tag::Image { .. }) => self.is_in_image = true,
            Event::End(TagEnd::Image) => self.is_in_image = false,
            Event::Code(text) if !matches!(self.manner, Manner::Link(_)) => self.write(&text, Manner::Code),
            Event::Text(text) | Event::Code(text) => self.write(&text, self.manner.clone()),
            Event::SoftBreak | Event::HardBreak => self.write(" ", self.manner.clone()),
            _ => {}
        }
    }

    /// There is no room for columns, so each cell has a line, and says which it is if there are several.
    fn begin_cell(&mut self) {
        match self.headers.get(self.column) {
            _ if self.is_in_head => self.headers.push(String::new()),
            _ if self.column == 0 => self.manner = Manner::Strong,
            Some(header) if self.headers.len() > 2 && !header.is_empty() => {
                self.write(&format!("\n{header}: "), Manner::Faint)
            }
            _ => self.write("\n", Manner::Plain),
        }
        self.column += 1;
    }
}

impl Block {
    pub fn text(&self) -> String {
        self.spans.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// What a link to this heading ends in.
    pub fn anchor(&self) -> Option<String> {
        let is_kept = |letter: &char| letter.is_alphanumeric() || "-_ ".contains(*letter);
        let anchor = || self.text().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-");
        matches!(self.kind, Kind::Title | Kind::Heading).then(anchor)
    }

    pub fn show(&self, ui: &mut Ui) -> Option<Clicked> {
        self.show_with(ui, None)
    }

    /// Each example gets this button.
    pub fn show_with(&self, ui: &mut Ui, button: Option<&str>) -> Option<Clicked> {
        match self.kind {
            Kind::Title => look::heading(ui, &self.text(), colour::PAPER),
            Kind::Heading => {
                ui.add_space(5.0);
                look::paragraph(ui, &self.text(), colour::DUNE);
                let (_, rule) = ui.allocate_space(vec2(ui.available_width(), 1.0));
                ui.painter().rect_filled(rule, 0, colour::SLATE);
            }
            Kind::Pit | Kind::Listing => return self.show_example(ui, button),
            Kind::Paragraph => return self.show_prose(ui),
            Kind::Item => {
                let margin = egui::Margin { left: 7, ..Default::default() };
                let shown = egui::Frame::NONE.inner_margin(margin).show(ui, |ui| self.show_prose(ui));
                let bullet = Rect::from_min_size(shown.response.rect.min.round() + vec2(1.0, 5.0), vec2(2.0, 2.0));
                ui.painter().rect_filled(bullet, 0, colour::DUNE);
                return shown.inner;
            }
        }
        None
    }

    fn show_prose(&self, ui: &mut Ui) -> Option<Clicked> {
        let mut job = LayoutJob::default();
        for (text, manner) in &self.spans {
            let tone = match manner {
                Manner::Plain => colour::MIST,
                Manner::Strong => colour::PAPER,
                Manner::Code => colour::SAND,
                Manner::Faint => colour::HAZE,
                Manner::Link(_) => colour::SKY,
            };
            job.append(text, 0.0, TextFormat::simple(look::font(1), tone));
        }
        job.wrap.max_width = ui.available_width();
        let galley = ui.painter().layout_job(job);
        let response = ui.add(Label::new(galley.clone()).sense(Sense::CLICK));
        let pointed = galley.cursor_from_pos(response.hover_pos()? - response.rect.min).index.0;
        let mut manners = self.spans.iter().flat_map(|(text, manner)| text.chars().map(move |_| manner));
        let Manner::Link(address) = manners.nth(pointed)? else { return None };
        response.on_hover_cursor(CursorIcon::PointingHand).clicked().then(|| Clicked::Link(address.clone()))
    }

    fn show_example(&self, ui: &mut Ui, button: Option<&str>) -> Option<Clicked> {
        let whole = self.text();
        let text = whole.trim_end();
        let font = look::code_font(ui.ctx());
        let mut job = LayoutJob::default();
        let styles = if self.kind == Kind::Pit { sandpit_lsp::highlight(text) } else { Vec::new() };
        let mut write_to = |end: usize, style| {
            job.append(&text[job.text.len()..end], 0.0, TextFormat::simple(font.clone(), colour_of(style)));
        };
        for (span, style) in styles {
            write_to(span.start, None);
            write_to(span.end, Some(style));
        }
        write_to(text.len(), None);
        let shown = egui::Frame::NONE.fill(colour::NIGHT).inner_margin(3).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(job).wrap()).id
        });
        let rect = shown.response.rect;
        let label = button.filter(|_| ui.rect_contains_pointer(rect))?;
        let place = Rect::from_min_size(rect.right_top().round() - vec2(42.0, 0.0), vec2(42.0, 14.0));
        Button::new(label).show_at(ui, place, shown.inner.with("button")).clicked().then_some(Clicked::Example(whole))
    }
}
