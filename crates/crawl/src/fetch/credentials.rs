//! What lets a crawl into a private site. No secret of it is ever stored or shown.

use std::fmt;

use base64::Engine;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName, HeaderValue};
use trawline_model::CrawlOptions;
use url::{Position, Url};

use crate::error::CrawlError;
use crate::uri::is_web;

/// Secrets for the origin of the start URL, and the proxy, whose address may hold one.
#[derive(Clone, Default)]
pub struct Credentials {
    /// Request headers, each as `Name: value`.
    pub headers: Vec<String>,
    /// Cookies, each as `name=value`.
    pub cookies: Vec<String>,
    /// HTTP basic authentication, as `user:password`.
    pub basic_auth: Option<String>,
    /// Query parameters, each as `name=value` with the escapes of a URL.
    pub query: Vec<String>,
    /// The URL of a proxy for every request. Without one, the usual variables apply.
    pub proxy: Option<String>,
}

impl Credentials {
    /// Whether the site sees anything that an anonymous visitor would not send.
    #[must_use]
    pub fn is_secret(&self) -> bool {
        !self.headers.is_empty()
            || !self.cookies.is_empty()
            || self.basic_auth.is_some()
            || !self.query.is_empty()
    }

    /// These credentials, together with those that a start URL was given with.
    #[must_use]
    pub fn with(&self, of_url: Self) -> Self {
        let query = if of_url.query.is_empty() { self.query.clone() } else { of_url.query };
        Self { basic_auth: self.basic_auth.clone().or(of_url.basic_auth), query, ..self.clone() }
    }

    /// Has `options` remember the proxy, without its password. If none is given, takes theirs.
    /// Returns false if that one needs a password.
    ///
    /// # Errors
    /// If the proxy's address is malformed.
    pub fn share_proxy(&mut self, options: &mut CrawlOptions) -> Result<bool, CrawlError> {
        let Some(url) = self.proxy_url()? else {
            self.proxy.clone_from(&options.proxy);
            return Ok(!options.proxy_needs_login);
        };
        options.proxy = Some(url.origin().ascii_serialization());
        options.proxy_needs_login = url.authority().contains('@');
        Ok(true)
    }

    pub(crate) fn proxy_url(&self) -> Result<Option<Url>, CrawlError> {
        let parse = |text: &String| {
            let url = if text.contains("://") { text.clone() } else { format!("http://{text}") };
            let url = Url::parse(&url).ok().filter(is_web);
            // One of `/?#` in a password ends the address early, and what is before it would be
            // looked up and stored as the host.
            let is_whole = |url: &Url| !url[Position::BeforePath..].contains('@');
            url.filter(is_whole).ok_or_else(malformed_proxy)
        };
        self.proxy.as_ref().map(parse).transpose()
    }

    /// The headers that carry the secrets.
    pub(crate) fn header_map(&self) -> Result<HeaderMap, CrawlError> {
        let mut map = HeaderMap::new();
        let mut cookies: Vec<&str> = self.cookies.iter().map(|cookie| cookie.trim()).collect();
        for header in &self.headers {
            let malformed = || CrawlError::option("--header", "write it as 'Name: value'");
            let (name, value) = header.split_once(':').ok_or_else(malformed)?;
            let name = HeaderName::try_from(name.trim()).map_err(|_| malformed())?;
            if name == COOKIE {
                cookies.push(value.trim());
            } else {
                map.append(name, secret("--header", value)?);
            }
        }
        if cookies.iter().any(|cookie| !cookie.contains('=')) {
            return Err(CrawlError::option("--cookie", "write it as 'name=value'"));
        }
        if !cookies.is_empty() {
            map.insert(COOKIE, secret("--cookie", &cookies.join("; "))?);
        }
        if let Some(pair) = &self.basic_auth {
            if !pair.contains(':') {
                return Err(CrawlError::option("--basic-auth", "write it as 'user:password'"));
            }
            let encoded = base64::engine::general_purpose::STANDARD.encode(pair);
            map.insert(AUTHORIZATION, secret("--basic-auth", &format!("Basic {encoded}"))?);
        }
        Ok(map)
    }
}

pub(crate) fn malformed_proxy() -> CrawlError {
    let remedy = "write it like http://proxy.example.com:3128, with any / ? or # of a password as \
                  %2F, %3F or %23";
    CrawlError::option("--proxy", remedy)
}

fn secret(option: &'static str, value: &str) -> Result<HeaderValue, CrawlError> {
    let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
        CrawlError::option(option, "the value holds a line break or control character; remove it")
    })?;
    value.set_sensitive(true);
    Ok(value)
}

impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Credentials").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_password_is_remembered_as_the_proxy() {
        let remembered = |password: &str| {
            let proxy = Some(format!("ann:{password}@proxy.test:3128"));
            let mut options = CrawlOptions::default();
            Credentials { proxy, ..Credentials::default() }.share_proxy(&mut options).ok()?;
            options.proxy
        };
        for password in ["hush", "p@ss", "12%23hush"] {
            assert_eq!(remembered(password).as_deref(), Some("http://proxy.test:3128"));
        }
        for password in ["12#hush", "12/hush", "p@ss?word"] {
            assert_eq!(remembered(password), None);
        }
    }
}
