#![allow(unsafe_code)]

use crate::interrupt;
use sandpit_report::{Diagnostic, render};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Console::{
    ATTACH_PARENT_PROCESS, AttachConsole, CTRL_CLOSE_EVENT, FreeConsole, GetConsoleProcessList, GetStdHandle,
    STD_ERROR_HANDLE, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};
use windows_sys::core::{BOOL, w};

const STREAMS: [STD_HANDLE; 3] = [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE];

/// An exported game is given no terminal. If it was started from one, it prints there.
pub fn join_parents() {
    // SAFETY: it takes no pointer, and fails harmlessly for a process that has a terminal already.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

/// Closes the terminal that Windows has opened for a double click, now that there is to be a window.
pub fn close_if_own() {
    if processes_in_terminal() != 1 {
        return;
    }
    let closing: Vec<_> = STREAMS.into_iter().filter(|&stream| !is_redirected(stream)).collect();
    // SAFETY: neither call reads a pointer. Rust asks for a stream's handle at each use, and drops what is written to none.
    unsafe {
        closing.into_iter().for_each(|stream| _ = SetStdHandle(stream, std::ptr::null_mut()));
        FreeConsole();
    }
}

/// Windows ends a process as soon as it has answered that its terminal is closing, and waits five seconds for that
/// answer. So none is given, and the run has that long to write its saves.
pub(crate) fn outlast_closing() {
    extern "system" fn on_event(event: u32) -> BOOL {
        if event == CTRL_CLOSE_EVENT {
            interrupt::ask_to_end();
            loop {
                std::thread::park();
            }
        }
        false.into()
    }
    // SAFETY: the handler is a function of the right type, which lasts as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) };
}

/// Shows errors in a box if there is nowhere that they could have been read.
pub(crate) fn show_if_unheard(errors: &[Diagnostic]) {
    let is_headless = std::env::args_os().any(|argument| argument == "--headless");
    if processes_in_terminal() > 0 || is_redirected(STD_ERROR_HANDLE) || is_headless {
        return;
    }
    let text: Vec<_> = errors.iter().map(|error| render(error, false)).collect();
    let text: Vec<u16> = text.join("\n").encode_utf16().chain([0]).collect();
    // SAFETY: both texts end in a zero, and outlive the call.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), w!("Sandpit"), MB_ICONERROR) };
}

fn processes_in_terminal() -> u32 {
    let mut first = 0;
    // SAFETY: there is room for the one number that it is allowed to write.
    unsafe { GetConsoleProcessList(&mut first, 1) }
}

fn is_redirected(stream: STD_HANDLE) -> bool {
    // SAFETY: asking for the type of a handle is harmless, even if there is no such handle.
    matches!(unsafe { GetFileType(GetStdHandle(stream)) }, FILE_TYPE_DISK | FILE_TYPE_PIPE)
}
