//! The part of libretro's C interface that the core uses.

use std::ffi::{c_char, c_uint, c_void};

pub const API_VERSION: c_uint = 1;
pub const PIXELS_XRGB8888: c_uint = 1;
pub const STATES_VARY_IN_SIZE: u64 = 1 << 2;

pub type Environment = unsafe extern "C" fn(request: c_uint, data: *mut c_void) -> bool;
pub type ShowPicture = unsafe extern "C" fn(pixels: *const c_void, width: c_uint, height: c_uint, pitch: usize);
pub type PlaySamples = unsafe extern "C" fn(samples: *const i16, pairs: usize) -> usize;
pub type PollInput = unsafe extern "C" fn();
pub type ReadInput = unsafe extern "C" fn(port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16;
pub type SetRumble = unsafe extern "C" fn(port: c_uint, motor: c_uint, strength: u16) -> bool;
pub type HearKey = extern "C" fn(is_down: bool, key: c_uint, character: u32, modifiers: u16);

/// What a core can ask of its [`Environment`].
pub mod request {
    pub const SET_MESSAGE: u32 = 6;
    pub const SHUTDOWN: u32 = 7;
    pub const SET_PIXEL_FORMAT: u32 = 10;
    pub const SET_INPUT_DESCRIPTORS: u32 = 11;
    pub const SET_KEYBOARD_CALLBACK: u32 = 12;
    pub const GET_VARIABLE: u32 = 15;
    pub const SET_VARIABLES: u32 = 16;
    pub const GET_VARIABLE_UPDATE: u32 = 17;
    pub const SET_SUPPORT_NO_GAME: u32 = 18;
    pub const GET_LIBRETRO_PATH: u32 = 19;
    pub const GET_RUMBLE_INTERFACE: u32 = 23;
    pub const GET_SAVE_DIRECTORY: u32 = 31;
    pub const SET_SYSTEM_AV_INFO: u32 = 32;
    pub const GET_LANGUAGE: u32 = 39;
    pub const SET_SERIALIZATION_QUIRKS: u32 = 44;
    pub const SET_VARIABLE: u32 = 70;
}

pub mod device {
    pub const NONE: u32 = 0;
    pub const PAD: u32 = 1;
    pub const MOUSE: u32 = 2;
    pub const STICKS: u32 = 5;
    pub const POINTER: u32 = 6;
}

/// A pad's buttons in the order of their numbers, by the names that a manifest gives them.
pub const BUTTONS: [&str; 16] = [
    "pad:south",
    "pad:west",
    "pad:select",
    "pad:start",
    "pad:up",
    "pad:down",
    "pad:left",
    "pad:right",
    "pad:east",
    "pad:north",
    "pad:left_bumper",
    "pad:right_bumper",
    "pad:left_trigger",
    "pad:right_trigger",
    "pad:left_stick",
    "pad:right_stick",
];

/// What else can be read of a device.
pub mod control {
    pub const LEFT_STICK: u32 = 0;
    pub const RIGHT_STICK: u32 = 1;
    /// In place of a stick: how far a button is pressed.
    pub const BUTTON_TRAVEL: u32 = 2;
    pub const LEFT_TRIGGER: u32 = 12;
    pub const RIGHT_TRIGGER: u32 = 13;
    pub const X: u32 = 0;
    pub const Y: u32 = 1;
    pub const POINTER_PRESSED: u32 = 2;
    pub const MOUSE_LEFT: u32 = 2;
    pub const MOUSE_RIGHT: u32 = 3;
    pub const WHEEL_UP: u32 = 4;
    pub const WHEEL_DOWN: u32 = 5;
    pub const MOUSE_MIDDLE: u32 = 6;
}

/// The frontend's languages, in the order of their numbers.
pub const LANGUAGES: [&str; 32] = [
    "en", "ja", "fr", "es", "de", "it", "nl", "pt-BR", "pt-PT", "ru", "ko", "zh-TW", "zh-CN", "eo", "pl", "vi", "ar",
    "el", "tr", "sk", "fa", "he", "ast", "fi", "id", "sv", "uk", "cs", "ca", "ca", "en-GB", "hu",
];

#[repr(C)]
pub struct SystemInfo {
    pub name: *const c_char,
    pub version: *const c_char,
    pub extensions: *const c_char,
    pub needs_path: bool,
    pub keeps_archives_packed: bool,
}

#[repr(C)]
#[derive(Default)]
pub struct AvInfo {
    pub geometry: Geometry,
    pub frames_a_second: f64,
    pub samples_a_second: f64,
}

#[repr(C)]
#[derive(Default)]
pub struct Geometry {
    pub size: [c_uint; 2],
    pub largest_size: [c_uint; 2],
    pub aspect_ratio: f32,
}

#[repr(C)]
pub struct GameInfo {
    pub path: *const c_char,
    pub data: *const c_void,
    pub size: usize,
    pub meta: *const c_char,
}

#[repr(C)]
pub struct Message {
    pub text: *const c_char,
    pub frames: c_uint,
}

#[repr(C)]
pub struct Variable {
    pub key: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub struct InputDescriptor {
    pub port: c_uint,
    pub device: c_uint,
    pub index: c_uint,
    pub id: c_uint,
    pub description: *const c_char,
}
