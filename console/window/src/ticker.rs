//! Turns the passing of real time into sixty ticks a second, whatever the display's rate.

use std::time::{Duration, Instant};

pub(crate) const TICK: Duration = Duration::from_nanos(16_666_667);

/// After a longer stall the game slows down, rather than racing through what the player could not see.
const MOST_TICKS_AT_ONCE: u32 = 6;

#[derive(Default)]
pub(crate) struct Ticker {
    next_tick: Option<Instant>,
}

impl Ticker {
    /// How many ticks have come due since the last call. The first call gives one.
    pub fn take_ticks(&mut self, now: Instant) -> u32 {
        let next_tick = self.next_tick.get_or_insert(now);
        let Some(late) = now.checked_duration_since(*next_tick) else { return 0 };
        if late >= TICK * MOST_TICKS_AT_ONCE {
            *next_tick = now + TICK;
            return MOST_TICKS_AT_ONCE;
        }
        let ticks = 1 + (late.as_nanos() / TICK.as_nanos()) as u32;
        *next_tick += TICK * ticks;
        ticks
    }

    /// Time that passes until the next [`Ticker::take_ticks`] is not owed to the game.
    pub fn stop(&mut self) {
        self.next_tick = None;
    }

    /// `None` while stopped.
    pub fn next_tick(&self) -> Option<Instant> {
        self.next_tick
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_is_3600_ticks_at_every_refresh_rate() {
        for rate in [24.0_f64, 30.0, 48.0, 59.94, 60.0, 75.0, 120.0, 144.0, 240.0] {
            let mut ticker = Ticker::default();
            let start = Instant::now();
            ticker.take_ticks(start);
            let refreshes = (1..(rate * 60.0) as u32).map(|refresh| {
                let jitter = f64::from(refresh * 7 % 5) / 2000.0;
                start + Duration::from_secs_f64(f64::from(refresh) / rate + jitter)
            });
            let end = start + Duration::from_millis(60_005);
            let ticks: u32 = refreshes.chain([end]).map(|now| ticker.take_ticks(now)).sum();
            assert_eq!(ticks, 3600, "at {rate} Hz");
        }
    }

    #[test]
    fn waking_at_each_deadline_gives_one_tick() {
        let mut ticker = Ticker::default();
        ticker.take_ticks(Instant::now());
        for late in 0..1000 {
            let deadline = ticker.next_tick().unwrap();
            assert_eq!(ticker.take_ticks(deadline - Duration::from_micros(1)), 0);
            assert_eq!(ticker.take_ticks(deadline + Duration::from_millis(late % 16)), 1);
        }
    }

    #[test]
    fn a_stall_is_caught_up_only_so_far_and_a_pause_not_at_all() {
        let mut ticker = Ticker::default();
        let start = Instant::now();
        ticker.take_ticks(start);
        let later = start + Duration::from_secs(10);
        assert_eq!([ticker.take_ticks(later), ticker.take_ticks(later)], [MOST_TICKS_AT_ONCE, 0]);
        ticker.stop();
        assert_eq!(ticker.take_ticks(later + Duration::from_secs(10)), 1);
    }
}
