//! Reads and writes the tree as JSON, with a line for each row of tiles.

use super::node::{LAYERS, Node};
use serde_json::{Map, Value};
use std::sync::Arc;

/// Each array whose items are nodes, and their tag. A layer's tag is its type.
const LISTS: [(&str, &str); 10] = [
    ("properties", "property"),
    ("tilesets", "tileset"),
    ("layers", "layer"),
    ("objects", "object"),
    ("tiles", "tile"),
    ("animation", "frame"),
    ("wangsets", "wangset"),
    ("colors", "wangcolor"),
    ("wangtiles", "wangtile"),
    ("chunks", "chunk"),
];

pub fn read(bytes: &[u8], tag: &str) -> Result<Node, String> {
    node(serde_json::from_slice(bytes).map_err(|error| error.to_string())?, tag)
}

fn node(value: Value, tag: &str) -> Result<Node, String> {
    let Value::Object(fields) = value else { return Err(format!("a {tag} is not a JSON object")) };
    let kind = fields.get("type").and_then(Value::as_str).filter(|kind| tag == "layer" && LAYERS.contains(kind));
    let mut own = Node { tag: kind.unwrap_or(tag).into(), fields, ..Node::default() };
    for (key, tag) in LISTS {
        // The field stays, to keep its place among the others.
        match own.fields.get_mut(key) {
            Some(Value::Array(items)) => {
                own.children
                    .extend(items.drain(..).map(|item| node(item, tag).map(Arc::new)).collect::<Result<Vec<_>, _>>()?);
            }
            Some(Value::Null) | None => {}
            Some(_) => return Err(format!("its `{key}` are as Tiled wrote them before 1.2; save it again in Tiled")),
        }
    }
    Ok(own)
}

pub fn write(root: &Node) -> String {
    let mut text = String::new();
    write_node(&mut text, root, 0);
    text + "\n"
}

fn write_node(text: &mut String, node: &Node, depth: usize) {
    let members = |key: &str| {
        let tag = LISTS.iter().find(|list| list.0 == key).map(|list| list.1);
        node.children.iter().filter(move |child| tag == Some(if child.is_layer() { "layer" } else { &child.tag }))
    };
    let mut fields: Map<String, Value> = node.fields.clone();
    for (key, _) in LISTS.iter().filter(|list| members(list.0).next().is_some()) {
        fields.entry(*key).or_insert(Value::Null);
    }
    // What has no parts, such as an object or a property, takes one line.
    let is_small = node.children.is_empty() && node.tiles.is_none() && depth > 0;
    let line = |depth: usize| if is_small { String::new() } else { format!("\n{}", " ".repeat(depth)) };
    let mut entries: Vec<(String, String)> = Vec::new();
    for (key, value) in &fields {
        let mut written = String::new();
        for child in members(key) {
            written += &format!("{}{}", if written.is_empty() { '[' } else { ',' }, line(depth + 2));
            write_node(&mut written, child, depth + 2);
        }
        written += &if written.is_empty() { value.to_string() } else { format!("{}]", line(depth + 1)) };
        entries.push((key.clone(), written));
    }
    for (key, written) in node.tiles.iter().flat_map(super::cells::as_json) {
        entries.retain(|entry| entry.0 != key);
        entries.push((key.into(), written));
    }
    text.push('{');
    for (index, (key, written)) in entries.into_iter().enumerate() {
        let comma = [", ", ","][usize::from(!is_small)];
        *text += &format!("{}{}{}: ", if index == 0 { "" } else { comma }, line(depth + 1), Value::from(key));
        *text += &written;
    }
    *text += &format!("{}}}", line(depth));
}
