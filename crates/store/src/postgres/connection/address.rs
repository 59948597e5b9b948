//! Reading a `postgres://` URL as libpq does.

use std::path::Path;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::config::{Config, Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;
use trawline_model::StoreError;

use super::tls::{self, Trust};

const DEFAULT_SCHEMA: &str = "trawline";
/// PostgreSQL cuts longer names short, which would make two of them one.
const MAX_NAME_BYTES: usize = 63;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server may be silent before it counts as gone.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a store is, and how to get in. It holds a password, so it has no `Debug`.
pub(in crate::postgres) struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// The schema of the store's tables, which needs no escaping.
    pub schema: String,
    /// The address without its secrets.
    pub shown: String,
}

impl Address {
    /// Reads `url`. What it leaves out comes from libpq's variables, which `variable` looks up.
    pub fn parse(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, StoreError> {
        let (base, query) = split(url.trim())?;
        let (mut mode, mut roots) = (variable("PGSSLMODE"), variable("PGSSLROOTCERT"));
        let (mut schema, mut passed_on) = (None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = Some(percent_decode_str(value).decode_utf8_lossy().into_owned());
            match key {
                "sslmode" => mode = value,
                "sslrootcert" => roots = value,
                "schema" => schema = value,
                _ => passed_on.push(pair),
            }
        }
        // The parser's own message may quote a piece of a password.
        let mut config: Config =
            format!("{base}?{}", passed_on.join("&")).parse().map_err(|_| {
                wrong("it has a bad port or an unknown parameter; check it against docs/cluster.md")
            })?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(wrong(
                "it names no host; write it like postgres://user@host:5432/database",
            ));
        }
        if let (None, Some(user)) = (config.get_user(), variable("PGUSER")) {
            config.user(user);
        }
        if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
            config.password(password);
        }
        if matches!(mode.as_deref(), Some("require" | "verify-ca" | "verify-full")) {
            let usual = variable("HOME").map(|home| format!("{home}/.postgresql/root.crt"));
            roots = roots.or(usual.filter(|path| Path::new(path).exists()));
        }
        let (mode, trust) = security(mode.as_deref(), roots.as_deref())?;
        config.ssl_mode(mode);
        set_defaults(&mut config);
        let schema = checked_schema(schema)?;
        Ok(Self { shown: shown(&config, &schema), tls: tls::connector(trust)?, config, schema })
    }
}

/// The URL before and after its question mark.
fn split(url: &str) -> Result<(String, &str), StoreError> {
    let rest = url.split_once("://").filter(|(scheme, _)| {
        ["postgres", "postgresql"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    });
    let (_, rest) =
        rest.ok_or_else(|| wrong("write it like postgres://user@host:5432/database"))?;
    // Otherwise a piece of the password would be taken for a host, and be looked up and shown.
    let authority_end = rest.find(['/', '?']).unwrap_or(rest.len());
    if rest.matches('@').count() > 1 || rest[authority_end..].contains('@') {
        return Err(wrong(
            "write @, / and ? in a user name or password as %40, %2F and %3F, or set PGPASSWORD",
        ));
    }
    let (base, query) = rest.split_once('?').unwrap_or((rest, ""));
    Ok((format!("postgres://{base}"), query))
}

/// What `sslmode` and `sslrootcert` ask for.
fn security<'a>(
    mode: Option<&str>,
    roots: Option<&'a str>,
) -> Result<(SslMode, Trust<'a>), StoreError> {
    let roots = roots.filter(|roots| !roots.is_empty());
    let chain = |path| Trust::Chain { path, checks_name: false };
    Ok(match (mode, roots) {
        (Some("disable"), _) => (SslMode::Disable, Trust::Anyone),
        (None | Some("verify-full"), Some("system")) | (Some("verify-full"), None) => {
            (SslMode::Require, Trust::System)
        }
        (Some("verify-full"), Some(path)) => {
            (SslMode::Require, Trust::Chain { path, checks_name: true })
        }
        (_, Some("system")) => return Err(wrong("sslrootcert=system needs sslmode=verify-full")),
        (None | Some("allow" | "prefer"), _) => {
            (SslMode::Prefer, roots.map_or(Trust::Anyone, chain))
        }
        (Some("verify-ca"), None) => return Err(wrong("sslmode=verify-ca needs sslrootcert=FILE")),
        (Some("require" | "verify-ca"), _) => {
            (SslMode::Require, roots.map_or(Trust::Anyone, chain))
        }
        _ => return Err(wrong("sslmode is disable, prefer, require, verify-ca or verify-full")),
    })
}

