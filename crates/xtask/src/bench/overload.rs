//! A public server while one address does its worst: how much longer another visitor waits.
//!
//! All of 127.0.0.0/8 is loopback on Linux, so each client binds an address of its own.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use socket2::{Domain, Socket, Type};

use super::search::{draw_queries, rehearse, sections};
use super::{Bench, Part};
use crate::peers::meilisearch::Document;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::visit_screens;

pub(super) const PART: Part = Part {
    name: "overload",
    about: "A visitor's p99 while another address sends costly requests and stalls connections",
    by_default: true,
    sites: &[Site::Jdk],
    prepare: |_| Ok(()),
    run,
};

const GREEDY: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
/// The greedy address's connections that stall, and those that send one request after another.
const STALLED: usize = 1000;
const SENDING: usize = 16;
/// One stalled connection is looked at in each interval, and reopened if the server has closed it.
const REOPEN_INTERVAL: Duration = Duration::from_millis(1);
/// The visitors are many addresses, since one may send too few requests for a p99 in a short run.
const VISITORS: u8 = 50;
/// They search at this interval, or on a slow machine at so many times a search's mean time. Any
/// faster, and they would wait for each other.
const LEAST_INTERVAL: Duration = Duration::from_millis(5);
const INTERVAL_IN_SEARCHES: u32 = 5;
const QUERIES: usize = 400;
const TIMEOUT: Duration = Duration::from_secs(20);

fn run(&Bench { trawline, cache, sites, runs, options }: &Bench) -> Result<()> {
    let mut table = Table::new(
        format!(
            "A --public server with default limits. One address sends costly requests over {SENDING} \
             connections, and keeps opening {STALLED} that stall"
        ),
        ["Site", "Idle (median, p99)", "Under load", "Its replies", "Memory", "p99 over idle"],
    );
    for site in sites {
        let (data, folder) = (cache.scratch()?, site.fetch(cache)?);
        trawline.crawl(data.path(), &folder, &["--site", "docs"])?;
        let sections = sections(trawline, data.path(), &folder)?;
        let server = trawline.serve_with(data.path(), &["--public", "docs"])?;
        visit_screens(&server)?;
        let (queries, began) = (draw_queries(&sections, QUERIES)?, Instant::now());
        let searches = rehearse(&server, "/api/search?q=", &queries)?;
        let mean = began.elapsed() / u32::try_from(QUERIES)?;
        let interval = LEAST_INTERVAL.max(mean * INTERVAL_IN_SEARCHES);
        let costly = costly_requests(&sections)?;
        drop(sections);

        let (address, length) = (server.address, Duration::from_secs(options.seconds.into()));
        let (mut idle, mut loaded, mut replies) = (Vec::new(), Vec::new(), BTreeMap::new());
        let (before, mut peak) = (server.own_memory_mb()?, 0.0_f64);
        for _ in 0..runs {
            idle.extend(visit(address, &searches, interval, length)?);
            let measure =
                || Ok((visit(address, &searches, interval, length)?, server.own_memory_mb()?));
            let (times, memory) = under_load(address, &costly, &mut replies, measure)?;
            loaded.extend(times);
            peak = peak.max(memory);
        }
        ensure!(replies.contains_key(&200), "no costly request was answered: {replies:?}");
        let [(idle_median, idle), (median, loaded)] = [idle, loaded].map(median_and_p99);
        let replies: Vec<_> =
            replies.iter().map(|(status, count)| format!("{count} × {status}")).collect();
        let (ratio, replies) = (loaded / idle, replies.join(", "));
        let cells = cells![
            "{site}",
            "{idle_median:.2} ms, {idle:.2} ms",
            "{median:.2} ms, {loaded:.2} ms",
            "{replies}",
            "{before:.0} to {peak:.0} MB",
            "{ratio:.1}"
        ];
        table.row(cells, ratio, Target::AtMost(5.0));
    }
    println!("{table}");
    Ok(())
}

fn median_and_p99(mut times: Vec<f64>) -> (f64, f64) {
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], times[times.len() * 99 / 100])
}

/// Searches at a steady pace, each on a new connection. Returns the times in milliseconds. A search
/// that is late because the one before it was slow counts from when it was due.
fn visit(
    server: SocketAddr,
    searches: &[String],
    interval: Duration,
    length: Duration,
) -> Result<Vec<f64>> {
    let (began, mut times) = (Instant::now(), Vec::new());
    for (number, (path, host)) in (0..).zip(searches.iter().cycle().zip((1..=VISITORS).cycle())) {
        let mut due = began + interval * number;
        if due > began + length || began.elapsed() > length + TIMEOUT {
            break;
        }
        if let Some(early) = due.checked_duration_since(Instant::now()) {
            thread::sleep(early);
            due = Instant::now();
        }
        let mut connection = BufReader::new(connect(Ipv4Addr::new(127, 0, 1, host), server)?);
        let status = exchange(&mut connection, &get(path)).context("a visitor got no reply")?;
        ensure!(status == 200, "a visitor's {path} answered {status}");
        times.push(due.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times)
}

/// Runs `measure` during the greedy address's load, and counts that address's replies by status.
fn under_load<T>(
    server: SocketAddr,
    costly: &[String],
    replies: &mut BTreeMap<u16, usize>,
    measure: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let is_done = &AtomicBool::new(false);
    let mut stalled =
        (0..STALLED).map(|kind| stall(server, kind)).collect::<io::Result<Vec<_>>>()?;
    thread::scope(|scope| {
        let send = |first| scope.spawn(move || send_until(is_done, server, costly, first));
        let senders: Vec<_> =
            (0..SENDING).map(|it| send(it * costly.len() / SENDING + it)).collect();
        scope.spawn(move || {
            for kind in (0..STALLED).cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                thread::sleep(REOPEN_INTERVAL);
                if is_closed(&stalled[kind])
                    && let Ok(reopened) = stall(server, kind)
                {
                    stalled[kind] = reopened;
                }
            }
        });
        let outcome = measure();
        is_done.store(true, Ordering::Relaxed);
        for status in senders.into_iter().filter_map(|sender| sender.join().ok()).flatten() {
            *replies.entry(status).or_default() += 1;
        }
        outcome
    })
}

