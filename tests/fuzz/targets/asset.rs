//! Any file as an asset. Its first line is its extension.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(newline) = input.iter().position(|&byte| byte == b'\n') else { return };
    sandpit_fuzz::import(&String::from_utf8_lossy(&input[..newline]), &input[newline + 1..]);
});
