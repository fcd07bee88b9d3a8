//! Downloads through the page that the console runs in.

use crate::failure::{Result, fail};
use crate::mounts::Download;
use std::io::ErrorKind;

/// `None` if the host has no such file.
pub fn get(address: &str) -> Result<Option<Download<'static>>> {
    match sandpit_page::fetch(address) {
        Ok(file) => {
            let size = file.metadata().ok().map(|found| found.len());
            Ok(Some(Download { label: address.to_owned(), size, reader: Box::new(file) }))
        }
        Err(error) => match error.kind() {
            ErrorKind::NotFound => Ok(None),
            ErrorKind::WouldBlock => fail!("{address} is still on its way"; "try again in a moment"),
            ErrorKind::FileTooLarge => fail!("cannot download {address}: it is too large for a browser"),
            // A browser does not tell a page which it was.
            _ => fail!(
                "cannot download {address}: the host does not answer, or does not let other sites' pages read it";
                "download the file yourself, and drop it on this page"
            ),
        },
    }
}
