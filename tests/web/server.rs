//! A static host on loopback, for the site and for a test's own files.

use sandpit_test_support::repository;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// The site is at `/`, and the test's folder at `/files/`.
pub struct Server {
    pub port: u16,
    pub is_down: AtomicBool,
    asked: Mutex<Vec<String>>,
    folder: PathBuf,
}

impl Server {
    pub fn start(folder: &Path) -> Arc<Server> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Arc::new(Server { port, is_down: false.into(), asked: Mutex::default(), folder: folder.into() });
        let serving = server.clone();
        // A browser opens connections before it needs them, so none may hold up another.
        std::thread::spawn(move || {
            std::thread::scope(|scope| {
                listener.incoming().flatten().for_each(|it| drop(scope.spawn(|| serving.answer(it))))
            });
        });
        server
    }

    pub fn address(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    pub fn was_asked_for(&self, part: &str) -> bool {
        self.asked.lock().unwrap().iter().any(|path| path.contains(part))
    }

    fn answer(&self, mut stream: TcpStream) {
        let request: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let path = request.first().and_then(|line| line.split(' ').nth(1));
        let Some(path) = path.filter(|_| !self.is_down.load(Ordering::Relaxed)) else { return };
        self.asked.lock().unwrap().push(path.into());
        let file = match path.strip_prefix("/files/") {
            Some(own) => self.folder.join(own),
            None => repository("target/web/site").join(if path == "/" { "index.html" } else { &path[1..] }),
        };
        let kind = match file.extension().and_then(|it| it.to_str()) {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            _ => "application/octet-stream",
        };
        let (status, body) = std::fs::read(file).map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
        let head = format!("HTTP/1.0 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len());
        _ = stream.write_all(&[head.as_bytes(), &body].concat());
    }
}
