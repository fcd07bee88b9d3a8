//! What a `$net.fetch` does, on a thread of its own.

use std::time::Duration;

use sandpit_actors::Datum;
use ureq::AsSendBody;
use ureq::http::Request;

use crate::failure::{Failure, Outcome, blob_or_text, read_at_most};

pub(crate) struct Fetch {
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    pub timeout: Duration,
    pub max_bytes: u64,
    pub as_blob: bool,
}

impl Fetch {
    pub fn run(mut self, room: u64) -> Outcome {
        self.max_bytes = self.max_bytes.min(room);
        let answer = match &self.body {
            Some(body) => self.exchange(body),
            None => self.exchange(()),
        };
        answer.map_err(|error| {
            let kind = if matches!(error, ureq::Error::Timeout(_)) { "timeout" } else { "io" };
            Failure::new(kind, format!("cannot fetch {}: {error}", self.url)).with("url", &self.url)
        })
    }

    fn exchange(&self, body: impl AsSendBody) -> Result<Datum, ureq::Error> {
        let request = Request::builder().method(self.method.as_str()).uri(&self.url);
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = sandpit_http::send(request.body(body)?, |settings| settings.timeout_global(Some(self.timeout)));
        let (head, body) = response?.into_parts();
        let bytes = read_at_most(body.into_reader(), self.max_bytes)?;
        let headers = head.headers.keys().map(|name| {
            let values = head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
            (name.to_string(), Datum::Text(values.collect::<Vec<_>>().join(", ")))
        });
        Ok(Datum::record([
            ("status", Datum::Number(head.status.as_u16().into())),
            ("headers", Datum::Record(headers.collect())),
            ("body", blob_or_text(bytes, self.as_blob)),
        ]))
    }
}
