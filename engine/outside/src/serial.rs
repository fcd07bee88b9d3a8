//! `$device`: serial ports. No call waits: reading takes what has arrived, and a thread does the writing.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sandpit_actors::{Datum, Request, reading, service};
use sandpit_kernel::{Kernel, Kind, Mark, Rights};
use sandpit_vm::{Cx, Handle, Result, Text, Value};
use serialport::SerialPort;

use crate::Outside;
use crate::failure::{Failure, Outcome, blob_or_text, or_disrupt};
use crate::lane::Lane;
use crate::options::Given;
use crate::paths::absolute;
use crate::place::Admitted;

const MAX_PORTS: usize = 64;
const DEFAULT_BAUD: f64 = 9600.0;
/// A port that takes nothing for this long has failed.
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);
/// A port that says it is ready takes this much without blocking.
const WRITE_CHUNK: usize = 64;

#[derive(Default)]
pub(crate) struct Ports {
    open: BTreeMap<i64, Port>,
    opened: i64,
}

struct Port {
    /// The handle that opened it. The port is closed some time after that has ended.
    handle: Handle,
    reader: Box<dyn SerialPort>,
    /// The start of a character whose other bytes have not arrived.
    unfinished: Vec<u8>,
    writer: Arc<Mutex<Box<dyn SerialPort>>>,
    write_error: Arc<Mutex<Option<io::Error>>>,
    lane: Arc<Lane>,
}

impl Ports {
    fn add(
        &mut self,
        kernel: &Kernel,
        handle: Handle,
        connect: impl FnOnce() -> Outcome<Box<dyn SerialPort>>,
    ) -> Outcome {
        self.open.retain(|_, port| kernel.invoke(port.handle, Kind::Device, Rights::NONE, Mark::CLEAN).is_ok());
        if self.open.len() >= MAX_PORTS {
            return Err(Failure::new("range", format!("at most {MAX_PORTS} serial ports can be open")));
        }
        let reader = connect()?;
        let writer = Arc::new(Mutex::new(reader.try_clone().map_err(Failure::io)?));
        let port =
            Port { handle, reader, unfinished: Vec::new(), writer, write_error: Arc::default(), lane: Lane::new(1) };
        self.opened += 1;
        self.open.insert(self.opened, port);
        Ok(Datum::Number(self.opened as f64))
    }

    fn get(&mut self, number: i64) -> Outcome<&mut Port> {
        self.open.get_mut(&number).ok_or_else(|| Failure::io("this serial port is closed"))
    }
}

impl Port {
    fn take_arrived(&mut self, as_blob: bool) -> io::Result<Datum> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        let waiting = self.reader.bytes_to_read()?;
        (&mut self.reader).take(waiting.into()).read_to_end(&mut bytes)?;
        let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if !as_blob && str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.unfinished = bytes.split_off(bytes.len() - tail.len());
        }
        Ok(blob_or_text(bytes, as_blob))
    }
}

/// The device is opened beneath its scope, and the port is then opened on that same file.
#[cfg(unix)]
fn connect(device: &Admitted, baud: u32, home: &Path) -> Outcome<Box<dyn SerialPort>> {
    use cap_std::fs::{FileTypeExt, OpenOptions, OpenOptionsExt};
    use std::os::fd::AsRawFd;

    let place = device.open(crate::place::Purpose::Read, home)?;
    let attempt = || {
        if !place.folder.metadata(&place.rest)?.file_type().is_char_device() {
            return Err(io::Error::other("this is not a serial port"));
        }
        let mut options = OpenOptions::new();
        options.read(true).write(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
        let file = place.folder.open_with(&place.rest, &options)?;
        Ok(serialport::new(format!("/dev/fd/{}", file.as_raw_fd()), baud).timeout(WRITE_TIMEOUT).open()?)
    };
    attempt().map_err(|error| device.failed(error))
}

/// A port's name, such as `\\.\COM3`, is in no folder and goes through no link.
#[cfg(not(unix))]
fn connect(device: &Admitted, baud: u32, _: &Path) -> Outcome<Box<dyn SerialPort>> {
    let port = serialport::new(device.path.to_string_lossy(), baud).timeout(WRITE_TIMEOUT).open();
    port.map_err(|error| device.failed(error.into()))
}

pub(crate) fn open<'v>(cx: &mut Cx<'v>, handle: Handle, path: Text<'v>, options: Value<'v>) -> Result<Value<'v>> {
    let world = cx.world().clone();
    let permit = world.kernel.invoke(handle, Kind::Device, Rights::USE, cx.mark()).map_err(|it| cx.refuse(&it))?;
    let device = or_disrupt(cx, absolute(path.as_str()).and_then(|path| Admitted::new(permit, "$device", path)))?;
    let options = Given { call: "$device.open", name: "options", value: options }.options(cx, &["baud"])?;
    let baud = options.get("baud").or_none(cx, Given::positive)?.unwrap_or(DEFAULT_BAUD) as u32;
    let outside = service::<Outside>(cx)?;
    let add = || Ok(outside.ports.lock().add(&world.kernel, handle, || connect(&device, baud, &outside.home))?);
    Ok(reading(cx, Kind::Device, Mark::of(Kind::Device), add)?.unwrap_or(0.into()))
}

/// Does something to the open ports, as a reading.
fn with_ports<'v>(
    cx: &mut Cx<'v>,
    handle: Handle,
    act: impl FnOnce(&mut Ports) -> Outcome,
) -> Result<Option<Value<'v>>> {
    cx.invoke(handle, Kind::Device, Rights::USE)?;
    let outside = service::<Outside>(cx)?;
    reading(cx, Kind::Device, Mark::of(Kind::Device), || Ok(act(&mut outside.ports.lock())?))
}

pub(crate) fn read<'v>(cx: &mut Cx<'v>, handle: Handle, port: i64, as_blob: bool) -> Result<Option<Value<'v>>> {
    with_ports(cx, handle, |ports| ports.get(port)?.take_arrived(as_blob).map_err(Failure::io))
}

/// A write that fails does so later, so it is the next one that disrupts.
pub(crate) fn write<'v>(cx: &mut Cx<'v>, handle: Handle, port: i64, data: Value<'v>) -> Result<()> {
    let bytes = Given { call: "write", name: "data", value: data }.bytes(cx)?;
    let (_, request) = Request::begin(cx, None, bytes.len() as u64, true)?;
    let queue = |ports: &mut Ports, request: Request| {
        let port = ports.get(port)?;
        if let Some(error) = port.write_error.lock().take() {
            return Err(Failure::io(error));
        }
        let writer = port.writer.clone();
        let write_error = port.write_error.clone();
        let queued = port.lane.run(move || {
            if let Err(error) = bytes.chunks(WRITE_CHUNK).try_for_each(|chunk| writer.lock().write_all(chunk)) {
                *write_error.lock() = Some(error);
            }
            request.answer(Ok(Datum::Null), Mark::CLEAN);
        });
        queued.map(|()| Datum::Null).map_err(Failure::io)
    };
    with_ports(cx, handle, |ports| request.map_or(Ok(Datum::Null), |request| queue(ports, request))).map(drop)
}

pub(crate) fn close(cx: &mut Cx, handle: Handle, port: i64) -> Result<()> {
    let close = |ports: &mut Ports| {
        ports.open.remove(&port);
        Ok(Datum::Null)
    };
    with_ports(cx, handle, close).map(drop)
}
