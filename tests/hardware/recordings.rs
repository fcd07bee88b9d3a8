//! Recordings in every format sound as `sox` decodes them.

use std::sync::Arc;

use sandpit_mixer::{Form, Mixer, Owner, Playing, Sound};
use sandpit_test_support::Console;

use crate::sound::{listen, playing, wav};
use crate::{run, tool};

const PLAY: &str = "def it = $assets.sound('it'); print(round(it.seconds * 48000)); $audio.play(it)";

/// A rising note on the left and a steady one on the right, in `game/assets/`.
fn record(console: &Console, options: &str, file: &str, seconds: f64) {
    console.write("game/assets/notes.txt", "");
    tool(
        console,
        &format!("sox -R -D -n -r 48000 -c 2 {options} {file} synth {seconds} sine 200-900 sine 660 vol 0.4"),
    );
}

fn decoded_by_sox(console: &Console, file: &str) -> Vec<i16> {
    tool(console, &format!("sox -D {file} -b 16 -e signed sox.wav remix 1"));
    hound::WavReader::open(console.path("sox.wav")).unwrap().samples().flatten().collect()
}

/// Leaves out the start, where the mixer eases a sound in.
fn largest_difference(ours: &[i16], theirs: &[i16]) -> u16 {
    ours.iter().zip(theirs).skip(200).map(|(ours, theirs)| ours.abs_diff(*theirs)).max().unwrap()
}

#[test]
fn every_encoding_gives_the_samples_that_sox_gives() {
    for (extension, options, seconds) in [
        ("wav", "-b 8", 0.25),
        ("wav", "-b 24", 0.25),
        ("wav", "-b 64 -e float", 0.25),
        ("wav", "-e a-law", 0.25),
        ("wav", "-e u-law", 0.25),
        ("wav", "-e ima-adpcm", 0.25),
        ("wav", "-e ms-adpcm", 0.25),
        ("flac", "-b 24", 0.25),
        ("flac", "-b 16", 11.0),
        ("ogg", "", 0.25),
    ] {
        let (console, file) = (playing(PLAY), format!("game/assets/it.{extension}"));
        record(&console, options, &file, seconds);
        let theirs = decoded_by_sox(&console, &file);
        run(&console, "--frames 1").exits(0).prints(&format!("{}\n", theirs.len()));
        // Decoders of ADPCM round its steps in two ways.
        let allowed = if options.contains("adpcm") { 200 } else { 2 };
        assert!(largest_difference(&listen(&console, 14, "")[0], &theirs) <= allowed, "{extension} {options}");
    }
}

#[test]
fn adpcm_whose_steps_grow_without_end_is_only_noise() {
    let (console, file) = (playing(PLAY), "game/assets/it.wav");
    record(&console, "-e ms-adpcm", file, 0.25);
    let mut bytes = console.read(file);
    bytes[200..300].fill(0x88);
    run(console.write(file, bytes), "--frames 1").exits(0);
}

/// `lame` notes how much silence it adds at each end, which must go for a loop to have no gap.
#[test]
fn an_mp3_is_as_long_as_what_was_encoded_and_a_copy_of_the_mixer_finds_its_place() {
    let console = playing(PLAY);
    for seconds in [0.5, 11.0] {
        record(&console, "-b 16", "source.wav", seconds);
        tool(&console, "lame --quiet -b 192 --tt Title --add-id3v2 source.wav game/assets/it.mp3");
        run(&console, "--frames 1").exits(0).prints(&format!("{}\n", seconds * 48000.0));
        assert!(
            largest_difference(&listen(&console, 25, "")[0][2000..], &decoded_by_sox(&console, "source.wav")[2000..])
                < 800
        );
    }
    tool(&console, "sox source.wav it.flac");
    for file in ["game/assets/it.mp3", "it.flac"] {
        let track = Sound::load(Arc::new(Form::Packed.asset(48_000, 11 * 48_000, &console.read(file)))).unwrap();
        let mut mixer = Mixer::default();
        mixer.play(&track, Owner::default(), Playing::default());
        for frame in 0..200 {
            let copied = (frame % 23 == 0).then(|| mixer.clone().mix());
            let mixed = mixer.mix();
            assert!(copied.is_none_or(|copied| copied == mixed), "{file}, frame {frame}");
        }
    }
}

