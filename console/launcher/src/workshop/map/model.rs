//! A Tiled map as it is edited, and what can be done to its layers and tilesets.

use super::node::{Node, Tiles};
use super::{cells, json, xml};
use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::{Area, Cell};
use crate::workshop::easel::undo::Work;
use sandpit_raster::MAX_SIDE;
use sandpit_raster::map::Grid as Lattice;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A new map with more cells than this is saved packed.
const MOST_CELLS_AS_TEXT: i32 = 256 * 256;

/// The places of a node's ancestors among their siblings, and then its own.
pub type Path = Vec<usize>;

#[derive(Clone, Default, PartialEq)]
pub struct Map {
    pub root: Arc<Node>,
    /// The cells that can be painted. In an infinite map they start before 0.
    pub area: Area,
    /// Tilesets that have files of their own, by what the map calls those.
    pub outside: BTreeMap<String, Arc<Node>>,
}

/// A layer, with what it takes from the groups that it is in.
pub struct Placed<'a> {
    pub path: Path,
    pub node: &'a Node,
    pub is_visible: bool,
    pub is_locked: bool,
    pub opacity: f32,
    pub offset: [f32; 2],
}

impl Work for Map {
    fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.layers().into_iter().filter_map(|layer| Some(&layer.node.tiles.as_ref()?.grid))
    }
}

/// Reads a file of either form, whose root should be a `tag`.
pub fn read_tree(bytes: &[u8], tag: &str) -> Result<Node, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let root = if bytes.trim_ascii_start().starts_with(b"<") { xml::read(bytes)? } else { json::read(bytes, tag)? };
    if root.tag == tag { Ok(root) } else { Err(format!("it is not a Tiled {tag}")) }
}

pub fn write_tree(root: &Node) -> Vec<u8> {
    (if root.is_xml { xml::write(root) } else { json::write(root) }).into()
}

impl Map {
    /// In JSON, with one tile layer and one for objects.
    pub fn new(size: Cell, tile: [u32; 2]) -> Map {
        let fields = json!({
            "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "infinite": false,
            "width": size[0], "height": size[1], "tilewidth": tile[0], "tileheight": tile[1], "nextobjectid": 1, "tilesets": [],
        });
        let root = Arc::new(Node::default().kin("map", fields));
        let mut map = Map { root, area: Area::sized([0, 0], size), outside: BTreeMap::new() };
        // A size that is too large is reported when the file is opened.
        _ = map.add_layer(&[], "layer").and_then(|ground| map.add_layer(&ground, "objectgroup"));
        map
    }

