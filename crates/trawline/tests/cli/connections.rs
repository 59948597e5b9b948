//! Clients that connect and then stall do not keep others out, or the server from ending.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::{Project, Server, eventually};

fn project() -> Project {
    let text = "Rotate the keys monthly, and the locks with them. ".repeat(4000);
    Project::with_site([("keys.md", format!("# Keys\n\n{text}"))])
}

/// Opens connections that send `bytes`, as far as the server takes them, and read nothing.
fn stall(server: &Server, count: usize, bytes: &str) -> Vec<TcpStream> {
    let open = |_| {
        let mut socket = TcpStream::connect(&server.host).unwrap();
        socket.set_write_timeout(Some(Duration::from_secs(1))).unwrap();
        drop(socket.write_all(bytes.as_bytes()));
        socket.set_nonblocking(true).unwrap();
        socket
    };
    (0..count).map(open).collect()
}

/// How many of these the server has neither closed nor answered.
fn still_open(sockets: &[TcpStream]) -> usize {
    let is_open = |socket: &&TcpStream| {
        socket.peek(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    };
    sockets.iter().filter(is_open).count()
}

fn assert_searches(server: &Server) {
    assert_eq!(server.get("/api/search?q=keys").json()["total"], 1);
}

#[test]
fn more_idle_connections_than_there_are_descriptors_keep_nobody_out() {
    let project = project();
    let server = project.serve_with(&[], |command| {
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"ulimit -n 128 && exec "$@""#, "sh"]);
        limited.arg(command.get_program()).args(command.get_args());
        limited.current_dir(project.path(""));
        *command = limited;
    });
    let idle = stall(&server, 300, "");
    assert_searches(&server);
    // The newest are still there, so the search did not wait for them to time out.
    assert_eq!(still_open(&idle[270..]), 30);
    eventually(|| still_open(&idle) <= 64);
}

#[test]
fn an_address_keeps_only_its_newest_connections_and_few_large_heads() {
    let project = project();
    let server = project.serve(&["--public", "site"]);
    let idle = stall(&server, 300, "GET /");
    assert_searches(&server);
    eventually(|| still_open(&idle) <= 256);
    assert_eq!(still_open(&idle[100..]), 200);
    drop(idle);

    let large = stall(&server, 100, &format!("GET / HTTP/1.1\r\nX: {}", "a".repeat(120_000)));
    eventually(|| still_open(&large) <= 32);
    assert_eq!(still_open(&large), 32);
    assert_searches(&server);
}

#[test]
fn few_connections_of_an_address_may_leave_their_replies_unread() {
    let project = project();
    let server = project.serve(&["--public", "site", "--rate-limit", "1000000"]);
    let requests = "GET /widget.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(1000);
    let unread = stall(&server, 40, &requests);
    let mut reset = 0;
    eventually(|| {
        reset += unread.iter().filter_map(|socket| socket.take_error().unwrap()).count();
        reset >= 8
    });
    assert_searches(&server);
}

#[test]
fn a_signal_ends_the_server_while_heads_are_unfinished() {
    let project = project();
    let mut server = project.serve(&[]);
    let mut stalled = stall(&server, 3, "GET / HTT");
    assert_searches(&server);
    kill_process(Pid::from_child(&server.process.0), Signal::TERM).unwrap();
    assert!(server.process.0.wait().unwrap().success());
    assert!(!stalled[0].read(&mut [0]).is_ok_and(|read| read > 0));
}

#[test]
#[ignore = "waits out the 25 s that a server has to stop"]
fn a_signal_ends_a_server_whose_main_thread_is_stuck() {
    let project = Project::new();
    assert!(Command::new("mkfifo").arg(project.path("log")).status().unwrap().success());
    // Nothing reads the pipe, so opening it never returns.
    let mut command = project.command(&["serve", "--listen", "0", "--request-log", "log"]);
    let mut process = crate::harness::Running(command.spawn().unwrap());
    eventually(|| project.path(".trawline/server.token").exists());
    kill_process(Pid::from_child(&process.0), Signal::TERM).unwrap();
    eventually(|| process.0.try_wait().unwrap().is_some());
}
