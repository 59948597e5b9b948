//! The cookie that stands for the token in a browser: a time of expiry, and a signature of it.
//!
//! Browsers send a cookie to every port of its host, so it must not give the token away.

use std::time::{Duration, SystemTime};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use ring::hmac;

use super::origin::text;
use super::token::{hex, is_same};

const NAME: &str = "trawline";
const ATTRIBUTES: &str = "Path=/; HttpOnly; SameSite=Lax";
const LIFETIME: Duration = Duration::from_hours(7 * 24);

/// Makes and checks cookies. It keeps none, so all servers with one secret honour each other's.
pub(super) struct Cookies(hmac::Key);

impl Cookies {
    /// A cookie lets guesses at `secret` be tried without limit, so that must be past guessing.
    pub fn new(secret: &str) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()))
    }

    pub fn is_signed_in(&self, request: &HeaderMap) -> bool {
        self.valid(request, now()).next().is_some()
    }

    /// The `Set-Cookie` header that signs in the browser whose request has these headers.
    pub fn sign_in(&self, request: &HeaderMap) -> String {
        // The port that the browser sees keeps two servers on one host from signing each other's
        // users out.
        let host = text(request, header::HOST.as_str()).and_then(|it| it.parse::<Authority>().ok());
        let port = host.and_then(|host| host.port_u16()).map(|port| format!("_{port}"));
        let origin = text(request, header::ORIGIN.as_str());
        let secure =
            if origin.is_some_and(|it| it.starts_with("https:")) { "; Secure" } else { "" };
        let value = self.value(now() + LIFETIME.as_secs());
        format!("{NAME}{}={value}; {ATTRIBUTES}{secure}", port.unwrap_or_default())
    }

    /// The `Set-Cookie` headers that sign that browser out.
    pub fn sign_out(&self, request: &HeaderMap) -> Vec<String> {
        self.valid(request, now()).map(|name| format!("{name}=; {ATTRIBUTES}; Max-Age=0")).collect()
    }

    /// The names of the request's cookies that are ours, and have not expired.
    fn valid<'h>(&self, request: &'h HeaderMap, now: u64) -> impl Iterator<Item = &'h str> {
        let lines = request.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        lines.flat_map(|line| line.split(';')).filter_map(move |cookie| {
            let (name, value) = cookie.trim().split_once('=')?;
            let expiry = value.split_once('.')?.0.parse().ok()?;
            (name.starts_with(NAME) && now < expiry && is_same(value, &self.value(expiry)))
                .then_some(name)
        })
    }

    fn value(&self, expiry: u64) -> String {
        let signature = hmac::sign(&self.0, format!("{NAME} session until {expiry}").as_bytes());
        format!("{expiry}.{}", hex(signature.as_ref()))
    }
}

/// In seconds since 1970.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_holds_for_its_own_secret_until_it_expires_and_cannot_be_prolonged() {
        let value = Cookies::new("one").value(100);
        let holds = |secret, value: &str, now| {
            let line = format!("theme=dark; trawline_1={value}").parse().unwrap();
            let request = HeaderMap::from_iter([(header::COOKIE, line)]);
            Cookies::new(secret).valid(&request, now).count() == 1
        };
        assert!(holds("one", &value, 99));
        assert!(!holds("one", &value, 100));
        assert!(!holds("two", &value, 99));
        assert!(!holds("one", &value.replacen("100", "200", 1), 99));
    }
}