#[test]
fn ogg_files_that_were_joined_play_one_after_the_other() {
    let console = playing(PLAY);
    record(&console, "", "a.ogg", 0.25);
    record(&console, "", "b.ogg", 0.5);
    record(&console, "-r 8000", "slow.ogg", 0.5);
    console.write("game/assets/it.ogg", [console.read("a.ogg"), console.read("b.ogg")].concat());
    let both = [decoded_by_sox(&console, "a.ogg"), decoded_by_sox(&console, "b.ogg")].concat();
    run(&console, "--frames 1").exits(0).prints("36000\n");
    assert!(largest_difference(&listen(&console, 44, "")[0], &both) <= 2);
    console.write("game/assets/it.ogg", [console.read("a.ogg"), console.read("slow.ogg")].concat());
    run(&console, "--frames 1").exits(3).says(&["it.ogg", "rates or channels differ"]);
}

#[test]
fn a_wav_whose_sizes_were_never_filled_in_is_whole() {
    let good = wav(48_000, 16, 1, 0..100_i16);
    let with_sizes = |riff: u32, data: u32| {
        [&good[..4], &riff.to_le_bytes(), &good[8..40], &data.to_le_bytes(), &good[44..]].concat()
    };
    let unpadded = [&good[..36], b"note\x01\0\0\0!", &good[36..], b"TAG and so on"].concat();
    let console = playing(PLAY);
    for file in [with_sizes(36, 200), with_sizes(0, 0), with_sizes(36, 0), with_sizes(u32::MAX, u32::MAX), unpadded] {
        run(console.write("game/assets/it.wav", file), "--frames 1").exits(0).prints("100\n");
    }
    run(console.write("game/assets/it.wav", &good[..99]), "--frames 1").exits(3).says(&["cut short"]);
}

#[test]
fn a_wav_may_describe_its_samples_in_a_roundabout_way() {
    let good = wav(48_000, 16, 1, (0..100_i16).map(|step| step * 16));
    let with_format = |parts: &[&[u8]]| {
        let format = parts.concat();
        [&good[..16], &(format.len() as u32).to_le_bytes(), &format, &good[36..]].concat()
    };
    let twelve_bits = with_format(&[&good[20..34], &[12, 0]]);
    let spare_bytes = with_format(&[&good[20..36], &[2, 0, 0, 0]]);
    let two_speakers = with_format(&[&[0xfe, 0xff], &good[22..36], &[22, 0, 16, 0, 3, 0, 0, 0, 1, 0], &[0; 14]]);
    let console = playing(PLAY);
    for file in [twelve_bits, spare_bytes, two_speakers] {
        console.write("game/assets/it.wav", file);
        assert_eq!(listen(&console, 1, "")[0][..100], Vec::from_iter((0..100).map(|step| step * 16)));
    }
}

#[test]
fn a_loop_keeps_to_the_points_that_its_file_marks() {
    let console = playing("$audio.play($assets.sound('it'), {loop: true})");
    let sampler = [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 10, 29, 0, 0].map(u32::to_le_bytes);
    console.write(
        "game/assets/it.wav",
        [&wav(48_000, 16, 1, 0..100_i16)[..], b"smpl\x3c\0\0\0", sampler.as_flattened()].concat(),
    );
    assert_eq!(listen(&console, 1, "")[0], Vec::from_iter((0..10).chain((10..30).cycle()).take(800)));

    std::fs::remove_file(console.path("game/assets/it.wav")).unwrap();
    record(&console, "-b 16 --comment LOOPSTART=4000 --add-comment LOOPLENGTH=48000", "game/assets/it.flac", 11.0);
    let whole = decoded_by_sox(&console, "game/assets/it.flac");
    assert!(listen(&console, 70, "")[0] == [&whole[..52_000], &whole[4000..8000]].concat());
}
