//! Adding a site by its address, as people type or paste one.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::uri::Authority;
use axum::response::{IntoResponse, Redirect};
use trawline_engine::CrawlOptions;

use super::options::FormOptions;
use super::status::SiteStatus;
use super::{StartPage, list_page};
use crate::http::App;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::web::{Screen, render};

/// What is typed in the form, and why it was refused.
#[derive(Default)]
pub(super) struct Form {
    fields: Params,
    pub refusal: Option<String>,
}

impl Form {
    /// The form as it was for a crawl that did not end well, to be mended or tried again.
    pub fn retrying(attempt: &SiteStatus) -> Self {
        let mut fields =
            Params::default().with("url", Some(attempt.source()).filter(|_| attempt.is_web()));
        if let Some(crawl) = attempt.unfinished.as_ref().filter(|_| attempt.is_web()) {
            let CrawlOptions { max_pages, exclude, .. } = &crawl.spec.options;
            let max_pages = max_pages.map(|pages| pages.to_string());
            fields = (fields.with("site", crawl.chosen_name()))
                .with("max_pages", max_pages.as_deref())
                .with("exclude", Some(exclude.join(" ").as_str()));
        }
        Self { fields, refusal: None }
    }

    pub fn value(&self, name: &str) -> &str {
        self.fields.get(name).unwrap_or_default().trim()
    }

    pub fn has_options(&self) -> bool {
        ["site", "max_pages", "exclude"].iter().any(|name| !self.value(name).is_empty())
    }

    fn start(&self, app: &App) -> Result<(), Problem> {
        let url = web_address(self.value("url"));
        let name = Some(self.value("site")).filter(|name| !name.is_empty());
        let FormOptions { max_pages, exclude } = FormOptions::read(&self.fields, &url)?;
        // An empty field leaves what the site, or an earlier try of the same address, had.
        let tune = move |options: &mut CrawlOptions| {
            options.max_pages = max_pages.or(options.max_pages);
            if !exclude.is_empty() {
                options.exclude.clone_from(&exclude);
            }
        };
        app.jobs.start(&url, name, tune)?;
        Ok(())
    }
}

pub(super) async fn add(State(app): State<Arc<App>>, body: Bytes) -> Screen {
    let form = Form { fields: Params::from_form(&body), refusal: None };
    let is_first = form.fields.has("first");
    // This looks the host up.
    let work = Arc::clone(&app).blocking(move |_| {
        let Err(Problem { status, detail, .. }) = form.start(&app) else {
            return Ok(Redirect::to(if is_first { "/" } else { "/sites" }).into_response());
        };
        let form = Form { refusal: Some(detail), ..form };
        let page = if is_first {
            render(&StartPage { attempt: None, form })
        } else {
            list_page(&app, form)?
        };
        Ok((status, page).into_response())
    });
    work.await
}

/// The URL that is meant. What can't be one, such as a path, is left to be refused as it is.
fn web_address(typed: &str) -> String {
    let is_wrapping = |c: char| c.is_whitespace() || "<>\"'“”\u{200b}\u{feff}".contains(c);
    let typed = typed.trim_matches(is_wrapping);
    let is_separator = |c: char| c.is_whitespace() || ":/".contains(c);
    if let Some((scheme, rest)) = typed.split_once(is_separator)
        && ["http", "https"].contains(&&*scheme.to_ascii_lowercase())
    {
        return format!("{scheme}://{}", rest.trim_start_matches(is_separator));
    }
    let bare = typed.strip_prefix("//").unwrap_or(typed);
    let authority = bare.split(['/', '?', '#']).next().unwrap_or_default();
    if typed.contains("://") || authority.is_empty() || authority.starts_with(['.', '~']) {
        return typed.to_owned();
    }
    // Nobody has a certificate for these.
    let is_plain = authority.parse::<Authority>().is_ok_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
    });
    format!("{}://{bare}", if is_plain { "http" } else { "https" })
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn an_address_is_read_as_it_is_meant() {
        for typed in [
            "example.com/docs",
            " https://example.com/docs\u{a0}",
            "<https://example.com/docs>",
            "https:// example.com/docs",
            "https//example.com/docs",
            "https:/example.com/docs",
            "//example.com/docs",
        ] {
            assert_eq!(web_address(typed), "https://example.com/docs", "{typed}");
        }
        assert_eq!(web_address("localhost:3000"), "http://localhost:3000");
        assert_eq!(web_address("[::1]:8000/a"), "http://[::1]:8000/a");
        assert_eq!(web_address("httpd.example"), "https://httpd.example");
    }

    #[test]
    fn paths_and_other_schemes_are_not_made_into_addresses() {
        for typed in ["/srv/docs", "./docs", "~/docs", "file:///srv/docs", "ftp://example.com", ""]
        {
            assert_eq!(web_address(typed), typed);
        }
    }
}
