//! The fields and custom properties of objects, tiles, layers and the map.

use super::cells::LONGEST_SIDE;
use super::node::{Node, tidy};
use super::objects::Shape;
use super::{MapEditor, properties};
use crate::workshop::easel::controls::{self, button, field, label, strip};
use egui::{Color32, Ui};
use sandpit_window::look::{self, Button, colour, icon};

/// An edit, to be made to every node that is chosen.
pub type Change = Option<Box<dyn Fn(&mut Node)>>;

const LABEL: f32 = 28.0;

fn change(edit: impl Fn(&mut Node) + 'static) -> Change {
    Some(Box::new(edit))
}

/// The same for a class wherever it is drawn.
pub fn colour_of_class(class: &str) -> Color32 {
    const INKS: [Color32; 7] =
        [colour::FOAM, colour::ROSE, colour::LIME, colour::FLAME, colour::SKY, colour::EMBER, colour::DUNE];
    INKS[class.bytes().map(usize::from).sum::<usize>() % INKS.len()]
}

fn text_line(ui: &mut Ui, name: &str, node: &Node, key: fn(&Node) -> &'static str) -> Change {
    let typed = strip(ui, |ui| {
        label(ui, name, LABEL);
        field(ui, name, f32::INFINITY, node.word(key(node)))
    })?;
    change(move |node| node.set(key(node), typed.trim()))
}

fn number_line(ui: &mut Ui, name: &str, node: &Node, keys: &[&'static str], usual: f64) -> Change {
    strip(ui, |ui| {
        label(ui, name, LABEL);
        let width = (ui.available_width() / 2.0).floor() - 1.0;
        let mut typed_in = |key: &'static str| {
            let typed = field(ui, key, width, &tidy(node.maybe_number(key).unwrap_or(usual)).to_string())?;
            let number = typed.trim().parse::<f64>().ok().filter(|number| number.is_finite())?;
            let number = if key == "opacity" { number.clamp(0.0, 1.0) } else { number };
            change(move |node| node.set(key, tidy(number)))
        };
        keys.iter().fold(None, |earlier, &key| typed_in(key).or(earlier))
    })
}

pub fn class_and_properties(ui: &mut Ui, node: &Node) -> Change {
    let mut edit = text_line(ui, "Class", node, Node::class_key);
    for (index, property) in node.all("property").enumerate() {
        edit = edit.or(ui.push_id(index, |ui| strip(ui, |ui| property_line(ui, property))).inner);
    }
    let added = strip(ui, |ui| {
        label(ui, &format!("{} New", icon::PLUS), LABEL + 3.0);
        controls::hinted_field(ui, "New property", f32::INFINITY, "", "name=value")
    });
    let Some(added) = added else { return edit };
    // A name alone is a flag.
    let (name, text) = added.split_once(['=', ':']).unwrap_or((&added, "true"));
    let [name, text] = [name, text].map(|part| part.trim().to_owned());
    if name.is_empty() {
        edit
    } else {
        change(move |node| properties::set(node, &name, properties::type_for(&text), &text))
    }
}

/// Emptying the name deletes it.
fn property_line(ui: &mut Ui, property: &Node) -> Change {
    let name = property.word("name").to_owned();
    let text = properties::text_of(property);
    let kind = properties::type_of(property).to_owned();
    let half = ((ui.available_width() - 34.0) / 2.0).floor();
    let renamed = field(ui, "Property", half, &name).map(|new| new.trim().to_owned());
    let is_known = properties::TYPES.contains(&kind.as_str());
    let typed = match kind.as_str() {
        "bool" => {
            let switch = Button::new(text.as_str()).on(text == "true").at_least(half).show(ui);
            switch.clicked().then(|| (text != "true").to_string())
        }
        // A field would lose the line ends.
        _ if is_known && !text.contains('\n') => field(ui, "Value", half, &text),
        _ => {
            label(ui, if text.is_empty() { &kind } else { text.lines().next().unwrap_or_default() }, half);
            None
        }
    };
    let initial = kind.chars().next().unwrap_or('?').to_ascii_uppercase();
    let is_retyped =
        controls::button_if(ui, is_known, initial, &format!("Its type is {kind}. Click for the next that fits"));
    if button(ui, icon::CROSS, "Delete the property") || renamed.as_deref() == Some("") {
        change(move |node| properties::remove(node, &name))
    } else if let Some(new) = renamed {
        change(move |node| properties::rename(node, &name, &new))
    } else if is_retyped {
        change(move |node| properties::set(node, &name, properties::next_type(&kind, &text), &text))
    } else {
        let typed = typed?;
        change(move |node| properties::set(node, &name, &kind, &typed))
    }
}

fn object_details(ui: &mut Ui, object: &Node) -> Change {
    let mut edit = text_line(ui, "Name", object, |_| "name").or(number_line(ui, "At", object, &["x", "y"], 0.0));
    if matches!(Shape::of(object), Shape::Box | Shape::Ellipse | Shape::Tile) {
        edit = edit.or(number_line(ui, "Size", object, &["width", "height"], 0.0));
    }
    edit.or(number_line(ui, "Angle", object, &["rotation"], 0.0)).or(class_and_properties(ui, object))
}

fn layer_details(ui: &mut Ui, layer: &Node) -> Change {
    text_line(ui, "Name", layer, |_| "name")
        .or(number_line(ui, "Alpha", layer, &["opacity"], 1.0))
        .or(number_line(ui, "Shift", layer, &["offsetx", "offsety"], 0.0))
        .or(number_line(ui, "Depth", layer, &["parallaxx", "parallaxy"], 1.0))
        .or(class_and_properties(ui, layer))
}

impl MapEditor {
    pub(super) fn details_tab(&mut self, ui: &mut Ui) -> Result<(), String> {
        if let Some((path, layer)) = self.chosen_layer().map(|layer| (layer.path, layer.node.clone())) {
            let chosen = self.objects.chosen_in(&layer);
            if let Some(&first) = chosen.first() {
                let object = &layer.children[first];
                let one = format!("{} {}", Shape::of(object).name(), object.whole("id"));
                look::caption(ui, &if chosen.len() == 1 { one } else { format!("{} objects", chosen.len()) });
                if let Some(edit) = ui.push_id("object", |ui| object_details(ui, object)).inner {
                    chosen.iter().for_each(|&index| edit(self.undo.work.root_mut().at_mut(&path).child_mut(index)));
                }
                return Ok(());
            }
            look::caption(ui, "Layer");
            if let Some(edit) = ui.push_id("layer", |ui| layer_details(ui, &layer)).inner {
                edit(self.undo.work.root_mut().at_mut(&path));
            }
        }
        let map = &mut self.undo.work;
        look::caption(ui, "Map");
        let size = strip(ui, |ui| {
            label(
                ui,
                if map.is_infinite() { "It has no edges" } else { "Size" },
                if map.is_infinite() { 0.0 } else { LABEL },
            );
            if map.is_infinite() { None } else { controls::size(ui, "Tiles", map.area.size(), LONGEST_SIDE) }
        });
        if let Some(edit) = class_and_properties(ui, &map.root) {
            edit(map.root_mut());
        }
        size.map_or(Ok(()), |size| map.resize(size))
    }
}
