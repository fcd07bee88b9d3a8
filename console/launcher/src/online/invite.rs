//! Opens the running game to others.

use egui::Ui;
use sandpit_devices::input::SEATS;
use sandpit_online::{Door, Settings, Terms, Venue};
use sandpit_page::IN_BROWSER;
use sandpit_report::Diagnostic;
use sandpit_shop::Shop;
use sandpit_window::look::{self, Row, colour, icon};
use sandpit_window::menus::{Message, TextPrompt};
use sandpit_window::{Job, Screen, Stage};
use std::net::{Ipv4Addr, SocketAddr};

pub struct Invite {
    shop: Shop,
    settings: Settings,
    players: usize,
    reach: Reach,
    opening: Option<Job<Result<Door, Diagnostic>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Network,
    Internet,
    Computer,
}

impl Reach {
    const ALL: [Reach; 3] = [Reach::Network, Reach::Internet, Reach::Computer];

    /// Its name, and what it means.
    fn words(self, settings: &Settings) -> (&'static str, &'static str) {
        match self {
            Reach::Network => ("This network", "For friends on the same Wi-Fi or cable. Nobody else is contacted."),
            Reach::Internet if IN_BROWSER => ("The internet", "A browser meets its guests through a matchbox server."),
            Reach::Internet if settings.server().is_some() => {
                ("The internet", "Through the servers that online.toml names.")
            }
            Reach::Internet => {
                ("The internet", "This needs a server in online.toml. The manual's page on playing online says how.")
            }
            Reach::Computer => ("This computer", "For another window here, to try a game out."),
        }
    }

    fn venue(self, settings: &Settings, port: u16) -> Option<Venue> {
        match self {
            Reach::Network => Some(Venue::everywhere(port)),
            Reach::Internet => settings.server(),
            Reach::Computer => Some(Venue::Console(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port))),
        }
    }
}

fn fail(stage: &mut Stage, reports: Vec<Diagnostic>) {
    stage.back();
    stage.open(Message { title: "It cannot be hosted".into(), reports });
}

impl Invite {
    pub fn new(shop: &Shop) -> Self {
        let reach = if IN_BROWSER { Reach::Internet } else { Reach::Network };
        Self { shop: shop.clone(), settings: Settings::default(), players: 2, reach, opening: None }
    }

    fn rows(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let (name, meaning) = self.reach.words(&self.settings);
        let status = if self.opening.is_some() { "Starting…" } else { "" };
        if Row::new("Invite").icon(icon::GLOBE).value(status).chosen(ui) && self.opening.is_none() {
            self.open_door();
        }
        let step = Row::new("Players").value(self.players.to_string()).stepper(ui);
        self.players = self.players.saturating_add_signed(step as isize).clamp(2, SEATS);
        if IN_BROWSER {
            self.server_row(ui, stage);
        } else {
            let step = Row::new("Where they are").value(name).stepper(ui);
            self.reach = Reach::ALL[(self.reach as i32 + step).rem_euclid(Reach::ALL.len() as i32) as usize];
        }
        ui.add_space(4.0);
        look::paragraph(ui, meaning, colour::PAPER);
        look::paragraph(ui, "Guests get this game and its mods from you, and play on your save.", colour::MIST);
    }

    fn open_door(&mut self) {
        let reach = self.reach;
        let settings = self.settings.clone();
        let Some(venue) = reach.venue(&settings, settings.port()) else { return };
        self.opening = Some(Job::start_waiting(async move {
            let opened = Door::open(&venue, &settings).await;
            // Another console on this computer may have the usual port.
            match reach.venue(&settings, 0) {
                Some(any_port) if opened.is_err() && any_port != venue => Door::open(&any_port, &settings).await,
                _ => opened,
            }
        }));
    }

    /// A browser cannot listen for guests, and its player has no file to edit.
    fn server_row(&self, ui: &mut Ui, stage: &mut Stage) {
        let server = if let Some(Venue::Server(url)) = self.settings.server() { url } else { String::new() };
        if Row::new("Matchbox server").value(&server).chosen(ui) {
            let home = self.shop.home().to_owned();
            stage.open(TextPrompt::new("Matchbox server", &server, move |typed, _| {
                Settings::set_server(&home, typed.trim()).map_err(|error| look::sentence_case(&error.message))
            }));
        }
    }

    fn host(&self, stage: &mut Stage, door: Door) {
        let terms = Terms { players: self.players, wait_for: self.players, delay: self.settings.delay() };
        match stage.session().map(|session| door.host(session, &self.shop, terms)) {
            Some(Err(failure)) => fail(stage, failure.diagnostics),
            _ => stage.return_to_game(),
        }
    }
}

impl Screen for Invite {
    fn title(&self) -> String {
        "Invite".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        let shareable = stage.session().map_or(Ok(()), |session| session.must_be_shareable());
        match shareable.and_then(|()| Ok(Settings::load(self.shop.home())?)) {
            Ok(settings) => self.settings = settings,
            Err(failure) => fail(stage, failure.diagnostics),
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let game = stage.session().map(|session| session.title().to_owned()).unwrap_or_default();
        look::page(ui, &self.title(), &game, |ui| self.rows(ui, stage));
        match self.opening.as_mut().and_then(|job| job.poll(ui.ctx())) {
            Some(Ok(door)) => self.host(stage, door),
            Some(Err(error)) => fail(stage, vec![error]),
            None => {}
        }
    }
}
