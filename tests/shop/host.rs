//! A web host on the loopback address, which counts what it is asked for.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Host {
    pub address: String,
    requests: Arc<AtomicUsize>,
}

impl Host {
    pub fn serving(folder: PathBuf) -> Self {
        Self::start(move |path| {
            let (status, body) =
                std::fs::read(folder.join(&path[1..])).map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            [format!("{status}\r\nContent-Length: {}\r\n\r\n", body.len()).into_bytes(), body].concat()
        })
    }

    /// Gives the same answer to everything, written from its status on.
    pub fn answering(answer: &'static str) -> Self {
        Self::start(move |_| answer.into())
    }

    fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = host.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<String> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                requests.fetch_add(1, Ordering::SeqCst);
                let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/").replace("%20", " ");
                // A console that has seen enough may hang up.
                let _ = stream.write_all(&[b"HTTP/1.0 ", &answer(&path)[..]].concat());
            }
        });
        host
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}
