//! Downloads through the console's own HTTP client.

use crate::failure::{Context, Result, fail};
use crate::mounts::Download;
use std::time::Duration;
use ureq::http::Request;

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(2 * 60 * 60);

/// `None` if the host has no such file.
pub fn get(address: &str) -> Result<Option<Download<'static>>> {
    let request = Request::get(address).body(()).cannot("download", address)?;
    let response = sandpit_http::send(request, |settings| {
        settings
            .https_only(address.starts_with("https:"))
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE))
            // The limit on a body alone would start again at each redirect.
            .timeout_global(Some(LONGEST_DOWNLOAD))
    });
    let (head, body) = response.cannot("download", address)?.into_parts();
    match head.status.as_u16() {
        200 | 203 => {
            let label = address.to_owned();
            let size = body.content_length();
            Ok(Some(Download { label, size, reader: Box::new(body.into_reader()) }))
        }
        // Storage buckets answer 403 for a file that they do not have.
        403 | 404 | 410 => Ok(None),
        _ => fail!("cannot download {address}: the host answers {}", head.status),
    }
}
