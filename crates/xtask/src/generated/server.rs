//! Serves a generated site on loopback. It shares the cores with the crawler that it measures, so
//! it does no more than GET needs: a thread to a connection, and one write to a reply.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::site::{Resource, Site};

/// A running server, which stops accepting when dropped.
pub struct Server {
    address: SocketAddr,
    state: Shared,
}

struct State {
    site: Site,
    arrivals: Vec<Instant>,
    stopped: bool,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Server {
    /// Serves `site` on a free port.
    pub fn start(site: Site) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let state =
            Shared(Arc::new(Mutex::new(State { site, arrivals: Vec::new(), stopped: false })));
        let server = Self { address: listener.local_addr()?, state: state.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().stopped) {
                let state = state.clone();
                // An error only means that the client has gone, as killed crawlers do.
                thread::spawn(move || converse(&stream, &state));
            }
        });
        Ok(server)
    }

    /// The URL of the first page.
    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves `site` from now on, and forgets earlier requests.
    pub fn reset(&self, site: Site) {
        let mut state = self.state.lock();
        state.site = site;
        state.arrivals.clear();
    }

    /// How many requests have come.
    pub fn requests(&self) -> usize {
        self.state.lock().arrivals.len()
    }

    /// When each request came, in order.
    pub fn arrivals(&self) -> Vec<Instant> {
        self.state.lock().arrivals.clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.lock().stopped = true;
        // Wakes the accepting thread. If that fails, the thread is gone already.
        let _ = TcpStream::connect(self.address);
    }
}

fn converse(mut stream: &TcpStream, state: &Shared) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut head)? == 0 {
                return Ok(());
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(io::Error::other)?;
        let cached =
            request.headers.iter().find(|header| header.name.eq_ignore_ascii_case("if-none-match"));

        let site = {
            let mut state = state.lock();
            state.arrivals.push(Instant::now());
            state.site
        };
        let resource = site.get(request.path.unwrap_or_default());
        stream.write_all(reply(resource, cached.map(|header| header.value)).as_bytes())?;
    }
}

/// The whole reply to a client that holds a copy with the entity tag `cached`.
fn reply(resource: Resource, cached: Option<&[u8]>) -> String {
    match resource {
        Resource::Missing => "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".to_owned(),
        Resource::Redirect(path) => {
            format!(
                "HTTP/1.1 301 Moved Permanently\r\nLocation: {path}\r\nContent-Length: 0\r\n\r\n"
            )
        }
        Resource::Page(html) => {
            let tag = format!("\"{:x}\"", xxh3_64(html.as_bytes()));
            if cached == Some(tag.as_bytes()) {
                return format!("HTTP/1.1 304 Not Modified\r\nETag: {tag}\r\n\r\n");
            }
            let length = html.len();
            format!(
                "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nETag: {tag}\r\n\
                 Content-Length: {length}\r\n\r\n{html}"
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generated::Edition;

    #[test]
    fn a_page_is_sent_again_only_once_it_has_changed() {
        let server = Server::start(Site::new(300, Edition::First)).unwrap();
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let url = server.url() + "docs/101.html";
        let first = agent.get(&url).call().unwrap();
        let revisit =
            || agent.get(&url).header("If-None-Match", &first.headers()["etag"]).call().unwrap();

        assert_eq!(revisit().status(), 304);
        assert_eq!(server.requests(), 2);
        server.reset(Site::new(300, Edition::Second));
        assert_eq!(revisit().status(), 200);
    }
}
