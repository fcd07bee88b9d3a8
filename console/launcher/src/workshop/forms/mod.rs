//! The manifest as forms. They change only what is edited, keep the file's comments, and take nothing that a build
//! would refuse.

mod about;
mod controls;
mod settings;

use super::code::plain_text;
use super::editor::{Desk, Editor};
use super::field::Field;
use egui::{Align2, Id, Ui, vec2};
use sandpit_devices::input::Actions;
use sandpit_window::look::{self, Button, colour};
use toml_edit::{DocumentMut, Item, TableLike, Value};

const LABEL_WIDTH: f32 = 84.0;
/// What is typed is taken after a pause this long, as well as on leaving its field.
const PAUSE_SECONDS: f64 = 0.6;

#[derive(Default)]
pub struct ManifestForm {
    manifest: DocumentMut,
    actions: Actions,
    has_crlf: bool,
    tab: usize,
    typing: Vec<Typing>,
    /// The name of a setting or an action that is about to be added.
    new_name: String,
    /// Why the last change was not taken.
    objection: String,
    is_edited: bool,
}

/// A field that has the keyboard, or has just lost it.
struct Typing {
    id: Id,
    text: String,
    /// When it last changed, unless that has been taken.
    changed_at: Option<f64>,
}

type Tab = (&'static str, fn(&mut ManifestForm, &mut Ui));

const TABS: [Tab; 3] =
    [("Details", ManifestForm::about), ("Settings", ManifestForm::settings), ("Controls", ManifestForm::controls)];

/// The table that holds the last of these keys, made if need be.
fn table_at<'m>(manifest: &'m mut DocumentMut, keys: &[&str]) -> Option<&'m mut dyn TableLike> {
    keys.iter().try_fold(manifest.as_table_mut() as &mut dyn TableLike, |table, key| {
        let mut new = toml_edit::Table::new();
        new.set_implicit(true);
        if !table.contains_key(key) {
            table.insert(key, Item::Table(new));
        }
        table.get_mut(key)?.as_table_like_mut()
    })
}

/// Sets a value, or with none removes it. A comment after it stays.
fn set(manifest: &mut DocumentMut, keys: &[&str], value: Option<Value>) {
    let Some((key, table)) = keys.split_last().and_then(|(key, above)| Some((key, table_at(manifest, above)?))) else {
        return;
    };
    match (table.get_mut(key), value) {
        (_, None) => _ = table.remove(key),
        (Some(Item::Value(old)), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (_, Some(new)) => _ = table.insert(key, Item::Value(new)),
    }
}

/// As it would be typed in a field: a text without its quotes, and a list with commas.
fn spelt(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(items) => items.iter().map(spelt).collect::<Vec<_>>().join(", "),
        other => other.clone().decorated("", "").to_string(),
    }
}

fn items(typed: &str) -> impl Iterator<Item = &str> {
    typed.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn text(typed: &str) -> Option<Value> {
    Some(typed.trim()).filter(|typed| !typed.is_empty()).map(Value::from)
}

/// What is no number is left as a text, for the check to object to.
fn number(typed: &str) -> Option<Value> {
    let typed = typed.trim();
    typed
        .parse::<i64>()
        .map(Value::from)
        .or_else(|_| typed.parse::<f64>().map(Value::from))
        .ok()
        .or_else(|| text(typed))
}

fn label(ui: &mut Ui, label: &str, width: f32) {
    let (_, place) = ui.allocate_space(vec2(width, 15.0));
    look::fitted(ui.painter(), place.left_center(), Align2::LEFT_CENTER, label, 1, colour::MIST, width);
}

impl ManifestForm {
    fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.manifest.as_item(), |item, key| item.get(key))
    }

    fn spelt(&self, keys: &[&str]) -> String {
        self.get(keys).and_then(Item::as_value).map(spelt).unwrap_or_default()
    }

    fn names_in(&self, table: &str) -> Vec<String> {
        let table = self.get(&[table]).and_then(Item::as_table_like);
        table.into_iter().flat_map(|table| table.iter()).map(|(name, _)| name.into()).collect()
    }

    /// True if the change was taken.
    fn change(&mut self, change: impl FnOnce(&mut DocumentMut)) -> bool {
        let mut changed = self.manifest.clone();
        change(&mut changed);
        match sandpit_shop::check_manifest(changed.to_string().as_bytes()) {
            Ok(actions) => {
                self.manifest = changed;
                self.actions = Actions::new(&actions);
                self.is_edited = true;
                self.objection.clear();
            }
            Err(report) => {
                let help = report.help.map(|help| format!("; {help}")).unwrap_or_default();
                self.objection = format!("Not changed: {}{help}", report.message);
            }
        }
        self.objection.is_empty()
    }

    /// A field that shows `shown` until it is typed in. Gives what was typed, when that is to be taken.
    fn field(&mut self, ui: &mut Ui, keys: &[&str], shown: String, hint: &str, width: f32) -> Option<String> {
        let id = ui.make_persistent_id(keys);
        let now = ui.ctx().time();
        let typing = self.typing.iter().position(|it| it.id == id).map(|index| self.typing.swap_remove(index));
        let mut typing = typing.unwrap_or(Typing { id, text: shown, changed_at: None });
        let typed = Field::new(id, &mut typing.text, hint).width(width).show(ui);
        if typed.response.changed() {
            typing.changed_at = Some(now);
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        // Saves are kept by the package's name, so it is not to pass through half-typed ones.
        let has_paused = |since: f64| now >= since + PAUSE_SECONDS && keys != ["package"];
        let is_due = typing.changed_at.take_if(|since| typed.entered || !has_focus || has_paused(*since)).is_some();
        if typing.changed_at.is_some() {
            ui.ctx().request_repaint_after_secs(PAUSE_SECONDS as f32 / 2.0);
        }
        let due = is_due.then(|| typing.text.clone());
        self.typing.extend(has_focus.then_some(typing));
        due
    }

    /// A labelled field for one value.
    fn row(&mut self, ui: &mut Ui, name: &str, keys: &[&str], hint: &str, parse: fn(&str) -> Option<Value>) {
        ui.horizontal(|ui| {
            label(ui, name, LABEL_WIDTH);
            if let Some(typed) = self.field(ui, keys, self.spelt(keys), hint, f32::INFINITY) {
                self.change(|manifest| set(manifest, keys, parse(&typed)));
            }
        });
    }

    /// A field and a button for the name of a new entry of `table`. Gives the name, if code could use it.
    fn adder(&mut self, ui: &mut Ui, hint: &str, taken: &[String]) -> Option<String> {
        let asked = ui.horizontal(|ui| {
            let typed = Field::new(ui.make_persistent_id("new"), &mut self.new_name, hint).width(170.0).show(ui);
            Button::new("Add").at_least(36.0).show(ui).clicked() || typed.entered
        });
        if !asked.inner {
            return None;
        }
        let name = sandpit_cart::Identity::name_for(&self.new_name).replace('-', "_");
        self.objection = match name {
            _ if !name.starts_with(char::is_alphabetic) => "Start its name with one of the letters a to z.".into(),
            _ if taken.contains(&name) => format!("There is already a {name}."),
            _ => {
                self.new_name.clear();
                return Some(name);
            }
        };
        None
    }
}

