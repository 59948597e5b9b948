//! OpenSearch, from conda-forge. That build has no plugins, so asks for no password.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{conda, request};

/// A cluster of OpenSearch nodes. The first manages it, so any other can be lost.
pub struct OpenSearch {
    nodes: Vec<Node>,
}

struct Node {
    server: Option<Server>,
    url: String,
    /// Where other nodes reach it.
    transport: String,
    _folder: TempDir,
}

impl OpenSearch {
    /// Installs it, unless that is done, and returns its folder. Only this needs the network.
    pub fn install() -> Result<PathBuf> {
        conda::install("opensearch", "3.5")
    }

    /// Starts so many nodes, each with a heap of `megabytes`, and waits until all have joined.
    pub fn start(nodes: usize, megabytes: u32) -> Result<Self> {
        Self::start_with(nodes, megabytes, &[])
    }

    /// The same, with further settings of the form `NAME=VALUE` for every node.
    pub fn start_with(nodes: usize, megabytes: u32, settings: &[&str]) -> Result<Self> {
        let installation = Self::install()?;
        let mut started: Vec<Node> = Vec::new();
        for number in 0..nodes {
            let mut role = match started.first() {
                None => vec!["cluster.initial_cluster_manager_nodes=node0".to_owned()],
                Some(manager) => vec![
                    "node.roles=data,ingest".to_owned(),
                    format!("discovery.seed_hosts={}", manager.transport),
                ],
            };
            role.extend(settings.iter().map(ToString::to_string));
            started.push(Node::start(&installation, number, megabytes, &role)?);
        }
        Ok(Self { nodes: started })
    }

    /// The addresses of all nodes, parted by commas, as `--index` takes them.
    #[must_use]
    pub fn url(&self) -> String {
        self.nodes.iter().map(|node| &*node.url).collect::<Vec<_>>().join(",")
    }

    /// The address of one node, counted from zero.
    #[must_use]
    pub fn node_url(&self, node: usize) -> &str {
        &self.nodes[node].url
    }

    /// Kills one node.
    pub fn kill(&mut self, node: usize) {
        self.nodes[node].server = None;
    }
}

impl Node {
    fn start(installation: &Path, number: usize, megabytes: u32, role: &[String]) -> Result<Self> {
        let (home, folder) = (installation.join("libexec/opensearch"), server::folder()?);
        let (path, config) = (folder.path(), folder.path().join("config"));
        fs::create_dir_all(home.join("plugins"))?;
        server::run(server::command(path, "cp").arg("-r").arg(home.join("config")).arg(path))?;
        // By default the garbage collector's log goes into the installation.
        let options = fs::read_to_string(config.join("jvm.options"))?;
        let options: Vec<&str> = options.lines().filter(|it| !it.contains("-Xlog:gc")).collect();
        fs::write(config.join("jvm.options"), options.join("\n"))?;

        let mut command = server::command(path, home.join("bin/opensearch"));
        command.env("OPENSEARCH_JAVA_HOME", installation.join("lib/jvm"));
        command.env("OPENSEARCH_JAVA_OPTS", format!("-Xms{megabytes}m -Xmx{megabytes}m"));
        command.env("OPENSEARCH_PATH_CONF", config).env("OPENSEARCH_TMPDIR", path);
        let own = [
            format!("path.data={}/data", path.display()),
            format!("path.logs={}", path.display()),
            format!("node.name=node{number}"),
        ];
        let fixed = [
            "network.host=127.0.0.1",
            "http.port=0",
            "transport.port=0",
            "node.portsfile=true",
            "cluster.routing.allocation.disk.threshold_enabled=false",
        ];
        let settings = own.iter().chain(role).map(String::as_str).chain(fixed);
        command.args(settings.map(|setting| format!("-E{setting}")));

        let mut server = Server::spawn(&mut command, path, Signal::KILL)?;
        let address =
            |file| Some(fs::read_to_string(path.join(file)).ok()?.lines().next()?.to_owned());
        let (url, transport) = server.await_ready(|| {
            let url = format!("http://{}", address("http.ports")?);
            let health = format!("{url}/_cluster/health?wait_for_nodes={}&timeout=1s", number + 1);
            request("GET", &health, &[]).ok().filter(|&(status, _)| status == 200)?;
            Some((url, address("transport.ports")?))
        })?;
        Ok(Self { server: Some(server), url, transport, _folder: folder })
    }
}
