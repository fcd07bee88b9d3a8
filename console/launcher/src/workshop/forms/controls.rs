//! The game's actions, with their titles and the keys and buttons that press them at first.

use super::{ManifestForm, items, label, set, text};
use egui::Ui;
use sandpit_devices::input::{Action, SEATS};
use sandpit_window::look::{self, Button, colour, icon};
use toml_edit::{DocumentMut, InlineTable, Item, Value};

const NAME_WIDTH: f32 = 50.0;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Title,
    Keys,
    Pad,
}

/// Each with its share of the width.
const COLUMNS: [(Column, &str, f32); 3] =
    [(Column::Title, "Title", 0.24), (Column::Keys, "Keys", 0.42), (Column::Pad, "Pad", 0.34)];

/// `typed` has commas between controls, and semicolons between players.
fn write(manifest: &mut DocumentMut, name: &str, column: Column, typed: &str) {
    let list = |typed: &str| items(typed).collect::<Value>();
    let mut put = |key, value| set(manifest, &["input", name, key], value);
    match column {
        Column::Title => put("title", text(typed)),
        Column::Pad => put("pad", Some(list(typed))),
        Column::Keys => {
            let has_players = typed.contains(';');
            put("keys", (!has_players).then(|| list(typed)));
            put("players", has_players.then(|| typed.split(';').map(list).collect()));
        }
    }
    manifest["input"][name].as_inline_table_mut().into_iter().for_each(InlineTable::fmt);
}

impl ManifestForm {
    pub(super) fn controls(&mut self, ui: &mut Ui) {
        let advice = "Code asks for actions, as in $input.pressed(\"a\"), and players can remap them. Name keys like \
            Q, Space or ShiftLeft, with a semicolon before the next player's.";
        look::paragraph(ui, advice, colour::MIST);
        let actions: Vec<_> = self.actions.iter().map(|(action, name)| (action, name.to_owned())).collect();
        let names: Vec<_> = actions.iter().map(|(_, name)| name.clone()).collect();
        if let Some(name) = self.adder(ui, "A new action's name", &names) {
            self.edit_action(&name, Column::Keys, "");
        }
        let width = ui.available_width() - NAME_WIDTH - 30.0;
        ui.horizontal(|ui| {
            label(ui, "Action", NAME_WIDTH);
            COLUMNS.iter().for_each(|(_, heading, share)| label(ui, heading, (width * share).floor()));
        });
        // The game's own come first, so that a new one is in sight.
        let (built_in, own) = actions.split_at(sandpit_devices::input::Actions::BUILT_IN.len());
        for (action, name) in own.iter().chain(built_in).filter(|(action, _)| !action.is_mouse_button()) {
            ui.horizontal(|ui| self.action(ui, *action, name, width));
        }
    }

    fn action(&mut self, ui: &mut Ui, action: Action, name: &str, width: f32) {
        label(ui, name, NAME_WIDTH);
        for (column, heading, share) in COLUMNS {
            // An action that has just been removed is still being drawn.
            let shown = self.actions.find(name).map(|action| self.shown(action, column)).unwrap_or_default();
            if let Some(typed) = self.field(ui, &["input", name, heading], shown, "", (width * share).floor()) {
                self.edit_action(name, column, &typed);
            }
        }
        let is_own = action.index() >= sandpit_devices::input::Actions::BUILT_IN.len();
        let (icon, help) = if is_own { (icon::CROSS, "Remove this action") } else { (icon::UNDO, "Back to the usual") };
        if self.get(&["input", name]).is_some() && Button::new(icon).help(help).show(ui).clicked() {
            self.change(|manifest| set(manifest, &["input", name], None));
        }
    }

    fn shown(&self, action: Action, column: Column) -> String {
        let of_seat = |seat| {
            let short =
                self.actions.controls(action, seat).iter().filter_map(|control| match control.strip_prefix("pad:") {
                    Some(button) => Some(button).filter(|_| column == Column::Pad),
                    None if column == Column::Pad => None,
                    None => control.strip_prefix("Key").or(control.strip_prefix("Digit")).or(Some(control)),
                });
            short.collect::<Vec<_>>().join(", ")
        };
        match column {
            Column::Title => self.actions.title(action).unwrap_or_default().into(),
            Column::Pad => of_seat(0),
            Column::Keys => (0..SEATS).map(of_seat).collect::<Vec<_>>().join("; ").trim_end_matches([';', ' ']).into(),
        }
    }

    fn edit_action(&mut self, name: &str, column: Column, typed: &str) {
        let written = self.get(&["input", name]);
        let is_table = written.is_some_and(Item::is_table_like);
        // A list adds to the usual controls, and a table replaces them, so it starts with all that there were.
        let listed = self.actions.find(name).filter(|_| written.is_some() && !is_table);
        let kept = listed.map(|action| [Column::Keys, Column::Pad].map(|column| (column, self.shown(action, column))));
        self.change(|manifest| {
            if !is_table {
                set(manifest, &["input", name], Some(InlineTable::new().into()));
            }
            kept.iter().flatten().for_each(|(column, shown)| write(manifest, name, *column, shown));
            write(manifest, name, column, typed);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workshop::forms::tests::form;

    #[test]
    fn editing_an_action_keeps_its_other_controls() {
        let mut form = form("package = 'a'\n[input]\nb = ['Q', 'pad:start']\n");
        form.edit_action("b", Column::Title, "Bomb");
        form.edit_action("up", Column::Keys, "w; ArrowUp, 8");
        form.edit_action("dash", Column::Pad, "left_bumper");
        form.edit_action("dash", Column::Keys, "Spcae");
        assert!(form.objection.contains("did you mean `Space`"), "{}", form.objection);
        let shown = |name, column| form.shown(form.actions.find(name).unwrap(), column);
        assert_eq!(COLUMNS.map(|it| shown("b", it.0)), ["Bomb", "X, K, Q", "east, start"]);
        assert_eq!(shown("up", Column::Keys), "W; ArrowUp, 8");
        assert_eq!(COLUMNS.map(|it| shown("dash", it.0)), ["", "", "left_bumper"]);
    }
}
