//! The games and mods of the player's indexes. Each index is read on a thread of its own, and is shown when it arrives.

mod covers;
mod indexes;
mod list;
mod ware;

use crate::updates::Updates;
use crate::{checked, installed};
use covers::Covers;
use egui::{Align2, Event, Key, Rect, Response, Ui, pos2, vec2};
use indexes::{Indexes, Suggestion};
use list::LongList;
use sandpit_shop::{About, Query, Result, Shop, Situation, Supplier, Ware, search};
use sandpit_window::look::{self, Button, Row, colour, icon};
use sandpit_window::menus::TextPrompt;
use sandpit_window::{Job, Screen, Stage};
use std::cell::RefCell;
use std::rc::Rc;

const LONGEST_SEARCH: usize = 200;

pub struct Browse {
    shop: Shop,
    /// An index that the player has typed or dropped, and that is looked at by itself.
    visited: Option<Supplier>,
    own_indexes: Vec<Supplier>,
    feeds: Vec<Feed>,
    suggestions: Vec<Suggestion>,
    games: Vec<About>,
    situation: Situation,
    wares: Vec<Ware>,
    /// Shared with the prompt in which a pad types.
    query: Rc<RefCell<Query>>,
    /// Positions among the wares, and the query that found them.
    found: (Vec<usize>, Query),
    list: LongList,
    covers: Rc<RefCell<Covers>>,
}

struct Feed {
    supplier: Supplier,
    reading: Option<Job<Result<Vec<Ware>>>>,
    failure: Option<String>,
}

impl Browse {
    /// All that there is, or the mods of one game.
    pub fn new(shop: &Shop, game: Option<&str>) -> Self {
        Self {
            shop: shop.clone(),
            visited: None,
            own_indexes: Vec::new(),
            feeds: Vec::new(),
            suggestions: Vec::new(),
            games: Vec::new(),
            situation: Situation::default(),
            wares: Vec::new(),
            query: Rc::new(Query { game: game.map(str::to_owned), ..Query::default() }.into()),
            found: Default::default(),
            list: LongList::default(),
            covers: Rc::new(Covers::new(shop).into()),
        }
    }

    pub fn of_index(shop: &Shop, index: Supplier, wares: Vec<Ware>) -> Self {
        Self { visited: Some(index), wares, ..Self::new(shop, None) }
    }

    /// Reads the indexes that are new or have failed, and forgets those that have gone.
    fn follow_indexes(&mut self) {
        self.feeds.retain(|feed| self.own_indexes.contains(&feed.supplier) && feed.failure.is_none());
        self.wares.retain(|ware| self.own_indexes.contains(&ware.supplier));
        for supplier in &self.own_indexes {
            if self.feeds.iter().all(|feed| feed.supplier != *supplier) {
                let shop = self.shop.clone();
                let index = supplier.clone();
                let reading = Some(Job::start_downloading(move || shop.catalog().read(&index)));
                self.feeds.push(Feed { supplier: supplier.clone(), reading, failure: None });
            }
        }
    }

    fn search(&mut self) {
        let query = self.query.borrow().clone();
        if query != self.found.1 {
            self.list.rewind();
            self.list.takes_focus = query.words != self.found.1.words;
        }
        self.found = (search(&self.wares, &query, &self.situation), query);
    }

    fn take_arrivals(&mut self, ui: &Ui) {
        let known = self.wares.len();
        for feed in &mut self.feeds {
            let Some(read) = feed.reading.as_mut().and_then(|job| job.poll(ui.ctx())) else { continue };
            feed.reading = None;
            match read {
                Ok(wares) => self.wares.extend(wares),
                Err(failure) => feed.failure = Some(failure.summary()),
            }
        }
        if self.wares.len() > known || *self.query.borrow() != self.found.1 {
            self.search();
        }
    }

    /// Whatever has the focus, letters go to the search.
    fn take_typing(&self, ui: &Ui) {
        let words = &mut self.query.borrow_mut().words;
        ui.input_mut(|input| {
            input.events.retain(|event| {
                match event {
                    Event::Text(text) | Event::Paste(text) if words.len() + text.len() <= LONGEST_SEARCH => {
                        *words = (words.clone() + text).trim_start().to_owned();
                    }
                    Event::Key { key: Key::Backspace, pressed: true, .. } => _ = words.pop(),
                    Event::Key { key: Key::Space, .. } => {}
                    _ => return true,
                }
                false
            });
        });
    }

