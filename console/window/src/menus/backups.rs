//! A game's earlier saves, and the question that a save asks when its mods are missing.

use super::Confirm;
use crate::look::{self, Row, colour, icon};
use crate::stage::{Screen, Stage};
use egui::Ui;
use sandpit_session::{Backup, Session};

#[derive(Default)]
pub(crate) struct BackupsPage(Vec<Backup>);

impl Screen for BackupsPage {
    fn title(&self) -> String {
        "Earlier saves".into()
    }

    fn refresh(&mut self, stage: &mut Stage) {
        self.0 = stage.session().map(|session| session.backups()).unwrap_or_default();
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        look::page(ui, &self.title(), "Going back to one loses nothing", |ui| {
            let Some((save, backups)) = self.0.split_first() else { return };
            look::paragraph(ui, &format!("The save is from {}, {}.", age(save), contents(save)), colour::MIST);
            ui.add_space(4.0);
            for backup in backups {
                let label = if backup.is_empty { "An empty save".into() } else { format!("From {}", age(backup)) };
                let row = Row::new(label).id(ui.make_persistent_id(backup.number)).icon(icon::FILE);
                if row.value(contents(backup)).chosen(ui) {
                    let number = backup.number;
                    let explanation = "The game starts again. Your save becomes a backup.";
                    let restore = move |stage: &mut Stage| stage.start_over(|session| session.restore_backup(number));
                    stage.open(Confirm::new("Go back to this save?".into(), explanation, "Go back", restore));
                }
            }
        });
    }
}

fn age(backup: &Backup) -> String {
    age_of(backup.written)
}

pub(super) fn age_of(written: std::time::SystemTime) -> String {
    let seconds = written.elapsed().unwrap_or_default().as_secs();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|&(length, _)| seconds >= length).map(|(length, unit)| (seconds / length, unit)) {
        None => "a moment ago".into(),
        Some((1, unit)) => format!("1 {unit} ago"),
        Some((count, unit)) => format!("{count} {unit}s ago"),
    }
}

fn contents(backup: &Backup) -> String {
    match &backup.last_played_with[..] {
        [] => "with no mods".into(),
        mods => format!("with {}", mods.join(", ")),
    }
}

pub(crate) struct MissingMods;

impl Screen for MissingMods {
    fn title(&self) -> String {
        "A mod is missing".into()
    }

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let Some(bereft) = stage.session().and_then(|session| session.bereft()) else { return stage.back() };
        let names = bereft.mods.join(", ");
        let (verb, them) = if let [_] = bereft.mods[..] { ("is", "it") } else { ("are", "them") };
        let switch_on = format!("Switch {them} on");
        let go_on = format!("Go on without {them}");
        let use_copy = format!("Use the save from before {them}");
        let copy = bereft.copy.as_ref();
        let answers = [bereft.can_switch_on.then_some(&*switch_on), Some(&*go_on), copy.map(|_| &*use_copy)];
        let answers: Vec<&str> = answers.into_iter().flatten().collect();
        let answer = look::dialog(ui, &self.title(), colour::SAND, &answers, |ui| {
            let state = if bereft.can_switch_on { "switched off" } else { "not installed" };
            look::paragraph(ui, &format!("Your save was played with {names}, which {verb} {state}."), colour::PAPER);
            let risk = format!("If you go on, the game may drop what came from {them}. A copy of this save is kept.");
            look::paragraph(ui, &risk, colour::MIST);
            if let Some(copy) = copy {
                let state = if copy.is_empty { "empty".into() } else { format!("from {}", age(copy)) };
                look::paragraph(ui, &format!("The save from before {them} is {state}."), colour::MIST);
            }
        });
        match (answer.map(|index| answers[index]), copy.map(|copy| copy.number)) {
            (None, _) => {}
            (Some(answer), _) if answer == switch_on => stage.start_over(Session::switch_missing_mods_on),
            (Some(answer), Some(number)) if answer == use_copy => stage.start_over(|it| it.restore_backup(number)),
            _ => stage.session().into_iter().for_each(Session::go_on_without_mods),
        }
    }

    fn escape(&mut self, stage: &mut Stage) {
        stage.leave();
    }
}
