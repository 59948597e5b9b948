//! A way to a server that one test can cut, while others go on using the server.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub struct Relay {
    /// The URL that leads through it.
    pub url: String,
    is_cut: Arc<AtomicBool>,
}

impl Relay {
    pub fn to(url: &str) -> Self {
        let server = url.split('/').nth(2).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let relay = Self { url: url.replace(server, &address), is_cut: Arc::default() };
        let (server, is_cut) = (server.to_owned(), Arc::clone(&relay.is_cut));
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let far = TcpStream::connect(&server).unwrap();
                pass_on(near.try_clone().unwrap(), far.try_clone().unwrap(), Arc::clone(&is_cut));
                pass_on(far, near, Arc::clone(&is_cut));
            }
        });
        relay
    }

    pub fn set_cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, SeqCst);
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, is_cut: Arc<AtomicBool>) {
    std::thread::spawn(move || {
        let mut bytes = [0; 8192];
        while let Ok(count @ 1..) = from.read(&mut bytes)
            && !is_cut.load(SeqCst)
            && to.write_all(&bytes[..count]).is_ok()
        {}
        for socket in [from, to] {
            socket.shutdown(Shutdown::Both).ok();
        }
    });
}
