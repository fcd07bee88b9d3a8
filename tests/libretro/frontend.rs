//! The least frontend that can load the built core. A process has one core, so tests take turns at it.
#![allow(unsafe_code)]

use libloading::Library;
use sandpit_libretro::abi::{self, GameInfo, Message, Variable, device, request};
use sandpit_test_support::Console;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// What the core has given, and what it will be told.
#[derive(Default)]
pub struct Shared {
    pub pixels: Vec<u32>,
    pub size: [u32; 2],
    pub samples: Vec<i16>,
    pub messages: Vec<String>,
    /// By key, the title and choices of each option.
    pub offered: BTreeMap<String, String>,
    pub chosen: BTreeMap<String, CString>,
    pub have_options_changed: bool,
    /// By port, device, index and id.
    pub inputs: BTreeMap<[u32; 4], i16>,
    pub rumble: [u16; 4],
    pub is_closed: bool,
    save_folder: CString,
}

static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);
static TURN: Mutex<()> = Mutex::new(());
// SAFETY: it is the core that this workspace has built.
static CORE: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(crate::core_file()) }.unwrap());

pub fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

macro_rules! call {
    ($name:ident($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        // SAFETY: these are the types that libretro gives the function, and each pointer outlives the call.
        unsafe { CORE.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>(stringify!($name)).unwrap()($($argument),*) }
    }};
}

unsafe extern "C" fn environment(asked: u32, data: *mut c_void) -> bool {
    let mut shared = shared();
    // SAFETY: the core gives each request the data that libretro lays down for it.
    unsafe {
        let text = |pointer: *const c_char| CStr::from_ptr(pointer).to_string_lossy().into_owned();
        let variable = data.cast::<Variable>();
        match asked {
            request::SET_PIXEL_FORMAT => return *data.cast::<u32>() == abi::PIXELS_XRGB8888,
            request::GET_SAVE_DIRECTORY => *data.cast() = shared.save_folder.as_ptr(),
            request::SET_MESSAGE => shared.messages.push(text((*data.cast::<Message>()).text)),
            request::SHUTDOWN => shared.is_closed = true,
            request::GET_RUMBLE_INTERFACE => *data.cast() = rumble as abi::SetRumble,
            request::GET_VARIABLE_UPDATE => *data.cast() = std::mem::take(&mut shared.have_options_changed),
            request::SET_VARIABLE => {
                shared.chosen.insert(text((*variable).key), CStr::from_ptr((*variable).value).into());
            }
            request::GET_VARIABLE => match shared.chosen.get(&text((*variable).key)) {
                Some(value) => (*variable).value = value.as_ptr(),
                None => return false,
            },
            request::SET_VARIABLES => {
                let all = (0..).map(|at| &*variable.add(at)).take_while(|variable| !variable.key.is_null());
                shared.offered = all.map(|variable| (text(variable.key), text(variable.value))).collect();
            }
            _ => return false,
        }
    }
    true
}

unsafe extern "C" fn show(pixels: *const c_void, width: u32, height: u32, pitch: usize) {
    let mut shared = shared();
    shared.size = [width, height];
    // SAFETY: the core lends this many rows.
    shared.pixels = unsafe { std::slice::from_raw_parts(pixels.cast(), pitch / 4 * height as usize) }.to_vec();
}

unsafe extern "C" fn play(samples: *const i16, pairs: usize) -> usize {
    // SAFETY: the core lends this many pairs.
    shared().samples.extend(unsafe { std::slice::from_raw_parts(samples, 2 * pairs) });
    pairs
}

extern "C" fn read(port: u32, device: u32, index: u32, id: u32) -> i16 {
    shared().inputs.get(&[port, device, index, id]).copied().unwrap_or(0)
}

extern "C" fn rumble(port: u32, _: u32, strength: u16) -> bool {
    shared().rumble[port as usize] = strength;
    true
}

pub struct Frontend<'a> {
    console: &'a Console,
    _turn: MutexGuard<'static, ()>,
}

impl<'a> Frontend<'a> {
    pub fn new(console: &'a Console) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let save_folder = CString::new(console.path("saves").to_str().unwrap()).unwrap();
        *shared() = Shared { save_folder, ..Shared::default() };
        call!(retro_set_environment(environment => abi::Environment));
        call!(retro_set_video_refresh(show => abi::ShowPicture));
        call!(retro_set_audio_sample_batch(play => abi::PlaySamples));
        call!(retro_set_input_state(read => abi::ReadInput));
        call!(retro_init());
        Self { console, _turn: turn }
    }

    pub fn playing(console: &'a Console) -> Self {
        let frontend = Self::new(console);
        frontend.load_again();
        frontend
    }

    pub fn load(&self, path: &str) -> bool {
        let path = CString::new(self.console.path(path).to_str().unwrap()).unwrap();
        let game = GameInfo { path: path.as_ptr(), data: std::ptr::null(), size: 0, meta: std::ptr::null() };
        call!(retro_load_game(&game => &GameInfo) -> bool)
    }

    #[track_caller]
    pub fn load_again(&self) -> &Self {
        call!(retro_unload_game());
        assert!(self.load("carts/arena.cart"), "{:?}", shared().messages);
        self
    }

    pub fn run(&self, frames: u32) -> &Self {
        (0..frames).for_each(|_| call!(retro_run()));
        self
    }

    pub fn hold(&self, port: u32, button: &str, is_down: bool) -> &Self {
        let id = abi::BUTTONS.iter().position(|name| name.strip_prefix("pad:") == Some(button)).unwrap();
        shared().inputs.insert([port, device::PAD, 0, id as u32], is_down.into());
        self
    }

    pub fn tap(&self, button: &str) -> &Self {
        self.hold(0, button, true).run(2).hold(0, button, false).run(1)
    }

    pub fn choose(&self, key: &str, value: &str) -> &Self {
        let mut shared = shared();
        shared.chosen.insert(key.into(), CString::new(value).unwrap());
        shared.have_options_changed = true;
        self
    }

    /// The first pixels as numbers, which is how the tests' games tell what they know.
    pub fn sees<const N: usize>(&self) -> [u32; N] {
        *shared().pixels.first_chunk().unwrap()
    }

    pub fn save_state(&self) -> Option<Vec<u8>> {
        let mut block = vec![0xaa_u8; call!(retro_serialize_size() -> usize)];
        let (start, size) = (block.as_mut_ptr(), block.len());
        call!(retro_serialize(start => *mut u8, size => usize) -> bool).then_some(block)
    }

    pub fn load_state(&self, block: &[u8]) -> bool {
        call!(retro_unserialize(block.as_ptr() => *const u8, block.len() => usize) -> bool)
    }
}

impl Drop for Frontend<'_> {
    fn drop(&mut self) {
        call!(retro_deinit());
    }
}
