//! What the page shows around the console's canvases.

use crate::outline::Outline;
use egui::PlatformOutput;
use sandpit_window::{Console, look};
use serde::Serialize;
use std::collections::BTreeMap;

/// What the page says itself, in `main.js` and `keyboard.js`.
const WORDS: [&str; 10] = [
    "Click to play",
    "The game has ended.",
    "Play again",
    "This is now open in another tab.",
    "Use it here",
    "The console has stopped.",
    "Start it again",
    "The browser would not store your files. The page keeps trying, and the menu can download them.",
    "This browser gives the page no storage. To keep your files, download them from the menu.",
    "Copy this",
];

#[derive(Default, Serialize)]
pub(crate) struct Status {
    /// Those that the player's language has other words for.
    words: BTreeMap<&'static str, String>,
    title: String,
    pub is_full_screen: bool,
    /// Once the console has closed: why it could not start, or nothing.
    pub ending: Option<String>,
    /// The buttons that a touch screen needs besides the usual ones, while a game has the screen.
    added_actions: Option<Vec<String>>,
    is_online: bool,
    /// It has shortcuts of its own.
    is_workshop: bool,
    /// As CSS names it.
    cursor: String,
    /// Where text is being typed.
    caret: Option<[f32; 2]>,
    pub outline: Outline,
    /// As the page was last told of it.
    #[serde(skip)]
    told: String,
}

impl Status {
    pub fn follow(&mut self, console: &mut Console) {
        self.title = match &console.stage.game {
            Some(game) if !console.stage.has_library() => game.session.title().into(),
            _ => console.title(),
        };
        let translations = WORDS.map(|english| (english, look::translated(console.context(), english).into_owned()));
        self.words = translations.into_iter().filter(|(english, own)| english != own).collect();
        self.is_full_screen = console.is_full_screen();
        self.added_actions = console.added_actions().map(|names| names.into_iter().map(String::from).collect());
        self.is_workshop = console.stage.beside.is_some();
        self.is_online = console.stage.session().is_some_and(|session| session.standing().is_some());
    }

    pub fn follow_menus(&mut self, output: &PlatformOutput, pixels_per_point: f32) {
        use egui::CursorIcon::*;
        let cursor = match output.cursor_icon {
            None => "none",
            Text => "text",
            PointingHand => "pointer",
            Crosshair => "crosshair",
            Grab | Grabbing | Move | AllScroll => "move",
            ResizeHorizontal | ResizeColumn => "ew-resize",
            ResizeVertical | ResizeRow => "ns-resize",
            _ => "default",
        };
        self.cursor = cursor.into();
        self.caret = output.ime.map(|typing| (typing.cursor_rect.min * pixels_per_point).into());
        output.accesskit_update.iter().for_each(|tree| self.outline = Outline::of(tree, pixels_per_point));
    }

    pub fn tell_page(&mut self) {
        let json = serde_json::to_string(self).unwrap_or_default();
        if json != self.told {
            sandpit_page::send("status", &json);
            self.told = json;
        }
    }
}
