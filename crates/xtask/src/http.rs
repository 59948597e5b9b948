//! Starting servers on loopback, and talking to them.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use ureq::Agent;
use ureq::http::request::Builder;
use ureq::http::{Method, Request, StatusCode};

use crate::process::Background;

const PATIENCE: Duration = Duration::from_mins(1);

/// A loopback address on which nothing listens.
pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?)
}

/// A server process, stopped when dropped.
pub struct Service {
    /// Where it listens.
    pub address: SocketAddr,
    agent: Agent,
    /// Sent as a bearer token with every request.
    pub token: Option<String>,
    process: Background,
}

impl Service {
    /// Runs a command that listens on `address`, and waits until the path `health` answers 200.
    pub fn start(command: &mut Command, address: SocketAddr, health: &str) -> Result<Self> {
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.build().new_agent();
        let url = format!("http://{address}{health}");
        let healthy = || agent.get(&url).call().is_ok_and(|reply| reply.status() == StatusCode::OK);

        let mut process = Background::spawn(command)?;
        let ended = process.watch(PATIENCE, healthy).with_context(|| format!("{url} is down"))?;
        if let Some(status) = ended {
            bail!("{command:?} ended ({status}): {}", process.stderr()?);
        }
        Ok(Self { address, agent, token: None, process })
    }

    /// The server's URL for a path that starts with a slash.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The JSON at `path`, which must come with status 200.
    pub fn get(&self, path: &str) -> Result<Value> {
        self.send(Method::GET, path, &[], StatusCode::OK)
    }

    /// The text at `path`, which must come with status 200.
    pub fn page(&self, path: &str) -> Result<String> {
        let mut reply = self.agent.run(self.request(Method::GET, path).body(())?)?;
        ensure!(reply.status() == StatusCode::OK, "{path} answered {}", reply.status());
        Ok(reply.body_mut().read_to_string()?)
    }

    /// The seconds of CPU that the process has used, and the megabytes that it has written.
    pub fn usage(&self) -> Result<(f64, f64)> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        let ticks: f64 = ticks.map(str::parse::<f64>).sum::<Result<_, _>>()?;
        Ok((ticks / 100.0, self.proc_value("io", "wchar:")? / 1e6))
    }

    /// The most memory that the process has had, the files that it maps included.
    pub fn peak_memory_mb(&self) -> Result<f64> {
        Ok(self.proc_value("status", "VmHWM:")? * 1024.0 / 1e6)
    }

    fn proc_value(&self, file: &str, name: &str) -> Result<f64> {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id()))?;
        let value =
            text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        Ok(value.context("the process has ended")?.parse()?)
    }

    /// The memory that the process has allocated and touched, without the files that it maps.
    pub fn own_memory_mb(&self) -> Result<f64> {
        Ok(self.proc_value("status", "RssAnon:")? * 1024.0 / 1e6)
    }

    /// Sends a JSON body, and returns the JSON of a reply that must have the `expected` status.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        body: &[u8],
        expected: StatusCode,
    ) -> Result<Value> {
        let url = self.url(path);
        let request = self.request(method, path);
        let mut reply = if body.is_empty() {
            self.agent.run(request.body(())?)
        } else {
            self.agent.run(request.header("content-type", "application/json").body(body)?)
        }
        .with_context(|| format!("no reply from {url}"))?;
        let text = reply.body_mut().read_to_string()?;
        ensure!(reply.status() == expected, "{url} answered {}: {text}", reply.status());
        Ok(serde_json::from_str(&text)?)
    }

    fn request(&self, method: Method, path: &str) -> Builder {
        let request = Request::builder().method(method).uri(self.url(path));
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }
}
