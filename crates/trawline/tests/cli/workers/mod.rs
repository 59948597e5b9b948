//! Crawls that are shared among workers, on real servers.

mod faults;
mod politeness;
mod relay;
mod servers;
mod sharing;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use trawline_mock::{Hit, Mock, Reply, page, text};

use crate::harness::{Project, Running, eventually};

/// What lets a crawl of [`Web::start`] reach every host.
const EVERYWHERE: [&str; 5] =
    ["--follow-external", "--max-depth", "9", "--allow-host", "127.0.0.0/24"];

/// Hosts whose pages link to each other's. The first one's front page links to all the others'.
struct Web(Vec<Mock>);

impl Web {
    /// `meet` is called with each request before it is answered.
    fn new(hosts: u8, pages: usize, meet: impl Fn(&Hit) + Send + Sync + 'static) -> Self {
        let (meet, fronts) = (Arc::new(meet), Arc::new(OnceLock::<Vec<String>>::new()));
        let host = |number: u8| {
            let (meet, fronts) = (Arc::clone(&meet), Arc::clone(&fronts));
            Mock::on(number + 1, move |hit| {
                meet(hit);
                Self::answer(&hit.path, number.into(), fronts.get()?, pages)
            })
        };
        let web = Self((0..hosts).map(host).collect());
        fronts.set(web.0.iter().map(|host| host.url("/")).collect()).unwrap();
        web
    }

    fn answer(path: &str, host: usize, fronts: &[String], pages: usize) -> Option<Reply> {
        let (own, next) =
            ((1..pages).map(|number| format!("p{number}")), (host + 1) % fronts.len());
        let links = match path {
            "/robots.txt" => return Some(text("User-agent: *\nDisallow: /private")),
            "/" if host == 0 => own.chain(fronts.to_vec()).collect(),
            "/" => own.collect(),
            _ => {
                let number: usize = path.strip_prefix("/p")?.parse().ok()?;
                vec![format!("{}p{number}", fronts[next]), "private".to_owned()]
            }
        };
        Some(page(&format!("Host h{host} serves {path}"), links))
    }

    fn start(&self) -> String {
        self.0[0].url("/")
    }
}

/// Holds requests back once so many have come, so that a test can act in mid-crawl.
#[derive(Default)]
struct Gate {
    come: AtomicUsize,
    allowed: AtomicUsize,
}

impl Gate {
    fn pass(&self) {
        let number = self.come.fetch_add(1, SeqCst);
        while number >= self.allowed.load(SeqCst) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Lets `requests` through in all, and waits until `held` more have come.
    fn open_for(&self, requests: usize, held: usize) {
        self.allowed.store(requests, SeqCst);
        while self.come.load(SeqCst) < requests + held {
            let come = self.come.load(SeqCst);
            eventually(|| self.come.load(SeqCst) > come || come >= requests + held);
        }
    }

    fn open(&self) {
        self.allowed.store(usize::MAX, SeqCst);
    }
}

fn in_cluster() -> Project {
    Project::new().in_cluster()
}

/// The address that a project's settings give for `store` or `index`.
fn address(project: &Project, key: &str) -> String {
    let settings = project.read("trawline.toml");
    let line = settings.lines().find(|line| line.starts_with(key)).unwrap();
    line.split('\'').nth(1).unwrap().to_owned()
}

/// Starts a command, whose standard error goes to the project's file `log`.
fn start(project: &Project, log: &str, args: &[&str]) -> Running {
    let log = File::create(project.path(log)).unwrap();
    Running(project.command(args).stdout(Stdio::piped()).stderr(log).spawn().unwrap())
}

/// Starts a worker, and waits until it is ready.
fn worker(project: &Project, log: &str, args: &[&str]) -> Running {
    let mut worker = start(project, log, &[&["worker"], args].concat());
    let mut ready = String::new();
    BufReader::new(worker.0.stdout.as_mut().unwrap()).read_line(&mut ready).unwrap();
    assert!(ready.starts_with("Working for postgres://"), "{}", project.read(log));
    worker
}

fn signal(process: &Running, name: &str) {
    let kill = format!("kill -{name} {}", process.0.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// The stored pages with their ranks, and the hits of a search.
fn results(project: &Project) -> (Vec<Value>, Value) {
    (project.lines(&["pages"]), project.json(&["search", "--all", "serves h3", "-n", "50"]))
}
