//! Every console ends up with the same game, whatever the network, the game and its mods do.

use crate::party::{Relay, Running, stat, with_game, write_mod};
use sandpit_test_support::{Console, console, in_own_network};

/// Each player pushes a dot. All that it prints, saves and sounds depends on the exact frames of their presses.
const DOTS: &str = r#"
def dots = [0, 0, 0, 0], runs = $save.get("runs") ?? 0
print("start", runs, $save.get("log"), $settings.speed, $random.whole(1000))
$save.set("runs", runs + 1)
var frame = 0, log = 0
$frame({
  update() {
    frame += 1
    for (var seat = 0; seat < 4; seat++) {
      if ($input.held("right", seat)) { dots[seat] += $settings.speed; log = (log * 31 + frame + seat) % 99991 }
      if ($input.pressed("right", seat)) { print(frame, seat, $random.whole(1000)); $audio.tone({frequency: 220, seconds: 0.1}) }
      // No script holds it for this long, but a guess does.
      if ($input.held("right", seat) && frame % 20 > 12) $save.set("guessed", true)
    }
    $save.set("log", [log, $save.get("guessed")])
  },
  draw() { $screen.clear(0); for (def x, seat of dots) $screen.circle(x % 64, 6 + seat * 12, 4, 8 + seat) },
})"#;

fn presses(seat: u32, player: &str) -> String {
    let press = |round: u32| {
        let (first, last) = (round * 20 + 1 + (seat + round) % 5, round * 20 + 12);
        format!("{first} press right {player}\n{last} release right {player}\n")
    };
    (0..12).map(press).collect()
}

fn saved(console: &Console) -> String {
    console.run("play game --headless --seed 1 --frames 0").exits(0).stdout
}

#[test]
fn four_players_and_a_spectator_on_a_bad_network_play_what_one_console_would() {
    in_own_network(|| {
        let [alone, host, second, third, fourth, watcher] = [(); 6].map(|()| with_game(DOTS));
        for console in [&alone, &host, &second] {
            saved(console);
        }
        saved(&second);
        let options = "--frames 240 --input presses --wav sound.wav";
        alone.write("presses", (0..4).map(|seat| presses(seat, &seat.to_string())).collect::<String>());
        let expected = Running::start(&alone, &format!("play game --seed 7 --set game.speed=3 {options}")).exits(0);

        host.write("presses", presses(0, ""));
        let line = format!("game --players 4 --delay 1 --seed 7 --set game.speed=3 {options}");
        let (hosting, invitation) = Running::host(&host, &line);
        let relay = Relay::before(&invitation, 150, 0.05);
        let mut running = vec![Running::start(&watcher, &format!("join {} --spectate --wav sound.wav", relay.address))];
        running[0].prints("start");
        for (seat, guest) in (1..).zip([&second, &third, &fourth]) {
            guest.write("presses", presses(seat, ""));
            running.push(Running::start(guest, &format!("join {} --player {} {options}", relay.address, seat + 1)));
        }
        for console in running.into_iter().chain([hosting]) {
            console.exits(0).prints(&expected.stdout);
        }

        for console in [&host, &second, &third, &fourth, &watcher] {
            assert!(["end.png", "sound.wav"].iter().all(|file| console.read(file) == alone.read(file)));
        }
        assert!([&host, &second, &third, &fourth].iter().all(|console| stat(console, "rollbacks") > 5));
        assert!(relay.finish().iter().all(|&packets| packets > 20));
        assert_eq!(saved(&host), saved(&alone));
        assert!(saved(&second).starts_with("start 2 null 1") && saved(&third).starts_with("start 0 null 1"));
    });
}

/// All that is not a matter of input: clocks, cores, a worker, and a change in `draw`.
const RESTLESS: &str = r#"
var frame = 0, drawn = 0, heard = 0, worker = null
$start(event => { worker ??= event.actor }, "worker")
$frame({
  update() {
    frame += 1
    if (worker != null && (frame % 7 == 0 || $input.pressed("a", 1))) send(worker, {frame}, answer => { heard += answer.total * frame })
    if (frame % 30 == 0) print(frame, drawn, heard, $clock.now(), $clock.date(), $cores, $input.has_pad(1))
  },
  draw() { drawn += $random.whole(100); $screen.clear(drawn % 16) },
})"#;
const WORKER: &str = "var total = 0
    $receiver(message => { for (var step = 0; step < message.frame * 500; step++) total += 7; send(message, {total}) })";

