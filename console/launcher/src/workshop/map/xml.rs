//! Reads and writes the tree as XML, laid out as Tiled lays it out.

use super::node::Node;
use quick_xml::escape::{escape, partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::Value;
use std::sync::Arc;

const MOST_DEPTH: usize = 64;
/// Comments and the like are nodes with this tag, whose text is written back as it is.
const VERBATIM: &str = "!";
/// Each element that is written inside a wrapper, and that wrapper.
const WRAPPED: [(&str, &str); 3] = [("property", "properties"), ("wangset", "wangsets"), ("frame", "animation")];

pub fn read(bytes: &[u8]) -> Result<Node, String> {
    let mut reader = Reader::from_reader(bytes);
    reader.config_mut().expand_empty_elements = true;
    root(&mut reader).map_err(|cause| {
        let line = bytes.iter().take(reader.buffer_position() as usize).filter(|&&byte| byte == b'\n').count() + 1;
        format!("line {line}: {cause}")
    })
}

fn root(reader: &mut Reader<&[u8]>) -> Result<Node, Box<dyn std::error::Error>> {
    // The first stands for the file, so that comments outside the root have somewhere to wait.
    let mut open = vec![Node::default()];
    while open.len() <= MOST_DEPTH {
        let depth = open.len();
        let node = &mut open[depth - 1];
        match reader.read_event()? {
            Event::Start(start) => open.push(element(&start)?),
            Event::Text(text) => node.text += &text.xml10_content()?,
            Event::CData(text) => node.text += &text.xml10_content()?,
            Event::GeneralRef(name) => node.text += &unescape(&format!("&{};", name.decode()?))?,
            Event::Comment(words) => {
                let text = format!("<!--{}-->", words.decode()?);
                node.children.push(Arc::new(Node { tag: VERBATIM.into(), text, ..Node::default() }));
            }
            Event::End(_) if depth > 1 => {
                let mut child = open.remove(depth - 1);
                if child.text.trim().is_empty() && !matches!(child.tag.as_str(), "text" | "property")
                    || !child.children.is_empty()
                {
                    child.text.clear();
                }
                match WRAPPED.iter().any(|wrapped| wrapped.1 == child.tag) {
                    true => open[depth - 2].children.extend(child.children),
                    false => open[depth - 2].children.push(Arc::new(child)),
                }
            }
            Event::Eof if depth == 1 => {
                let (mut comments, mut roots): (Vec<_>, Vec<_>) =
                    node.children.drain(..).partition(|it| it.tag == VERBATIM);
                let mut root = Arc::unwrap_or_clone(roots.pop().ok_or("it is empty")?);
                comments.append(&mut root.children);
                return Ok(Node { children: comments, ..root });
            }
            Event::Eof => return Err("the file ends before its XML does".into()),
            _ => {}
        }
    }
    Err(format!("elements are nested more than {MOST_DEPTH} deep").into())
}

fn element(start: &BytesStart) -> quick_xml::Result<Node> {
    let mut node = Node { tag: String::from_utf8_lossy(start.name().as_ref()).into(), is_xml: true, ..Node::default() };
    // Checking for a repeated attribute takes time that grows with the square of their number.
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute?;
        node.set(
            &String::from_utf8_lossy(attribute.key.as_ref()),
            attribute.normalized_value(XmlVersion::Implicit1_0)?,
        );
    }
    Ok(node)
}

pub fn write(root: &Node) -> String {
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    write_node(&mut text, root, 0);
    text
}

fn attribute(value: &Value) -> String {
    match value {
        Value::String(text) => {
            escape(text).replace("&apos;", "'").replace('\n', "&#10;").replace('\t', "&#9;").replace('\r', "&#13;")
        }
        Value::Bool(flag) => u8::from(*flag).to_string(),
        Value::Array(items) => items.iter().map(attribute).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn write_node(text: &mut String, node: &Node, depth: usize) {
    let indent = " ".repeat(depth);
    if node.tag == VERBATIM {
        return text.push_str(&format!("{indent}{}\n", node.text));
    }
    *text += &format!("{indent}<{}", node.tag);
    node.fields.iter().for_each(|(key, value)| *text += &format!(" {key}=\"{}\"", attribute(value)));
    let cells = node.tiles.as_ref().map(|tiles| Arc::new(super::cells::as_element(node, tiles)));
    let children: Vec<_> = node.children.iter().chain(&cells).collect();
    if children.is_empty() && node.text.is_empty() {
        return text.push_str("/>\n");
    }
    text.push('>');
    if children.is_empty() {
        *text += &partial_escape(&node.text);
    } else {
        text.push('\n');
        for alike in children.chunk_by(|one, other| one.tag == other.tag) {
            let wrapper = WRAPPED.iter().find(|wrapped| wrapped.0 == alike[0].tag).map(|wrapped| wrapped.1);
            text.extend(wrapper.map(|wrapper| format!("{indent} <{wrapper}>\n")));
            alike.iter().for_each(|child| write_node(text, child, depth + 1 + usize::from(wrapper.is_some())));
            text.extend(wrapper.map(|wrapper| format!("{indent} </{wrapper}>\n")));
        }
        *text += &indent;
    }
    *text += &format!("</{}>\n", node.tag);
}
