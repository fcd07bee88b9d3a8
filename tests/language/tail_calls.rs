//! The interpreter's handlers end in calls that the Rust compiler is trusted to make jumps. One that stayed a call
//! would take a little of the thread's stack each time, until the fuel is next looked at. These programs put that off
//! for long enough to overflow the stack, so such a build fails here. `ci/package` runs them on what it ships.

use sandpit_test_support::{Console, Outcome, console};
use std::process::Command;

/// A call that is not a jump takes at least 16 bytes, so this many overflow a stack of 8 MiB.
const OVERFLOWING: usize = 600_000;
const DEPTH: usize = 20_000;

/// Between them, they reach each family of handlers, with each kind of operand.
const STATEMENTS: &str = "
    x = i + j;x = i - 1;x = 2 * j;x = i / j;x = i % j;x = -i;x = f + g;x = f - 0.5;x = f * i;x = f / g;x = f % g;x = -f
    x = i & j;x = i | 4;x = i ^ j;x = ~i;x = i << j;x = i >> 1;x = i >>> j;x = !yes;x = !record
    x = i < j;x = i <= 2;x = f > g;x = f >= 1;x = i == j;x = t == u;x = t < u;x = record == list;x = t != null
    if (i < j) x = j;if (f > 9) x = j;if (t == 'a') x = j;if (yes) x = j;if (record) x = j;x = yes ? i : j;x = none ?? i
    x = record.a;record.a = i;x = record.absent;x = child.a;x = record[t];record[t] = i;x = list[i];list[i] = j;x = t[0]
    x = length(list);x = top;top = i;x = held;held = i;x = abs(f);x = floor(f);x = table.get(i)
    x = same(i);x = value(i);x = value();x = record.same(i);x = call(value, null, i);for (def it of empty) x = it
    x = [i];x = {i};x = () => i;x = t + u;x = `${i}`";

/// A console with the program in `game/`.
fn with_straight_lines() -> Console {
    let mut source = "var top = 0\nfunction same(it) { return it }\n".to_owned();
    let statements: Vec<_> = STATEMENTS.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty()).collect();
    let parameters = "i, j, f, g, t, u, yes, none, record, child, list, empty, table, value";
    for (number, statement) in statements.iter().enumerate() {
        // All the fuel is taken on the way down, and none is looked at on the way back.
        let body = format!("{statement}\n").repeat(OVERFLOWING / DEPTH);
        source += &format!(
            "function try{number}(depth) {{
              var held = 0
              function down(depth, {parameters}) {{
                var x = null
                if (depth > 0) down(depth - 1, {parameters})
                {body}
                return x
              }}
              def record = {{a: 1, same}}
              down(depth, 1, 2, 1.5, 2.5, 'a', 'b', true, null, record, meme(record), [1, 2], [], use('map').make(), same)
            }}
            try{number}({DEPTH})\n"
        );
    }
    let console = console!();
    console.write("game/pit.toml", "package = 'game'\nversion = '1.0.0'");
    console.write("game/main.ce", source + "print('done')");
    console
}

/// The optimizer would drop all but the last of each run.
fn run_unoptimized(console: &Console, line: &str) -> Outcome {
    Outcome::of(console.command().args(line.split(' ')).env("SANDPIT_OPTIMIZE", "0"))
}

#[test]
fn returning_through_straight_line_code_takes_no_stack() {
    run_unoptimized(&with_straight_lines(), "run game --form mach").exits(0).prints("done\n");
}

#[test]
#[ignore = "ci/package runs it, on a player that is optimized in a way of its own"]
fn a_sealed_export_takes_no_stack_either() {
    let console = with_straight_lines();
    run_unoptimized(&console, "export game -o game.exe --sealed --no-image").exits(0);
    let mut game = Command::new(console.path("game.exe"));
    Outcome::of(game.args(["--form", "mach"]).env("SANDPIT_HOME", console.path("home"))).exits(0).prints("done\n");
}
