//! `$input`: what a game reads of the frame's input.

use std::sync::Arc;

use sandpit_report::did_you_mean;
use sandpit_vm::{Cx, ErrorKind, Handle, IntoValue, Raised, Record, Result, Text, Value};

use super::bindings::{self, is_pad};
use super::typing::Typing;
use super::{Action, Actions, Axis, Input, MenuEntry, Rumble, SEATS, Seat};
use crate::Devices;

/// A held action repeats after this many frames, and then at this interval.
const REPEAT_DELAY: u32 = 15;
const REPEAT_INTERVAL: u32 = 4;

const LONGEST_RUMBLE_SECONDS: f64 = 5.0;

#[derive(Clone)]
pub struct Controls {
    actions: Arc<Actions>,
    pub(super) typing: Typing,
    pub(super) input: Input,
    /// For each action that is held, the frames since it was pressed.
    held_for: [[u32; Actions::LIMIT]; SEATS],
    rumbles: [Option<Rumble>; SEATS],
    /// The game's entries, then each mod's.
    pub(crate) menu: Vec<MenuEntry>,
    /// Whether this frame has asked for the pause menu.
    pub(crate) wants_pause: bool,
}

/// As a state file holds them.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct PortableControls {
    language: String,
    input: Input,
    held_for: Vec<u32>,
    menu: Vec<MenuEntry>,
}

impl Controls {
    pub fn to_portable(&self) -> PortableControls {
        PortableControls {
            language: self.typing.language.clone(),
            input: self.input.held_on(),
            held_for: self.held_for.as_flattened().to_vec(),
            menu: self.menu.clone(),
        }
    }

    pub fn take_up(&mut self, portable: &PortableControls) {
        self.typing.language.clone_from(&portable.language);
        self.input.clone_from(&portable.input);
        self.held_for.as_flattened_mut().iter_mut().zip(&portable.held_for).for_each(|(own, frames)| *own = *frames);
        self.menu.clone_from(&portable.menu);
    }

    pub fn new(actions: Actions) -> Controls {
        let held_for = [[0; Actions::LIMIT]; SEATS];
        Controls {
            actions: Arc::new(actions),
            typing: Typing::default(),
            input: Input::default(),
            held_for,
            rumbles: [None; SEATS],
            menu: Vec::new(),
            wants_pause: false,
        }
    }

    pub fn actions(&self) -> &Actions {
        &self.actions
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn begin_tick(&mut self, input: &Input) {
        self.typing.begin_tick();
        for (seat, held_for) in input.seats.iter().zip(&mut self.held_for) {
            for action in seat.held.iter() {
                let frames = &mut held_for[action.index()];
                *frames = if seat.pressed.contains(action) { 0 } else { frames.wrapping_add(1) };
            }
        }
        self.input.clone_from(input);
        self.wants_pause = false;
    }

    pub fn take_rumbles(&mut self) -> Vec<Rumble> {
        self.rumbles.iter_mut().filter_map(Option::take).collect()
    }
}

impl Seat {
    /// A tap that came and went between two frames is held for one.
    fn is_down(&self, action: Action) -> bool {
        self.held.contains(action) || self.pressed.contains(action)
    }
}

pub(super) fn controls<'c>(cx: &'c mut Cx) -> Result<&'c mut Controls> {
    Ok(&mut cx.host::<Devices>()?.controls)
}

fn seat_of(cx: &mut Cx, player: Option<i64>) -> Result<usize> {
    let player = player.unwrap_or_default();
    let seat = usize::try_from(player).ok().filter(|&seat| seat < SEATS);
    seat.ok_or_else(|| {
        cx.raise(ErrorKind::Range, format!("players are numbered from 0 to {}, not {player}", SEATS - 1))
    })
}

#[cold]
fn unknown(cx: &mut Cx, what: &str, name: &str, known: &[&str]) -> Raised {
    let raised = cx.raise(ErrorKind::Range, format!("there is no {what} named `{name:.64}`"));
    cx.with_help(raised, did_you_mean(name, known.iter().copied()).unwrap_or(format!("there are {}", known.join(", "))))
}

#[inline]
fn action_named(cx: &mut Cx, name: Text) -> Result<Action> {
    let actions = &controls(cx)?.actions;
    if let Some(action) = actions.find(name.as_str()) {
        return Ok(action);
    }
    let actions = actions.clone();
    Err(unknown(cx, "action", name.as_str(), &Vec::from_iter(actions.iter().map(|(_, name)| name))))
}

/// Answers a question about one action, given its seat and how long it has been held.
fn ask(cx: &mut Cx, name: Text, player: Option<i64>, question: impl Fn(&Seat, Action, u32) -> bool) -> Result<bool> {
    let seat = seat_of(cx, player)?;
    let action = action_named(cx, name)?;
    let Controls { input, held_for, .. } = controls(cx)?;
    Ok(question(&input.seats[seat], action, held_for[seat][action.index()]))
}

pub fn held(cx: &mut Cx, _: Handle, action: Text, player: Option<i64>) -> Result<bool> {
    ask(cx, action, player, |seat, action, _| seat.is_down(action))
}

