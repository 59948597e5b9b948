//! A cookie jar for servers that serve nothing until their cookie is sent back.
//!
//! Only those are kept that come with a redirect to the very URL that was asked for. Any other may
//! choose a language or a theme, and a page's text would then depend on what was fetched before it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use reqwest::header::{COOKIE, HeaderMap, HeaderValue, SET_COOKIE};
use url::{Origin, Url};

use super::response::{Response, redirect_target};
use crate::uri::web_form;

/// The most that is kept for one origin. Common servers refuse a longer header.
const ORIGIN_BYTES: usize = 8000;

/// The value of each cookie, by the origin that set it. No other origin gets it.
#[derive(Default)]
pub(crate) struct Cookies(Mutex<HashMap<Origin, BTreeMap<String, String>>>);

impl Cookies {
    /// Keeps the cookies of a response that redirects to its own URL.
    pub fn note(&self, url: &Url, response: &Response) {
        if redirect_target(url, response).is_none_or(|next| web_form(&next) != web_form(url)) {
            return;
        }
        let mut origins = self.origins();
        let kept = origins.entry(url.origin()).or_default();
        let lines = response.headers.get_all(SET_COOKIE).iter();
        for (name, value) in lines.filter_map(|line| pairs(line).next()) {
            kept.insert(name.to_owned(), value.to_owned());
            if kept.iter().map(|(name, value)| name.len() + value.len() + 3).sum::<usize>()
                > ORIGIN_BYTES
            {
                kept.remove(name);
            }
        }
    }

    /// Adds the cookies for `url` to a request's headers. A cookie that the operator gave is never
    /// replaced.
    pub fn add(&self, url: &Url, headers: &mut HeaderMap) {
        let origins = self.origins();
        let Some(kept) = origins.get(&url.origin()).filter(|kept| !kept.is_empty()) else { return };
        let given = headers.get(COOKIE);
        let mut line = given.map(|given| given.as_bytes().to_vec()).unwrap_or_default();
        for (name, value) in kept {
            if given.into_iter().flat_map(pairs).all(|(taken, _)| taken != name) {
                line.extend(
                    format!("{}{name}={value}", if line.is_empty() { "" } else { "; " }).bytes(),
                );
            }
        }
        if let Ok(mut line) = HeaderValue::try_from(line) {
            line.set_sensitive(true);
            headers.insert(COOKIE, line);
        }
    }

    pub fn forget(&self, url: &Url) {
        self.origins().remove(&url.origin());
    }

    fn origins(&self) -> MutexGuard<'_, HashMap<Origin, BTreeMap<String, String>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The names and values in a header, up to the first part that is no pair.
fn pairs(line: &HeaderValue) -> impl Iterator<Item = (&str, &str)> {
    let parts = std::str::from_utf8(line.as_bytes()).unwrap_or_default().split(';');
    parts.map_while(|part| part.split_once('=')).map(|(name, value)| (name.trim(), value.trim()))
}