impl Editor for ManifestForm {
    fn load(&mut self, bytes: &[u8]) -> Result<(), String> {
        let actions = sandpit_shop::check_manifest(bytes).map_err(|report| report.message)?;
        let text = String::from_utf8_lossy(bytes);
        self.manifest = plain_text(&text).parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
        self.actions = Actions::new(&actions);
        self.has_crlf = text.contains("\r\n");
        (self.typing, self.objection) = Default::default();
        Ok(())
    }

    fn bytes(&self) -> Vec<u8> {
        self.manifest.to_string().replace('\n', if self.has_crlf { "\r\n" } else { "\n" }).into()
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Desk) -> bool {
        ui.horizontal(|ui| {
            for (index, (name, _)) in TABS.iter().enumerate() {
                if Button::new(*name).at_least(56.0).on(self.tab == index).show(ui).clicked() {
                    self.tab = index;
                    (self.new_name, self.objection) = Default::default();
                }
            }
        });
        let (name, form) = TABS[self.tab];
        let room = ui.available_rect_before_wrap();
        let (above, below) =
            room.split_top_bottom_at_y(room.bottom() - if self.objection.is_empty() { 0.0 } else { 34.0 });
        look::scrolled(ui, name, above.with_min_y(above.top() + 3.0), |ui| {
            ui.set_max_width(ui.available_width().min(440.0));
            form(self, ui);
        });
        if !self.objection.is_empty() {
            look::within(ui, "objection", below, |ui| {
                look::card(ui, colour::EMBER, |ui| look::brief(ui, &self.objection, colour::PAPER, 2))
            });
        }
        std::mem::take(&mut self.is_edited)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn form(manifest: &str) -> ManifestForm {
        let mut form = ManifestForm::default();
        form.load(manifest.as_bytes()).unwrap();
        form
    }

    #[test]
    fn a_change_keeps_comments_and_line_ends_and_a_bad_one_is_not_taken() {
        let mut form = form("# mine\r\npackage = 'a'\r\nversion = '1.0.0' # soon\r\nscreen = {width = 9}\r\n");
        assert!(form.change(|it| set(it, &["version"], text("2.0.0"))));
        assert!(form.change(|it| set(it, &["screen", "width"], number("128"))));
        assert!(form.change(|it| set(it, &["console", "rewind"], Some(false.into()))));
        assert!(!form.change(|it| set(it, &["screen", "width"], number("wide"))));
        assert!(!form.change(|it| set(it, &["version"], text("2"))) && form.objection.contains("three numbers"));
        let expected =
            "# mine\npackage = 'a'\nversion = \"2.0.0\" # soon\nscreen = {width = 128}\n\n[console]\nrewind = false\n";
        assert_eq!(String::from_utf8(form.bytes()).unwrap(), expected.replace('\n', "\r\n"));
    }
}