/// Sends requests back to back, ignoring `Retry-After`. Returns the statuses of the replies.
fn send_until(
    is_done: &AtomicBool,
    server: SocketAddr,
    requests: &[String],
    first: usize,
) -> Vec<u16> {
    let (mut statuses, mut open) = (Vec::new(), None);
    for request in
        requests.iter().cycle().skip(first).take_while(|_| !is_done.load(Ordering::Relaxed))
    {
        let connection = open.take().or_else(|| connect(GREEDY, server).ok().map(BufReader::new));
        if let Some(mut connection) = connection
            && let Ok(status) = exchange(&mut connection, request)
        {
            statuses.push(status);
            open = Some(connection);
        }
    }
    statuses
}

/// Opens a connection that stalls in one of four ways: it sends nothing, part of a head, part of a
/// large head, or requests whose replies it never reads.
fn stall(server: SocketAddr, kind: usize) -> io::Result<TcpStream> {
    let bytes = match kind % 4 {
        0 => String::new(),
        1 => "GET /api/search?q=".to_owned(),
        2 => format!("GET / HTTP/1.1\r\nX: {}", "a".repeat(120_000)),
        _ => get("/widget.js").repeat(500),
    };
    let mut socket = connect(GREEDY, server)?;
    socket.set_nonblocking(true)?;
    drop(socket.write_all(bytes.as_bytes()));
    Ok(socket)
}

fn is_closed(socket: &TcpStream) -> bool {
    !matches!(socket.take_error(), Ok(None)) || matches!(socket.peek(&mut [0]), Ok(0))
}

/// The costliest requests of each kind that a visitor may send. Their words vary, so that no cache
/// answers them.
fn costly_requests(sections: &[Document]) -> Result<Vec<String>> {
    let (mut counts, mut sizes) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
    for Document { url, text, .. } in sections {
        *sizes.entry(url.split('#').next().unwrap_or(url)).or_default() += text.len();
        for word in text.split(|it: char| !it.is_ascii_lowercase()).filter(|it| it.len() > 1) {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut words: Vec<_> = counts.keys().copied().collect();
    words.sort_by_key(|word| (std::cmp::Reverse(counts[word]), *word));
    ensure!(words.len() > 200, "the site has too few words");
    let largest = sizes.iter().max_by_key(|&(page, size)| (size, page)).context("no pages")?.0;

    let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let mut requests = Vec::new();
    for round in 0..32 {
        let common = |count| words[round..][..count].join(" ");
        let search = |path: &str, query: &str| get(&format!("{path}&q={}", encode(query)));
        let [one, two] = [words[round + 1], words[round + 2]];
        let typos: Vec<_> = words[100 + round..][..4].iter().map(|it| format!("{it}qx")).collect();
        let mut post = words[round..].join(" ");
        post.truncate(64 << 10);
        let head = format!("Host: localhost\r\nContent-Length: {}", post.len());
        requests.extend([
            search("/api/search?n=100", &format!(r#"class -"{one} the" -"the {two}""#)),
            search(
                "/api/search?n=100&offset=10000",
                &format!("{} {}", common(28), typos.join(" ")),
            ),
            search("/api/search?n=100&all", &common(64)),
            search("/api/search?n=1000", &common(3)),
            search("/?n=100&category=Root", &common(32)),
            search("/api/complete?n=100", &format!("{one} a")),
            format!("POST /api/recommend?n=100 HTTP/1.1\r\n{head}\r\n\r\n{post}"),
            get(&format!("/api/related?n=100&url={}", encode(largest))),
            get(&format!("/api/show?url={}", encode(largest))),
            get(&format!("/api/show?url=absent-{round}")),
            get(&format!("/read/docs/{largest}")),
        ]);
    }
    Ok(requests)
}

fn get(path: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n")
}

fn connect(from: Ipv4Addr, server: SocketAddr) -> io::Result<TcpStream> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    socket.bind(&SocketAddr::from((from, 0)).into())?;
    // A reset in place of a normal close leaves no port waiting, so that ports don't run out.
    socket.set_linger(Some(Duration::ZERO))?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    socket.connect(&server.into())?;
    Ok(socket.into())
}

/// Sends a request, reads the whole reply, and returns its status.
fn exchange(connection: &mut BufReader<TcpStream>, request: &str) -> Result<u16> {
    connection.get_mut().write_all(request.as_bytes())?;
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        ensure!(connection.read_line(&mut head)? > 0, "the connection was closed");
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let length = length.context("a reply has no length")?.parse()?;
    io::copy(&mut connection.by_ref().take(length), &mut io::sink())?;
    Ok(head.split(' ').nth(1).context("a reply has no status")?.parse()?)
}
