//! Every built-in and device call, declared once. Binding, checking, completion and the reference derive from this.
//!
//! Each file here is one table: a macro that hands its entries to another macro. This module turns them into
//! [`Declaration`]s, and the crate that implements a table turns it into bindings with `sandpit_vm::bind`.
//!
//! ```text
//! /// Says what it does. A fenced block in the doc is its example.
//! function "math.sqrt" = math::sqrt(n: Number), cost 2, effect None;
//! function "filter" = pit filter(items: Array, keep: Function), cost 0;
//! method "$screen|image.rect" = shapes::rect(this: Target, x: Number, options: Option<Record>), cost 4;
//! method "$fs.write" = files::write(this: Handle, path: Text, data: Value), cost 50, right "write";
//! method "$delay" = timers::delay(this: Handle, callback: Function, seconds: Number), cost 8;
//! property "$cores" = cores(this: Handle), cost 1;
//! constant "math.e" = number e(), cost 0, value 2.718281828459045;
//! ```
//!
//! - A **function** is global, or belongs to the standard module before its dot. The module `engine` is for the engine
//!   image alone: the compiler refuses it elsewhere.
//! - A **method** or **property** belongs to the classes before its dot, and takes the receiver first. A class that
//!   starts with `$` is an endowment, and its calls go through the kernel. With no dot, a method is what calling the
//!   endowment does, and a property is the endowment's value.
//! - The member `*` stands for any name, and gets that name after the receiver: `$settings.*`, `log.*`.
//! - `pit name` is implemented by the engine image's top-level function `name`, which gets a receiver as `this`.
//! - A type is any Rust type in the implementer's scope that converts from a value. Manuals show it as written.
//! - The [`Effect`] says what a call may change. With none stated, that is anything.
//! - The cost is in steps, each about a nanosecond. A call charges for work that grows with its input itself.

mod actor;
mod core;
mod debugging;
mod devices;
mod mods;
mod modules;
mod outside;
mod screen;

/// The actions that every game has.
pub const ACTIONS: [&str; 13] =
    ["up", "down", "left", "right", "a", "b", "x", "y", "start", "select", "mouse_left", "mouse_right", "mouse_middle"];

/// What `$input.axis` takes.
pub const AXES: [&str; 6] = ["x", "y", "right_x", "right_y", "left_trigger", "right_trigger"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Function,
    Method,
    Property,
    Constant(f64),
}

/// What a call may change. Native code keeps in registers whatever this spares, so a claim that is too small is unsafe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, not even the count of steps beyond its cost.
    None,
    /// Only what is no variable, and no record or array that existed before: a map, a blob, a device.
    Elsewhere,
    /// Records and arrays too.
    Containers,
    /// It may have pit code called.
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// The type as declared, such as `Number` or `Option<Record>`.
    pub kind: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub form: Form,
    /// A method's or property's first one is its receiver.
    pub parameters: &'static [Parameter],
    /// The doc comment's lines, each with its leading space and its newline.
    pub doc: &'static str,
    pub cost: u32,
    pub effect: Effect,
    /// The right that the receiver must hold; empty if holding the endowment is enough.
    pub right: &'static str,
    /// The engine image's function that implements this, if Rust does not.
    pub pit_function: Option<&'static str>,
}

impl Declaration {
    /// The module or the classes that this belongs to; none for a global function or constant.
    pub fn owners(&self) -> impl Iterator<Item = &'static str> + use<> {
        let bare_endowment = self.name.starts_with('$').then_some(self.name);
        let owners = self.name.split_once('.').map(|(owners, _)| owners).or(bare_endowment);
        owners.into_iter().flat_map(|owners| owners.split('|'))
    }

    /// The name after the dot. It is empty for an endowment's own call or value.
    pub fn member(&self) -> &'static str {
        match self.name.split_once('.') {
            Some((_, member)) => member,
            None if self.name.starts_with('$') => "",
            None => self.name,
        }
    }

    /// The endowment that this call needs, with its `$`. It is always the first of the owners.
    pub fn endowment(&self) -> Option<&'static str> {
        self.name.starts_with('$').then(|| self.owners().next()).flatten()
    }

    /// The parameters that a caller writes.
    pub fn arguments(&self) -> &'static [Parameter] {
        let implied = usize::from(self.form != Form::Function) + usize::from(self.member() == "*");
        self.parameters.get(implied..).unwrap_or_default()
    }
}

macro_rules! describe {
    ($(
        $(#[doc = $doc:literal])*
        $form:ident $name:literal = $first:ident $($second:ident)? $(:: $path:ident)*
        ($($parameter:ident: $kind:ty),* $(,)?), cost $cost:literal $(, effect $effect:ident)? $(, right $right:literal)? $(, value $value:expr)?;
    )*) => {
        &[$(Declaration {
            name: $name,
            form: describe!(@form $form $($value)?),
            parameters: &[$(Parameter { name: stringify!($parameter), kind: stringify!($kind) }),*],
            doc: concat!($($doc, "\n"),*),
            cost: $cost,
            effect: describe!(@effect $($effect)?),
            right: concat!($($right)?),
            pit_function: describe!(@pit $first $($second)?),
        }),*]
    };
    (@effect $effect:ident) => { Effect::$effect };
    (@effect) => { Effect::Anything };
    (@form function) => { Form::Function };
    (@form method) => { Form::Method };
    (@form property) => { Form::Property };
    (@form constant $value:expr) => { Form::Constant($value) };
    (@pit pit $function:ident) => { Some(stringify!($function)) };
    (@pit $($other:ident)*) => { None };
}

/// Every table, under the heading that the reference gives it.
pub const TABLES: &[(&str, &[Declaration])] = &[
    ("Built-ins", crate::core_calls!(describe)),
    ("Standard modules", crate::module_calls!(describe)),
    ("Actors", crate::actor_calls!(describe)),
    ("Drawing", crate::screen_calls!(describe)),
    ("Devices", crate::device_calls!(describe)),
    ("Frames and mods", crate::mod_calls!(describe)),
    ("The outside", crate::outside_calls!(describe)),
    ("Debugging", crate::debugging_calls!(describe)),
    ("Native providers", crate::provider_calls!(describe)),
];

/// A declaration's place among all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuiltinId(pub u32);

impl BuiltinId {
    pub fn declaration(self) -> Option<&'static Declaration> {
        let mut index = self.0 as usize;
        for (_, table) in TABLES {
            match index.checked_sub(table.len()) {
                Some(rest) => index = rest,
                None => return table.get(index),
            }
        }
        None
    }

    /// The built-in declared under exactly this name. It searches, so that a constant can hold the answer.
    pub const fn named(name: &str) -> Option<Self> {
        let (mut table, mut id) = (0, 0);
        while table < TABLES.len() {
            let mut row = 0;
            while row < TABLES[table].1.len() {
                if TABLES[table].1[row].name.eq_ignore_ascii_case(name) {
                    return Some(Self(id));
                }
                row += 1;
                id += 1;
            }
            table += 1;
        }
        None
    }
}

pub fn all() -> impl Iterator<Item = (BuiltinId, &'static Declaration)> + Clone {
    (0..).map(BuiltinId).zip(TABLES.iter().flat_map(|(_, table)| *table))
}

pub(crate) const fn stamp(mut hash: u64) -> u64 {
    let mut table = 0;
    while table < TABLES.len() {
        let mut row = 0;
        while row < TABLES[table].1.len() {
            hash = crate::fold(hash, TABLES[table].1[row].name.as_bytes());
            row += 1;
        }
        table += 1;
    }
    hash
}
