//! The options that say where the server listens, and who may use it.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use trawline_engine::{CrawlRequest, Engine, Error, Network};

use super::token_file::TokenFile;
use crate::cli::Failure;
use crate::http::{Policy, Token};
use crate::terminal::{LINK, note, warn};

const LEAST_TOKEN_BYTES: usize = 8;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Server")]
pub struct AccessArgs {
    /// The address and port to listen on; port 0 takes any free one. Beyond loopback, requests need the token
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    pub listen: SocketAddr,
    /// The operator's token, which every request then needs [default: a new one, in the data folder's server.token]
    #[arg(long, value_name = "TOKEN")]
    token: Option<String>,
    /// Let anyone, from any web page, search and read this site (repeatable)
    #[arg(long, value_name = "SITE")]
    public: Vec<String>,
    /// As --public, for a site that is crawled with credentials (repeatable)
    #[arg(long, value_name = "SITE")]
    public_with_credentials: Vec<String>,
    /// The requests a second that each visitor to --public may make
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rate_limit: u32,
    /// The address or network of a reverse proxy whose X-Forwarded-For is believed (repeatable)
    #[arg(long, value_name = "ADDRESS", value_parser = network)]
    trusted_proxy: Vec<Network>,
}

impl AccessArgs {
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

    /// The engine, told which sites are public.
    pub fn apply(&self, engine: Engine) -> Engine {
        engine
            .with_public_sites(self.public.clone())
            .with_credentialed_public_sites(self.public_with_credentials.clone())
    }

    /// The rules of a server that listens at `bound`. Without `--token`, this makes a token, writes
    /// its file, and prints the address that signs in with it.
    pub fn policy(
        &self,
        engine: &Engine,
        bound: SocketAddr,
    ) -> io::Result<(Policy, Option<TokenFile>)> {
        let (token, file) = if let Some(secret) = &self.token {
            (Token::chosen(secret.clone())?, None)
        } else {
            let secret = Token::generate()?;
            let file = open_token_file(engine, &secret);
            let token = Token::for_this_run(file.as_ref().map_or(secret, |it| it.secret.clone()))?;
            let host =
                if bound.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { bound.ip() };
            let address = SocketAddr::new(host, bound.port());
            // Extraction takes the token out of any saved log that is crawled.
            let path = token.sign_in_path();
            note(format_args!("Sign in as the operator at {LINK}http://{address}{path}{LINK:#}"));
            (token, file)
        };
        let public_sites = [&self.public[..], &self.public_with_credentials].concat();
        // The other options mean that strangers will come, and through a proxy that adds no header
        // they can't be told from someone on this machine.
        let has_local_readers = self.listen.ip().is_loopback()
            && self.token.is_none()
            && public_sites.is_empty()
            && self.trusted_proxy.is_empty();
        let (rate_limit, trusted_proxies) = (self.rate_limit, self.trusted_proxy.clone());
        Ok((Policy { token, has_local_readers, public_sites, rate_limit, trusted_proxies }, file))
    }

    /// Refuses to crawl a site of `--public` with credentials, which would take it from visitors.
    pub fn refuse_credentials_in(&self, request: &CrawlRequest) -> Result<(), Failure> {
        match &request.site {
            Some(site) if request.has_credentials() && self.forbids_credentials(site) => {
                Err(refusal(site))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a site of `--public` that was crawled with credentials.
    pub fn refuse_private_sites(&self, engine: &Engine) -> Result<(), Failure> {
        let mut private = engine.sites()?.into_iter().filter(|site| site.needs_credentials);
        private
            .find(|site| self.forbids_credentials(&site.name))
            .map_or(Ok(()), |site| Err(refusal(&site.name)))
    }

    fn forbids_credentials(&self, site: &String) -> bool {
        self.public.contains(site) && !self.public_with_credentials.contains(site)
    }
}

fn refusal(site: &str) -> Failure {
    Failure::Usage(format!(
        "the site \"{site}\" is crawled with credentials, so --public does not open it; if anyone \
         may read what those unlock, name it in --public-with-credentials"
    ))
}

/// A server can do without the file, as in a container whose disk is read-only.
fn open_token_file(engine: &Engine, secret: &str) -> Option<TokenFile> {
    let path = engine.sessions().token_file().map_err(|error: Error| error.to_string());
    let file = path.and_then(|path| {
        TokenFile::open(&path, secret).map_err(|cause| format!("{}: {cause}", path.display()))
    });
    let advice = "scripts can take it from the address below, or --token sets one";
    file.inspect_err(|cause| {
        warn(format_args!("the token has no file ({cause}); {advice}"));
    })
    .ok()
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