pub fn pressed(cx: &mut Cx, _: Handle, action: Text, player: Option<i64>) -> Result<bool> {
    ask(cx, action, player, |seat, action, _| seat.pressed.contains(action))
}

pub fn released(cx: &mut Cx, _: Handle, action: Text, player: Option<i64>) -> Result<bool> {
    ask(cx, action, player, |seat, action, _| seat.released.contains(action))
}

pub fn repeated(cx: &mut Cx, _: Handle, action: Text, player: Option<i64>) -> Result<bool> {
    ask(cx, action, player, |seat, action, frames| {
        let is_due = frames.checked_sub(REPEAT_DELAY).is_some_and(|since| since % REPEAT_INTERVAL == 0);
        seat.pressed.contains(action) || (seat.held.contains(action) && is_due)
    })
}

pub fn axis(cx: &mut Cx, _: Handle, name: Text, player: Option<i64>) -> Result<f64> {
    let Some(axis) = Axis::ALL.into_iter().find(|axis| axis.name() == name.as_str()) else {
        return Err(unknown(cx, "axis", name.as_str(), &Axis::ALL.map(Axis::name)));
    };
    let seat = seat_of(cx, player)?;
    let seat = &controls(cx)?.input.seats[seat];
    let between = |less, more| f64::from(i8::from(seat.is_down(more)) - i8::from(seat.is_down(less)));
    Ok(match (axis, seat.axes[axis as usize]) {
        (Axis::X, 0) => between(Action::LEFT, Action::RIGHT),
        (Axis::Y, 0) => between(Action::UP, Action::DOWN),
        (_, tilt) => (f64::from(tilt) / f64::from(i16::MAX)).max(-1.0),
    })
}

pub fn mouse<'v>(cx: &mut Cx<'v>, _: Handle) -> Result<Record<'v>> {
    let Input { mouse, seats: [seat, ..], .. } = controls(cx)?.input;
    let fields = [
        ("x", mouse.x.into()),
        ("y", mouse.y.into()),
        ("left", seat.is_down(Action::MOUSE_LEFT).into()),
        ("right", seat.is_down(Action::MOUSE_RIGHT).into()),
        ("middle", seat.is_down(Action::MOUSE_MIDDLE).into()),
        ("wheel", mouse.wheel.into()),
    ];
    Record::of(cx, &fields)
}

pub fn rumble(cx: &mut Cx, _: Handle, strength: Option<f64>, seconds: Option<f64>, player: Option<i64>) -> Result<()> {
    let seat = seat_of(cx, player)?;
    let strength = strength.unwrap_or(1.0).clamp(0.0, 1.0) as f32;
    let seconds = seconds.unwrap_or(0.2).clamp(0.0, LONGEST_RUMBLE_SECONDS) as f32;
    controls(cx)?.rumbles[seat] = Some(Rumble { seat, strength, seconds });
    Ok(())
}

pub fn has_pad(cx: &mut Cx, _: Handle, player: Option<i64>) -> Result<bool> {
    let seat = seat_of(cx, player)?;
    Ok(controls(cx)?.input.seats[seat].has_pad)
}

impl Input {
    fn is_on_touch(&self, seat: usize) -> bool {
        self.rig.makes[seat] == super::Make::Touch
    }

    fn is_on_pad(&self, seat: usize) -> bool {
        self.seats[seat].has_pad && !self.rig.prefers_keys[seat]
    }
}

pub fn device<'v>(cx: &mut Cx<'v>, _: Handle, player: Option<i64>) -> Result<Text<'v>> {
    let seat = seat_of(cx, player)?;
    let device = match &controls(cx)?.input {
        input if input.is_on_touch(seat) => "touch",
        input if input.is_on_pad(seat) => "pad",
        _ => "keyboard",
    };
    Text::new(cx, device)
}

pub fn prompt<'v>(cx: &mut Cx<'v>, _: Handle, name: Text, player: Option<i64>) -> Result<Value<'v>> {
    let seat = seat_of(cx, player)?;
    let action = action_named(cx, name)?;
    let Controls { actions, input, .. } = controls(cx)?;
    if input.is_on_touch(seat) {
        let label = if name.as_str() == "mouse_left" { "tap" } else { name.as_str() };
        return bindings::prompt(label, super::Make::Touch).into_value(cx);
    }
    if action.is_mouse_button() {
        let button = name.as_str().trim_start_matches("mouse_");
        return format!("{} click", bindings::prompt(button, input.rig.makes[seat])).into_value(cx);
    }
    let remap = input.rig.remaps.iter().find(|remap| remap.seat == seat && remap.action == name.as_str());
    let bound = remap.map_or(actions.controls(action, seat), |remap| &remap.controls);
    let control = bound.iter().find(|control| is_pad(control) == input.is_on_pad(seat)).or(bound.first());
    let shown = control.map(|it| bindings::prompt(it, input.rig.makes[seat]));
    let searched = bound.len() + input.rig.remaps.len();
    cx.charge(searched)?;
    shown.into_value(cx)
}
