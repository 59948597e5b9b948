//! What becomes of a worker that misbehaves, and of files that other programs wrote.

#![cfg(unix)]

mod producers;

use std::io;
use std::process::Command;
use std::time::Duration;

use trawline_documents::{DocumentError, Sandbox, convert, limits};

#[expect(clippy::unnecessary_wraps, reason = "a sandbox asks for this signature")]
fn shell(script: &str) -> io::Result<Command> {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    Ok(command)
}

#[test]
fn a_worker_that_never_reads_or_answers_is_killed_at_the_deadline() {
    let sandbox = Sandbox::new(|| shell("exec sleep 1000")).with_time(Duration::from_millis(50));
    assert_eq!(sandbox.convert(&vec![0; 500_000]), Err(DocumentError::TimedOut(0)));
}

#[test]
fn a_worker_that_dies_is_a_failure_with_its_last_words() {
    let failure = |worker| Sandbox::new(worker).convert(b"%PDF-").unwrap_err().to_string();
    assert!(
        failure(|| shell("echo 'index out of bounds' >&2; exit 1"))
            .contains("(index out of bounds)")
    );
    assert!(failure(|| shell("kill -9 $$")).contains("SIGKILL"));
}

#[test]
fn a_file_that_unpacks_past_the_limit_is_refused() {
    let mebibyte = trawline_mock::gzip(vec![0; 1 << 20]);
    let bomb = mebibyte.repeat((limits::UNPACKED_BYTES >> 20) + 1);
    assert_eq!(convert(&bomb), Err(DocumentError::TooLarge));
}
