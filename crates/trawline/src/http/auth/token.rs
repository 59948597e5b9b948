//! The operator's token, and the limit on guessing it.

use std::fmt::Write;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use subtle::ConstantTimeEq;

use super::cookie::Cookies;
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
    pub(super) cookies: Cookies,
    guesses: RateLimit,
}

impl Token {
    /// The cookies of a token that could be guessed are signed with a secret of this run's own.
    pub fn new(secret: String) -> io::Result<Self> {
        let key = if secret.len() < UNGUESSABLE_BYTES { Self::generate()? } else { secret.clone() };
        let guesses = RateLimit::new(GUESS_INTERVAL, GUESSES);
        Ok(Self { secret, cookies: Cookies::new(&key), guesses })
    }

    /// A secret of 160 random bits.
    pub fn generate() -> io::Result<String> {
        let mut bytes = [0; 20];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(hex(&bytes))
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
}

/// The token in an `Authorization` header.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION.as_str())?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Takes the same time wherever the two differ.
pub(super) fn is_same(claim: &str, secret: &str) -> bool {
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
            let token = Token { guesses, ..Token::new(secret.clone()).unwrap() };
            let statuses = ["a", "b"].map(|guess| token.verify(guess, client).unwrap_err().status);
            assert_eq!(statuses, [401, 429]);
            assert_eq!(token.verify(&secret, client).is_ok(), is_admitted);
        }
    }
}
