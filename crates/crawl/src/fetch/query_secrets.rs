//! Credentials that are sent in the query of a URL, and their removal from what a server answers.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use regex::bytes::Regex;
use reqwest::header::{HeaderMap, HeaderValue, SET_COOKIE};
use trawline_model::FetchStatus;
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::response::{Response, redirect_target};
use crate::error::CrawlError;
use crate::uri::{decode, web_form};

/// A shorter value turns up in pages by chance, so it is removed only after its parameter's name.
const SHORTEST_BARE_VALUE: usize = 8;

/// The secret parameters of a start URL.
///
/// Servers repeat them in links and redirects. They are removed from every response as it
/// arrives, so no later stage can store or show one, or send it to another host.
pub(crate) struct QuerySecrets {
    /// Each as `name=value`.
    pairs: Vec<String>,
    /// Matches a secret. Its first group is the parameter's name, which stays.
    pattern: Regex,
    /// Whether the server has exchanged them for a cookie. It would do so again on every request.
    is_exchanged: AtomicBool,
}

impl QuerySecrets {
    pub fn new(pairs: &[String]) -> Result<Option<Self>, CrawlError> {
        if pairs.is_empty() {
            return Ok(None);
        }
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, value) in pairs.iter().filter_map(|pair| pair.split_once('=')) {
            names.push(regex::escape(name));
            if value.len() >= SHORTEST_BARE_VALUE {
                let escaped = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
                let plain = decode(value);
                let spellings = [value, &plain, &escaped(&plain), &escaped(value)];
                values.extend(spellings.map(|spelling| format!("|{}", regex::escape(spelling))));
            }
        }
        // The parameter may be part of a URL that is itself escaped in a query. Any value is
        // removed, since a server may hand out a new token with each page.
        let pattern = format!(
            "((?:[?&;]|%3[Ff]|%26)(?:{})(?:=|%3[Dd]))[A-Za-z0-9%._~+/=:!*-]*{}",
            names.join("|"),
            values.concat()
        );
        let too_long = |_| CrawlError::BadUrl("its secret parameters are too long".to_owned());
        let pattern = Regex::new(&pattern).map_err(too_long)?;
        Ok(Some(Self { pairs: pairs.to_vec(), pattern, is_exchanged: false.into() }))
    }

    /// Puts the secrets into the query of `url`, in place of any parameters of their names.
    pub fn add_to(&self, url: &mut Url) {
        if self.is_exchanged.load(Relaxed) {
            return;
        }
        let name = |pair| str::split(pair, '=').next();
        let own = url.query().unwrap_or_default().split('&').filter(|&pair| {
            !pair.is_empty() && self.pairs.iter().all(|secret| name(secret) != name(pair))
        });
        let query = own.chain(self.pairs.iter().map(String::as_str)).collect::<Vec<_>>().join("&");
        url.set_query(Some(&query));
    }

    /// Removes the secrets from the headers and body of a response from `url`.
    pub fn redact(&self, url: &Url, response: &mut Response) -> Result<(), FetchStatus> {
        let is_exchange = response.headers.contains_key(SET_COOKIE)
            && redirect_target(url, response).is_some_and(|next| web_form(&next) == web_form(url));
        self.is_exchanged.fetch_or(is_exchange, Relaxed);
        self.redact_headers(&mut response.headers);
        response.rewrite_body(|body| self.redacted(body))
    }

    /// Cookies stay whole, as they are only ever sent back.
    pub fn redact_headers(&self, headers: &mut HeaderMap) {
        for (_, value) in headers.iter_mut().filter(|(name, _)| *name != SET_COOKIE) {
            let rest = HeaderValue::try_from(self.redacted(value.as_bytes()));
            *value = rest.unwrap_or(HeaderValue::from_static(""));
        }
    }

    fn redacted(&self, bytes: &[u8]) -> Vec<u8> {
        self.pattern.replace_all(bytes, b"$1").into_owned()
    }
}
