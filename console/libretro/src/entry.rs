//! The functions that a frontend calls. libretro has it make one call at a time, with pointers that are valid for it.
#![allow(unsafe_code)]

use crate::abi::{self, AvInfo, GameInfo, SystemInfo};
use crate::core::Core;
use crate::frontend::{Frontend, path_of, text_at};
use parking_lot::Mutex;
use std::ffi::{c_char, c_uint, c_void};

struct Loaded(Option<Core>);

// SAFETY: nothing in a core belongs to one thread or is shared with the frontend, and the lock keeps calls apart.
unsafe impl Send for Loaded {}

static FRONTEND: Mutex<Frontend> = Mutex::new(Frontend::NONE);
static LOADED: Mutex<Loaded> = Mutex::new(Loaded(None));

fn frontend() -> Frontend {
    *FRONTEND.lock()
}

/// With no game it does nothing, and so it does if the frontend calls in while it is answering the core.
fn with_core<T: Default>(work: impl FnOnce(&mut Core, Frontend) -> T) -> T {
    LOADED.try_lock().and_then(|mut loaded| Some(work(loaded.0.as_mut()?, frontend()))).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn retro_api_version() -> c_uint {
    abi::API_VERSION
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_get_system_info(info: *mut SystemInfo) {
    let about = SystemInfo {
        name: c"Sandpit".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        extensions: c"cart|zip|toml".as_ptr(),
        needs_path: true,
        keeps_archives_packed: true,
    };
    // SAFETY: the frontend has room for one there.
    unsafe { info.write(about) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_get_system_av_info(info: *mut AvInfo) {
    // SAFETY: the frontend has room for one there.
    unsafe { info.write(with_core(|core, _| core.av_info())) }
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(callback: Option<abi::Environment>) {
    FRONTEND.lock().environment = callback;
    frontend().allow_no_content();
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_video_refresh(callback: Option<abi::ShowPicture>) {
    FRONTEND.lock().show_picture = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample_batch(callback: Option<abi::PlaySamples>) {
    FRONTEND.lock().play_samples = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_poll(callback: Option<abi::PollInput>) {
    FRONTEND.lock().poll_input = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_state(callback: Option<abi::ReadInput>) {
    FRONTEND.lock().read_input = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    with_core(|core, _| core.pads.plug(port as usize, device != abi::device::NONE));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_load_game(game: *const GameInfo) -> bool {
    retro_unload_game();
    // SAFETY: there is a game with a path or with none, or else a null pointer.
    let path = unsafe { game.as_ref().and_then(|game| text_at(game.path)) }.map(path_of);
    let core = Core::load(frontend(), path.as_deref());
    let has_loaded = core.is_some();
    LOADED.lock().0 = core;
    has_loaded
}

#[unsafe(no_mangle)]
extern "C" fn retro_unload_game() {
    if let Some(core) = LOADED.try_lock().and_then(|mut loaded| loaded.0.take()) {
        core.unload(frontend());
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_deinit() {
    retro_unload_game();
    frontend().take_back_texts();
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    with_core(Core::run);
}

#[unsafe(no_mangle)]
extern "C" fn retro_reset() {
    with_core(|core, frontend| core.restart(frontend, true));
}

#[unsafe(no_mangle)]
extern "C" fn retro_serialize_size() -> usize {
    with_core(|core, _| core.state_room())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_serialize(room: *mut c_void, size: usize) -> bool {
    if room.is_null() {
        return false;
    }
    // SAFETY: the frontend lends this many bytes. They may never have been written, so they are cleared first.
    let room = unsafe {
        room.write_bytes(0, size);
        std::slice::from_raw_parts_mut(room.cast(), size)
    };
    with_core(|core, _| core.save_state(room))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_unserialize(state: *const c_void, size: usize) -> bool {
    // SAFETY: the frontend lends this many bytes.
    let state = if state.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(state.cast(), size) } };
    with_core(|core, frontend| core.load_state(frontend, state))
}

// A core must have the rest too. This one has no cheats, and keeps its saves in files.

#[unsafe(no_mangle)]
extern "C" fn retro_init() {}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample(_: *const c_void) {}

#[unsafe(no_mangle)]
extern "C" fn retro_load_game_special(_: c_uint, _: *const GameInfo, _: usize) -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_reset() {}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_set(_: c_uint, _: bool, _: *const c_char) {}

#[unsafe(no_mangle)]
extern "C" fn retro_get_region() -> c_uint {
    0
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_data(_: c_uint) -> *mut c_void {
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_size(_: c_uint) -> usize {
    0
}
