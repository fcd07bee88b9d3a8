//! What the page calls, and what it is called for. `engine.js` in the page is the other side of this file.
//!
//! Only numbers cross. Bytes go out as an address and a length, and come in through the inbox.

#![allow(unsafe_code)]

use crate::console::Console;
use sandpit_cart::{ABI_STAMP, SettingValue};
use sandpit_devices::input::Axis;
use std::cell::{Cell, RefCell};

/// Lets `export` tell, without running it, whether this runtime can boot what it has built.
#[unsafe(link_section = "sandpit-abi")]
#[used]
static STAMP: [u8; 8] = ABI_STAMP.to_le_bytes();

// SAFETY: the page supplies each of these with this signature, and only reads the bytes that it is shown.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    pub safe fn now() -> f64;
    pub safe fn date() -> f64;
    pub safe fn rumble(seat: usize, strength: f32, seconds: f32);
    pub safe fn picture(at: *const u8, length: usize);
    pub safe fn sound(at: *const u8, length: usize);
    pub safe fn keep_save(at: *const u8, length: usize);
    pub safe fn keep_replay(at: *const u8, length: usize);
    pub safe fn keep_setting(at: *const u8, length: usize);
    pub safe fn menu(at: *const u8, length: usize);
    pub safe fn print(at: *const u8, length: usize);
    pub safe fn notice(at: *const u8, length: usize);
    pub safe fn crash(at: *const u8, length: usize);
}

/// Shows the page some bytes, for as long as the call lasts.
pub fn give(to: unsafe extern "C" fn(*const u8, usize), bytes: impl AsRef<[u8]>) {
    // SAFETY: the address and length are a slice's, and every such function of the page's only reads it.
    unsafe { to(bytes.as_ref().as_ptr(), bytes.as_ref().len()) }
}

/// Bytes from the page. They are kept in wide words because a cart's pools are used where they lie.
#[derive(Default)]
pub struct Inbox {
    words: Vec<u128>,
    length: usize,
}

impl AsRef<[u8]> for Inbox {
    fn as_ref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

thread_local! {
    static INBOX: Cell<Inbox> = Cell::default();
    static CONSOLE: RefCell<Option<Console>> = const { RefCell::new(None) };
}

/// Makes room for the bytes that the next call will take, and says where.
#[unsafe(no_mangle)]
extern "C" fn inbox(length: usize) -> *mut u128 {
    let mut words = vec![0; length.div_ceil(size_of::<u128>())];
    let start = words.as_mut_ptr();
    INBOX.set(Inbox { words, length });
    start
}

#[unsafe(no_mangle)]
extern "C" fn load_cart() {
    std::panic::set_hook(Box::new(|panic| give(crash, format!("the console has failed: {panic}"))));
    CONSOLE.set(Console::new(INBOX.take()).inspect_err(|report| give(crash, report.to_string())).ok());
}

/// Each of these does nothing, and gives zero, if the cart could not be loaded.
macro_rules! entries {
    ($($name:ident($console:ident $(, $parameter:ident: $kind:ty)*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $kind),*) $(-> $result)? {
            CONSOLE.with_borrow_mut(|console| console.as_mut().map(|$console| $body).unwrap_or_default())
        }
    )*};
}

entries! {
    load_save(console) -> bool { console.save.restore(INBOX.take().as_ref()) }
    give_save(console) {
        console.keep_settings();
        console.save.take_changed().into_iter().for_each(|bytes| give(keep_save, bytes));
    }
    start(console, seed: u32) { console.start(seed.into()) }
    start_replay(console) -> bool { console.start_replay(INBOX.take().as_ref()) }
    give_replay(console) { console.replay().into_iter().for_each(|bytes| give(keep_replay, bytes)) }
    frame(console, is_drawn: u32) -> u32 { console.frame(is_drawn != 0) as u32 }
    break_off(console) -> bool { console.break_off() }
    set_setting(console) -> bool {
        setting(INBOX.take().as_ref()).is_some_and(|(name, value)| console.set_setting(name, value))
    }
    set_action(console, seat: usize, index: usize, is_down: u32) {
        if let Some((action, _)) = console.actions.iter().nth(index) {
            console.input.set(seat, action, is_down != 0);
        }
    }
    set_axis(console, seat: usize, index: usize, value: f32) {
        if let Some(&axis) = Axis::ALL.get(index) {
            console.input.set_axis(seat, axis, value);
        }
    }
    set_has_pad(console, seat: usize, has_pad: u32) { console.input.set_has_pad(seat, has_pad != 0) }
    name_pad(console, seat: usize) { console.input.name_pad(seat, &String::from_utf8_lossy(INBOX.take().as_ref())) }
    note_device(console, seat: usize, is_pad: u32) { console.input.note_device(seat, is_pad != 0) }
    note_touch(console, is_touching: u32) { console.input.note_touch(is_touching != 0) }
    choose(console) { console.input.choose(&String::from_utf8_lossy(INBOX.take().as_ref())) }
    move_mouse(console, x: i32, y: i32) { console.input.move_mouse(x, y) }
    turn_wheel(console, notches: f32) { console.input.turn_wheel(notches) }
    compose(console) { console.input.compose(&String::from_utf8_lossy(INBOX.take().as_ref())) }
    is_typing(console) -> bool { console.caret().is_some() }
    caret(console, axis: usize) -> i32 { console.caret().map_or(0, |caret| caret[axis % 2]) }
    set_language(console) { console.language = String::from_utf8_lossy(INBOX.take().as_ref()).into() }
    type_text(console) { console.input.type_text(&String::from_utf8_lossy(INBOX.take().as_ref())) }
}

/// Reads `[name, value]`.
fn setting(json: &[u8]) -> Option<(String, SettingValue)> {
    let (name, value): (String, serde_json::Value) = serde_json::from_slice(json).ok()?;
    let text = || value.as_str().map(|text| SettingValue::Text(text.into()));
    Some((name, value.as_f64().map(SettingValue::Number).or(value.as_bool().map(SettingValue::Logical)).or_else(text)?))
}
