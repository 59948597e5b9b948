//! libpq's connection parameters, from an address, a service file, the environment and `.pgpass`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use trawline_model::StoreError;

/// Looks up an environment variable.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The variables whose names are not `PG` and the parameter's name without its underscores.
const IRREGULAR_VARIABLES: [(&str, &str); 3] = [
    ("dbname", "PGDATABASE"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
];
const REGULAR_VARIABLES: &str = "host hostaddr port user password passfile options sslmode sslcert \
    sslkey sslcertmode sslrootcert sslcrl sslcrldir sslsni sslnegotiation ssl_min_protocol_version \
    ssl_max_protocol_version channel_binding target_session_attrs load_balance_hosts gssencmode \
    require_auth requirepeer";

/// The parameters that have a value. They hold a password, so there is no `Debug`.
pub(super) struct Parameters {
    values: BTreeMap<String, String>,
    home: Option<PathBuf>,
}

impl Parameters {
    /// Reads a URL or a list of `key=value`. What that leaves out comes from the service that it
    /// names, and then from the environment.
    pub fn parse(address: &str, variable: Variables<'_>) -> Result<Self, StoreError> {
        let url = address.split_once("://").filter(|(scheme, _)| {
            ["postgres", "postgresql"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
        });
        let pairs = match url {
            Some((_, rest)) => from_url(rest)?,
            None => from_list(address)
                .ok_or_else(|| wrong("write it like postgres://user@host:5432/database"))?,
        };
        let home = variable("HOME").map(PathBuf::from);
        let mut parameters = Self { values: pairs.into_iter().collect(), home };
        if let Some(name) = parameters.take("service").or_else(|| variable("PGSERVICE")) {
            let own = variable("PGSERVICEFILE").map(PathBuf::from);
            let own = own.or_else(|| parameters.at_home(".pg_service.conf"));
            let system = variable("PGSYSCONFDIR").unwrap_or("/etc/postgresql-common".into());
            let files = own.into_iter().chain([PathBuf::from(system).join("pg_service.conf")]);
            let service = files
                .filter_map(|it| fs::read_to_string(it).ok())
                .find_map(|it| service(&it, &name));
            let service = service.ok_or_else(|| wrong("no pg_service.conf has its service"))?;
            parameters.fill(service);
        }
        let regular = REGULAR_VARIABLES
            .split(' ')
            .map(|key| (key, format!("PG{}", key.replace('_', "").to_uppercase())));
        let names = regular.chain(IRREGULAR_VARIABLES.map(|(key, name)| (key, name.to_owned())));
        parameters.fill(names.filter_map(|(key, name)| Some((key.to_owned(), variable(&name)?))));
        let requires_tls = parameters.take("requiressl").or_else(|| variable("PGREQUIRESSL"));
        if requires_tls.is_some_and(|it| it.starts_with('1')) {
            parameters.fill([("sslmode".to_owned(), "require".to_owned())]);
        }
        // An empty value stands for the default. An unknown key stays, to be refused: it may be the
        // rest of a password that has an `&`.
        let is_known = |key: &str| {
            let mut keys = REGULAR_VARIABLES.split(' ').chain(IRREGULAR_VARIABLES.map(|it| it.0));
            keys.any(|known| known == key)
        };
        parameters.values.retain(|key, value| !value.is_empty() || !is_known(key));
        Ok(parameters)
    }

    /// Sets those that have no value yet.
    pub fn fill(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        for (key, value) in pairs {
            self.values.entry(key).or_insert(value);
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        self.values.remove(key)
    }

    /// Takes the path in `key`, or else gives the `usual` one below the home folder.
    pub fn take_path(&mut self, key: &str, usual: &str) -> Option<PathBuf> {
        self.take(key).map(PathBuf::from).or_else(|| self.at_home(usual))
    }

    fn at_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// Those that have not been taken, as a list of `key='value'`.
    pub fn to_list(&self) -> String {
        let quoted = |value: &str| value.replace('\\', r"\\").replace('\'', r"\'");
        let pairs = self.values.iter().map(|(key, value)| format!("{key}='{}'", quoted(value)));
        pairs.collect::<Vec<_>>().join(" ")
    }
}

/// Reads `user:password@host:port,host:port/database?key=value`.
fn from_url(url: &str) -> Result<Vec<(String, String)>, StoreError> {
    let login = url.split_once('@').filter(|(login, _)| !login.contains('/'));
    let (login, rest) = login.unwrap_or(("", url));
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    // Otherwise a piece of the password would be taken for a host, and be looked up and shown.
    if place.contains('@') {
        return Err(wrong(
            "write @ and / in a user name or password as %40 and %2F, or set PGPASSWORD",
        ));
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = (servers.split(','))
        .map(|server| {
            server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""))
        })
        .map(|(host, port)| (host.trim_matches(['[', ']']), port))
        .unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let fixed = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let options = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| match pair {
        // JDBC's spelling.
        "ssl=true" => ("sslmode", "require"),
        _ => pair.split_once('=').unwrap_or((pair, "true")),
    });
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = fixed.into_iter().filter(|(_, value)| !value.is_empty()).chain(options);
    Ok(pairs.map(|(key, value)| (decoded(key), decoded(value))).collect())
}

/// Reads `host=db password='two words'`.
fn from_list(mut list: &str) -> Option<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    while pairs.is_empty() || !list.trim().is_empty() {
        let (key, rest) = list.split_once('=')?;
        let rest = rest.trim_start();
        let quoted = rest.strip_prefix('\'');
        let is_end = |c: char| if quoted.is_some() { c == '\'' } else { c.is_whitespace() };
        let (value, after) = unescape_until(quoted.unwrap_or(rest), is_end);
        list = after.or(quoted.is_none().then_some(""))?;
        pairs.push((key.trim().to_owned(), value));
    }
    Some(pairs)
}

/// The text before the first end that no backslash escapes, and what follows that end, if there is one.
fn unescape_until(text: &str, is_end: impl Fn(char) -> bool) -> (String, Option<&str>) {
    let (mut value, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        match next {
            '\\' => value.extend(rest.next()),
            _ if is_end(next) => return (value, Some(rest.as_str())),
            _ => value.push(next),
        }
    }
    (value, None)
}

/// The parameters of one `[name]` of a service file.
fn service(file: &str, name: &str) -> Option<Vec<(String, String)>> {
    let mut lines = file.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.find(|line| *line == format!("[{name}]"))?;
    let pairs = lines.take_while(|line| !line.starts_with('[')).filter_map(|it| it.split_once('='));
    Some(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
}

/// The password on the first line of a password file that matches a host, port, database and user.
pub(super) fn password_in(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let rest = wanted.iter().try_fold(line, |rest, wanted| {
            let (field, after) = unescape_until(rest, |c| c == ':');
            after.filter(|_| rest.starts_with("*:") || field == *wanted)
        })?;
        Some(unescape_until(rest, |c| c == ':').0)
    })
}

pub(super) fn wrong(problem: impl std::fmt::Display) -> StoreError {
    StoreError::Refused(format!("can't use --store: {problem}"))
}
