//! The menus as a screen reader meets them. A canvas tells it nothing, so the page lays unseen elements over each part.

use egui::Event;
use egui::accesskit::{Action, ActionRequest, Node, NodeId, Role, Toggled, TreeId, TreeUpdate};
use serde::Serialize;

#[derive(Default, Serialize)]
pub(crate) struct Outline {
    screen: String,
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    /// Its 64 bits would not survive as a JavaScript number.
    id: String,
    /// As ARIA names it.
    role: &'static str,
    words: String,
    is_on: Option<bool>,
    has_focus: bool,
    /// Left, top, width and height.
    place: [f32; 4],
}

impl Outline {
    pub fn of(tree: &TreeUpdate, pixels_per_point: f32) -> Outline {
        let mut outline = Outline::default();
        for (id, node) in &tree.nodes {
            if node.role() == Role::Window {
                outline.screen = node.label().unwrap_or_default().into();
            } else {
                outline.parts.extend(Part::of(*id, node, *id == tree.focus, pixels_per_point));
            }
        }
        let reading_order = |part: &Part| (part.place[1] as i32, part.place[0] as i32, part.id.clone());
        outline.parts.sort_by_cached_key(reading_order);
        outline
    }

    pub fn press(&self, id: &str) -> Option<Event> {
        let request = ActionRequest {
            action: Action::Click,
            target_tree: TreeId::ROOT,
            target_node: NodeId(id.parse().ok()?),
            data: None,
        };
        Some(Event::AccessKitActionRequest(request))
    }
}

impl Part {
    fn of(id: NodeId, node: &Node, has_focus: bool, pixels_per_point: f32) -> Option<Part> {
        let role = match node.role() {
            Role::Label => "note",
            Role::Alert => "alert",
            Role::Switch | Role::CheckBox => "switch",
            Role::TextInput | Role::MultilineTextInput => "textbox",
            Role::TextRun => return None,
            _ => "button",
        };
        let words = Vec::from_iter(node.label().into_iter().chain(node.value())).join(": ");
        let bounds = node.bounds().unwrap_or_default();
        let place = [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(|it| it as f32 * pixels_per_point);
        let is_on = node.toggled().map(|toggled| toggled == Toggled::True);
        (!words.is_empty() || role == "textbox").then(|| Part {
            id: id.0.to_string(),
            role,
            words,
            is_on,
            has_focus,
            place,
        })
    }
}
