//! Works an editor as a person does, by pointer and keys, in the console that lies behind the window.

use crate::workshop::document::Document;
use crate::workshop::editor::Desk;
use egui::accesskit::Node;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui, Vec2, pos2, vec2};
use sandpit_session::Session;
use sandpit_window::{Console, Screen, ShopScreens, Stage};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The one screen that there is.
#[derive(Clone)]
struct OpenFile {
    document: Rc<RefCell<Document>>,
    folder: PathBuf,
    path: String,
}

impl Screen for OpenFile {
    fn title(&self) -> String {
        self.path.clone()
    }

    fn is_workshop(&self) -> bool {
        true
    }

    fn escape(&mut self, _: &mut Stage) {}

    fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        if !ui.ctx().text_edit_focused() {
            // As in the workshop, Tab does not wander to a field.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        let mut desk = Desk { stage, folder: &self.folder, path: &self.path, has_keyboard: true };
        self.document.borrow_mut().show(ui, &mut desk);
    }
}

impl ShopScreens for OpenFile {
    fn library(&self) -> Box<dyn Screen> {
        Box::new(self.clone())
    }

    fn install(&self, _: &Path) -> Box<dyn Screen> {
        self.library()
    }

    fn mods(&self, _: &Session) -> Box<dyn Screen> {
        self.library()
    }

    fn workshop(&self, _: &Session) -> Box<dyn Screen> {
        self.library()
    }

    fn bisect(&self, _: &Path) -> Box<dyn Screen> {
        self.library()
    }
}

pub struct Hands {
    console: Console,
    file: OpenFile,
    frames: u32,
    nodes: Vec<Node>,
    /// The system's.
    clipboard: String,
    _home: tempfile::TempDir,
}

impl Hands {
    pub fn on(folder: &Path, path: &str) -> Hands {
        let home = tempfile::tempdir().unwrap();
        let mut document = Document::open(path, folder, home.path()).unwrap();
        assert!(document.editor.as_text().is_none(), "{path} opens only as text");
        let file = OpenFile { document: Rc::new(RefCell::new(document)), folder: folder.into(), path: path.into() };
        let console = Console::new(home.path().into(), None, Some(Rc::new(file.clone())));
        console.set_screen_reader(true);
        let mut hands = Hands { console, file, frames: 0, nodes: Vec::new(), clipboard: String::new(), _home: home };
        hands.send([]).send([]);
        hands
    }

    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        self.frames += 1;
        // At this pace a press and a release are a click, and no two clicks are a double one.
        let time = Some(f64::from(self.frames) * 0.15);
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(630.0, 400.0)));
        let mut output = self.console.compose(egui::RawInput {
            screen_rect,
            time,
            events: Vec::from_iter(events),
            ..Default::default()
        });
        self.nodes = output.platform_output.accesskit_update.take().unwrap().nodes.into_iter().map(|it| it.1).collect();
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
        output.drop_without_applying_deltas();
        self
    }

    /// Where the last control is whose name or help starts so.
    #[track_caller]
    pub fn find(&self, name: &str) -> Rect {
        let words = |node: &Node| {
            [node.label(), node.description()].into_iter().flatten().map(String::from).collect::<Vec<_>>()
        };
        let found = self.nodes.iter().filter(|node| words(node).iter().any(|words| words.starts_with(name)));
        let rects = found
            .filter_map(Node::bounds)
            .map(|it| Rect::from_min_max(pos2(it.x0 as f32, it.y0 as f32), pos2(it.x1 as f32, it.y1 as f32)));
        let last = rects.max_by_key(|rect| (rect.top() as i32, rect.left() as i32));
        last.unwrap_or_else(|| panic!("no {name} among {:?}", self.nodes.iter().flat_map(words).collect::<Vec<_>>()))
    }

    pub fn drag_through(&mut self, points: &[Pos2]) -> &mut Self {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.send([Event::PointerMoved(points[0])]).send([button(points[0], true)]);
        points.iter().for_each(|&point| _ = self.send([Event::PointerMoved(point)]));
        self.send([button(points[points.len() - 1], false)]).send([])
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        self.drag_through(&[self.find(name).center()])
    }

    #[track_caller]
    pub fn fill_in(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).send([Event::Text(text.into())]).keys("Enter")
    }

    /// Drags through the middles of cells, in a view that has been fitted to so many of this size.
    #[track_caller]
    pub fn drag(&mut self, view: &str, [across, down, side]: [u8; 3], cells: &[[u8; 2]]) -> &mut Self {
        let room = self.find(view);
        let whole = vec2(across.into(), down.into()) * f32::from(side);
        let zoom = ((room.size() - Vec2::splat(6.0)) / whole).min_elem().floor().min(48.0);
        let point = |&[x, y]: &[u8; 2]| {
            room.center() + ((vec2(x.into(), y.into()) + Vec2::splat(0.5)) * f32::from(side) - whole / 2.0) * zoom
        };
        self.drag_through(&cells.iter().map(point).collect::<Vec<_>>())
    }

    /// Taps keys by name, such as `ctrl+A`. `undo`, `copy` and `paste` stand for their keys.
    pub fn keys(&mut self, names: &str) -> &mut Self {
        for name in names.split_whitespace() {
            let held = |word, modifier| if name.contains(word) { modifier } else { Modifiers::NONE };
            let modifiers = held("ctrl+", Modifiers::COMMAND) | held("shift+", Modifiers::SHIFT);
            match name {
                "undo" => self.file.document.borrow_mut().travel(-1),
                "copy" => _ = self.send([Event::Copy]),
                "paste" => _ = self.send([Event::Paste(self.clipboard.clone())]),
                _ => {
                    let key = Key::from_name(name.rsplit('+').next().unwrap()).unwrap();
                    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
                    let text = (name.len() == 1).then(|| Event::Text(name.into()));
                    self.send([event(true)].into_iter().chain(text)).send([event(false)]);
                }
            }
            self.send([]);
        }
        self
    }

    /// The file, once all that was done is written.
    pub fn saved(&mut self) -> Vec<u8> {
        self.file.document.borrow_mut().keep_now().unwrap();
        std::fs::read(self.file.folder.join(&self.file.path)).unwrap()
    }
}

/// Every file of the bundled games, templates and mods that has one of these extensions.
pub fn bundled(extensions: &[&str]) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut waiting = vec![root.join("assets"), root.join("mods")];
    let mut found = Vec::new();
    while let Some(path) = waiting.pop() {
        waiting.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        found
            .extend(extensions.iter().any(|wanted| path.extension().is_some_and(|own| own == *wanted)).then_some(path));
    }
    found
}
