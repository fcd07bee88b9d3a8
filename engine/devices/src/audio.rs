//! `$audio`, sounds and voices.

use sandpit_mixer::{self as mixer, Mixer, Owner, Playing, Tone, VoiceId};
use sandpit_vm::{Class, Cx, ErrorKind, FromValue, Handle, Opaque, Result, Value};
use serde::Deserialize;

use crate::packages::{Caller, Packages};
use crate::{Devices, options};

pub static SOUND: Class = Class::new("sound", "a sound");
pub static VOICE: Class = Class::new("voice", "a voice");

pub struct Sound(mixer::Sound);

impl<'v> FromValue<'v> for Sound {
    const WANTED: &'static str = "a sound from $assets";

    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Sound>> {
        let Some(sound) = value.as_opaque().filter(|opaque| opaque.is(&SOUND)) else { return Ok(None) };
        let directory = Packages::of(cx)?.directory.read();
        Ok(directory.sounds.get(sound.words()[0] as usize).cloned().map(Sound))
    }
}

pub struct Voice(VoiceId);

impl<'v> FromValue<'v> for Voice {
    const WANTED: &'static str = "a voice";

    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Voice>> {
        Ok(value.as_opaque().filter(|opaque| opaque.is(&VOICE)).map(|voice| Voice(VoiceId(voice.words()[0]))))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PlayOptions {
    volume: Option<f32>,
    pitch: Option<f32>,
    pan: f32,
    r#loop: Option<bool>,
    loop_start: Option<f32>,
    fade: f32,
}

impl PlayOptions {
    fn playing(self, usually_looped: bool) -> Playing {
        let PlayOptions { volume, pitch, pan, r#loop, loop_start, fade } = self;
        let looped = r#loop.unwrap_or(usually_looped);
        Playing { volume: volume.unwrap_or(1.0), pitch: pitch.unwrap_or(1.0), pan, looped, loop_start, fade }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct VoiceChanges {
    volume: Option<f32>,
    pitch: Option<f32>,
    pan: Option<f32>,
    fade: f32,
}

fn mixer<'c>(cx: &'c mut Cx) -> Result<&'c mut Mixer> {
    Ok(&mut cx.host::<Devices>()?.mixer)
}

fn start<'v>(cx: &mut Cx<'v>, this: Handle, begin: impl FnOnce(&mut Mixer, Owner) -> VoiceId) -> Result<Value<'v>> {
    let owner = Owner(Caller::of(cx, this)?.realm);
    let VoiceId(id) = begin(mixer(cx)?, owner);
    Ok(Opaque::new(cx, &VOICE, [id, 0], Value::NULL).into())
}

pub fn play<'v>(cx: &mut Cx<'v>, this: Handle, Sound(sound): Sound, options: Option<Value<'v>>) -> Result<Value<'v>> {
    let how = options::read::<PlayOptions>(cx, "$audio.play", options)?.playing(false);
    start(cx, this, |mixer, owner| mixer.play(&sound, owner, how))
}

pub fn music<'v>(cx: &mut Cx<'v>, this: Handle, track: Option<Sound>, options: Option<Value<'v>>) -> Result<Value<'v>> {
    let how = options::read::<PlayOptions>(cx, "$audio.music", options)?.playing(true);
    let Some(Sound(track)) = track else {
        mixer(cx)?.stop_music(how.fade);
        return Ok(Value::NULL);
    };
    start(cx, this, |mixer, owner| mixer.play_music(&track, owner, how))
}

pub fn tone<'v>(cx: &mut Cx<'v>, this: Handle, tone: Option<Value<'v>>) -> Result<Value<'v>> {
    let tone: Tone = options::read(cx, "$audio.tone", tone)?;
    let sound = mixer::Sound::of_tone(&tone);
    let sound = sound.map_err(|cause| cx.raise(ErrorKind::Range, format!("$audio.tone cannot play this: {cause}")))?;
    start(cx, this, |mixer, owner| mixer.play(&sound, owner, Playing::default()))
}

pub fn stop_all(cx: &mut Cx, this: Handle, fade: Option<f64>) -> Result<()> {
    let owner = Owner(Caller::of(cx, this)?.realm);
    mixer(cx)?.stop_sounds(owner, fade.unwrap_or_default() as f32);
    Ok(())
}

pub fn seconds(_: &mut Cx, Sound(sound): Sound) -> Result<f64> {
    Ok(sound.seconds())
}

pub fn stop(cx: &mut Cx, Voice(id): Voice, fade: Option<f64>) -> Result<()> {
    if let Some(voice) = mixer(cx)?.voice(id) {
        voice.stop(fade.unwrap_or_default() as f32);
    }
    Ok(())
}

pub fn set<'v>(cx: &mut Cx<'v>, Voice(id): Voice, changes: Value<'v>) -> Result<()> {
    let VoiceChanges { volume, pitch, pan, fade } = options::read(cx, "voice.set", Some(changes))?;
    let Some(voice) = mixer(cx)?.voice(id) else { return Ok(()) };
    if let Some(volume) = volume {
        voice.set_volume(volume, fade);
    }
    if let Some(pitch) = pitch {
        voice.set_pitch(pitch);
    }
    if let Some(pan) = pan {
        voice.set_pan(pan);
    }
    Ok(())
}

pub fn playing(cx: &mut Cx, Voice(id): Voice) -> Result<bool> {
    Ok(mixer(cx)?.voice(id).is_some())
}
