//! `$input`'s calls for words: what is typed, what an input method is composing, and the player's language.

use super::controls::controls;
use crate::Devices;
use sandpit_vm::{Cx, Handle, IntoValue, Result, Value};

#[derive(Clone)]
pub struct Typing {
    pub(super) language: String,
    /// Where the game shows what is being typed, if it has read that in this frame.
    caret: Option<[i32; 2]>,
}

impl Default for Typing {
    fn default() -> Typing {
        Typing { language: "en".into(), caret: None }
    }
}

impl Typing {
    pub fn begin_tick(&mut self) {
        self.caret = None;
    }
}

impl Devices {
    pub fn language(&self) -> &str {
        &self.controls.typing.language
    }

    pub fn set_language(&mut self, tag: &str) {
        self.controls.typing.language = tag.into();
    }

    /// Where an input method should offer its choices. With none it should be off, so that keys are only buttons.
    pub fn caret(&self) -> Option<[i32; 2]> {
        self.controls.typing.caret
    }
}

/// A replay's texts may be of any length.
fn charged<'v>(cx: &mut Cx<'v>, text: String) -> Result<Value<'v>> {
    cx.charge(text.len() / 8)?;
    text.into_value(cx)
}

pub fn typed<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Value<'v>> {
    let controls = controls(cx)?;
    controls.typing.caret.get_or_insert([0, 0]);
    let typed = controls.input.typed.clone();
    charged(cx, typed)
}

pub fn composing<'v>(cx: &mut Cx<'v>, _: Handle, x: Option<f64>, y: Option<f64>) -> Result<Value<'v>> {
    let controls = controls(cx)?;
    let caret = controls.typing.caret.get_or_insert([0, 0]);
    if let Some((x, y)) = x.zip(y) {
        *caret = [x as i32, y as i32];
    }
    let composing = controls.input.composing.clone();
    charged(cx, composing)
}

pub fn language<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Value<'v>> {
    let language = controls(cx)?.typing.language.clone();
    charged(cx, language)
}
