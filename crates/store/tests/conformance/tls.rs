//! Passwords and certificates, on a PostgreSQL server of the test's own.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use trawline_services::Postgres;
use trawline_store::PostgresStore;

/// Whom root's servers run as.
const NOBODY: u32 = 65534;

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_is_checked_as_far_as_sslmode_asks_and_no_refusal_shows_the_password() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = |name: &str, text: String| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    let (own_pem, other_pem) =
        (file("own.pem", own.cert.pem()), file("other.pem", other.cert.pem()));
    let key = file("key.pem", own.signing_key.serialize_pem());
    fs::set_permissions(folder.path(), Permissions::from_mode(0o755)).unwrap();
    fs::set_permissions(&key, Permissions::from_mode(0o600)).unwrap();
    if fs::metadata(&key).unwrap().uid() == 0 {
        chown(&key, Some(NOBODY), None).unwrap();
    }
    let settings = [format!("ssl_cert_file={own_pem}"), format!("ssl_key_file={key}")];
    let server = Postgres::start(&["fsync=off", "ssl=on", &settings[0], &settings[1]]).unwrap();
    let (by_address, by_name) = (server.url(), server.url().replace("127.0.0.1", "localhost"));
    let password = by_address.split([':', '@']).nth(2).unwrap();

    for (url, refusal) in [
        (format!("{by_address}?sslmode=disable"), None),
        (format!("{by_address}?sslmode=require"), None),
        (format!("{by_address}?sslmode=verify-ca&sslrootcert={own_pem}"), None),
        (format!("{by_name}?sslmode=verify-full&sslrootcert={own_pem}"), None),
        (format!("{by_address}?sslmode=verify-full&sslrootcert={own_pem}"), Some("TLS failed")),
        (format!("{by_name}?sslmode=require&sslrootcert={other_pem}"), Some("TLS failed")),
        (format!("{by_name}?sslmode=verify-full"), Some("TLS failed")),
        (by_address.replace('@', "x@"), Some("password authentication failed")),
        (format!("{by_address}x"), Some("createdb")),
    ] {
        let error = PostgresStore::open(&url).err();
        assert!(
            !error
                .as_ref()
                .is_some_and(|it| it.is_transient() || format!("{it:?}").contains(password))
        );
        let message = error.map(|error| error.to_string());
        assert_eq!(message.is_some(), refusal.is_some(), "{url}: {message:?}");
        assert!(message.unwrap_or_default().contains(refusal.unwrap_or_default()), "{url}");
    }
}
