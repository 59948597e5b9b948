//! The operator's token, and the limit on guessing it.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};

use super::cookie::Sessions;
use super::origin::header_text;
use super::secret::{is_same, random_secret};
use crate::http::limits::RateLimit;
use crate::http::params::Params;
use crate::http::problem::Problem;

/// The path of the address that `serve` prints.
pub(in crate::http) const LINK_PATH: &str = "/login/token";

const GUESSES: u32 = 10;
const GUESS_INTERVAL: Duration = Duration::from_secs(6);

/// A token this long can't be guessed, so wrong guesses need not lock its holder out.
const UNGUESSABLE_BYTES: usize = 32;

/// It has no `Debug`, so that it can't be logged.
pub struct Token {
    secret: String,
    pub(in crate::http) sessions: Sessions,
    guesses: RateLimit,
}

impl Token {
    /// A token whose sessions end with this process.
    pub fn for_this_run(secret: String) -> io::Result<Self> {
        let guesses = RateLimit::new(GUESS_INTERVAL, GUESSES);
        Ok(Self { secret, sessions: Sessions::for_this_run()?, guesses })
    }

    /// A token that the operator chose. If it can't be guessed, its sessions hold on every server
    /// that has it.
    pub fn chosen(secret: String) -> io::Result<Self> {
        let mut token = Self::for_this_run(secret)?;
        if token.secret.len() >= UNGUESSABLE_BYTES {
            token.sessions = Sessions::shared(&token.secret);
        }
        Ok(token)
    }

    /// A new secret for a token.
    pub fn generate() -> io::Result<String> {
        random_secret()
    }

    /// The path and query of the address that signs a browser in.
    pub fn sign_in_path(&self) -> String {
        format!("{LINK_PATH}?{}", Params::default().with("token", Some(&self.secret)).to_query())
    }

    /// Checks what a client claims to be the token. One that has guessed too often at a short
    /// token is refused even the right one, or guessing could go on as fast as before.
    pub(in crate::http) fn verify(&self, claim: &str, client: IpAddr) -> Result<(), Problem> {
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
        let detail = "the token is wrong; use that of --token, or else the one in the file \
            server.token of the data folder";
        Err(Problem::new(StatusCode::UNAUTHORIZED, detail))
    }
}

/// The token in an `Authorization` header.
pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header_text(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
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
            let token = Token { guesses, ..Token::chosen(secret.clone()).unwrap() };
            let statuses = ["a", "b"].map(|guess| token.verify(guess, client).unwrap_err().status);
            assert_eq!(statuses, [401, 429]);
            assert_eq!(token.verify(&secret, client).is_ok(), is_admitted);
        }
    }
}
