//! Browser sessions. A session's cookie holds its time of expiry, a random id and a signature.
//!
//! Browsers send a cookie to every port of its host, so it must not give the token away.

use std::collections::HashSet;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use ring::hmac;
use trawline_engine::{Engine, Error};

use super::origin::header_text;
use super::secret::{hex, is_same, random_secret};

const NAME: &str = "trawline";
const ATTRIBUTES: &str = "Path=/; HttpOnly; SameSite=Lax";
const LIFETIME: Duration = Duration::from_hours(7 * 24);

/// Issues, checks and revokes session cookies.
pub(in crate::http) struct Sessions {
    key: hmac::Key,
    /// The ids of the sessions that have signed out. `None` if other servers and later runs have
    /// the same key, in which case the store keeps the ids for all of them.
    revoked: Option<Mutex<HashSet<String>>>,
}

/// A cookie that has our signature and has not expired.
struct Cookie<'h> {
    name: &'h str,
    expiry: u64,
    id: &'h str,
}

impl Sessions {
    /// Sessions that every server with this secret honours. A cookie allows unlimited offline
    /// guesses at the secret, so it must be long.
    pub fn shared(secret: &str) -> Self {
        Self { key: hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), revoked: None }
    }

    /// Sessions that end with this process.
    pub fn for_this_run() -> io::Result<Self> {
        Ok(Self { revoked: Some(Mutex::default()), ..Self::shared(&random_secret()?) })
    }

    pub fn is_signed_in(&self, engine: &Engine, request: &HeaderMap) -> Result<bool, Error> {
        for Cookie { expiry, id, .. } in self.cookies(request, now()) {
            let is_revoked = match self.revoked_here() {
                Some(revoked) => revoked.contains(id),
                None => engine.sessions().is_revoked(id, expiry)?,
            };
            if !is_revoked {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The `Set-Cookie` header that signs in the browser whose request has these headers.
    pub fn sign_in(&self, request: &HeaderMap) -> io::Result<String> {
        // The port that the browser sees keeps two servers on one host from signing each other's
        // users out.
        let host = header_text(request, "host").and_then(|it| it.parse::<Authority>().ok());
        let port = host.and_then(|host| host.port_u16()).map(|port| format!("_{port}"));
        let is_https = ["origin", "x-forwarded-proto"]
            .iter()
            .any(|name| header_text(request, name).is_some_and(|it| it.starts_with("https")));
        let secure = if is_https { "; Secure" } else { "" };
        let value = self.value(now() + LIFETIME.as_secs(), &random_secret()?);
        Ok(format!("{NAME}{}={value}; {ATTRIBUTES}{secure}", port.unwrap_or_default()))
    }

    /// Revokes that browser's sessions, and gives the `Set-Cookie` headers that delete their cookies.
    pub fn sign_out(&self, engine: &Engine, request: &HeaderMap) -> Result<Vec<String>, Error> {
        let revoke = |Cookie { name, expiry, id }| {
            match self.revoked_here() {
                Some(mut revoked) => drop(revoked.insert(id.to_owned())),
                None => engine.sessions().revoke(id, expiry)?,
            }
            Ok(format!("{name}=; {ATTRIBUTES}; Max-Age=0"))
        };
        self.cookies(request, now()).map(revoke).collect()
    }

    fn revoked_here(&self) -> Option<MutexGuard<'_, HashSet<String>>> {
        Some(self.revoked.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn cookies<'h>(&self, request: &'h HeaderMap, now: u64) -> impl Iterator<Item = Cookie<'h>> {
        // Another program on the host may have set a cookie that is not ASCII.
        let lines = request.get_all(header::COOKIE).iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        pairs.filter_map(move |pair| {
            let (name, value) = str::from_utf8(pair).ok()?.trim().split_once('=')?;
            let mut parts = value.split('.');
            let (expiry, id) = (parts.next()?.parse().ok()?, parts.next()?);
            (name.starts_with(NAME) && now < expiry && is_same(value, &self.value(expiry, id)))
                .then_some(Cookie { name, expiry, id })
        })
    }

    fn value(&self, expiry: u64, id: &str) -> String {
        let message = format!("{NAME} session {id} until {expiry}");
        format!("{expiry}.{id}.{}", hex(hmac::sign(&self.key, message.as_bytes()).as_ref()))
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
    fn a_cookie_holds_for_its_own_secret_until_it_expires_and_cannot_be_altered() {
        let value = Sessions::shared("one").value(100, "id");
        let holds = |secret, value: &str, now| {
            let line = format!("city=Köln; trawline_1={value}").into_bytes().try_into().unwrap();
            let request = HeaderMap::from_iter([(header::COOKIE, line)]);
            Sessions::shared(secret).cookies(&request, now).count() == 1
        };
        assert!(holds("one", &value, 99));
        assert!(!holds("one", &value, 100));
        assert!(!holds("two", &value, 99));
        assert!(!holds("one", &value.replacen("100", "200", 1), 99));
        assert!(!holds("one", &value.replacen("id", "other", 1), 99));
    }
}