#[test]
fn players_join_late_drop_out_and_come_back() {
    in_own_network(|| {
        let (host, guest, watcher) = (with_game(RESTLESS), console!(), console!());
        host.write("game/worker.ce", WORKER);
        guest.write("taps", (1..2000).map(|tap| format!("{0} press a\n{0} release a\n", tap * 11)).collect::<String>());
        let (hosting, invitation) = Running::host(&host, "game --wait-for 1 --delay 0");
        let relay = Relay::before(&invitation, 60, 0.0);
        let join = || Running::start(&guest, &format!("join {} --input taps", relay.address));
        hosting.prints("30 ");
        let watching = Running::start(&watcher, &format!("join {invitation} --spectate"));
        let playing = join();
        playing.prints("true");
        drop(playing);
        hosting.says("player 2 has left");

        let playing = join();
        playing.prints("true").signal("STOP");
        hosting.says("player 2 has dropped out");
        playing.signal("CONT");
        hosting.says_times(3, "player 2 has joined");
        let lines = hosting.text("stdout").lines().count();
        hosting.prints(&format!("\n{} ", (lines + 3) * 30)).signal("INT");

        let printed = hosting.exits(130).stdout;
        assert!(!printed.lines().last().unwrap().contains(" 0 "), "the worker has not answered: {printed}");
        for guest in [playing, watching] {
            let outcome = guest.exits(0).says(&["the host has left"]);
            assert!(outcome.stdout.len() > 100 && printed.ends_with(&outcome.stdout), "{}", outcome.stdout);
        }
        assert!(guest.read("end.png") == host.read("end.png") && stat(&host, "rollbacks") > 0);
    });
}

const MODDABLE: &str = r#"
def world = {speed: 1, x: 0}
var frame = 0
def step = $mods.hook("step", frame => world.speed)
$mods.expose({world})
$frame({
  update() {
    frame += 1
    step(frame)
    if ($input.held("right", 1)) world.x += 1
    if (frame == 100) world.x += world.speed * 2
    if (frame % 40 == 0) print(frame, world.x)
  },
  draw() { $screen.clear(world.x % 16) },
})"#;

fn at_frame(frame: u32, statement: &str) -> String {
    format!("$game.hook('step', (next, frame) => {{ if (frame == {frame}) {{ {statement} }}; return next(frame) }})")
}

#[test]
fn a_mods_failure_its_endless_loop_and_a_rescue_stay_in_step() {
    in_own_network(|| {
        let (host, guest) = (with_game(MODDABLE), console!());
        write_mod(&host, "thrower", "game", &at_frame(20, "disrupt 'ouch'"));
        write_mod(&host, "looper", "game", &at_frame(45, "while (true) {}"));
        write_mod(&host, "spoiler", "game", &at_frame(70, "$game.api.world.speed = null"));
        let (hosting, invitation) = Running::host(&host, "game --mod thrower --mod looper --mod spoiler --frames 160");
        let relay = Relay::before(&invitation, 80, 0.02);
        guest.write("held", "10 press right\n150 release right");
        let playing = Running::start(&guest, &format!("join {} --frames 160 --input held", relay.address));
        let unloaded = ["thrower", "looper", "spoiler"].map(|name| format!("the mod {name} was unloaded"));
        let unloaded = unloaded.each_ref().map(String::as_str);
        let printed = hosting.exits(0).says(&unloaded).says(&["the game went back"]).stdout;
        assert!(printed.ends_with("160 142\n"), "{printed}");
        playing.exits(0).says(&unloaded).prints(&printed);
        assert!(guest.read("end.png") == host.read("end.png"));
    });
}

#[test]
fn a_crash_ends_the_game_everywhere_but_a_guessed_one_does_not() {
    in_own_network(|| {
        let program = "var frame = 0
            $frame({update() { frame += 1; if ($input.held('a', 1) && frame > 30) disrupt 'held' }})";
        for (release, status) in [(31, 0), (32, 1)] {
            let (host, guest) = (with_game(program), console!());
            let (hosting, invitation) = Running::host(&host, "game --frames 60 --delay 0");
            let relay = Relay::before(&invitation, 100, 0.0);
            guest.write("held", format!("10 press a\n{release} release a"));
            let playing = Running::start(&guest, &format!("join {} --frames 60 --input held", relay.address));
            for outcome in [playing.exits(status), hosting.exits(status)] {
                assert_eq!(outcome.stderr.contains("main.ce:2"), status == 1, "{}", outcome.stderr);
            }
        }
    });
}

#[test]
fn a_desync_is_told_leaves_both_replays_and_is_mended() {
    in_own_network(|| {
        let (host, guest) = (with_game(MODDABLE), console!());
        write_mod(&host, "busy", "game", &at_frame(50, "for (var count = 0; count < 20000; count++) {}"));
        let (hosting, invitation) = Running::host(&host, "game --mod busy --frames 150");
        // The mod passes a limit on this console alone.
        let playing =
            Running::start_with(&guest, &format!("join {invitation} --frames 150"), &[("SANDPIT_MAX_STEPS", "9000")]);
        for outcome in [playing.exits(1), hosting.exits(1)] {
            outcome.says(&["desync: at frame 60", "the host's replay is in", "the guest's replay is in"]);
        }
        assert!(guest.read("end.png") == host.read("end.png"));
        for console in [&host, &guest] {
            let replays: Vec<_> =
                console.path("home/crashes").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
            assert_eq!(replays.len(), 2);
            let hosts = replays.iter().find(|path| path.to_string_lossy().ends_with("desync-host.replay")).unwrap();
            host.run(&format!("play game --mod busy --headless --replay {}", hosts.display()))
                .exits(0)
                .prints("40 0\n");
        }
    });
}
