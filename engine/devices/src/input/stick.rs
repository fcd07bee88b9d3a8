//! Turns a stick's raw tilt into steady axes and directions.

/// Worn sticks rest as far out as this.
const DEAD_ZONE: f32 = 0.2;

/// Few sticks reach the rim in every direction.
const FULL_TILT: f32 = 0.95;

/// A direction is pressed past the first tilt and released below the second, so that it does not flutter.
const PRESS: f32 = 0.45;
const RELEASE: f32 = 0.35;

/// Cuts a round dead zone out of the middle, and stretches the rest so that the tilt still starts from 0.
pub fn without_dead_zone([x, y]: [f32; 2]) -> [f32; 2] {
    let tilt = x.hypot(y);
    if tilt <= DEAD_ZONE {
        return [0.0; 2];
    }
    let scale = ((tilt - DEAD_ZONE) / (FULL_TILT - DEAD_ZONE)).min(1.0) / tilt;
    [x * scale, y * scale]
}

/// Whether a stick tilted this far in some direction counts as pressing it.
pub fn presses(tilt: f32, was_pressed: bool) -> bool {
    tilt > if was_pressed { RELEASE } else { PRESS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resting_stick_is_still_and_a_full_one_keeps_its_direction() {
        assert_eq!(without_dead_zone([0.12, -0.12]), [0.0, 0.0]);
        assert!(without_dead_zone([0.21, 0.0])[0] < 0.02);
        let [x, y] = without_dead_zone([0.6, -0.8]);
        assert!((x - 0.6).abs() < 1e-6 && (y + 0.8).abs() < 1e-6);
    }

    #[test]
    fn a_tilt_near_the_threshold_keeps_its_state() {
        assert!(presses(0.4, true) && !presses(0.4, false));
    }
}
