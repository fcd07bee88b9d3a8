//! The ways in which Tiled writes a layer's cells.

use crate::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use serde::Deserialize;
use serde_json::Value;
use std::io::Read;

/// Each as the file names it, or empty.
#[derive(Clone, Copy)]
pub struct Packing<'a> {
    pub encoding: &'a str,
    pub compression: &'a str,
}

impl Packing<'_> {
    pub fn is_base64(self) -> bool {
        self.encoding == "base64"
    }

    /// The size must already have been checked against a limit.
    pub fn read(self, data: &Value, [width, height]: [u32; 2]) -> Result<Vec<u32>> {
        let count = width as usize * height as usize;
        let cells: Vec<u32> = match data {
            Value::String(text) if self.is_base64() => self.unpack(text, count * 4)?,
            Value::String(text) => {
                let numbers = text.split(',').map(str::trim).filter(|number| !number.is_empty());
                let tile = |number: &str| number.parse().map_err(|_| format!("{number:.20} is not a tile's number"));
                numbers.map(tile).collect::<Result<_>>()?
            }
            numbers => Vec::deserialize(numbers).map_err(|error| error.to_string())?,
        };
        if cells.len() == count { Ok(cells) } else { Err(format!("its tiles do not make up {width}x{height}")) }
    }

    fn unpack(self, text: &str, length: usize) -> Result<Vec<u32>> {
        let unreadable = |error: &dyn std::fmt::Display| format!("its tiles cannot be unpacked: {error}");
        let text: String = text.split_whitespace().collect();
        let packed = BASE64_STANDARD.decode(text).map_err(|error| unreadable(&error))?;
        let decoder: Box<dyn Read> = match self.compression {
            "" => Box::new(&packed[..]),
            "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
            "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|it| unreadable(&it))?),
            other => return Err(unreadable(&format_args!("{other} is not a known compression"))),
        };
        let mut bytes = Vec::new();
        decoder.take(length as u64 + 4).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// Base64, or else numbers between commas with a line for each row.
    pub fn write(self, cells: &[u32], width: usize) -> String {
        if !self.is_base64() {
            let mut text = String::new();
            for (index, &cell) in cells.iter().enumerate() {
                if index > 0 {
                    text.push_str(if index % width == 0 { ",\n" } else { "," });
                }
                text.push_str(itoa::Buffer::new().format(cell));
            }
            return text;
        }
        let bytes: Vec<u8> = cells.iter().flat_map(|cell| cell.to_le_bytes()).collect();
        let mut packed = Vec::new();
        // Reading from memory cannot fail.
        match self.compression {
            "zlib" => _ = flate2::bufread::ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed),
            "gzip" => _ = flate2::bufread::GzEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed),
            "zstd" => ruzstd::encoding::compress(&bytes[..], &mut packed, ruzstd::encoding::CompressionLevel::Fastest),
            _ => packed = bytes,
        }
        BASE64_STANDARD.encode(packed)
    }
}
