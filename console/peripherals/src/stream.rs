//! Carries the game's samples to the sound card's callback, at the card's rate and with a bounded delay.
//!
//! The game and the card keep different clocks. [`Drain`] reads a little faster or slower to hold the queue at its
//! target, and fades where it has to skip or wait, so that nothing clicks. It neither allocates nor locks.

use rtrb::{Consumer, Producer, RingBuffer};
use sandpit_mixer::{FRAME_SAMPLES, SAMPLE_RATE};

pub type Stereo = [f32; 2];

/// Samples kept queued beyond what is about to be played, to ride out a late frame: 10 ms.
const CUSHION: usize = 480;

/// A queue longer than its target by this much is cut short at once.
const SLACK: usize = FRAME_SAMPLES;

/// The greatest change of speed, which is too small to hear as pitch.
const MOST_DRIFT: f64 = 0.004;

/// What is left of a jump in the signal after each sample. It is gone in about 5 ms.
const JUMP_DECAY: f32 = 0.98;

pub fn queue(device_rate: u32) -> (Producer<Stereo>, Drain) {
    let (producer, queued) = RingBuffer::new(16 * FRAME_SAMPLES);
    let drain = Drain {
        queued,
        step: f64::from(SAMPLE_RATE) / f64::from(device_rate),
        window: [[0.0; 2]; 4],
        position: 0.0,
        surplus: 0.0,
        waiting: true,
        last: [0.0; 2],
        jump: [0.0; 2],
    };
    (producer, drain)
}

/// The callback's end of the queue.
pub struct Drain {
    queued: Consumer<Stereo>,
    /// Game samples for each device sample.
    step: f64,
    /// The samples round the point being played, which lies `position` past the second.
    window: [Stereo; 4],
    position: f64,
    /// A running mean of how far the queue is over its target.
    surplus: f64,
    /// The queue ran dry, and is filling to its target again.
    waiting: bool,
    last: Stereo,
    jump: Stereo,
}

impl Drain {
    /// Gives `count` samples at the device's rate.
    pub fn pull(&mut self, count: usize) -> impl Iterator<Item = Stereo> {
        // Samples arrive a frame at a time, so the queue swings between `least` and a frame more.
        let least = (count as f64 * self.step) as usize + CUSHION;
        let level = self.queued.slots();
        let overfull = level > least + FRAME_SAMPLES + SLACK;
        if overfull || (self.waiting && level >= least + FRAME_SAMPLES / 2) {
            self.resume(level - (least + FRAME_SAMPLES / 2));
        }
        if !self.waiting {
            let surplus = self.queued.slots() as f64 - (least + FRAME_SAMPLES / 2) as f64;
            self.surplus += (surplus - self.surplus) * 0.02;
        }
        let drift = (self.surplus / FRAME_SAMPLES as f64 * 2.0).clamp(-1.0, 1.0) * MOST_DRIFT;
        let step = self.step * (1.0 + drift);
        (0..count).map(move |_| self.next(step))
    }

    /// Goes on from a new place in the queue. Only an overfull queue loses samples; a start is played whole.
    fn resume(&mut self, excess: usize) {
        if excess > FRAME_SAMPLES
            && let Ok(skipped) = self.queued.read_chunk(excess)
        {
            skipped.commit_all();
        }
        let first = self.queued.peek().copied().unwrap_or_default();
        self.join(first);
        self.waiting = false;
        self.surplus = 0.0;
    }

    /// Switches to a signal that is now at `level`, hiding the step under an offset that dies away.
    fn join(&mut self, level: Stereo) {
        self.window = [level; 4];
        self.jump = [self.last[0] - level[0], self.last[1] - level[1]];
    }

    fn next(&mut self, step: f64) -> Stereo {
        self.position += step;
        while self.position >= 1.0 {
            self.position -= 1.0;
            if self.waiting {
                continue;
            }
            if let Ok(sample) = self.queued.pop() {
                self.window = [self.window[1], self.window[2], self.window[3], sample];
            } else {
                self.waiting = true;
                self.join([0.0; 2]);
            }
        }
        self.last = [0, 1].map(|side| {
            // Flushed to zero before it becomes a denormal, which is slow.
            self.jump[side] = if self.jump[side].abs() < 1e-6 { 0.0 } else { self.jump[side] * JUMP_DECAY };
            catmull_rom(self.window.map(|sample| sample[side]), self.position as f32) + self.jump[side]
        });
        self.last
    }
}

fn catmull_rom([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Heard {
        samples: Vec<f32>,
        /// The longest that a frame's first sample waited in the queue, in seconds.
        longest_wait: f64,
    }

    /// Plays a 100 Hz sine for 20 seconds on a card whose clock runs `skew` times too fast.
    fn listen(device_rate: u32, skew: f64, is_frame_on_time: impl Fn(usize) -> bool) -> Heard {
        let (mut producer, mut drain) = queue(device_rate);
        let callback = device_rate as usize / 200;
        let mut heard = Heard { samples: Vec::new(), longest_wait: 0.0 };
        let mut made = 0;
        for frame in (0..1200).filter(|&frame| is_frame_on_time(frame)) {
            while (heard.samples.len() as f64) < frame as f64 / 60.0 * f64::from(device_rate) * skew {
                heard.samples.extend(drain.pull(callback).map(|[left, _]| left));
            }
            heard.longest_wait = heard.longest_wait.max(drain.queued.slots() as f64 / f64::from(SAMPLE_RATE));
            while made < (frame + 1) * FRAME_SAMPLES {
                let _ = producer.push([(made as f32 % 480.0 / 480.0 * std::f32::consts::TAU).sin(); 2]);
                made += 1;
            }
        }
        heard
    }

    fn steepest(samples: &[f32]) -> f32 {
        samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
    }

    #[test]
    fn any_rate_and_a_drifting_clock_keep_the_pitch_and_a_short_delay() {
        for rate in [22_050, 44_100, 96_000] {
            for skew in [0.998, 1.002] {
                let heard = listen(rate, skew, |_| true);
                let cycles = heard.samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
                assert!(cycles.abs_diff(1997) < 4, "{cycles} cycles at {rate} Hz");
                assert!(heard.longest_wait < 0.025, "{} s at {rate} Hz", heard.longest_wait);
                assert!(steepest(&heard.samples[rate as usize..]) < 640.0 / rate as f32, "a click at {rate} Hz");
            }
        }
    }

    #[test]
    fn a_stalled_game_neither_clicks_nor_leaves_a_delay() {
        let heard = listen(48_000, 1.0, |frame| frame % 97 > 7);
        assert!(steepest(&heard.samples) < 0.06, "{}", steepest(&heard.samples));
        assert!(heard.longest_wait < 0.04, "{}", heard.longest_wait);
    }
}
