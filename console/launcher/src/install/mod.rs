//! The install prompt: what will be installed, what that asks for beyond the defaults, and no unless the player says yes.

mod terms;

pub use terms::versions;

use crate::browse::Browse;
use crate::picker::Picker;
use crate::{Launcher, checked, count, game_name, mods};
use egui::Ui;
use sandpit_report::Diagnostic;
use sandpit_shop::{About, Answer, Consent, Failure, Move, Offer, Request, Result, Shop};
use sandpit_window::look::{self, colour};
use sandpit_window::menus::{Confirm, Message};
use sandpit_window::{Job, Screen, Stage};

pub struct Install {
    shop: Shop,
    errand: Errand,
    state: State,
    /// Starts the game that has been installed, or that the mod is for.
    player: Option<Launcher>,
}

#[derive(Clone)]
enum Errand {
    Install(Request),
    /// One package, or all.
    Update(Option<String>),
}

enum State {
    Reading(Job<Result<Answer>>),
    Asking(Box<Offer>),
    Stuck(Diagnostic),
    Installing(Job<Result<Box<Offer>>>),
}

#[derive(Clone, Copy)]
enum Reply {
    No,
    Yes,
    YesWithSaves,
    OnlyWhatAsksNothing,
}

pub fn picker(shop: &Shop) -> Picker {
    let shop = shop.clone();
    Picker::of_packages(move |source, stage| stage.open(Install::new(&shop, Request::Text(source.into()))))
}

pub fn removal(shop: &Shop, about: &About) -> Confirm {
    let shop = shop.clone();
    let about = about.clone();
    let mut explanation =
        "What it was allowed is taken back. Its saves are kept, in case you install it again.".to_owned();
    if let Some(dependents) = shop.mods().dependents(&about.name).ok().filter(|names| !names.is_empty()) {
        explanation += &format!("\nThese will not load without it: {}.", dependents.join(", "));
    }
    Confirm::new(format!("Remove {}?", about.title), &explanation, "Remove", move |stage| {
        if checked(stage, shop.installer().remove(&about.name)).is_some() {
            stage.notices.say(format!("Removed {}", about.title));
            apply_if_playing(stage, |game| about.game.as_deref() == Some(game));
        }
    })
}

/// Where a package came from, as a phrase.
pub fn origin(origin: &str) -> String {
    match origin.split_once(':') {
        Some(("key", key)) => format!("Signed with the key {}", key.get(..16).unwrap_or(key)),
        Some((_, place)) => format!("Unsigned, from {place}"),
        None => "Comes with the console".into(),
    }
}

fn apply_if_playing(stage: &mut Stage, is_changed: impl Fn(&str) -> bool) {
    if stage.session().is_some_and(|session| is_changed(game_name(session))) {
        mods::apply(stage);
    }
}

impl Install {
    pub fn new(shop: &Shop, request: Request) -> Self {
        let errand = Errand::Install(request);
        Self { shop: shop.clone(), state: errand.read(shop, false), errand, player: None }
    }

    /// For a link, whose visitor has come to play.
    pub fn to_play(launcher: &Launcher, source: &str) -> Self {
        Self { player: Some(launcher.clone()), ..Self::new(&launcher.shop, Request::Text(source.into())) }
    }

    pub fn update(shop: &Shop, name: &str) -> Self {
        let errand = Errand::Update(Some(name.into()));
        Self { shop: shop.clone(), state: errand.read(shop, false), errand, player: None }
    }

    pub fn all_updates(shop: &Shop, offer: Offer) -> Self {
        Self { shop: shop.clone(), errand: Errand::Update(None), state: State::Asking(offer.into()), player: None }
    }

    fn question(&self, offer: &Offer) -> String {
        match (&offer.set, &offer.steps[..], &self.errand) {
            (Some(set), ..) => format!("Use the set {}?", set.name),
            (None, [], _) => "Nothing to update".into(),
            (None, [_, _, ..], Errand::Update(None)) => "Update these?".into(),
            (None, [first, ..], _) => format!("{} {}?", self.verb(offer), first.about.title),
        }
    }

    fn verb(&self, offer: &Offer) -> String {
        let verb = match (&self.errand, offer.steps.first()) {
            _ if offer.set.is_some() => "use",
            (Errand::Install(Request::Mend(_)), _) => "mend",
            (Errand::Update(None), _) if offer.steps.len() > 1 => "update",
            (_, Some(step)) if !matches!(step.kind, Move::Replace | Move::Keep) => step.verb(),
            _ => "install",
        };
        look::sentence_case(verb)
    }

    fn replies(&self, offer: &Offer) -> Vec<(String, Reply)> {
        if offer.steps.is_empty() && offer.set.is_none() {
            return vec![("Close".into(), Reply::No)];
        }
        let verb = if offer.replaces() { "Replace".into() } else { self.verb(offer) };
        let yes = if terms::is_usual(offer) { verb } else { format!("Allow and {}", verb.to_lowercase()) };
        let mut replies = vec![("No".into(), Reply::No), (yes.clone(), Reply::Yes)];
        if offer.replaces() && offer.steps.iter().any(|step| step.earlier_saves.is_some()) {
            replies.push((format!("{yes}, with its saves"), Reply::YesWithSaves));
        } else if matches!(self.errand, Errand::Update(None)) && offer.needs_grants() && offer.steps.len() > 1 {
            replies.push(("Only those that ask nothing".into(), Reply::OnlyWhatAsksNothing));
        }
        replies
    }

