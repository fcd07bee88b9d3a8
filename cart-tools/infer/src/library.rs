//! What the built-ins give, and which names and options they take, as far as their declarations do not say.
//!
//! A built-in that is not listed here gives an unknown value and is never found fault with.

use crate::types::Kinds;
use foldhash::HashMap;
use sandpit_compiler::builtins::Builtin;
use sandpit_format::declarations::{self, Declaration, Form, Parameter};
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Unknown,
    Plain(Kinds),
    Instance(&'static str),
    ArrayOf(Kinds),
    /// A record with these fields.
    Record(&'static [(&'static str, Kinds)]),
    /// The same as its first argument.
    First,
    /// One of the elements of its first argument.
    Element,
    /// It stores its arguments or calls them, so `flow` has a rule for it.
    Ruled,
}

/// A set of names, one of which a built-in takes as its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vocabulary {
    Asset,
    Action,
    Axis,
    Setting,
    Hook,
    Event,
}

#[derive(Clone, Copy)]
pub struct Manner {
    pub gives: Gives,
    pub name_among: Option<Vocabulary>,
    /// The fields of the record that it takes last.
    pub options: &'static [&'static str],
}

const SPRITE: &[&str] =
    &["frame", "from", "flip_x", "flip_y", "scale", "angle", "anchor", "tint", "alpha", "silhouette"];
const TEXT: &[&str] = &["font", "align", "wrap", "spacing", "scale", "shadow", "outline"];
const TRIANGLES: &[&str] =
    &["image", "frame", "from", "tint", "alpha", "silhouette", "light", "ambient", "fog", "cull", "depth"];
const PLAY: &[&str] = &["volume", "pitch", "pan", "loop", "loop_start", "fade"];
const TONE: &[&str] = &[
    "wave",
    "frequency",
    "seconds",
    "volume",
    "envelope",
    "slide",
    "duty",
    "vibrato",
    "arpeggio",
    "step",
    "lowpass",
    "pan",
    "delay",
    "layer",
];

/// `owner` is the first of a declaration's, and empty for a global.
fn gives(owner: &str, member: &str) -> Gives {
    const NUMBER: Kinds = Kinds::NUMBER;
    const LOGICAL: Kinds = Kinds::LOGICAL;
    match (owner, member) {
        ("", "array" | "object" | "meme" | "proto" | "splat" | "filter" | "find" | "first" | "reduce" | "arrfor")
        | ("", "every" | "some" | "sort" | "reverse" | "insert" | "resize" | "replace" | "apply" | "call")
        | ("map", "make" | "get" | "set" | "has" | "remove" | "keys" | "values")
        | ("$assets", "data")
        | ("$frame", "")
        | ("$mods", "hook" | "event" | "expose" | "guard")
        | ("$game", "api" | "hook" | "on" | "expose")
        | ("$inside", "hook" | "view") => Gives::Ruled,
        ("", "stone" | "narrow") | ("$random" | "generator", "shuffle") | ("$mods", "read_only") => Gives::First,
        ("", "remove") | ("$random" | "generator", "pick") => Gives::Element,

        ("", "text" | "fixed" | "trim" | "lower" | "upper" | "character" | "pad_start" | "pad_end")
        | ("json", "encode")
        | ("blob", "text")
        | ("$input", "typed" | "composing" | "language" | "prompt" | "device" | "chosen")
        | ("$random" | "generator", "state")
        | ("language", "plural") => Gives::Plain(Kinds::MADE_TEXT),
        ("tilemap", "name") => Gives::Plain(Kinds::MADE_TEXT | Kinds::NULL),
        ("", "number" | "search") | ("tilemap", "get") => Gives::Plain(NUMBER | Kinds::NULL),
        ("", "abs" | "sign" | "floor" | "ceiling" | "round" | "trunc" | "whole" | "fraction" | "min" | "max")
        | ("", "clamp" | "modulo" | "remainder" | "pi" | "infinity" | "length" | "codepoint")
        | ("math" | "math/degrees" | "math/cycles" | "$clock" | "$cores", _)
        | ("$random" | "generator", "random" | "whole" | "between")
        | ("$screen" | "image" | "font" | "tilemap", "width" | "height" | "tile_width" | "tile_height")
        | ("$screen", "rgb" | "mix" | "palette")
        | ("image", "frames" | "frame_at")
        | ("$input", "axis")
        | ("sound", "seconds") => Gives::Plain(NUMBER),
        ("blob", member) if member.starts_with("read_") => Gives::Plain(NUMBER),
        ("", member) if member.starts_with("is_") => Gives::Plain(LOGICAL),
        ("", "isa" | "starts_with" | "ends_with")
        | ("$input", "held" | "pressed" | "released" | "repeated" | "has_pad")
        | ("voice", "playing")
        | ("coroutine", "done") => Gives::Plain(LOGICAL),

        ("$assets", "image" | "sheet") | ("image", "grid" | "recolor") => Gives::Instance("image"),
        ("$screen", "canvas" | "copy") => Gives::Instance("canvas"),
        ("$screen", "mesh") => Gives::Instance("mesh"),
        ("$assets", "font") | ("font", "with_fallback") => Gives::Instance("font"),
        ("$assets", "sound" | "music") => Gives::Instance("sound"),
        ("$assets", "map") | ("$screen", "tilemap") => Gives::Instance("tilemap"),
        ("$audio", "play" | "tone" | "music") => Gives::Instance("voice"),
        ("random", "make") => Gives::Instance("generator"),
        ("blob", "make" | "slice") | ("$screen", "read_pixels") => Gives::Instance("blob"),
        ("coroutine", "make") => Gives::Instance("coroutine"),

        ("", "extract") | ("$assets", "list") | ("$save", "keys") | ("$args", "") | ("tilemap", "levels") => {
            Gives::ArrayOf(Kinds::MADE_TEXT)
        }
        ("$screen", "lines") => Gives::ArrayOf(Kinds::MADE_TEXT),
        ("blob", "bytes") => Gives::ArrayOf(NUMBER),
        ("$screen", "measure") => Gives::Record(&[("width", NUMBER), ("height", NUMBER)]),
        ("tilemap", "position") => Gives::Record(&[("x", NUMBER), ("y", NUMBER)]),
        ("tilemap", "cell_at") => Gives::Record(&[("column", NUMBER), ("row", NUMBER)]),
        ("$screen", "channels") => Gives::Record(&[("r", NUMBER), ("g", NUMBER), ("b", NUMBER), ("a", NUMBER)]),
        ("$input", "mouse") => Gives::Record(&[
            ("x", NUMBER),
            ("y", NUMBER),
            ("left", LOGICAL),
            ("right", LOGICAL),
            ("middle", LOGICAL),
            ("wheel", NUMBER),
        ]),
        _ => Gives::Unknown,
    }
}

