//! Shakes one pad.

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Ticks};
use gilrs::{GamepadId, Gilrs};

/// Gilrs plays an effect for two of its 50 ms ticks longer than it is asked to.
const OVERRUN_MS: u32 = 100;

/// One effect serves every rumble, because gilrs keeps a slot for each effect that has ever been made.
pub struct Motors(Effect);

impl Motors {
    /// `None` if the pad has none.
    pub fn of(gilrs: &mut Gilrs, pad: GamepadId) -> Option<Motors> {
        let mut builder = EffectBuilder::new();
        let magnitude = u16::MAX;
        for kind in [BaseEffectType::Strong { magnitude }, BaseEffectType::Weak { magnitude }] {
            builder.add_effect(BaseEffect { kind, ..BaseEffect::default() });
        }
        builder.gamepads(&[pad]).finish(gilrs).ok().map(Motors)
    }

    pub fn shake(&self, strength: f32, seconds: f32) {
        let Motors(effect) = self;
        // These fail only if gilrs's thread has gone, and then nothing can be shaken.
        _ = match length(seconds) {
            Some(length) => {
                effect.set_gain(strength).and_then(|()| effect.set_repeat(length)).and_then(|()| effect.play())
            }
            None => effect.stop(),
        };
    }
}

fn length(seconds: f32) -> Option<Repeat> {
    let milliseconds = (seconds * 1000.0).round() as u32;
    (milliseconds > 0).then(|| Repeat::For(Ticks::from_ms(milliseconds.saturating_sub(OVERRUN_MS))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_time_stops_the_pad_and_other_times_allow_for_the_overrun() {
        let asked = |milliseconds| Some(Repeat::For(Ticks::from_ms(milliseconds)));
        assert_eq!([0.0, 0.01, 0.5].map(length), [None, asked(0), asked(400)]);
    }
}
