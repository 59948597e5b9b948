//! An HTTP server on loopback that answers with a function, and notes what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use url::Url;

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub url: Url,
    /// In lower case.
    pub head: String,
    pub body: Value,
}

/// The status with any further header lines, and the body.
pub type Response = (&'static str, String);

pub fn ok(body: impl std::fmt::Display) -> Response {
    ("200 OK", body.to_string())
}

impl Mock {
    /// `respond` is also told how many requests came before.
    pub fn new(respond: impl Fn(&Request, usize) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let request = Request::read(&stream);
                let mut log = log.lock().unwrap();
                let (status, body) = respond(&request, log.len());
                log.push(request);
                let head = format!(
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}",
                    body.len()
                );
                let _ = write!(stream, "{head}\r\n\r\n{body}");
            }
        });
        Self { url, requests }
    }

    /// A server that always gives this body.
    pub fn saying(body: impl std::fmt::Display) -> Self {
        let response = ok(body);
        Self::new(move |_, _| response.clone())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Self {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let url =
            Url::parse(&format!("http://mock.test{}", head.split(' ').nth(1).unwrap())).unwrap();
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        Self { url, head, body: serde_json::from_slice(&body).unwrap_or_default() }
    }

    /// A parameter of the query string; empty if there is none.
    pub fn get(&self, name: &str) -> String {
        self.url
            .query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, it)| it.into())
            .unwrap_or_default()
    }
}
