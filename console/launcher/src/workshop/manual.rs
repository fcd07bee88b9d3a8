//! The manual, beside the code: its pages, a search through them, and examples that can be put in at the cursor.

use super::field::Field;
use super::markdown::{self, Block, Clicked, Kind};
use super::project::Project;
use egui::{ScrollArea, Ui, vec2};
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, Row, colour, icon};
use std::sync::LazyLock;

const TEXTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));
/// The others follow by name.
const FIRST_PAGES: [&str; 8] = ["first-game", "workshop", "reference", "language", "drawing", "input", "sound", "kit"];
const MOST_HITS: usize = 60;
/// What a block is taken to need until it has been in view.
const GUESSED_HEIGHT: f32 = 30.0;

struct Page {
    file: &'static str,
    title: String,
    blocks: Vec<Block>,
    /// Each block's text in lower case, to be searched.
    words: Vec<String>,
}

static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let page = |&(file, text): &(&'static str, &str)| {
        let blocks = markdown::parse(text);
        let words = blocks.iter().map(|block| block.text().to_lowercase()).collect();
        Page { file, title: blocks.first().map(Block::text).unwrap_or_default(), blocks, words }
    };
    let mut pages: Vec<_> = TEXTS.iter().map(page).collect();
    let rank = |file: &str| FIRST_PAGES.iter().position(|first| file.strip_suffix(".md") == Some(first));
    pages.sort_by_cached_key(|page| (rank(page.file).unwrap_or(usize::MAX), page.title.clone()));
    pages
});

#[derive(Clone, Copy, Debug, PartialEq)]
struct Spot {
    page: usize,
    block: usize,
}

#[derive(Default)]
pub struct Manual {
    query: String,
    hits: Vec<Spot>,
    /// With none, it shows the hits or the list of pages.
    reading: Option<Reading>,
    earlier: Vec<Reading>,
}

struct Reading {
    page: usize,
    heights: Vec<f32>,
    scroll: f32,
}

