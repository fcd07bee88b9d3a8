//! One tree for Tiled's XML and its JSON, which holds all that a file says, understood or not.
//!
//! Nodes have the names of the XML's elements, without the wrappers that only group them. The two forms differ in a few
//! other ways, which the methods here hide.

use crate::workshop::easel::grid::Grid;
use crate::workshop::easel::region::Cell;
use serde_json::{Map, Value, json};
use std::sync::Arc;

pub const LAYERS: [&str; 4] = ["layer", "objectgroup", "imagelayer", "group"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub tag: String,
    pub is_xml: bool,
    /// In XML, those that were read are all texts.
    pub fields: Map<String, Value>,
    /// Copies of a tree share every node that is not changed.
    pub children: Vec<Arc<Node>>,
    pub text: String,
    /// Of a tile layer.
    pub tiles: Option<Tiles>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiles {
    pub grid: Grid,
    /// The map's cell at the grid's corner. Only an infinite map has one.
    pub origin: Option<Cell>,
    pub encoding: String,
    pub compression: String,
}

/// Without a point when it is whole, and without the noise of arithmetic when it is not.
pub fn tidy(number: f64) -> Value {
    let number = (number * 1e4).round() / 1e4;
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

/// Where a child belongs among the others. Tiled needs a map's tilesets before its layers.
fn rank(tag: &str) -> usize {
    ["property", "tileset", "image", "tile"].iter().position(|&known| known == tag).unwrap_or(usize::MAX)
}

impl Node {
    /// A node in the same form as this one.
    pub fn kin(&self, tag: &str, fields: Value) -> Node {
        let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
        Node { tag: tag.into(), is_xml: self.is_xml, fields, ..Node::default() }
    }

    /// Empty if there is no such field.
    pub fn word(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn maybe_number(&self, key: &str) -> Option<f64> {
        let value = self.fields.get(key)?;
        value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
    }

    pub fn number(&self, key: &str) -> f64 {
        self.maybe_number(key).unwrap_or_default()
    }

    pub fn whole(&self, key: &str) -> u32 {
        self.number(key) as u32
    }

    pub fn flag(&self, key: &str, usually: bool) -> bool {
        match self.fields.get(key) {
            Some(Value::Bool(flag)) => *flag,
            Some(Value::String(text)) => text != "0" && text != "false",
            _ => usually,
        }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    pub fn is_layer(&self) -> bool {
        LAYERS.contains(&self.tag.as_str())
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl DoubleEndedIterator<Item = &'a Node> {
        self.children.iter().map(Arc::as_ref).filter(move |child| child.tag == tag)
    }

    /// Each with its place among all the children.
    pub fn numbered<'a>(&'a self, tag: &'a str) -> impl DoubleEndedIterator<Item = (usize, &'a Node)> {
        self.children.iter().map(Arc::as_ref).enumerate().filter(move |(_, child)| child.tag == tag)
    }

    /// The place of the first child of a kind that has this number in a field.
    pub fn find(&self, tag: &str, key: &str, number: u32) -> Option<usize> {
        self.numbered(tag).find(|(_, child)| child.whole(key) == number).map(|(index, _)| index)
    }

    pub fn child_mut(&mut self, index: usize) -> &mut Node {
        Arc::make_mut(&mut self.children[index])
    }

    /// Goes down through children by their places.
    pub fn at(&self, path: &[usize]) -> Option<&Node> {
        path.iter().try_fold(self, |node, &index| node.children.get(index).map(Arc::as_ref))
    }

    pub fn at_mut(&mut self, path: &[usize]) -> &mut Node {
        path.iter().fold(self, |node, &index| node.child_mut(index))
    }

    /// Puts a child after the others of its kind, and gives its place.
    pub fn adopt(&mut self, child: Node) -> usize {
        let after = self.children.iter().rposition(|other| rank(&other.tag) <= rank(&child.tag));
        let index = after.map_or(0, |after| after + 1);
        self.children.insert(index, Arc::new(child));
        index
    }

    /// Tiled 1.9 alone wrote `class` for a tile's or an object's `type`.
    pub fn class_key(&self) -> &'static str {
        let has_type = matches!(self.tag.as_str(), "tile" | "object") && !self.fields.contains_key("class");
        if has_type { "type" } else { "class" }
    }

    /// The file of a tileset, a tile or an image layer, and the colour in it that is clear.
    pub fn image(&self) -> Option<(&str, &str)> {
        let image = match self.all("image").next() {
            Some(image) => (image.word("source"), image.word("trans")),
            None => (self.word("image"), self.word("transparentcolor")),
        };
        Some(image).filter(|image| !image.0.is_empty())
    }

    pub fn set_image(&mut self, file: &str, [width, height]: [u32; 2]) {
        if self.is_xml {
            self.adopt(self.kin("image", json!({"source": file, "width": width, "height": height})));
        } else {
            self.set("image", file);
            self.set("imagewidth", width);
            self.set("imageheight", height);
        }
    }

    /// Whether it has a part that is an element in XML and a field in JSON, such as `ellipse`.
    pub fn has(&self, part: &str) -> bool {
        self.all(part).next().is_some() || self.fields.get(part).is_some_and(|value| *value != false)
    }

    pub fn add_mark(&mut self, part: &str) {
        if self.is_xml { _ = self.adopt(self.kin(part, json!({}))) } else { self.set(part, true) }
    }

    /// A number in a part such as `tileoffset`.
    pub fn number_in(&self, part: &str, key: &str) -> f64 {
        let in_json = || self.fields.get(part)?[key].as_f64();
        self.all(part).next().map(|part| part.number(key)).or_else(in_json).unwrap_or_default()
    }

    /// Of a `polygon` or a `polyline`.
    pub fn points(&self, part: &str) -> Vec<[f64; 2]> {
        if let Some(element) = self.all(part).next() {
            let pairs = element.word("points").split_whitespace().filter_map(|pair| pair.split_once(','));
            return pairs.map(|(x, y)| [x, y].map(|number| number.parse().unwrap_or_default())).collect();
        }
        let points = self.fields.get(part).and_then(Value::as_array).into_iter().flatten();
        points.map(|point| ["x", "y"].map(|key| point[key].as_f64().unwrap_or_default())).collect()
    }

    pub fn set_points(&mut self, part: &str, points: &[[f64; 2]]) {
        if !self.is_xml {
            return self.set(part, points.iter().map(|&[x, y]| json!({"x": tidy(x), "y": tidy(y)})).collect::<Value>());
        }
        let pairs: Vec<_> = points.iter().map(|&[x, y]| format!("{},{}", tidy(x), tidy(y))).collect();
        self.children.retain(|child| child.tag != part);
        self.adopt(self.kin(part, json!({"points": pairs.join(" ")})));
    }

    /// A field that is an array in JSON, and has commas in XML.
    pub fn list(&self, key: &str) -> Vec<u32> {
        match self.fields.get(key) {
            Some(Value::Array(items)) => items.iter().map(|item| item.as_u64().unwrap_or(0) as u32).collect(),
            _ => self.word(key).split(',').filter_map(|item| item.trim().parse().ok()).collect(),
        }
    }
}