    pub fn read(bytes: &[u8]) -> Result<Map, String> {
        let mut root = read_tree(bytes, "map")?;
        let area = cells::unpack(&mut root)?;
        let map = Map { root: Arc::new(root), area, outside: BTreeMap::new() };
        if map.tile_size().iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(format!("its tiles must be from 1 to {MAX_SIDE} pixels a side"));
        }
        map.lattice().map(|_| map)
    }

    pub fn root_mut(&mut self) -> &mut Node {
        Arc::make_mut(&mut self.root)
    }

    pub fn tile_size(&self) -> [u32; 2] {
        ["tilewidth", "tileheight"].map(|key| self.root.whole(key))
    }

    pub fn is_infinite(&self) -> bool {
        self.root.flag("infinite", false)
    }

    pub fn lattice(&self) -> Result<Lattice, String> {
        let root = &self.root;
        let orientation = Some(root.word("orientation")).filter(|word| !word.is_empty()).unwrap_or("orthogonal");
        let stagger = ["staggeraxis", "staggerindex"].map(|key| root.word(key));
        let skew = ["skewx", "skewy"].map(|key| root.number(key));
        sandpit_import_art::grid_named(orientation, root.whole("height"), stagger, root.number("hexsidelength"), skew)
    }

    /// From the back. A group comes after its members, so that the list read backwards is as Tiled shows it.
    pub fn layers(&self) -> Vec<Placed<'_>> {
        fn add<'a>(layers: &mut Vec<Placed<'a>>, parent: &Placed<'a>) {
            for (index, node) in parent.node.children.iter().enumerate().filter(|(_, node)| node.is_layer()) {
                let own = ["offsetx", "offsety"].map(|key| node.number(key) as f32);
                let placed = Placed {
                    path: [&parent.path[..], &[index]].concat(),
                    node,
                    is_visible: parent.is_visible && node.flag("visible", true),
                    is_locked: parent.is_locked || node.flag("locked", false),
                    opacity: parent.opacity * node.maybe_number("opacity").unwrap_or(1.0).clamp(0.0, 1.0) as f32,
                    offset: [parent.offset[0] + own[0], parent.offset[1] + own[1]],
                };
                add(layers, &placed);
                layers.push(placed);
            }
        }
        let mut layers = Vec::new();
        let top = Placed {
            path: Vec::new(),
            node: &self.root,
            is_visible: true,
            is_locked: false,
            opacity: 1.0,
            offset: [0.0; 2],
        };
        add(&mut layers, &top);
        layers
    }

    /// Takes a number for a `layer` or an `object` that none has, even if the file's own count is behind.
    pub fn take_id(&mut self, kind: &str) -> u32 {
        let key = format!("next{kind}id");
        let layers = self.layers();
        let highest = match kind {
            "layer" => layers.iter().map(|layer| layer.node.whole("id")).max(),
            _ => layers.iter().flat_map(|layer| layer.node.all("object")).map(|object| object.whole("id")).max(),
        };
        let id = self.root.whole(&key).max(highest.unwrap_or(0).saturating_add(1));
        self.root_mut().set(&key, id.saturating_add(1));
        id
    }

    fn check_room_for(&self, more: usize, size: Cell) -> Result<(), String> {
        cells::check_size(size, self.layers().iter().filter(|layer| layer.node.tiles.is_some()).count() + more)
    }

    /// Adds a `layer` or an `objectgroup` in front of another, or of all.
    pub fn add_layer(&mut self, over: &[usize], tag: &str) -> Result<Path, String> {
        self.check_room_for(usize::from(tag == "layer"), self.area.size())?;
        let layers = self.layers();
        let usual = if tag == "layer" { ["ground", "tiles"] } else { ["things", "objects"] };
        let mut names = [usual[0].into()].into_iter().chain((2..).map(|number| format!("{} {number}", usual[1])));
        let name: Option<String> = names.find(|name| layers.iter().all(|layer| layer.node.word("name") != name));
        let like = layers.iter().find_map(|layer| layer.node.tiles.clone());
        let id = self.take_id("layer");
        let mut layer = self.root.kin(tag, json!({"id": id, "name": name}));
        if !layer.is_xml {
            layer.set("type", if tag == "layer" { "tilelayer" } else { tag });
            [("x", 0), ("y", 0), ("opacity", 1)].into_iter().for_each(|(key, value)| layer.set(key, value));
            layer.set("visible", true);
        }
        if tag == "layer" {
            self.give_tiles(&mut layer, like);
        } else if !layer.is_xml {
            layer.set("objects", json!([]));
        }
        Ok(self.insert_layer(over, layer))
    }

    fn give_tiles(&self, layer: &mut Node, like: Option<Tiles>) {
        let size = self.area.size();
        let usual = if size[0] * size[1] > MOST_CELLS_AS_TEXT { ["base64", "zlib"] } else { [""; 2] };
        let [encoding, compression] = like.map_or(usual.map(String::from), |like| [like.encoding, like.compression]);
        ["width", "height"].into_iter().for_each(|key| layer.set(key, self.root.whole(key)));
        if !layer.is_xml && encoding == "base64" {
            layer.set("encoding", encoding.as_str());
            layer.set("compression", compression.as_str());
        }
        let origin = self.is_infinite().then_some(self.area.min);
        layer.tiles = Some(Tiles { grid: Grid::new(size), origin, encoding, compression });
    }

    fn insert_layer(&mut self, over: &[usize], layer: Node) -> Path {
        let Some((&index, parent)) = over.split_last() else { return vec![self.root_mut().adopt(layer)] };
        self.root_mut().at_mut(parent).children.insert(index + 1, Arc::new(layer));
        [parent, &[index + 1]].concat()
    }

    /// The copy and its objects have numbers of their own. A group is not copied.
    pub fn copy_layer(&mut self, path: &[usize]) -> Result<Path, String> {
        let mut copy = self.root.at(path).filter(|it| it.tag != "group").ok_or("a group cannot be copied")?.clone();
        self.check_room_for(usize::from(copy.tiles.is_some()), self.area.size())?;
        copy.set("name", format!("{} copy", copy.word("name")));
        copy.set("id", self.take_id("layer"));
        self.renumber(copy.children.iter_mut().filter(|child| child.tag == "object").map(Arc::make_mut));
        Ok(self.insert_layer(path, copy))
    }

    pub fn renumber<'a>(&mut self, objects: impl Iterator<Item = &'a mut Node>) {
        let mut next = None;
        for object in objects {
            let id = next.unwrap_or_else(|| self.take_id("object"));
            object.set("id", id);
            next = Some(id.saturating_add(1));
        }
        next.into_iter().for_each(|next| self.root_mut().set("nextobjectid", next));
    }

    pub fn remove_layer(&mut self, path: &[usize]) {
        if let Some((&index, parent)) = path.split_last() {
            self.root_mut().at_mut(parent).children.remove(index);
        }
    }

    /// Changes places with the next layer of its group, if there is one.
    pub fn move_layer(&mut self, path: &mut [usize], forward: bool) {
        let Some((index, parent)) = path.split_last_mut() else { return };
        let siblings = &mut self.root_mut().at_mut(parent).children;
        let mut places = (0..siblings.len()).filter(|&other| siblings[other].is_layer());
        if let Some(other) =
            if forward { places.find(|other| other > index) } else { places.rfind(|other| other < index) }
        {
            siblings.swap(*index, other);
            *index = other;
        }
    }

    pub fn set_grid(&mut self, layer: &[usize], grid: Grid) {
        if self.root.at(layer).and_then(|node| node.tiles.as_ref()).is_some_and(|tiles| tiles.grid != grid) {
            self.root_mut().at_mut(layer).tiles.iter_mut().for_each(|tiles| tiles.grid = grid.clone());
        }
    }

    /// Grows or shrinks at the right and the bottom.
    pub fn resize(&mut self, size: Cell) -> Result<(), String> {
        self.check_room_for(0, size)?;
        let layers = self.layers().into_iter().filter(|layer| layer.node.tiles.is_some());
        for path in layers.map(|layer| layer.path).chain([Vec::new()]).collect::<Vec<_>>() {
            let node = self.root_mut().at_mut(&path);
            node.set("width", size[0]);
            node.set("height", size[1]);
            node.tiles.iter_mut().for_each(|tiles| tiles.grid = tiles.grid.resized(size));
        }
        self.area = Area::sized([0, 0], size);
        Ok(())
    }

    /// Each one's entry in the map, and what describes it: that entry, or its own file if that has been read.
    pub fn tilesets(&self) -> impl Iterator<Item = (&Node, Option<&Node>)> {
        self.root.all("tileset").map(|entry| match entry.word("source") {
            "" => (entry, Some(entry)),
            source => (entry, self.outside.get(source).map(Arc::as_ref)),
        })
    }

    pub fn tileset_mut(&mut self, number: usize) -> Option<&mut Node> {
        let (index, entry) = self.root.numbered("tileset").nth(number)?;
        match entry.word("source").to_owned() {
            source if source.is_empty() => Some(self.root_mut().child_mut(index)),
            source => self.outside.get_mut(&source).map(Arc::make_mut),
        }
    }

    /// Adds a tileset that is cut from an image into the map's own tiles.
    pub fn add_tileset(&mut self, first: u32, file: &str, size: [u32; 2]) {
        let [width, height] = self.tile_size();
        let name = sandpit_import::asset_name(sandpit_import_art::file_name(file));
        let fields = json!({
            "firstgid": first, "name": name, "tilewidth": width, "tileheight": height, "margin": 0, "spacing": 0,
            "columns": size[0] / width, "tilecount": size[0] / width * (size[1] / height),
        });
        let mut tileset = self.root.kin("tileset", fields);
        tileset.set_image(file, size);
        self.root_mut().adopt(tileset);
    }
}

/// A tile's entry in its tileset, which is made if it has none.
pub fn tile_mut(tileset: &mut Node, id: u32) -> &mut Node {
    let index = tileset.find("tile", "id", id).unwrap_or_else(|| tileset.adopt(tileset.kin("tile", json!({"id": id}))));
    tileset.child_mut(index)
}
