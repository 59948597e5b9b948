//! What is particular to PostgreSQL. Each test has a schema of its own on a throwaway server.

use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};
use std::net::TcpListener;

use trawline_model::{Generation, Store};
use trawline_store::PostgresStore;

/// The URL of a store that does not exist yet, and its schema.
pub fn fresh() -> (String, String) {
    let server = std::env::var("TRAWLINE_TEST_POSTGRES").expect("TRAWLINE_TEST_POSTGRES");
    let schema = format!("test_{:x}", RandomState::new().hash_one(0));
    (format!("{server}{}schema={schema}", if server.contains('?') { '&' } else { '?' }), schema)
}

pub fn open() -> PostgresStore {
    PostgresStore::open(&fresh().0).unwrap()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Runs SQL behind the store's back.
pub fn administer(sql: &str) {
    runtime().block_on(async {
        let server = std::env::var("TRAWLINE_TEST_POSTGRES").unwrap();
        let (client, socket) =
            tokio_postgres::connect(&server, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(socket);
        client.batch_execute(sql).await.unwrap();
    });
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn processes_that_start_together_make_one_store_and_refuse_a_later_schema() {
    let (url, schema) = fresh();
    let identities = std::thread::scope(|scope| {
        let open = || PostgresStore::open(&url).unwrap().identity().to_owned();
        [(); 6].map(|()| scope.spawn(open)).map(|opening| opening.join().unwrap())
    });
    assert!(identities.iter().all(|identity| *identity == identities[0]));
    assert_ne!(open().identity(), identities[0]);

    administer(&format!("INSERT INTO {schema}.trawline_migrations VALUES (999)"));
    let error = PostgresStore::open(&url).err().unwrap();
    assert!(!error.is_transient() && error.to_string().contains("schema version 999"), "{error}");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_store_is_opened_used_and_dropped_within_an_async_task() {
    runtime().block_on(async {
        assert_eq!(open().generation().unwrap(), Generation(0));
    });
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_writer_that_loses_its_connection_loses_the_lock_and_writes_no_more() {
    let (url, schema) = fresh();
    let store = PostgresStore::open(&format!("{url}&application_name={schema}")).unwrap();
    let mut writer = store.write().unwrap();
    administer(&format!(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE application_name = '{schema}'"
    ));
    let _successor = store.write().unwrap();
    assert!(writer.stage(&super::spec()).is_err_and(|error| error.is_transient()));
}

#[test]
fn a_server_that_is_too_old_is_named_before_it_is_sent_a_statement() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ann@{}/docs?sslmode=disable", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept()?;
        socket.read_exact(&mut [0; 8])?;
        // The login is accepted, the version told, and the server ready.
        socket.write_all(b"R\0\0\0\x08\0\0\0\0S\0\0\0\x19server_version\x0011.22\0Z\0\0\0\x05I")?;
        socket.read_to_end(&mut Vec::new())
    });
    let error = PostgresStore::open(&url).err().unwrap();
    assert!(
        !error.is_transient() && error.to_string().contains("PostgreSQL 11; upgrade"),
        "{error}"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_pooler_works_in_session_mode_and_is_otherwise_refused_before_anything_is_set() {
    let server = trawline_services::Postgres::start(&["fsync=off"]).unwrap();
    let pooler = |mode| trawline_services::PgBouncer::start(&server, mode).unwrap();
    let (by_transaction, by_session) = (pooler("transaction"), pooler("session"));
    for _ in 0..2 {
        let error = PostgresStore::open(by_transaction.url()).err().unwrap();
        assert!(
            !error.is_transient() && error.to_string().contains("pool_mode = session"),
            "{error}"
        );
        assert_eq!(server.ask_at(by_transaction.url(), "SHOW enable_seqscan").unwrap(), "on");

        let store = PostgresStore::open(by_session.url()).unwrap();
        store.write().unwrap().stage(&super::spec()).unwrap();
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES"]
fn a_statement_timeout_is_named_and_is_no_outage() {
    let store = PostgresStore::open(&fresh().0).unwrap();
    let db = store.connection().unwrap();
    db.run("SET statement_timeout = 20", &[]).unwrap();
    let error = db.run("SELECT pg_sleep(600)", &[]).unwrap_err();
    assert!(
        !error.is_transient() && error.to_string().contains("statement_timeout = 0"),
        "{error}"
    );
}
