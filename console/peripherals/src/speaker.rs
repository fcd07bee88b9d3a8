//! Keeps a stream open on the default sound device, whichever that is just now.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize};
use rtrb::Producer;
use sandpit_mixer::SoundFrame;

use crate::stream::{self, Drain, Stereo};

/// How often the device is checked for having stopped being the default.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// How long to wait before trying a missing device again, or one that failed within this time of being opened.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// Each callback is asked for this share of a second.
const CALLBACKS_A_SECOND: u32 = 150;

/// Plays the frames given to it. No call waits: a thread of its own opens the device, and opens it again.
pub struct Speaker {
    queue: Option<Producer<Stereo>>,
    opened: Receiver<Result<Producer<Stereo>, cpal::Error>>,
    volume: f32,
    /// The volume that the last frame ended at. It slides to `volume`, as a step would click.
    gain: f32,
    notice: Option<String>,
    /// Dropping this ends the thread.
    _alive: Sender<()>,
}

impl Speaker {
    pub fn new() -> Speaker {
        let (report, opened) = mpsc::channel();
        let (alive, speaker_dropped) = mpsc::channel();
        thread::spawn(move || keep_open(&report, &speaker_dropped));
        Speaker { queue: None, opened, volume: 1.0, gain: 1.0, notice: None, _alive: alive }
    }

    /// Queues one frame's sound. While no frames come, as in a pause, the speaker fades to silence.
    pub fn play(&mut self, frame: &SoundFrame) {
        for opened in self.opened.try_iter() {
            self.notice = opened.as_ref().err().map(|error| format!("playing without sound: {error}"));
            self.queue = opened.ok();
        }
        let Some(queue) = &mut self.queue else { return };
        let Ok(room) = queue.write_chunk_uninit(frame.len()) else { return };
        let slide = (self.volume - self.gain) / frame.len() as f32;
        room.fill_from_iter(frame.iter().zip(0u16..).map(|(sample, index)| {
            sample.map(|side| f32::from(side) / 32768.0 * (self.gain + slide * f32::from(index)))
        }));
        self.gain = self.volume;
    }

    /// The player's own volume, from 0 to 1.
    pub fn set_volume(&mut self, volume: f32) {
        self.volume = volume.clamp(0.0, 1.0);
    }

    /// Says, once for each time it happens, that there is no device to play on.
    pub fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }
}

impl Default for Speaker {
    fn default() -> Speaker {
        Speaker::new()
    }
}

fn keep_open(report: &Sender<Result<Producer<Stereo>, cpal::Error>>, speaker_dropped: &Receiver<()>) {
    let wait = |time| speaker_dropped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    let host = cpal::default_host();
    let default_id = || host.default_output_device().and_then(|device| device.id().ok());
    let mut failure_reported = false;
    loop {
        // ALSA would print eight lines for each try. This gathers them instead, and drops those of the last try.
        #[cfg(target_os = "linux")]
        let _complaints = alsa::Output::local_error_handler();
        let failed = Arc::new(AtomicBool::new(false));
        let id = default_id();
        let pause = match open(&host, &failed) {
            Ok((_stream, queue)) => {
                failure_reported = false;
                let _ = report.send(Ok(queue));
                let opened = Instant::now();
                while !failed.load(Ordering::Relaxed) && default_id() == id {
                    thread::park_timeout(CHECK_INTERVAL);
                    if speaker_dropped.try_recv() == Err(TryRecvError::Disconnected) {
                        return;
                    }
                }
                if opened.elapsed() < RETRY_INTERVAL { RETRY_INTERVAL } else { CHECK_INTERVAL }
            }
            Err(error) => {
                if !std::mem::replace(&mut failure_reported, true) {
                    let _ = report.send(Err(error));
                }
                RETRY_INTERVAL
            }
        };
        if !wait(pause) {
            return;
        }
    }
}

fn open(host: &cpal::Host, failed: &Arc<AtomicBool>) -> Result<(cpal::Stream, Producer<Stereo>), cpal::Error> {
    let device = host.default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let supported = device.default_output_config()?;
    let build = match supported.sample_format() {
        SampleFormat::F32 => build::<f32>,
        SampleFormat::F64 => build::<f64>,
        SampleFormat::I8 => build::<i8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::I64 => build::<i64>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        SampleFormat::U24 => build::<cpal::U24>,
        SampleFormat::U32 => build::<u32>,
        SampleFormat::U64 => build::<u64>,
        _ => return Err(ErrorKind::UnsupportedConfig.into()),
    };
    let start = |buffer_size| {
        let config = StreamConfig { buffer_size, ..supported.config() };
        let (queue, drain) = stream::queue(config.sample_rate);
        let stream = build(&device, config, drain, failed.clone())?;
        stream.play()?;
        Ok((stream, queue))
    };
    match *supported.buffer_size() {
        // A device's own choice of buffer can be as long as 100 ms, so it is the second choice.
        SupportedBufferSize::Range { min, max } => {
            let short = (supported.sample_rate() / CALLBACKS_A_SECOND).max(min).min(max);
            start(BufferSize::Fixed(short)).or_else(|_: cpal::Error| start(BufferSize::Default))
        }
        SupportedBufferSize::Unknown => start(BufferSize::Default),
    }
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut drain: Drain,
    failed: Arc<AtomicBool>,
) -> Result<cpal::Stream, cpal::Error> {
    let channels = usize::from(config.channels.max(1));
    let fill = move |output: &mut [T], _: &cpal::OutputCallbackInfo| {
        let samples = drain.pull(output.len() / channels);
        for (speakers, [left, right]) in output.chunks_exact_mut(channels).zip(samples) {
            let sides = if channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
            speakers.fill(T::EQUILIBRIUM);
            for (speaker, side) in speakers.iter_mut().zip(sides) {
                *speaker = T::from_sample(side.clamp(-1.0, 1.0 - f32::EPSILON));
            }
        }
    };
    // ALSA's thread spins on most errors until its stream is dropped, so the stream's keeper is woken at once.
    let keeper = thread::current();
    let note_failure = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            failed.store(true, Ordering::Relaxed);
            keeper.unpark();
        }
    };
    // With no time limit, ALSA's thread would wait for ever on a card that goes without a word.
    device.build_output_stream(config, fill, note_failure, Some(RETRY_INTERVAL))
}
