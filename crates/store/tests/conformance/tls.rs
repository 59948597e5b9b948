//! Passwords and certificates: a store opens where `psql` connects, and nowhere else.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::Command;

use trawline_services::Postgres;
use trawline_store::PostgresStore;

/// Whom root's servers run as.
const NOBODY: u32 = 65534;
const ANY_WAY: &str = "host all all all md5";

/// A server's certificate and `pg_hba.conf`, and the parameters that are tried on it, each with a
/// part of its refusal. `~` is the folder of the certificates.
type SetUp = (&'static str, &'static str, &'static [(&'static str, Option<&'static str>)]);

const TLS: Option<&str> = Some("TLS failed");
const FULL: &str = "sslmode=verify-full sslrootcert=~/root.crt";

const SET_UPS: [SetUp; 22] = [
    (
        "manual",
        ANY_WAY,
        &[
            ("", None),
            ("sslmode=disable", None),
            ("sslmode=require ssl_max_protocol_version=TLSv1.2", None),
            ("sslmode=require sslsni=0 gssencmode=disable", None),
            ("sslmode=require sslrootcert=~/none.crt", None),
            ("sslmode=require sslrootcert=~/other.crt", TLS),
            ("sslmode=prefer sslrootcert=~/other.crt", None),
            ("sslmode=verify-ca sslrootcert=~/root.crt host=127.0.0.1", None),
            ("sslmode=verify-ca sslrootcert=~/manual.crt", TLS),
            ("sslmode=verify-ca sslrootcert=~/none.crt", Some("does not exist")),
            ("sslmode=verify-full", TLS),
            (FULL, None),
            ("sslmode=verify-full sslrootcert=~/root.crt host=127.0.0.1", TLS),
            ("sslmode=verify-full sslrootcert=~/root.crt sslcrl=~/root.crl", None),
            ("password='' passfile=~/passwords", None),
            ("password=''", Some("~/.pgpass")),
            ("password=wrong", Some("password authentication failed")),
            ("dbname=none", Some("createdb")),
        ],
    ),
    (
        "self",
        ANY_WAY,
        &[("", None), ("sslmode=verify-full sslrootcert=~/self.crt", None), (FULL, TLS)],
    ),
    (
        "chained",
        ANY_WAY,
        &[
            (FULL, None),
            ("sslmode=require ssl_max_protocol_version=TLSv1.2", None),
            ("sslmode=verify-ca sslrootcert=~/intermediate.crt", TLS),
            ("sslmode=verify-ca sslrootcert=~/root.crt sslcrl=~/root.crl", TLS),
        ],
    ),
    ("of-old-root", ANY_WAY, &[("sslmode=verify-full sslrootcert=~/old-root.crt", None)]),
    (
        "named",
        ANY_WAY,
        &[
            (FULL, TLS),
            ("sslmode=verify-full sslrootcert=~/root.crt host=A.db.test hostaddr=127.0.0.1", None),
            ("sslmode=verify-full sslrootcert=~/root.crt host=a.b.db.test hostaddr=127.0.0.1", TLS),
        ],
    ),
    (
        "by-address",
        ANY_WAY,
        &[(FULL, None), ("sslmode=verify-full sslrootcert=~/root.crt host=127.0.0.1", None)],
    ),
    (
        "within",
        ANY_WAY,
        &[("sslmode=verify-full sslrootcert=~/root.crt host=a.db.test hostaddr=127.0.0.1", None)],
    ),
    ("outside", ANY_WAY, &[(FULL, TLS)]),
    (
        "outside-by-common-name",
        ANY_WAY,
        &[("sslmode=verify-full sslrootcert=~/root.crt host=a.test hostaddr=127.0.0.1", TLS)],
    ),
    ("forged", ANY_WAY, &[(FULL, TLS)]),
    ("expired", ANY_WAY, &[(FULL, TLS), ("sslmode=require", None)]),
    ("of-expired-root", ANY_WAY, &[("sslmode=verify-ca sslrootcert=~/expired-root.crt", TLS)]),
    ("for-clients", ANY_WAY, &[(FULL, TLS)]),
    ("unknown-rule", ANY_WAY, &[(FULL, TLS)]),
    ("of-a-server", ANY_WAY, &[(FULL, TLS)]),
    ("of-no-authority", ANY_WAY, &[(FULL, TLS)]),
    ("of-too-deep", ANY_WAY, &[(FULL, TLS)]),
    (
        "revoked",
        ANY_WAY,
        &[(FULL, None), ("sslmode=verify-ca sslrootcert=~/root.crt sslcrl=~/root.crl", TLS)],
    ),
    (
        "manual",
        "hostssl all all all cert",
        &[
            ("sslcert=~/client.crt sslkey=~/client.key password=''", None),
            ("sslcert=~/client.crt sslkey=~/client.der sslmode=require", None),
            ("sslcert=~/forged.crt sslkey=~/forged.key sslmode=require", TLS),
            ("", Some("sslcert")),
        ],
    ),
    (
        "manual",
        "hostssl all all all md5",
        &[
            ("sslmode=allow", None),
            ("sslmode=disable", Some("pg_hba.conf")),
            ("sslmode=prefer sslrootcert=~/other.crt", TLS),
        ],
    ),
    (
        "manual",
        "hostnossl all all all md5",
        &[("", None), ("sslmode=require", Some("pg_hba.conf"))],
    ),
    (
        "manual",
        "host all all all trust",
        &[("host='' hostaddr=127.0.0.1 sslmode=require password=''", None)],
    ),
];

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn a_store_opens_just_where_psql_connects_and_no_refusal_shows_the_password() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let mut shell = Command::new("sh");
    let made =
        shell.args(["-c", include_str!("certificates.sh")]).current_dir(&folder).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
    let install = |certificate: &str, rule: &str| {
        fs::write(path("pg_hba.conf"), rule).unwrap();
        fs::copy(path(&format!("{certificate}.crt")), path("server.crt")).unwrap();
        fs::copy(path(&format!("{certificate}.key")), path("server.key")).unwrap();
        if fs::metadata(path("server.key")).unwrap().uid() == 0 {
            chown(path("server.key"), Some(NOBODY), None).unwrap();
        }
    };
    install("manual", ANY_WAY);
    let files = [
        ("hba_file", "pg_hba.conf"),
        ("ssl_cert_file", "server.crt"),
        ("ssl_key_file", "server.key"),
        ("ssl_ca_file", "root.crt"),
    ];
    let [hba, certificate, key, root] =
        files.map(|(setting, file)| format!("{setting}={}", path(file)));
    let mut server =
        Postgres::start(&["fsync=off", "ssl=on", &hba, &certificate, &key, &root]).unwrap();
    let url = server.url();
    let [.., password, _, port, _] = *url.split([':', '@', '/']).collect::<Vec<_>>() else {
        panic!()
    };
    fs::write(path("passwords"), format!("localhost:{port}:*:trawline:{password}\n")).unwrap();
    fs::set_permissions(path("passwords"), Permissions::from_mode(0o600)).unwrap();

    let mut faults = Vec::new();
    for (certificate, rule, tries) in SET_UPS {
        install(certificate, rule);
        server.restart().unwrap();
        for &(parameters, refusal) in tries {
            let address = format!(
                "host=localhost port={port} dbname=postgres user=trawline password={password} {}",
                parameters.replace("~/", &path(""))
            );
            let (psql, error) =
                (server.ask_at(&address, "SELECT").err(), PostgresStore::open(&address).err());
            let is_expected = match (&error, refusal) {
                (Some(error), Some(words)) => {
                    let is_discreet = !format!("{error:?}").contains(password);
                    is_discreet && !error.is_transient() && error.to_string().contains(words)
                }
                (error, refusal) => error.is_none() && refusal.is_none(),
            };
            if !is_expected || psql.is_some() != error.is_some() {
                faults.push(format!(
                    "{certificate}, {rule}, {parameters}: {error:?}; psql: {psql:?}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