fn set_defaults(config: &mut Config) {
    if config.get_application_name().is_none() {
        config.application_name("trawline");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(IDLE_TIMEOUT);
    }
    if config.get_keepalives_interval().is_none() {
        config.keepalives_idle(config.get_keepalives_idle().min(IDLE_TIMEOUT / 3));
        config.keepalives_interval(IDLE_TIMEOUT / 6);
    }
}

fn checked_schema(schema: Option<String>) -> Result<String, StoreError> {
    let schema = schema.unwrap_or_else(|| DEFAULT_SCHEMA.to_owned());
    let is_plain = schema.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&schema.len()) {
        return Ok(schema);
    }
    Err(wrong("give schema= a name of up to 63 letters, digits, hyphens and underscores"))
}

fn shown(config: &Config, schema: &str) -> String {
    let host = match config.get_hosts().first() {
        Some(Host::Tcp(name)) => name.clone(),
        #[cfg(unix)]
        Some(Host::Unix(folder)) => folder.display().to_string(),
        None => config.get_hostaddrs().first().map(ToString::to_string).unwrap_or_default(),
    };
    let port = config.get_ports().first().unwrap_or(&5432);
    let database = config.get_dbname().or(config.get_user()).unwrap_or_default();
    let query = if schema == DEFAULT_SCHEMA { String::new() } else { format!("?schema={schema}") };
    format!("postgres://{host}:{port}/{database}{query}")
}

pub(super) fn wrong(problem: impl std::fmt::Display) -> StoreError {
    StoreError::Refused(format!("can't use --store: {problem}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Result<Address, StoreError> {
        Address::parse(url, |name| (name == "PGPASSWORD").then(|| "from-variable".to_owned()))
    }

    #[test]
    fn a_password_comes_from_the_url_or_else_the_variable_and_is_not_shown() {
        let own =
            parse(" PostgreSQL://ann:p%40ss@db.test/docs?schema=two&sslmode=require").unwrap();
        assert_eq!(own.config.get_password(), Some(&b"p@ss"[..]));
        assert_eq!(own.config.get_ssl_mode(), SslMode::Require);
        assert_eq!(own.shown, "postgres://db.test:5432/docs?schema=two");
        let bare = parse("postgres://ann@db.test:6/docs").unwrap();
        assert_eq!(bare.config.get_password(), Some(&b"from-variable"[..]));
    }

    #[test]
    fn a_server_is_checked_against_the_authorities_that_psql_would_find() {
        let home = tempfile::tempdir().unwrap();
        let variable = |name: &str| (name == "HOME").then(|| home.path().display().to_string());
        let parse = || Address::parse("postgres://db.test/docs?sslmode=require", variable);
        assert!(parse().is_ok());
        std::fs::create_dir(home.path().join(".postgresql")).unwrap();
        std::fs::write(home.path().join(".postgresql/root.crt"), "").unwrap();
        assert!(parse().err().unwrap().to_string().contains("root.crt holds no PEM"));
    }

    #[test]
    fn a_malformed_address_is_refused_without_a_piece_of_its_password() {
        for url in [
            "mysql://ann:hunter2@db.test/docs",
            "postgres://ann:x@hunter2@db.test/docs",
            "postgres://ann:1/hunter2@db.test/docs",
            "postgres://ann:x?hunter2@db.test/docs",
            "postgres://ann:hunter2/docs",
            "postgres://db.test/docs?password=x&hunter2=",
            "postgres://ann:hunter2@db.test/docs?sslmode=verify-ca",
            "postgres://ann:hunter2@db.test/docs?sslmode=require&sslrootcert=system",
            "postgres://ann:hunter2@db.test/docs?schema=a%22b",
        ] {
            let message = parse(url).err().expect(url).to_string();
            assert!(message.contains("--store") && !message.contains("hunter2"), "{message}");
        }
    }
}
