//! Exports for Windows, macOS and ARM, as far as they can be checked without running there. `ci/cross` runs them.
#![cfg(target_os = "linux")]

use crate::exports::launch;
use crate::{FRAMES, Packages};
use sandpit_cart::Cart;
use sandpit_test_support::{Console, Outcome, console};
use std::process::Command;

fn arena() -> Console {
    let console = console!();
    console.game("arena", "title = 'Cats & <Dogs>'", &format!("print('arena'){FRAMES}"));
    image::RgbImage::from_pixel(32, 18, [1, 2, 3].into()).save(console.path("arena/cover.png")).unwrap();
    console
}

fn tool(console: &Console, line: &str) -> Outcome {
    let mut words = line.split(' ');
    Outcome::of(Command::new(words.next().unwrap()).args(words).current_dir(console.path("")))
}

/// The least that is a program for Windows: its headers, and one section of code.
fn windows_program() -> Vec<u8> {
    let mut program = vec![0; 0x600];
    let mut put = |at: usize, bytes: &[u8]| program[at..][..bytes.len()].copy_from_slice(bytes);
    let numbers = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    put(0, b"MZ");
    put(0x3c, &[0x80]);
    put(0x80, b"PE\0\0\x64\x86\x01\0");
    // The size of the optional header, the flags, and that header's kind.
    put(0x94, &[240, 0, 0x22, 0, 0x0b, 0x02]);
    // Alignment in memory and in the file; the sizes of the image and the headers, a checksum and the subsystem.
    put(0xb8, &numbers(&[0x1000, 0x200]));
    put(0xd0, &numbers(&[0x2000, 0x400, 0, 3]));
    put(0x104, &numbers(&[16]));
    put(0x188, &[b".text\0\0\0".to_vec(), numbers(&[1, 0x1000, 0x200, 0x400])].concat());
    program
}

fn cart_in(console: &Console, file: &str) -> Cart {
    let cart = Cart::open(sandpit_floor::appended(&console.read(file).into()).unwrap()).unwrap();
    cart.verify().unwrap();
    cart
}

#[test]
fn an_export_for_windows_has_its_name_and_icon_and_a_signature_covers_its_cart() {
    let console = arena();
    console
        .run("export arena -o game.exe --target windows --runtime /bin/sh")
        .exits(3)
        .says(&["not a runtime for windows"]);
    console.write("runtime.exe", windows_program());
    console.ok("export arena -o game --target windows --runtime runtime.exe").says(&["ends in .exe"]);
    let program = console.read("game");
    let holds = |part: &[u8]| program[..1 << 16].windows(part.len()).any(|bytes| bytes == part);
    let title: Vec<u8> = "Cats & <Dogs>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(holds(&title) && holds(b"\x89PNG"));
    assert_eq!(program[0xdc], 2, "it opens no terminal");

    tool(&console, "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem").exits(0);
    let sign = |from: &str, to: &str| {
        tool(&console, &format!("osslsigncode sign -certs cert.pem -key key.pem -in {from} -out {to}")).exits(0);
        tool(&console, &format!("osslsigncode verify -CAfile cert.pem -in {to}")).exits(0);
    };
    sign("game", "signed.exe");
    let icon = sandpit_floor::icon(&cart_in(&console, "signed.exe")).unwrap();
    assert_eq!(image::load_from_memory(&icon).unwrap().into_rgb8()[(0, 0)].0, [1, 2, 3]);
    let mut altered = console.read("signed.exe");
    let in_cart = sandpit_floor::appended_at(&altered).unwrap().start + 1000;
    altered[in_cart] ^= 1;
    assert_ne!(
        tool(console.write("altered.exe", altered), "osslsigncode verify -CAfile cert.pem -in altered.exe").status,
        Some(0)
    );

    sign("runtime.exe", "signed-runtime.exe");
    for (runtime, signed) in [("signed-runtime.exe", "first.exe"), ("signed.exe", "second.exe")] {
        console.ok(&format!("export arena -o again.exe --runtime {runtime}"));
        sign("again.exe", signed);
        assert_eq!(cart_in(&console, signed).plan().unwrap().title, "Cats & <Dogs>");
    }
    console.write("cut.exe", &windows_program()[..0x190]).run("export arena -o no.exe --runtime cut.exe").exits(3);
}

#[test]
fn an_export_for_macos_is_a_bundle_that_leaves_its_runtime_as_it_was() {
    let console = arena();
    let runtime = b"\xcf\xfa\xed\xfe\x0c\0\0\x01 and the rest";
    console.write("runtime", runtime).modification("hud", "").ok("pack hud -o out/mods/hud.cart");
    console.run("export arena -o out --runtime runtime").exits(3).says(&["something else has this name"]);
    for _ in 0..2 {
        console.ok("export arena -o out/Arena.app --target macos --runtime runtime");
    }
    let program = "out/Arena.app/Contents/MacOS/game";
    assert_eq!(console.read(program), runtime);
    assert!(console.read("out/Arena.app/Contents/Resources/icon.icns").starts_with(b"icns"));
    let name = "__import__('sys').stdout.write(__import__('plistlib').load(open('out/Arena.app/Contents/Info.plist','rb'))['CFBundleName'])";
    tool(&console, &format!("python3 -c {name}")).exits(0).prints("Cats & <Dogs>");

    // This system's console finds its game in a bundle as that one's does.
    std::fs::copy(env!("CARGO_BIN_EXE_sandpit"), console.path(program)).unwrap();
    launch(&console, program, "").exits(0).prints("arena\nhud\n");
}

#[test]
fn a_target_finds_its_runtime_and_refuses_one_of_another_version() {
    let console = arena();
    let line = "export arena -o Arena.app --target macos";
    console.run(line).exits(3).says(&["without the runtime for macos", "--runtime"]);
    let runtime = format!("home/runtimes/sandpit-{}-macos-aarch64/sandpit", env!("CARGO_PKG_VERSION"));
    let mut program = [b"\xcf\xfa\xed\xfe\x0c\0\0\x01", sandpit_floor::STAMP_MARK.as_flattened()].concat();
    console.write(&runtime, &program).ok(line);
    *program.last_mut().unwrap() ^= 1;
    console.write(&runtime, &program).run(line).exits(3).says(&["another version of Sandpit"]);
    console.write("arena/icon.png", "no picture").run("export arena -o game").exits(3).says(&["icon.png"]);
}
