//! Running the binary in a folder of its own.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A working folder, whose data folder is the default one.
pub struct Project(TempDir);

/// What a finished command left.
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Project {
    /// With `TRAWLINE_TEST_IN_CLUSTER` set, it is in a cluster, so that any test can check both modes.
    pub fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        if std::env::var_os("TRAWLINE_TEST_IN_CLUSTER").is_some() {
            project.in_cluster()
        } else {
            project
        }
    }

    /// The project with a new store and index on the servers that the variables name.
    pub fn in_cluster(self) -> Self {
        let server = |name| std::env::var(name).expect(name);
        self.on(&server("TRAWLINE_TEST_POSTGRES"), &server("TRAWLINE_TEST_OPENSEARCH"))
    }

    /// The project with a new store and index on these servers.
    pub fn on(self, postgres: &str, opensearch: &str) -> Self {
        let name = format!("t{:x}", RandomState::new().hash_one(0));
        let store = format!("store = '{postgres}?schema={name}'");
        self.write("trawline.toml", format!("{store}\nindex = '{opensearch}/{name}'\n"));
        self
    }

    /// A project that has crawled these files as the folder `site`.
    pub fn with_site<N: AsRef<str>, T: AsRef<[u8]>>(
        files: impl IntoIterator<Item = (N, T)>,
    ) -> Self {
        let project = Self::new();
        for (name, text) in files {
            project.write(&format!("site/{}", name.as_ref()), text);
        }
        project.ok(&["crawl", "site", "--site", "site"]);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command, with none of the variables that would change what it does.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trawline"));
        for (name, _) in std::env::vars() {
            let is_setting =
                name.starts_with("TRAWLINE_") || name.starts_with("HF_") || name == "RUST_LOG";
            if is_setting || name.to_lowercase().ends_with("_proxy") {
                command.env_remove(name);
            }
        }
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(0), "{args:?}: {}", ran.err);
        ran.out
    }

    /// The error message of a command that must end with `code`.
    #[track_caller]
    pub fn fails(&self, code: i32, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, Some(code), "{args:?}: {}{}", ran.out, ran.err);
        ran.err
    }

    #[track_caller]
    pub fn lines(&self, args: &[&str]) -> Vec<Value> {
        let out = self.ok(&[&["--json"], args].concat());
        out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The one object that a command prints.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let [line] = self.lines(args).try_into().unwrap();
        line
    }

    /// The ids of the hits of a search, in order.
    #[track_caller]
    pub fn find(&self, args: &[&str]) -> Vec<String> {
        strings(self.json(&[&["search"], args].concat())["hits"].as_array().unwrap(), "id")
    }

    /// Starts `serve` on a free port, and waits until it says that it is ready. Requests are the
    /// operator's, unless `args` has `--token` or `--public`.
    pub fn serve(&self, args: &[&str]) -> Server {
        self.serve_with(args, |_| {})
    }

    pub fn serve_with(&self, args: &[&str], prepare: impl FnOnce(&mut Command)) -> Server {
        let mut command =
            self.command(&[&["--json", "serve", "--listen", "127.0.0.1:0"], args].concat());
        prepare(&mut command);
        let mut child = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines =
            BufReader::new(child.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        let ready = lines.find_map(|line| {
            serde_json::from_str::<Value>(&line).ok().filter(|it| it["url"].is_string())
        });
        std::thread::spawn(move || lines.count());
        let ready = ready.expect("the server ended before it was ready");
        let file = ready["token_file"].as_str().filter(|_| !args.contains(&"--public"));
        let token = file.map(|file| std::fs::read_to_string(file).unwrap().trim().to_owned());
        Server { token, ..Server::at(ready["url"].as_str().unwrap(), child) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub host: String,
    /// Sent with every request that has no `Authorization` of its own.
    pub token: Option<String>,
    pub process: Running,
}

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Server {
    pub fn at(url: &str, process: Running) -> Self {
        Self { host: url.split('/').nth(2).unwrap().to_owned(), token: None, process }
    }

    pub fn without_token(self) -> Self {
        Self { token: None, ..self }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path} HTTP/1.0\r\nHost: {}\r\n\r\n", self.host))
    }

    pub fn post(&self, path: &str, body: &str) -> Reply {
        self.ask("POST", path, &[], body)
    }

    /// Sends a request with further header lines.
    pub fn ask(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Reply {
        let headers = headers.iter().fold(String::new(), |all, line| all + line + "\r\n");
        let (host, length) = (&self.host, body.len());
        self.send(&format!(
            "{method} {path} HTTP/1.0\r\nHost: {host}\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
        ))
    }

    pub fn send(&self, request: &str) -> Reply {
        let request = match self.token.as_ref().filter(|_| !request.contains("\r\nAuthorization:"))
        {
            Some(token) => {
                &request.replacen("\r\n", &format!("\r\nAuthorization: Bearer {token}\r\n"), 1)
            }
            None => request,
        };
        let mut socket = TcpStream::connect(&self.host).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        let mut reply = Vec::new();
        socket.read_to_end(&mut reply).unwrap();
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.to_lowercase(),
            body: body.to_owned(),
        }
    }
}

impl Reply {
    /// A header's value, in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// One field of each object.
pub fn strings(objects: &[Value], field: &str) -> Vec<String> {
    objects.iter().map(|object| object[field].as_str().unwrap().to_owned()).collect()
}

pub fn sorted(mut strings: Vec<String>) -> Vec<String> {
    strings.sort();
    strings
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(mut is_done: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(25));
    assert!((0..2400).any(|_| is_done() || (pause(), false).1), "it did not happen in a minute");
}
