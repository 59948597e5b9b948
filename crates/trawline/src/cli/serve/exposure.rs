//! The options that say where the server listens, and who may use it.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use trawline_engine::Network;

use crate::http::{Policy, Token};
use crate::terminal::note;

const LEAST_TOKEN_BYTES: usize = 8;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ExposureArgs {
    /// The address and port to listen on; port 0 takes any free one. Beyond loopback, requests need the token
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    pub listen: SocketAddr,
    /// The operator's token [default: none on loopback without --public, else a new one, printed once]
    #[arg(long, value_name = "TOKEN")]
    token: Option<String>,
    /// Let anyone, from any web page, search and read this site (repeatable)
    #[arg(long, value_name = "SITE")]
    pub public: Vec<String>,
    /// The requests a second that each visitor to --public may make
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rate_limit: u32,
    /// The address or network of a reverse proxy whose X-Forwarded-For is believed (repeatable)
    #[arg(long, value_name = "ADDRESS", value_parser = network)]
    trusted_proxy: Vec<Network>,
}

impl ExposureArgs {
    /// Refuses a token that is easily guessed or fits no header. Clap's message would repeat it.
    pub fn check(&self) -> Result<(), String> {
        let is_fit = |token: &String| {
            token.len() >= LEAST_TOKEN_BYTES && token.bytes().all(|byte| byte.is_ascii_graphic())
        };
        self.token.iter().all(is_fit).then_some(()).ok_or_else(|| {
            format!(
                "--token needs at least {LEAST_TOKEN_BYTES} ASCII characters and no space; `openssl rand -hex 20` makes a good one"
            )
        })
    }

    /// The rules of the server. Prints the token, if it makes one.
    pub fn policy(&self) -> io::Result<Policy> {
        // These options mean that strangers will come. Through a proxy that adds no header, they
        // can't be told from someone on this machine.
        let is_exposed = !self.listen.ip().is_loopback()
            || !self.public.is_empty()
            || !self.trusted_proxy.is_empty();
        let mut secret = self.token.clone();
        if is_exposed && secret.is_none() {
            let made = secret.insert(Token::generate()?);
            note(format_args!("The operator's token for this run (--token sets one): {made}"));
        }
        let token = secret.map(Token::new).transpose()?;
        Ok(Policy::new(token, &self.public, self.rate_limit, &self.trusted_proxy))
    }
}

/// A port alone is one on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.trim_start_matches(':').parse::<u16>().ok();
    let local = port.map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    local.or_else(|| text.to_socket_addrs().ok()?.min()).ok_or("write it like 127.0.0.1:7878")
}

fn network(text: &str) -> Result<Network, &'static str> {
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(Network::from));
    network.map_err(|_| "write it like 127.0.0.1 or 10.0.0.0/8")
}