    /// Everything, then games, then the mods of each installed game.
    fn show_next_kind(&self) {
        let query = &mut *self.query.borrow_mut();
        let mut games = self.games.iter().map(|game| game.name.clone());
        (query.only_games, query.game) = match &query.game {
            None if !query.only_games => (true, None),
            None => (false, games.next()),
            Some(shown) => (false, games.skip_while(|game| game != shown).nth(1)),
        };
    }

    fn kind(&self) -> String {
        let query = self.query.borrow();
        match &query.game {
            Some(name) => {
                let title = self.games.iter().find(|game| game.name == *name).map_or(name, |game| &game.title);
                format!("Mods for {}", title.chars().take(14).collect::<String>())
            }
            None if query.only_games => "Games".into(),
            None => "Everything".into(),
        }
    }

    fn tools(&self, ui: &mut Ui, stage: &mut Stage) {
        let (_, line) = ui.allocate_space(vec2(ui.available_width(), Row::HEIGHT));
        let (left, right) = (line.with_max_x(line.right() - 232.0), line.with_min_x(line.right() - 230.0));
        let words = self.query.borrow().words.clone();
        let row = Row::new(if words.is_empty() { "Search" } else { &words }).id(ui.make_persistent_id("search"));
        if look::within(ui, "search", left, |ui| row.icon(icon::SEARCH).chosen(ui)) {
            let query = self.query.clone();
            stage.open(TextPrompt::new("Search", &words, move |words, _| {
                query.borrow_mut().words = words.trim().into();
                Ok(())
            }));
        }
        let button = |label: &str, id: &str, from: f32, width: f32| {
            let rect = Rect::from_min_size(right.min + vec2(from, 0.0), vec2(width, right.height()));
            Button::new(label).show_at(ui, rect, ui.make_persistent_id(id)).clicked()
        };
        if button(&self.kind(), "kind", 0.0, 120.0) {
            self.show_next_kind();
            ui.ctx().request_repaint();
        }
        if button("Indexes", "indexes", 122.0, 53.0) {
            stage.open(Indexes::new(&self.shop));
        }
        if button("Updates", "updates", 177.0, 53.0) {
            stage.open(Updates::new(&self.shop));
        }
    }

    /// What there is to say or to ask above the list.
    fn news(&self, ui: &mut Ui, stage: &mut Stage) {
        if let Some(index) = &self.visited {
            let is_own = self.own_indexes.iter().any(|own| own.is_at(&index.location));
            if !is_own && Row::new("Add to your indexes").icon(icon::PLUS).value(&index.location).chosen(ui) {
                stage.open(indexes::agreement(&self.shop, &index.location));
            }
            return;
        }
        let query = &self.found.1;
        let is_apt = |it: &&Suggestion| query.game.as_ref().map_or(self.feeds.is_empty(), |game| *game == it.game);
        self.suggestions.iter().filter(is_apt).take(3).for_each(|it| it.row(ui, stage, &self.shop));
        if self.feeds.is_empty() {
            indexes::add_row(ui, stage, &self.shop);
            look::paragraph(
                ui,
                "You have no index yet. An index is a list of games and mods, on the web or in a folder.",
                colour::MIST,
            );
        }
        for failure in self.feeds.iter().filter_map(|feed| feed.failure.as_ref()).take(2) {
            look::brief(ui, &format!("{} {}", icon::WARNING, crate::capitalized(failure)), colour::FLAME, 2);
        }
        if self.found.0.is_empty() && !self.feeds.is_empty() && self.awaited().is_none() {
            look::paragraph(ui, "Nothing was found.", colour::MIST);
        }
    }

    fn awaited(&self) -> Option<&Supplier> {
        self.feeds.iter().find(|feed| feed.reading.is_some()).map(|feed| &feed.supplier)
    }
}

