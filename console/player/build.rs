//! Gives the main thread as much stack on Windows as it has elsewhere. The console's build script does this too.

pub fn main() {
    const BYTES: usize = 8 << 20;
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg=/STACK:{BYTES}");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg=-Wl,--stack,{BYTES}");
    }
}
