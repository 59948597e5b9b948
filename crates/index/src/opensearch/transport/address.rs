//! Parsing `--index`. No error quotes any of it, since a mistyped password could be anywhere in it.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use trawline_model::StoreError;
use url::Url;

use crate::opensearch::error::refused;

/// Long enough for a batch of searches to end on the generation that it began on.
const LINGER: Duration = Duration::from_mins(15);

/// The parsed value of `--index`.
pub(crate) struct Address {
    pub(crate) access: Access,
    pub(crate) settings: Settings,
}

/// How to reach the cluster.
#[derive(Default)]
pub(crate) struct Access {
    /// Each node's scheme, host and port.
    pub(super) nodes: Vec<String>,
    /// A user's name and password.
    pub(super) login: Option<(String, String)>,
    /// A file of certificates to trust, in place of the system's.
    pub(super) authority: Option<PathBuf>,
}

/// The index's name and settings. A count that is not given stays as the index has it.
pub(crate) struct Settings {
    pub(crate) name: String,
    pub(crate) shards: Option<u32>,
    pub(crate) replicas: Option<u32>,
    /// How long a replaced generation still answers.
    pub(crate) linger: Duration,
}

impl FromStr for Address {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        let settings =
            Settings { name: "trawline".to_owned(), shards: None, replicas: None, linger: LINGER };
        let mut address = Self { access: Access::default(), settings };
        for node in nodes(text) {
            address.add(node)?;
        }
        let is_secure = |node: &String| node.starts_with("https:");
        let Access { nodes, authority, .. } = &address.access;
        if (authority.is_some() || nodes.iter().any(is_secure)) && !nodes.iter().all(is_secure) {
            return Err(malformed("asks for TLS, yet names a node by http://; use https://"));
        }
        Ok(address)
    }
}

impl Address {
    fn add(&mut self, node: &str) -> Result<(), StoreError> {
        let is_valid = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.fragment().is_none()
                && !url.path().contains('@')
                && !url.query().is_some_and(|query| query.contains('@') && !query.contains('='))
                && !url.host_str().is_some_and(|host| host.contains(','))
        };
        let url = Url::parse(node.trim()).ok().filter(is_valid).ok_or_else(|| {
            malformed(
                "is not the address of an OpenSearch node; write it as http://HOST:9200 or \
                 https://USER:PASSWORD@HOST:9200/NAME, with any punctuation in the password \
                 percent-encoded, and a comma between the whole addresses of several nodes",
            )
        })?;
        self.access.nodes.push(url.origin().ascii_serialization());
        if !url.username().is_empty() {
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let password = url.password().unwrap_or_default();
            self.access.login = Some((decode(url.username()), decode(password)));
        }
        let name = url.path().trim_matches('/');
        if !name.is_empty() {
            self.settings.name = checked_name(name)?;
        }
        url.query_pairs().try_for_each(|(option, value)| self.set(&option, &value))
    }

    fn set(&mut self, option: &str, value: &str) -> Result<(), StoreError> {
        let number = |least: u32, most: u32| {
            value.parse().ok().filter(|number| (least..=most).contains(number)).ok_or_else(|| {
                malformed(&format!("needs a number from {least} to {most} after {option}="))
            })
        };
        match option {
            "shards" => self.settings.shards = Some(number(1, 1024)?),
            "replicas" => self.settings.replicas = Some(number(0, 64)?),
            "linger" => self.settings.linger = Duration::from_secs(number(0, 604_800)?.into()),
            "ca" => self.access.authority = Some(value.into()),
            _ => {
                return Err(malformed("has an unknown option; use shards, replicas, linger or ca"));
            }
        }
        Ok(())
    }
}

/// Splits at the commas that a scheme follows, as a password may hold others.
fn nodes(text: &str) -> impl Iterator<Item = &str> {
    let begins_node = |rest: &str| trawline_model::is_web_address(rest.trim_start());
    let mut start = 0;
    let commas = text.match_indices(',').map(|(at, _)| at);
    let ends = commas.filter(move |&at| begins_node(&text[at + 1..])).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// A dot separates the name from the suffixes of the index's aliases, so a name can't contain one.
fn checked_name(name: &str) -> Result<String, StoreError> {
    let is_allowed = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '-' | '_');
    if name.len() > 100 || name.starts_with(['-', '_']) || !name.chars().all(is_allowed) {
        return Err(malformed(
            "has a path that is no name for an index; use up to 100 small letters, digits, - and \
             _, beginning with a letter or digit",
        ));
    }
    Ok(name.to_owned())
}

fn malformed(problem: &str) -> StoreError {
    refused(format_args!("--index {problem}"))
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn any_node_of_a_list_can_carry_the_login_the_name_and_the_options() {
        let text = "https://me:a,b%2F@one:9200/, HTTPS://two/docs?shards=3&replicas=0";
        let Address { access, settings } = text.parse().unwrap();
        assert_eq!(access.nodes, ["https://one:9200", "https://two"]);
        assert_eq!(access.login, Some(("me".into(), "a,b/".into())));
        assert_eq!(
            (&*settings.name, settings.shards, settings.replicas),
            ("docs", Some(3), Some(0))
        );
    }

    #[test]
    fn a_malformed_address_is_refused_without_being_repeated() {
        for (text, says) in [
            ("me:secret@host:9200", "http://HOST:9200"),
            ("http://me:12/secret@host", "percent-encoded"),
            ("http://me:12#secret@host", "percent-encoded"),
            ("http://me:12?secret@host", "percent-encoded"),
            ("http://me:secret@one,two", "whole addresses"),
            ("http://me:secret@host/Docs", "small letters"),
            ("http://host?password=secret", "unknown option"),
            ("http://host?shards=secret", "from 1 to 1024"),
            ("https://me:secret@one,http://two", "use https://"),
            ("", "http://HOST:9200"),
        ] {
            let message = text.parse::<Address>().err().unwrap().to_string();
            assert!(message.contains(says) && !message.contains("secret"), "{text}: {message}");
        }
    }
}