fn paint_row(ui: &Ui, response: &Response, ware: &Ware, situation: &Situation, covers: &mut Covers) {
    let rect = response.rect;
    let lit = look::is_lit(response);
    let standing = situation.standing(ware);
    let listing = standing.listing;
    look::plate(ui.painter(), rect, if lit { colour::SAND } else { colour::SLATE });
    let cover = Rect::from_min_size(rect.min + vec2(2.0, 2.0), vec2(43.0, rect.height() - 4.0));
    covers.paint(ui, &ware.supplier, listing, cover);
    let (left, right) = (cover.right() + 6.0, rect.right() - 6.0);
    let write = |x, y, align, text: &str, colour, width| {
        look::fitted(
            ui.painter(),
            pos2(x, rect.top() + y),
            align,
            text,
            1,
            if lit { colour::NIGHT } else { colour },
            width,
        )
    };
    let game = listing.game.as_ref().map(|name| situation.installed(name).map_or(name, |game| &game.title));
    let (state, tone) = match (standing.installed, game, standing.suits) {
        (Some(_), ..) if standing.is_update() => (format!("Upgrade to {}", listing.version), colour::SAND),
        (Some(_), ..) => ("✓ Installed".into(), colour::FOAM),
        (None, None, _) => ("Game".into(), colour::MIST),
        (None, Some(game), Some(true)) => (format!("Suits {game}"), colour::FOAM),
        (None, Some(game), Some(false)) if listing.game.iter().any(|game| situation.installed(game).is_some()) => {
            (format!("Not for your {game}"), colour::FLAME)
        }
        (None, Some(game), _) => (format!("For {game}"), colour::MIST),
    };
    let state = write(right, 8.5, Align2::RIGHT_CENTER, &state, tone, (right - left) * 0.4);
    let title = write(left, 8.5, Align2::LEFT_CENTER, listing.title(), colour::PAPER, state.left() - left - 6.0);
    let room = state.left() - title.right() - 12.0;
    if room > 24.0 {
        let by = listing.authors.first().map(|author| format!(" by {author}")).unwrap_or_default();
        write(title.right() + 6.0, 8.5, Align2::LEFT_CENTER, &format!("{}{by}", listing.version), colour::HAZE, room);
    }
    write(left, 19.5, Align2::LEFT_CENTER, &listing.description, colour::MIST, right - left);
}

impl Screen for Browse {
    fn title(&self) -> String {
        match (self.awaited(), self.found.0.len()) {
            (Some(_), 0) => "Browse".into(),
            (_, found) => format!("Browse: {found} found"),
        }
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.own_indexes = checked(stage, self.shop.mounts().suppliers()).unwrap_or_default();
        self.situation = self.shop.catalog().situation();
        self.suggestions = Suggestion::all(&self.shop, stage);
        self.games =
            installed(&self.shop, stage).into_iter().map(|it| it.about).filter(|it| it.game.is_none()).collect();
        if self.visited.is_none() {
            self.follow_indexes();
        }
        self.search();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        self.take_typing(ui);
        self.take_arrivals(ui);
        self.covers.borrow_mut().poll(ui.ctx());
        let subtitle = match self.awaited() {
            Some(index) => format!("Waiting for {}…", index.label()),
            None => format!("{} of {}", self.found.0.len(), self.wares.len()),
        };
        let body = look::wide_page(ui, "Browse", &subtitle);
        let top = look::within(ui, "tools", body, |ui| {
            self.tools(ui, stage);
            self.news(ui, stage);
            ui.min_rect().bottom()
        });
        let mut chosen = None;
        self.list.show(ui, body.with_min_y(top.round() + 4.0), self.found.0.len(), |ui, at, response| {
            let ware = &self.wares[self.found.0[at]];
            paint_row(ui, response, ware, &self.situation, &mut self.covers.borrow_mut());
            chosen = chosen.or(response.clicked().then_some(ware));
        });
        if let Some(ware) = chosen {
            stage.open(ware::WarePage::new(&self.shop, ware, &self.covers));
        }
    }

    /// From far down the list, the first press leads back to its top.
    fn escape(&mut self, stage: &mut Stage) {
        if !self.list.rewind() {
            stage.back();
        }
    }
}
