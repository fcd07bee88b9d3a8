//! The workshop's top line: new, save, undo, the side column, test, ship, and the ways out.

use super::field::{CTRL, CTRL_SHIFT, shortcut};
use super::new_file::NewFile;
use super::pane::Tab;
use super::project::Project;
use super::ship::Ship;
use super::{Panels, Side};
use crate::Launcher;
use egui::{Align, Align2, Key, Layout, Ui};
use sandpit_window::Stage;
use sandpit_window::look::{self, Button, colour, icon};

/// A button, and the key that does the same with Ctrl.
fn command(ui: &mut Ui, button: Button, help: &str, key: Option<Key>) -> bool {
    let typed = key.is_some_and(|key| shortcut(ui, CTRL, key));
    button.help(help).show(ui).clicked() || typed
}

fn labelled(icon: char, label: &str) -> Button {
    Button::new(format!("{icon} {label}"))
}

/// For when the editor has the keyboard. A field undoes its own typing.
pub fn hear_undo(ui: &Ui, project: &mut Project) {
    for (modifiers, key, steps) in [(CTRL, Key::Z, -1), (CTRL, Key::Y, 1), (CTRL_SHIFT, Key::Z, 1)] {
        if shortcut(ui, modifiers, key) {
            project.travel(steps);
        }
    }
}

/// False when the author puts the project away.
pub fn show(ui: &mut Ui, stage: &mut Stage, launcher: &Launcher, project: &mut Project, panels: &mut Panels) -> bool {
    let line = ui.horizontal(|ui| {
        let put_away = command(ui, Button::new("◀ Close"), "Put this away. Unsaved work is kept", Some(Key::W));
        if command(ui, labelled(icon::PLUS, "New"), "Add code, a sprite, a map or a sound (Ctrl+N)", Some(Key::N)) {
            stage.open(NewFile::new(&launcher.bench));
        }
        let save = labelled('✓', "Save").on(project.has_unsaved());
        if command(ui, save, "Save every file, and reload the game (Ctrl+S)", Some(Key::S)) {
            stage.checked(project.save());
        }
        for (icon, help, steps) in [(icon::UNDO, "Undo (Ctrl+Z)", -1), (icon::REDO, "Redo (Ctrl+Y)", 1)] {
            let can_travel = project.document().is_some_and(|document| document.can_travel(steps));
            if command(ui, Button::new(icon).enabled(can_travel), help, None) {
                project.travel(steps);
            }
        }
        side_buttons(ui, &mut panels.side);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ways_on(ui, stage, launcher, project, panels);
            let room = ui.available_rect_before_wrap();
            look::fitted(
                ui.painter(),
                room.center(),
                Align2::CENTER_CENTER,
                &project.title(),
                1,
                colour::SAND,
                room.width(),
            );
        });
        !put_away
    });
    line.inner
}

fn side_buttons(ui: &mut Ui, side: &mut Side) {
    ui.add_space(4.0);
    let files = Button::new("Files").on(*side == Side::Files);
    if command(ui, files, "Show the files, or give the editor the whole width (Ctrl+B)", Some(Key::B)) {
        *side = if *side == Side::Files { Side::Hidden } else { Side::Files };
    }
    let manual = Button::new("Manual").on(*side == Side::Manual);
    if command(ui, manual, "Read the manual. F1 looks up the name at the cursor", None) {
        *side = if *side == Side::Manual { Side::Files } else { Side::Manual };
    }
}

/// From right to left.
fn ways_on(ui: &mut Ui, stage: &mut Stage, launcher: &Launcher, project: &mut Project, panels: &mut Panels) {
    let game = labelled(icon::PLAY, "Game").enabled(stage.game.is_some());
    if command(ui, game, "Give the game the whole window; F2 comes back", None) {
        stage.back();
    }
    let ships = command(
        ui,
        labelled(icon::CART, "Ship"),
        "Pack a cart, or export a program or a web page (Ctrl+E)",
        Some(Key::E),
    );
    let packs = shortcut(ui, CTRL, Key::P);
    if (ships || packs) && stage.checked(project.save()).is_some() {
        let ship = Ship::new(launcher, stage, project);
        if packs { stage.open(ship.packing()) } else { stage.open(ship) }
    }
    let output = &mut panels.pane.output;
    let tests = command(
        ui,
        labelled('✓', "Test").enabled(!output.is_testing()),
        "Save, and run the tests (Ctrl+T)",
        Some(Key::T),
    );
    if tests && !output.is_testing() && stage.checked(project.save()).is_some() {
        output.test(launcher, stage, project);
        panels.pane.tab = Some(Tab::Output);
    }
}