    fn ask(&self, ui: &mut Ui, stage: &mut Stage, offer: &Offer) -> Option<State> {
        let replies = self.replies(offer);
        let labels: Vec<&str> = replies.iter().map(|(label, _)| label.as_str()).collect();
        let edge = if terms::is_usual(offer) { colour::SAND } else { colour::FLAME };
        let chosen = look::dialog(ui, &self.question(offer), edge, &labels, |ui| terms::show(ui, &self.shop, offer))?;
        let move_saves = match replies[chosen].1 {
            Reply::No => {
                stage.back();
                return None;
            }
            Reply::OnlyWhatAsksNothing => return Some(self.errand.read(&self.shop, true)),
            Reply::Yes => false,
            Reply::YesWithSaves => true,
        };
        let shop = self.shop.clone();
        let offer = Box::new(offer.clone());
        let consent = Consent { grants: Vec::new(), all_missing: true, replace: offer.replaces(), move_saves };
        let install = move || shop.installer().install(&offer, &consent).map(|()| offer.clone());
        Some(State::Installing(Job::start_downloading(install)))
    }

    fn show_stuck(&self, ui: &mut Ui, stage: &mut Stage, why: &Diagnostic) -> Option<State> {
        let mended = if let Errand::Install(Request::Mend(name)) = &self.errand { Some(name) } else { None };
        let way_on = if mended.is_some() { "Switch it off" } else { "Install it all the same" };
        let explain = |ui: &mut Ui| look::paragraph(ui, &format!("{}.", why.message), colour::PAPER);
        match (look::dialog(ui, &self.title(), colour::EMBER, &["Close", way_on], explain)?, mended) {
            (0, _) => {}
            (_, None) => return Some(self.errand.read(&self.shop, true)),
            (_, Some(name)) => {
                checked(stage, self.shop.mods().disable(name));
                mods::apply(stage);
            }
        }
        stage.back();
        None
    }

    fn fail(stage: &mut Stage, failure: Failure) {
        stage.back();
        stage.open(Message { title: "It cannot be installed".into(), reports: failure.diagnostics });
    }

    fn receive(&self, stage: &mut Stage, answer: Result<Answer>) -> Option<State> {
        match answer {
            Ok(Answer::Offer(offer)) => return Some(State::Asking(offer)),
            Ok(Answer::NoSolution(why)) => return Some(State::Stuck(why)),
            Ok(Answer::Index(index, wares)) => {
                stage.back();
                stage.open(Browse::of_index(&self.shop, index, wares));
            }
            Err(failure) => Self::fail(stage, failure),
        }
        None
    }
}

impl Errand {
    /// With `lesser`, an install brings nothing else, and an update takes only what needs no grant.
    fn read(&self, shop: &Shop, lesser: bool) -> State {
        let shop = shop.clone();
        let errand = self.clone();
        State::Reading(Job::start_downloading(move || match &errand {
            Self::Install(request) => shop.installer().offer(std::slice::from_ref(request), lesser),
            Self::Update(name) => shop.installer().updates(name.as_deref(), !lesser).map(|it| Answer::Offer(it.into())),
        }))
    }

    fn subject(&self) -> &str {
        match self {
            Self::Install(Request::Text(name) | Request::Mend(name) | Request::Listed { name, .. }) => name,
            Self::Update(name) => name.as_deref().unwrap_or("Updates"),
        }
    }
}

fn finish(stage: &mut Stage, offer: &Offer) {
    stage.notices.say(match (&offer.set, &offer.steps[..]) {
        (Some(set), _) => format!("Now using the set {}", set.name),
        (None, [only]) => format!("Installed {} {}", only.about.title, only.about.version),
        (None, [first, others @ ..]) => format!("Installed {} and {}", first.about.title, count(others.len(), "other")),
        (None, []) => "Nothing was changed".into(),
    });
    let games =
        || offer.steps.iter().filter_map(|step| step.about.game.as_ref()).chain(offer.set.iter().map(|set| &set.game));
    apply_if_playing(stage, |playing| games().any(|game| game == playing));
    stage.back();
}

impl Screen for Install {
    fn title(&self) -> String {
        match &self.state {
            State::Reading(_) => "Reading".into(),
            State::Asking(offer) => self.question(offer),
            State::Stuck(_) => "They do not go together".into(),
            State::Installing(_) => "Installing".into(),
        }
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let next = match self.state {
            State::Reading(ref mut job) => {
                let subject = |ui: &mut Ui| look::paragraph(ui, self.errand.subject(), colour::MIST);
                look::dialog(ui, "Reading…", colour::HAZE, &[], subject);
                job.poll(ui.ctx()).and_then(|answer| self.receive(stage, answer))
            }
            State::Asking(ref offer) => self.ask(ui, stage, offer),
            State::Stuck(ref why) => self.show_stuck(ui, stage, why),
            State::Installing(ref mut job) => {
                look::dialog(ui, "Installing…", colour::HAZE, &[], |_| {});
                match job.poll(ui.ctx()) {
                    Some(Ok(offer)) => {
                        finish(stage, &offer);
                        if let Some((launcher, step)) = self.player.as_ref().zip(offer.steps.first()) {
                            launcher.play(stage, step.about.game.as_ref().unwrap_or(&step.about.name));
                        }
                    }
                    Some(Err(failure)) => Self::fail(stage, failure),
                    None => {}
                }
                None
            }
        };
        if let Some(next) = next {
            self.state = next;
        }
    }

    fn escape(&mut self, stage: &mut Stage) {
        if !matches!(self.state, State::Installing(_)) {
            stage.back();
        }
    }
}