/// The headings of the sections that have every word, first those that have them in the heading itself.
fn search(query: &str) -> Vec<Spot> {
    let query = query.trim().to_lowercase();
    let mut ranked = Vec::new();
    for (page, Page { blocks, words, .. }) in PAGES.iter().enumerate() {
        let starts: Vec<_> =
            (0..blocks.len()).filter(|&at| matches!(blocks[at].kind, Kind::Title | Kind::Heading)).collect();
        for (&block, &end) in starts.iter().zip(starts.iter().skip(1).chain([&blocks.len()])) {
            let has_all =
                |texts: &[String]| query.split_whitespace().all(|it| texts.iter().any(|text| text.contains(it)));
            let rank = match &words[block] {
                heading if *heading == query => 0,
                heading if heading.ends_with(&format!(".{query}")) => 1,
                _ if has_all(&words[block..=block]) => 2,
                _ if has_all(&words[block..end]) => 3,
                _ => continue,
            };
            ranked.push((rank, Spot { page, block }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, spot)| spot).take(MOST_HITS).collect()
}

/// `address` is as a link on the page `from` has it.
fn linked(from: usize, address: &str) -> Option<Spot> {
    let (file, anchor) = address.split_once('#').unwrap_or((address, ""));
    let page = if file.is_empty() { from } else { PAGES.iter().position(|page| page.file == file)? };
    let block = PAGES[page].blocks.iter().position(|block| block.anchor().is_some_and(|it| it == anchor));
    Some(Spot { page, block: block.unwrap_or_default() })
}

impl Manual {
    /// Opens the entry of a built-in, or else lists where the name is spoken of.
    pub fn look_up(&mut self, name: &str) {
        self.query = name.into();
        self.search();
        let is_entry = |spot: &&Spot| PAGES[spot.page].words[spot.block] == name.to_lowercase();
        if let Some(&entry) = self.hits.first().filter(is_entry) {
            self.turn_to(entry);
        }
    }

    fn search(&mut self) {
        self.hits = search(&self.query);
        self.reading = None;
        self.earlier = Vec::new();
    }

    fn turn_to(&mut self, Spot { page, block }: Spot) {
        let heights = vec![GUESSED_HEIGHT; PAGES[page].blocks.len()];
        self.earlier.extend(self.reading.replace(Reading { page, heights, scroll: block as f32 * GUESSED_HEIGHT }));
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, project: &mut Project) {
        ui.horizontal(|ui| {
            let can_go_back = self.reading.is_some() || !self.query.is_empty();
            if Button::new("◀").enabled(can_go_back).help("Back").show(ui).clicked() {
                if self.reading.is_none() {
                    self.query.clear();
                }
                self.reading = self.earlier.pop();
            }
            let typed = Field::new(ui.make_persistent_id("query"), &mut self.query, "Search the manual").show(ui);
            if typed.response.changed() {
                self.search();
            } else if let Some(&first) = self.hits.first().filter(|_| typed.entered) {
                self.turn_to(first);
            }
        });
        let Some(reading) = &mut self.reading else {
            let chosen = look::scrolled(ui, "contents", ui.available_rect_before_wrap(), |ui| self.contents(ui));
            return chosen.into_iter().for_each(|spot| self.turn_to(spot));
        };
        match reading.show(ui) {
            Some(Clicked::Link(address)) => match linked(reading.page, &address) {
                Some(spot) => self.turn_to(spot),
                None => stage.notices.say(format!("{address} is not in the manual")),
            },
            Some(Clicked::Example(code)) => match project.document().filter(|it| it.is_text()) {
                Some(document) => document.edit(|editor| editor.insert_lines(&code)),
                None => stage.notices.say("Open a text to put it in"),
            },
            None => {}
        }
    }

    fn contents(&self, ui: &mut Ui) -> Option<Spot> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let every_page: Vec<_> = (0..PAGES.len()).map(|page| Spot { page, block: 0 }).collect();
        let spots = if self.query.trim().is_empty() { &every_page } else { &self.hits };
        if spots.is_empty() {
            look::paragraph(ui, "No section has all of those words.", colour::MIST);
        }
        let is_chosen = |spot: &&Spot| {
            let page = &PAGES[spot.page];
            let row = Row::new(page.blocks[spot.block].text()).id(ui.make_persistent_id((spot.page, spot.block)));
            if spot.block == 0 { row.icon(icon::FILE) } else { row.value(&page.title) }.chosen(ui)
        };
        spots.iter().filter(is_chosen).last().copied()
    }
}

impl Reading {
    /// Only the blocks in view are laid out.
    fn show(&mut self, ui: &mut Ui) -> Option<Clicked> {
        let area = ScrollArea::vertical().id_salt("page").auto_shrink(false).min_scrolled_height(0.0);
        let scrolled = area.vertical_scroll_offset(self.scroll).show_viewport(ui, |ui, seen| {
            let mut top = 0.0;
            let mut clicked = None;
            let origin = ui.max_rect();
            for (index, (block, height)) in PAGES[self.page].blocks.iter().zip(&mut self.heights).enumerate() {
                if top + *height > seen.top() + 0.5 && top < seen.bottom() {
                    let room =
                        egui::Rect::from_min_size(origin.min + vec2(0.0, top), vec2(origin.width(), f32::INFINITY));
                    let mut inner = ui.new_child(egui::UiBuilder::new().id_salt(index).max_rect(room));
                    clicked = block.show_with(&mut inner, Some("Insert")).or(clicked);
                    *height = inner.min_rect().height().ceil() + 4.0;
                }
                top += *height;
            }
            ui.allocate_space(vec2(origin.width(), top + seen.height() / 2.0));
            clicked
        });
        self.scroll = scrolled.state.clamped_offset().y.round();
        scrolled.inner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_links_and_words_lead_to_their_sections() {
        let heading = |spot: Spot| (PAGES[spot.page].file, PAGES[spot.page].blocks[spot.block].text());
        assert_eq!(heading(search("$screen.rect")[0]), ("reference.md", "$screen.rect".into()));
        assert_eq!(heading(search("Collision tile")[0]), ("kit.md", "Tile collision".into()));
        assert_eq!(linked(0, "reference.md#screenrect_outline").map(heading).unwrap().1, "$screen.rect_outline");
        assert_eq!(linked(0, "../assets/games"), None);
    }
}