fn name_among(owner: &str, member: &str) -> Option<Vocabulary> {
    Some(match (owner, member) {
        ("$assets", "image" | "sheet" | "sound" | "music" | "map" | "font" | "data") => Vocabulary::Asset,
        ("$input", "held" | "pressed" | "released" | "repeated" | "prompt") => Vocabulary::Action,
        ("test", "press" | "release") => Vocabulary::Action,
        ("$settings", "set") => Vocabulary::Setting,
        ("$input", "axis") => Vocabulary::Axis,
        ("$game", "hook") => Vocabulary::Hook,
        ("$game", "on") => Vocabulary::Event,
        _ => return None,
    })
}

fn options(owner: &str, member: &str) -> &'static [&'static str] {
    match (owner, member) {
        ("$screen", "sprite" | "textured_triangle") => SPRITE,
        ("$screen", "text" | "measure" | "lines") => TEXT,
        ("$screen", "textured_line") => &["frame", "from", "tint", "alpha", "silhouette", "repeat"],
        ("$screen", "triangles") => TRIANGLES,
        ("$screen", "mesh") => &["points", "triangles", "uvs", "normals", "colors"],
        ("$screen", "tiles") => &["layer", "objects", "time", "tint", "alpha"],
        ("$audio", "play" | "music") => PLAY,
        ("$audio", "tone") => TONE,
        ("voice", "set") => &["volume", "pitch", "pan", "fade"],
        ("$net", "fetch") => &["method", "headers", "body", "timeout", "max_bytes", "blob"],
        ("$exec", "run") => &["input", "folder", "timeout", "max_bytes", "blob"],
        ("$device", "open") => &["baud"],
        ("", "narrow") => &["only", "scope", "seconds"],
        _ => &[],
    }
}

pub fn owner_of(declaration: &Declaration) -> &'static str {
    declaration.owners().next().unwrap_or_default()
}

pub fn manner(builtin: Builtin) -> Manner {
    static MANNERS: LazyLock<Vec<Manner>> = LazyLock::new(|| {
        let manner = |(_, declaration): (_, &Declaration)| {
            let owner = owner_of(declaration);
            let member = declaration.member();
            Manner {
                gives: gives(owner, member),
                name_among: name_among(owner, member),
                options: options(owner, member),
            }
        };
        declarations::all().map(manner).collect()
    });
    MANNERS[builtin.id.0 as usize]
}

/// The methods and properties of a class of values that built-ins make, such as images.
pub fn class_members(class: &str) -> &'static [Builtin] {
    static CLASSES: LazyLock<HashMap<&str, Vec<Builtin>>> = LazyLock::new(|| {
        let mut classes: HashMap<&str, Vec<Builtin>> = HashMap::default();
        for (id, declaration) in declarations::all().filter(|(_, it)| matches!(it.form, Form::Method | Form::Property))
        {
            declaration.owners().for_each(|class| classes.entry(class).or_default().push(Builtin { id, declaration }));
        }
        classes
    });
    CLASSES.get(class).map_or(&[], Vec::as_slice)
}

pub fn class_member(class: &str, name: &str) -> Option<Builtin> {
    let is_named = |member: &&Builtin| member.declaration.name.strip_suffix(name).is_some_and(|it| it.ends_with('.'));
    class_members(class).iter().find(is_named).copied()
}

pub fn is_optional(parameter: &Parameter) -> bool {
    parameter.kind == "Rest" || parameter.kind.starts_with("Option")
}

/// Whether a built-in disrupts when this parameter is null.
pub fn refuses_null(parameter: &Parameter) -> bool {
    !is_optional(parameter) && parameter.kind != "Value"
}
