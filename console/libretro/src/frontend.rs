//! The frontend's callbacks, behind safe calls.
#![allow(unsafe_code)]

use crate::abi::{self, AvInfo, InputDescriptor, Message, Variable, device, request};
use parking_lot::Mutex;
use sandpit_mixer::SoundFrame;
use sandpit_phrases::Language;
use std::ffi::{CStr, CString, c_char, c_uint};
use std::path::PathBuf;
use std::ptr::null;

const MESSAGE_FRAMES: u32 = 360;

/// Each callback is one that the frontend has given for that purpose, and stays valid while the core is loaded.
#[derive(Clone, Copy)]
pub struct Frontend {
    pub(crate) environment: Option<abi::Environment>,
    pub(crate) show_picture: Option<abi::ShowPicture>,
    pub(crate) play_samples: Option<abi::PlaySamples>,
    pub(crate) poll_input: Option<abi::PollInput>,
    pub(crate) read_input: Option<abi::ReadInput>,
}

/// Some frontends keep the addresses of the texts that describe options and buttons. These last until the core is put away.
static LENT: Mutex<Vec<CString>> = Mutex::new(Vec::new());
static TYPED: Mutex<String> = Mutex::new(String::new());

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

fn lend(text: &str) -> *const c_char {
    LENT.lock().push_mut(c_text(text)).as_ptr()
}

/// # Safety
/// The pointer must be null, or lead to a text that ends in a zero and outlives the result.
pub unsafe fn text_at<'t>(pointer: *const c_char) -> Option<&'t CStr> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) })
}

pub fn path_of(text: &CStr) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(text.to_bytes()).into();
    #[cfg(not(unix))]
    return text.to_string_lossy().into_owned().into();
}

impl Frontend {
    pub const NONE: Self =
        Self { environment: None, show_picture: None, play_samples: None, poll_input: None, read_input: None };

    /// `data` must be what libretro lays down for the request. Each caller is below, and pairs the two.
    fn ask<T: ?Sized>(self, request: u32, data: &mut T) -> bool {
        // SAFETY: the data is of the request's type, and outlives the call.
        self.environment.is_some_and(|environment| unsafe { environment(request, std::ptr::from_mut(data).cast()) })
    }

    fn path(self, request: u32) -> Option<PathBuf> {
        let mut pointer: *const c_char = null();
        self.ask(request, &mut pointer);
        // SAFETY: the frontend has left it null, or pointed it at a text of its own, which is copied at once.
        unsafe { text_at(pointer) }.filter(|text| !text.is_empty()).map(path_of)
    }

    pub fn save_folder(self) -> Option<PathBuf> {
        self.path(request::GET_SAVE_DIRECTORY)
    }

    pub fn core_file(self) -> Option<PathBuf> {
        self.path(request::GET_LIBRETRO_PATH)
    }

    /// A thread of the game's may still be winding down when the frontend unloads the core, so its code must stay.
    pub fn keep_core_loaded(self) {
        // SAFETY: this is the library that is running, so opening it again runs no code.
        std::mem::forget(self.core_file().map(|path| unsafe { libloading::Library::new(path) }));
    }

    pub fn language(self) -> Language {
        let mut number: c_uint = 0;
        self.ask(request::GET_LANGUAGE, &mut number);
        abi::LANGUAGES.get(number as usize).and_then(|tag| tag.parse().ok()).unwrap_or_default()
    }

    pub fn allow_no_content(self) {
        self.ask(request::SET_SUPPORT_NO_GAME, &mut true);
    }

    /// Says what the core will give it and wants of it. False if it cannot show the pixels.
    pub fn agree_terms(self) -> bool {
        extern "C" fn hear_key(is_down: bool, _: c_uint, character: u32, _: u16) {
            TYPED.lock().extend(char::from_u32(character).filter(|_| is_down));
        }
        self.ask(request::SET_KEYBOARD_CALLBACK, &mut (hear_key as abi::HearKey));
        self.ask(request::SET_SERIALIZATION_QUIRKS, &mut { abi::STATES_VARY_IN_SIZE });
        self.ask(request::SET_PIXEL_FORMAT, &mut { abi::PIXELS_XRGB8888 })
    }

