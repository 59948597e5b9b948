//! Keeping credentials out of messages. A service that refuses a key often quotes it.

use std::cmp::Reverse;

use trawline_crawl::Credentials;
use url::Url;

/// A parameter holds a secret if its name holds one of these.
const PARAMETERS: [&str; 5] = ["key", "token", "secret", "pass", "auth"];
/// Hiding anything shorter would garble a reply's own words and numbers.
const LEAST_BYTES: usize = 6;

/// The secrets that requests carry, longest first, as one may hold another.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(url: &Url, credentials: &Credentials) -> Self {
        let Credentials { headers, cookies, basic_auth, .. } = credentials;
        let after_colon = headers.iter().chain(basic_auth).filter_map(|it| it.split_once(':'));
        let cookies = cookies.iter().filter_map(|cookie| cookie.split_once('='));
        let as_sent = url.query().unwrap_or_default().split('&');
        let parameters = as_sent
            .filter_map(|it| it.split_once('='))
            .filter(|(name, _)| PARAMETERS.iter().any(|part| name.to_lowercase().contains(part)));
        let values = after_colon.chain(cookies).chain(parameters).map(|(_, value)| value);
        // Of `Bearer abc` or `a=1; b=2`, a reply may quote one part.
        let parts = values.flat_map(|value| value.split([' ', ';', '=']));
        let mut secrets: Vec<String> =
            parts.filter(|part| part.len() >= LEAST_BYTES).map(str::to_owned).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide_in(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
