//! A small HTTP server whose answers a test writes as a closure.
#![expect(
    missing_docs,
    clippy::missing_panics_doc,
    clippy::must_use_candidate,
    clippy::return_self_not_must_use,
    reason = "only tests use it"
)]

pub mod documents;

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A request as the server saw it.
#[derive(Clone, Debug)]
pub struct Hit {
    pub path: String,
    pub headers: Vec<String>,
    pub body: Vec<u8>,
    pub at: Instant,
}

impl Hit {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

/// The status of a reply that writes its own head.
const RAW: u16 = 0;

type Stream = Box<dyn FnOnce(&mut dyn Write) -> std::io::Result<()>>;

pub struct Reply {
    status: u16,
    headers: String,
    body: Stream,
}

impl Reply {
    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        write!(self.headers, "{name}: {value}\r\n").unwrap();
        self
    }
}

/// A body that ends when the closure returns.
pub fn stream(body: impl FnOnce(&mut dyn Write) -> std::io::Result<()> + 'static) -> Reply {
    Reply { status: 200, headers: String::new(), body: Box::new(body) }
}

/// A whole response as it is sent, with its status line and headers.
pub fn raw(bytes: impl Into<Vec<u8>>) -> Reply {
    Reply { status: RAW, ..typed("", bytes) }
}

pub fn typed(media_type: &str, body: impl Into<Vec<u8>>) -> Reply {
    let body = body.into();
    stream(move |out| out.write_all(&body)).with("Content-Type", media_type)
}

pub fn html(body: impl Into<Vec<u8>>) -> Reply {
    typed("text/html", body)
}

pub fn text(body: impl Into<Vec<u8>>) -> Reply {
    typed("text/plain", body)
}

pub fn status(status: u16) -> Reply {
    Reply { status, ..html("") }
}

pub fn redirect(target: &str) -> Reply {
    status(302).with("Location", target)
}

/// A page with this text, and these links in its content.
pub fn page<S: AsRef<str>>(text: &str, links: impl IntoIterator<Item = S>) -> Reply {
    let mut body = format!("<main><p>{text}</p><p>See");
    for link in links {
        write!(body, " <a href=\"{}\">this</a>", link.as_ref()).unwrap();
    }
    html(body + "</p></main>")
}

/// A page without links.
pub fn leaf(text: &str) -> Reply {
    page(text, [""; 0])
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

type Handler = Arc<dyn Fn(&Hit) -> Option<Reply> + Send + Sync>;

pub struct Mock {
    address: SocketAddr,
    scheme: &'static str,
    shared: Arc<Shared>,
}

struct Shared {
    handler: Mutex<Handler>,
    hits: Mutex<Vec<Hit>>,
    is_closed: AtomicBool,
}

impl Mock {
    /// Serves what `handler` returns, and 404 where it returns nothing.
    pub fn new(handler: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) -> Self {
        Self::on(1, handler)
    }

    /// As [`Mock::new`], at the address `127.0.0.host`.
    pub fn on(host: u8, handler: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) -> Self {
        Self::start(host, Arc::new(handler), None)
    }

    pub fn tls(
        config: rustls::ServerConfig,
        handler: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self::start(1, Arc::new(handler), Some(Arc::new(config)))
    }

    fn start(host: u8, handler: Handler, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind(SocketAddr::from(([127, 0, 0, host], 0))).unwrap();
        let shared = Arc::new(Shared {
            handler: Mutex::new(handler),
            hits: Mutex::default(),
            is_closed: false.into(),
        });
        let scheme = if tls.is_some() { "https" } else { "http" };
        let mock =
            Self { address: listener.local_addr().unwrap(), scheme, shared: Arc::clone(&shared) };
        std::thread::spawn(move || {
            for socket in listener
                .incoming()
                .flatten()
                .take_while(|_| !shared.is_closed.load(Ordering::SeqCst))
            {
                let (shared, tls) = (Arc::clone(&shared), tls.clone());
                std::thread::spawn(move || match tls {
                    None => shared.answer(&socket),
                    Some(tls) => {
                        let mut socket = rustls::StreamOwned::new(
                            rustls::ServerConnection::new(tls).unwrap(),
                            socket,
                        );
                        shared.answer(&mut socket)?;
                        socket.conn.send_close_notify();
                        socket.flush()
                    }
                });
            }
        });
        mock
    }

    /// Changes the site, and forgets the requests so far.
    pub fn change(&self, handler: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static) {
        *self.shared.handler.lock().unwrap() = Arc::new(handler);
        self.shared.hits.lock().unwrap().clear();
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.address)
    }

    /// The same server under a host name, which a crawl of [`Mock::url`] has not named.
    pub fn by_name(&self, path: &str) -> String {
        self.url(path).replace("127.0.0.1", "localhost")
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.shared.hits.lock().unwrap().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.hits().into_iter().map(|hit| hit.path).collect()
    }

    pub fn count(&self, path: &str) -> usize {
        self.hits().iter().filter(|hit| hit.path == path).count()
    }
}

impl Shared {
    fn answer(&self, mut socket: impl Read + Write) -> std::io::Result<()> {
        let mut request = BufReader::new(&mut socket);
        let lines = request.by_ref().lines().map_while(Result::ok);
        let headers: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(path) = headers.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(());
        };
        let mut hit = Hit { path: path.to_owned(), headers, body: Vec::new(), at: Instant::now() };
        let length = hit.header("content-length").map_or(0, |length| length.parse().unwrap());
        request.take(length).read_to_end(&mut hit.body)?;
        self.hits.lock().unwrap().push(hit.clone());
        let handler = Arc::clone(&self.handler.lock().unwrap());
        let reply = handler(&hit).unwrap_or_else(|| status(404));
        let head =
            format!("HTTP/1.1 {} X\r\nConnection: close\r\n{}\r\n", reply.status, reply.headers);
        if reply.status == RAW {
            // The error keeps a TLS connection from being closed with notice.
            return (reply.body)(&mut socket)
                .and(Err(std::io::ErrorKind::ConnectionAborted.into()));
        }
        socket.write_all(head.as_bytes())?;
        (reply.body)(&mut socket)
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

/// A mock site, as arms that match a request's path.
#[macro_export]
macro_rules! site {
    ($hit:ident; $($path:pat $(if $guard:expr)? => $reply:expr),* $(,)?) => {
        move |$hit: &$crate::Hit| match $hit.path.as_str() {
            $($path $(if $guard)? => Some($reply),)*
            _ => None,
        }
    };
    ($($arms:tt)*) => { $crate::site!(hit; $($arms)*) };
}
