//! HTTP for synchronous callers, on whatever thread they are.
//!
//! Requests run on the shared runtime, and the caller waits on a channel, which unlike `block_on`
//! also works from an async task.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;

use reqwest::{Certificate, RequestBuilder};
use trawline_model::StoreError;

use super::address::Access;
use super::{REMINDER, Request};
use crate::opensearch::error::{refused, unavailable};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Connection {
    http: reqwest::Client,
    login: Option<(String, String)>,
}

impl Connection {
    pub(super) fn new(access: &Access) -> Result<Self, StoreError> {
        Ok(Self { http: http_client(access)?, login: access.login.clone() })
    }

    /// The status and the body of one node's reply. `on_silence` is called now and then until it comes.
    pub(super) fn exchange(
        &self,
        node: &str,
        request: &Request,
        timeout: Duration,
        on_silence: impl Fn(),
    ) -> Result<(u16, Vec<u8>), StoreError> {
        let Request { method, path, body } = request;
        let mut http = self.http.request(method.clone(), format!("{node}/{path}")).timeout(timeout);
        if let Some((user, password)) = &self.login {
            http = http.basic_auth(user, Some(password));
        }
        if let Some((media_type, bytes)) = body {
            http = http.header("content-type", *media_type).body(bytes.clone());
        }
        let (sender, receiver) = mpsc::channel();
        trawline_runtime::handle().spawn(async move { sender.send(fetch(http).await) });
        loop {
            match trawline_runtime::blocking(|| receiver.recv_timeout(REMINDER)) {
                Err(mpsc::RecvTimeoutError::Timeout) => on_silence(),
                reply => {
                    return reply.map_err(StoreError::backend)?.map_err(|it| explain(node, &it));
                }
            }
        }
    }
}

async fn fetch(request: RequestBuilder) -> reqwest::Result<(u16, Vec<u8>)> {
    let response = request.send().await?;
    Ok((response.status().as_u16(), response.bytes().await?.into()))
}

fn http_client(access: &Access) -> Result<reqwest::Client, StoreError> {
    // This fails only if the process has chosen a provider already, which serves as well.
    #[expect(deprecated, reason = "the provider that the crawler uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A proxy that is set for crawling, or a redirect, must not be shown the password.
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    let builder = match &access.authority {
        Some(path) => {
            let pem = std::fs::read(path).unwrap_or_default();
            let found = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
            builder.tls_certs_only(found.ok_or_else(|| {
                refused(
                    "the ca= of --index is no readable file of PEM certificates; check its path",
                )
            })?)
        }
        None if access.nodes.iter().any(|node| node.starts_with("https:")) => builder,
        // Loading the system's certificates would take longer than a search.
        None => builder.tls_certs_only([]),
    };
    builder.build().map_err(|error| {
        refused(format_args!("can't set up TLS ({}); add ?ca=FILE to --index", innermost(&error)))
    })
}

fn explain(node: &str, error: &reqwest::Error) -> StoreError {
    let cause = innermost(error);
    match tls_failure(error) {
        Some(rustls::Error::InvalidCertificate(_)) => refused(format_args!(
            "the certificate of {node} is not trusted ({cause}); check the host's name, or name \
             its authority by adding ?ca=FILE to --index"
        )),
        Some(rustls::Error::InvalidMessage(_)) => {
            refused(format_args!("{node} does not speak TLS; use http:// in --index"))
        }
        _ => unavailable(format_args!("{node}: {cause}")),
    }
}

/// Finds a TLS error among the causes. It is wrapped in an I/O error, whose `source` skips it.
fn tls_failure<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    match error.downcast_ref::<std::io::Error>() {
        Some(io) => tls_failure(io.get_ref()?),
        None => error.downcast_ref().or_else(|| tls_failure(error.source()?)),
    }
}

fn innermost(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}
