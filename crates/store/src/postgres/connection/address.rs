//! A store's address, which means what it does to `psql`.

use std::path::Path;
use std::time::Duration;

use tokio_postgres::config::{Config, Host};
use trawline_model::StoreError;

use super::parameters::{Parameters, password_in, wrong};
use super::tls::Tls;

const DEFAULT_SCHEMA: &str = "trawline";
const DEFAULT_PORT: u16 = 5432;
/// Where packages of PostgreSQL put the server's socket.
const SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/run/postgresql", "/tmp"];
/// libpq's parameters that change nothing here.
const IGNORED: [&str; 7] = [
    "client_encoding",
    "fallback_application_name",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "sslcompression",
    "sslpassword",
];
/// PostgreSQL cuts longer names short, which would make two of them one.
const MAX_NAME_BYTES: usize = 63;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server may be silent before it counts as gone.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a store is, and how to get in. It holds a password, so it has no `Debug`.
pub(in crate::postgres) struct Address {
    pub config: Config,
    pub(super) tls: Tls,
    /// The schema of the store's tables, which needs no escaping.
    pub schema: String,
    /// The address without its secrets.
    pub shown: String,
}

impl Address {
    /// Reads `address`. What it leaves out comes from libpq's variables, which `variable` looks up,
    /// and from libpq's files.
    pub fn parse(
        address: &str,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, StoreError> {
        let mut parameters = Parameters::parse(address.trim(), &variable)?;
        let schema = checked_schema(parameters.take("schema"))?;
        let passfile = parameters.take_path("passfile", ".pgpass");
        translate(&mut parameters)?;
        let host = default_host(&parameters);
        parameters.fill([("host".to_owned(), host)]);
        parameters.fill(whoami::username().map(|user| ("user".to_owned(), user)));
        let tls = Tls::take_from(&mut parameters)?;
        // The parser's own message may quote a piece of a password.
        let mut config: Config = parameters.to_list().parse().map_err(|_| {
            wrong("it has a bad port or an unknown parameter; check it against docs/cluster.md")
        })?;
        if config.get_password().is_none()
            && let Some(password) = stored_password(passfile.as_deref(), &config)?
        {
            config.password(password);
        }
        set_defaults(&mut config);
        Ok(Self { shown: shown(&config, &schema), tls, config, schema })
    }
}

/// Rewrites the parameters that the client library lacks, and refuses the checks that it can't make.
fn translate(parameters: &mut Parameters) -> Result<(), StoreError> {
    for key in IGNORED {
        parameters.take(key);
    }
    if parameters.take("gssencmode").is_some_and(|mode| mode == "require") {
        return Err(wrong("gssencmode=require is not supported; use sslmode=verify-full"));
    }
    if let Some(key) =
        ["require_auth", "requirepeer"].iter().find(|it| parameters.get(it).is_some())
    {
        return Err(wrong(format_args!(
            "{key} is not supported; use sslmode=verify-full or channel_binding=require"
        )));
    }
    let count = parameters.take("keepalives_count");
    parameters.fill(count.map(|count| ("keepalives_retries".to_owned(), count)));
    let wanted = parameters.take("target_session_attrs").map(|it| match it.as_str() {
        "primary" => "read-write".to_owned(),
        "standby" => "read-only".to_owned(),
        "prefer-standby" => "any".to_owned(),
        _ => it,
    });
    parameters.fill(wanted.map(|wanted| ("target_session_attrs".to_owned(), wanted)));
    Ok(())
}

/// The host of an address that names none: its `hostaddr`, or this machine's socket.
fn default_host(parameters: &Parameters) -> String {
    let socket = || {
        let name = format!(".s.PGSQL.{}", parameters.get("port").unwrap_or("5432"));
        SOCKET_FOLDERS.into_iter().find(|folder| Path::new(folder).join(&name).exists())
    };
    parameters.get("hostaddr").or_else(socket).unwrap_or("localhost").to_owned()
}

/// The password that a password file has for the hosts. One client tries them all, so it must not
/// hold a password that is meant for only some.
fn stored_password(file: Option<&Path>, config: &Config) -> Result<Option<String>, StoreError> {
    let file = file.and_then(|file| std::fs::read_to_string(file).ok());
    let Some((file, user)) = file.zip(config.get_user()) else { return Ok(None) };
    let mut passwords = (0..config.get_hosts().len()).map(|at| {
        let (host, port) = server(config, at);
        let host = if SOCKET_FOLDERS.contains(&&*host) { "localhost" } else { &host };
        password_in(&file, [host, &port.to_string(), config.get_dbname().unwrap_or(user), user])
    });
    let first = passwords.next().flatten();
    if passwords.any(|other| other != first) {
        return Err(wrong(
            "the password file differs for its hosts; give them one password, or name one host",
        ));
    }
    Ok(first)
}

/// The name and port of one of the hosts.
fn server(config: &Config, at: usize) -> (String, u16) {
    let host = match config.get_hosts().get(at) {
        Some(Host::Tcp(name)) => name.clone(),
        #[cfg(unix)]
        Some(Host::Unix(folder)) => folder.display().to_string(),
        None => String::new(),
    };
    let ports = config.get_ports();
    (host, ports.get(at).or(ports.first()).copied().unwrap_or(DEFAULT_PORT))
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
    let (host, port) = server(config, 0);
    let database = config.get_dbname().or(config.get_user()).unwrap_or_default();
    let query = if schema == DEFAULT_SCHEMA { String::new() } else { format!("?schema={schema}") };
    format!("postgres://{host}:{port}/{database}{query}")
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
    fn what_an_address_leaves_out_comes_from_its_service_the_variables_and_the_password_file() {
        let home = tempfile::tempdir().unwrap();
        let passwords =
            "#*:*:*:*:no\ndb.test:6:other:*:no\n\\:\\:1:*:*:ann:six\n*:6:docs:ann:a\\:b\n";
        std::fs::write(home.path().join(".pgpass"), passwords).unwrap();
        let services = "[other]\nport=1\n[docs]\nhost=db.test\ndbname=docs\n[last]\nuser=bob";
        std::fs::write(home.path().join(".pg_service.conf"), services).unwrap();
        let variable = |name: &str| match name {
            "HOME" => Some(home.path().display().to_string()),
            "PGPORT" => Some("6".to_owned()),
            "PGUSER" => Some("ann".to_owned()),
            _ => None,
        };
        for (address, shown, password) in [
            ("postgres://?service=docs", "db.test:6/docs", "a:b"),
            ("postgres://[::1]/x?keepalives_count=3&gssencmode=disable", "::1:6/x", "six"),
            ("service = docs port=7 password='it\\'s mine'", "db.test:7/docs", "it's mine"),
            (
                "postgres://ann:x?y@a.test:1,b.test:2/d?target_session_attrs=primary",
                "a.test:1/d",
                "x?y",
            ),
        ] {
            let parsed = Address::parse(address, variable).unwrap();
            assert_eq!(parsed.shown, format!("postgres://{shown}"));
            assert_eq!(parsed.config.get_password(), Some(password.as_bytes()), "{address}");
        }
    }

    #[test]
    fn a_malformed_address_is_refused_without_a_piece_of_its_password() {
        for url in [
            "mysql://ann:hunter2@db.test/docs",
            "postgres://ann:x@hunter2@db.test/docs",
            "postgres://ann:1/hunter2@db.test/docs",
            "host=db.test password='hunter2",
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
