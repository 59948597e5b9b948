//! The operator's token, and the cookie that stands for it in a browser.

use std::fmt::Write;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use subtle::ConstantTimeEq;

use super::origin::text;
use super::rate::RateLimit;
use crate::http::problem::Problem;

const GUESSES: u32 = 10;
const GUESS_INTERVAL: Duration = Duration::from_secs(6);

/// A token this long is past guessing, so wrong guesses need not lock its holder out.
const UNGUESSABLE_BYTES: usize = 32;

/// It has no `Debug`, so that it can't be logged.
pub struct Token {
    secret: String,
    /// Browsers send a cookie to every port of its host, so it holds this and not the secret.
    session: String,
    /// Has the port in it, so that two servers on one host do not sign each other's users out.
    cookie_name: String,
    guesses: RateLimit,
}

impl Token {
    pub fn new(secret: String, port: u16) -> io::Result<Self> {
        Ok(Self {
            secret,
            session: Self::generate()?,
            cookie_name: format!("trawline_{port}"),
            guesses: RateLimit::new(GUESS_INTERVAL, GUESSES),
        })
    }

    /// A secret of 160 random bits.
    pub fn generate() -> io::Result<String> {
        let mut bytes = [0; 20];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(bytes.iter().fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        }))
    }

    /// Checks what a client claims to be the token. One that has guessed too often at a short
    /// token is refused even the right one, or guessing could go on as fast as before.
    pub(super) fn verify(&self, claim: &str, client: IpAddr) -> Result<(), Problem> {
        let too_many = |wait| {
            let detail = "too many wrong tokens came from this address; wait, and try again";
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(wait)
        };
        if self.secret.len() < UNGUESSABLE_BYTES {
            self.guesses.check(client).map_err(too_many)?;
        }
        if is_same(claim.trim(), &self.secret) {
            return Ok(());
        }
        self.guesses.take(client).map_err(too_many)?;
        let detail = "the token is wrong; use that of --token, or the one printed at the start";
        Err(Problem::new(StatusCode::UNAUTHORIZED, detail))
    }

    pub(super) fn has_session(&self, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies =
            lines.flat_map(|line| line.split(';')).filter_map(|it| it.split_once('='));
        cookies
            .any(|(name, value)| name.trim() == self.cookie_name && is_same(value, &self.session))
    }

    /// The `Set-Cookie` header that signs in the browser whose request has these headers.
    pub(super) fn cookie(&self, headers: &HeaderMap) -> String {
        let is_tls =
            text(headers, header::ORIGIN.as_str()).is_some_and(|it| it.starts_with("https:"));
        let secure = if is_tls { "; Secure" } else { "" };
        format!("{}={}; Path=/; HttpOnly; SameSite=Lax{secure}", self.cookie_name, self.session)
    }

    /// The `Set-Cookie` header that signs a browser out.
    pub(super) fn expired_cookie(&self) -> String {
        format!("{}=; Path=/; HttpOnly; SameSite=Lax; Max-Age=0", self.cookie_name)
    }
}

/// The token in an `Authorization` header.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION.as_str())?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

fn is_same(claim: &str, secret: &str) -> bool {
    claim.as_bytes().ct_eq(secret.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_guesses_lock_out_the_holder_of_a_short_token_alone() {
        let client = [192, 0, 2, 1].into();
        for (secret, is_admitted) in
            [("sesame-1".into(), false), (Token::generate().unwrap(), true)]
        {
            let guesses = RateLimit::new(Duration::from_hours(24), 1);
            let token = Token { guesses, ..Token::new(secret.clone(), 0).unwrap() };
            let statuses = ["a", "b"].map(|guess| token.verify(guess, client).unwrap_err().status);
            assert_eq!(statuses, [401, 429]);
            assert_eq!(token.verify(&secret, client).is_ok(), is_admitted);
        }
    }
}
