//! `--stats`: what a run cost, as JSON.

use sandpit_machine::together::Standing;
use sandpit_machine::{Machine, ModState, Timing};
use serde_json::{Value, json};
use std::time::Duration;

const VERSION: u32 = 1;

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn timing(Timing { count, total, longest }: Timing) -> Value {
    let mean = total.checked_div(count).unwrap_or_default();
    json!({"count": count, "mean_ms": milliseconds(mean), "max_ms": milliseconds(longest)})
}

fn online(standing: &Standing) -> Value {
    let tally = &standing.tally;
    let round_trips: Vec<_> = standing.seats.iter().map(|round_trip| round_trip.map(milliseconds)).collect();
    json!({
        "seat": standing.seat,
        "delay": standing.delay,
        "round_trips_ms": round_trips,
        "seconds": tally.span.map(|(first, newest)| (newest - first).as_secs_f64()),
        "frames": tally.frames,
        "playing_ms": milliseconds(tally.time_playing),
        "rollbacks": tally.rollbacks,
        "frames_rolled_back": tally.frames_rolled_back,
        "deepest_rollback": tally.deepest_rollback,
        "rolling_back_ms": milliseconds(tally.time_rolling_back),
        "desyncs": tally.desyncs,
    })
}

/// `frame_times` has every frame of the run with its number, and `start_up` is the time until the first could begin.
pub(crate) fn describe(
    machine: &mut Machine,
    start_up: Duration,
    frame_times: &mut [(Duration, u64)],
    standing: Option<&Standing>,
) -> Value {
    let stats = machine.stats();
    frame_times.sort_unstable();
    let total: Duration = frame_times.iter().map(|&(time, _)| time).sum();
    let percentile = |part: usize| {
        let at = frame_times.len().saturating_sub(1) * part / 100;
        milliseconds(frame_times.get(at).map(|&(time, _)| time).unwrap_or_default())
    };
    let mods = machine.mods().into_iter().map(|status| {
        let state = match status.state {
            ModState::Loaded => "loaded",
            ModState::Off => "off",
            ModState::Failed(_) => "failed",
        };
        json!({
            "name": status.name,
            "version": status.version,
            "state": state,
            "hooks": status.hooks,
            "steps": status.cost.total_steps,
            "steps_per_frame": status.cost.steps,
            "ms_per_frame": milliseconds(status.cost.time),
            "memory_bytes": status.cost.memory,
        })
    });
    json!({
        "version": VERSION,
        "frames": stats.frames,
        "start_up_ms": milliseconds(start_up),
        "total_ms": milliseconds(total),
        "frame_ms": {
            "mean": milliseconds(total.checked_div(frame_times.len() as u32).unwrap_or_default()),
            "median": percentile(50),
            "p99": percentile(99),
            "max": percentile(100),
        },
        "worst_frame": frame_times.last().map(|&(_, number)| number),
        "steps": stats.total_steps,
        "heap_bytes": stats.heap_bytes,
        "actors": stats.actors,
        "history": {
            "bytes": stats.history.bytes,
            "checkpoints": timing(stats.history.checkpoints),
            "restores": timing(stats.history.restores),
            "rescues": timing(stats.history.rescues),
        },
        "online": standing.map(online),
        "mods": mods.collect::<Vec<_>>(),
    })
}
