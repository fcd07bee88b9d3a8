//! Chooses the interpreter's form of dispatch.

fn main() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    // On these targets an optimized build turns each handler's last call into a jump, unless a memory checker
    // has work to do after it.
    let optimized = matches!(&*variable("OPT_LEVEL"), "2" | "3") && std::env::var_os("CARGO_CFG_MEMCHECK").is_none();
    if optimized && matches!(&*variable("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