    pub fn take_back_texts(self) {
        LENT.lock().clear();
    }

    pub fn tell(self, text: &str) {
        let text = c_text(&sandpit_report::harmless_line(text));
        self.ask(request::SET_MESSAGE, &mut Message { text: text.as_ptr(), frames: MESSAGE_FRAMES });
    }

    pub fn close_game(self) {
        self.ask(request::SHUTDOWN, &mut ());
    }

    pub fn change_screen(self, mut info: AvInfo) {
        self.ask(request::SET_SYSTEM_AV_INFO, &mut info);
    }

    /// Each is a key, and a title with the choices as `Title; default|another`.
    pub fn declare_options(self, options: impl Iterator<Item = (String, String)>) {
        let options = options.map(|(key, choices)| Variable { key: lend(&key), value: lend(&choices) });
        let mut options: Vec<_> = options.chain([Variable { key: null(), value: null() }]).collect();
        self.ask(request::SET_VARIABLES, &mut options[..]);
    }

    pub fn option(self, key: &str) -> Option<String> {
        let key = c_text(key);
        let mut variable = Variable { key: key.as_ptr(), value: null() };
        self.ask(request::GET_VARIABLE, &mut variable);
        // SAFETY: as for a path.
        Some(unsafe { text_at(variable.value) }?.to_string_lossy().into_owned())
    }

    pub fn set_option(self, key: &str, value: &str) {
        let [key, value] = [key, value].map(c_text);
        self.ask(request::SET_VARIABLE, &mut Variable { key: key.as_ptr(), value: value.as_ptr() });
    }

    pub fn have_options_changed(self) -> bool {
        let mut have_changed = false;
        self.ask(request::GET_VARIABLE_UPDATE, &mut have_changed) && have_changed
    }

    /// Each is a port, a button's number, and what that does.
    pub fn describe_buttons(self, buttons: impl Iterator<Item = (u32, u32, String)>) {
        let describe = |port, id, description| InputDescriptor { port, device: device::PAD, index: 0, id, description };
        let buttons = buttons.map(|(port, id, text)| describe(port, id, lend(&text)));
        let mut buttons: Vec<_> = buttons.chain([describe(0, 0, null())]).collect();
        self.ask(request::SET_INPUT_DESCRIPTORS, &mut buttons[..]);
    }

    pub fn poll(self) {
        // SAFETY: it takes nothing.
        self.poll_input.inspect(|poll| unsafe { poll() });
    }

    pub fn read(self, port: usize, device: u32, index: u32, id: u32) -> i16 {
        // SAFETY: it takes only numbers, and gives 0 for those that it does not know.
        self.read_input.map_or(0, |read| unsafe { read(port as u32, device, index, id) })
    }

    pub fn take_typed(self) -> String {
        std::mem::take(&mut TYPED.lock())
    }

    pub fn rumble(self, port: usize, strength: f32) {
        let mut set: Option<abi::SetRumble> = None;
        self.ask(request::GET_RUMBLE_INTERFACE, &mut set);
        for motor in 0..2 {
            // SAFETY: it takes only numbers.
            set.inspect(|set| _ = unsafe { set(port as u32, motor, (strength * f32::from(u16::MAX)) as u16) });
        }
    }

    pub fn show(self, pixels: &[u32], width: u32) {
        let Some((show, height)) = self.show_picture.zip((pixels.len() as u32).checked_div(width)) else { return };
        // SAFETY: there are this many rows of this many pixels.
        unsafe { show(pixels.as_ptr().cast(), width, height, width as usize * size_of::<u32>()) }
    }

    pub fn play(self, samples: &SoundFrame) {
        // SAFETY: there are this many pairs.
        self.play_samples.inspect(|play| _ = unsafe { play(samples.as_ptr().cast(), samples.len()) });
    }
}
