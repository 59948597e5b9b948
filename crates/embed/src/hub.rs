//! Downloading models into the cache that all of Hugging Face's clients share.
//!
//! `hf-hub` lays out that cache and finds the user's token. Its HTTP clients are not used, since
//! each of them brings a second HTTP or TLS stack.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hf_hub::{Cache, CacheRepo, Repo, RepoType};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, StatusCode, Url};

use crate::config::Config;
use crate::files::{self, Files};
use crate::tokenizer::Tokenizer;
use crate::{EmbedError, ModelName};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A mirror may have to fetch a whole file before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(2);
/// The seconds to wait before each retry, where a busy hub does not say how long.
const BACKOFF: [u64; 5] = [1, 2, 4, 8, 8];
/// The hub counts requests in windows of this many seconds.
const MAX_RETRY_AFTER: u64 = 300;

/// The commit of the default model that relevance was measured with.
const DEFAULT_REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

/// A model hub, and the folder that its models are kept in.
#[derive(Clone)]
pub struct Hub {
    /// The hub's address.
    pub endpoint: String,
    /// The folder of downloaded models; `None` if the user has no home.
    pub cache: Option<PathBuf>,
    /// An access token, for private models.
    pub token: Option<String>,
    /// Whether downloads are ruled out.
    pub offline: bool,
}

/// How far the download of a model's weights has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Download {
    /// The bytes received.
    pub bytes: u64,
    /// The size of the file, if the hub tells it.
    pub total: Option<u64>,
}

impl Hub {
    /// The hub that the `HF_*` variables and the token of `hf auth login` describe.
    #[must_use]
    pub fn from_environment() -> Self {
        let text = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        let cache = home.map(|home| home.join("hub"));
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: text("HF_TOKEN").or_else(|| Cache::new(cache.clone()?).token()),
            cache: path("HF_HUB_CACHE").or(cache),
            offline: text("HF_HUB_OFFLINE").is_some_and(|value| {
                ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())
            }),
        }
    }

    /// The model's folder, if it needs no download.
    #[must_use]
    pub fn find(&self, model: &ModelName) -> Option<PathBuf> {
        if let ModelName::Folder(folder) = model {
            return Some(folder.clone());
        }
        let snapshot = cached_snapshot(model, &self.repository(model)?)?;
        let mut all = files::SETTINGS.into_iter().chain([files::WEIGHTS]);
        all.all(|file| is_settled(&snapshot, file)).then_some(snapshot)
    }

    /// The model's folder, after downloading the files that it lacks.
    ///
    /// This blocks, so it must not be called from asynchronous code.
    ///
    /// # Errors
    /// If the hub can't be reached or lacks the model, the model is of a kind that can't be run,
    /// the cache can't be written, or `progress` breaks.
    pub fn fetch(
        &self,
        model: &ModelName,
        progress: &dyn Fn(Download) -> ControlFlow<()>,
    ) -> Result<PathBuf, EmbedError> {
        if let Some(folder) = self.find(model) {
            return Ok(folder);
        }
        if self.offline {
            return Err(EmbedError::Offline(model.to_string()));
        }
        let repository = self.repository(model).ok_or(EmbedError::NoCache)?;
        // This fails only if the process has chosen a provider already, which serves as well.
        #[expect(deprecated, reason = "the crawler's choice, for which see there")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(concat!("trawline/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|error| self.unreachable(model, &error))?;
        trawline_runtime::block_on(Transfer { hub: self, model, client, progress }.run(&repository))
    }

    fn repository(&self, model: &ModelName) -> Option<CacheRepo> {
        let repo = Repo::with_revision(model.to_string(), RepoType::Model, revision(model).into());
        Some(Cache::new(self.cache.clone()?).repo(repo))
    }

    /// The endpoint without any password that it holds.
    fn host(&self) -> String {
        let url = Url::parse(&self.endpoint).ok();
        url.as_ref().and_then(Url::host_str).unwrap_or("HF_ENDPOINT").to_owned()
    }

    fn unreachable(&self, model: &ModelName, error: &(dyn Error + 'static)) -> EmbedError {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        let cause = root.unwrap_or(error).to_string();
        EmbedError::Unreachable { model: model.to_string(), host: self.host(), cause }
    }
}

fn revision(model: &ModelName) -> &'static str {
    if *model == ModelName::default() { DEFAULT_REVISION } else { "main" }
}

/// The folder of the commit that the model's revision is known to name.
fn cached_snapshot(model: &ModelName, repository: &CacheRepo) -> Option<PathBuf> {
    match revision(model) {
        DEFAULT_REVISION => Some(repository.pointer_path(DEFAULT_REVISION)),
        _ => Some(repository.get(files::CONFIG)?.parent()?.to_owned()),
    }
}

/// The empty file by which the cache records that a commit has no such file.
fn absence_marker(snapshot: &Path, file: &str) -> PathBuf {
    let repository = snapshot.ancestors().nth(2).unwrap_or(snapshot);
    repository.join(".no_exist").join(snapshot.file_name().unwrap_or_default()).join(file)
}

/// Whether a file is downloaded, or is optional and known not to exist.
fn is_settled(snapshot: &Path, file: &str) -> bool {
    snapshot.join(file).is_file()
        || (files::is_optional(file) && absence_marker(snapshot, file).is_file())
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> EmbedError {
    move |cause| EmbedError::Cache { path: path.to_owned(), cause }
}

/// The download of one model.
struct Transfer<'a> {
    hub: &'a Hub,
    model: &'a ModelName,
    client: Client,
    progress: &'a dyn Fn(Download) -> ControlFlow<()>,
}

impl Transfer<'_> {
    async fn run(&self, repository: &CacheRepo) -> Result<PathBuf, EmbedError> {
        // All files are taken from one commit, even if the branch moves meanwhile.
        let first = self.get(revision(self.model), files::CONFIG).await?;
        let commit = first.headers().get("x-repo-commit").and_then(|it| it.to_str().ok());
        let commit = commit
            .filter(|commit| commit.len() == 40 && commit.bytes().all(|it| it.is_ascii_hexdigit()))
            .filter(|_| revision(self.model) != DEFAULT_REVISION)
            .unwrap_or(revision(self.model));
        let snapshot = repository.pointer_path(commit);

        // With the lock, a partial file can only be what a killed process left.
        let lock = snapshot.join(".lock");
        let held = create(&lock).map_err(unwritable(&lock))?;
        held.lock().map_err(unwritable(&lock))?;
        for file in files::SETTINGS {
            self.save(&snapshot, commit, file).await?;
        }
        // The small files tell whether the large one is worth fetching.
        let mut files = Files::new(&snapshot);
        let config = Config::read(&mut files)?;
        Tokenizer::read(&mut files, config.length)?;
        self.save(&snapshot, commit, files::WEIGHTS).await?;
        if commit != DEFAULT_REVISION {
            repository.create_ref(commit).map_err(unwritable(&snapshot))?;
        }
        Ok(snapshot)
    }

    /// Downloads a file, which appears whole or not at all.
    async fn save(&self, to: &Path, commit: &str, file: &'static str) -> Result<(), EmbedError> {
        if is_settled(to, file) {
            return Ok(());
        }
        let mut response = match self.get(commit, file).await {
            Err(EmbedError::NotOnHub { status: 404, .. }) if files::is_optional(file) => {
                let marker = absence_marker(to, file);
                return create(&marker).map(drop).map_err(unwritable(&marker));
            }
            response => response?,
        };
        let path = to.join(file);
        let partial = path.with_added_extension("incomplete");
        let mut output = create(&partial).map_err(unwritable(&path))?;
        let mut download = Download { bytes: 0, total: response.content_length() };
        while let Some(chunk) = response.chunk().await.map_err(|it| self.unreachable(&it))? {
            output.write_all(&chunk).map_err(unwritable(&path))?;
            download.bytes += chunk.len() as u64;
            if file == files::WEIGHTS {
                self.report(download)?;
            }
        }
        output.sync_all().and_then(|()| fs::rename(&partial, &path)).map_err(unwritable(&path))
    }

    /// Requests a file, again and again while the hub is busy.
    async fn get(&self, revision: &str, file: &'static str) -> Result<Response, EmbedError> {
        let endpoint = self.hub.endpoint.trim_end_matches('/');
        let url = format!("{endpoint}/{}/resolve/{revision}/{file}", self.model);
        let mut backoff = BACKOFF.into_iter();
        loop {
            // The client drops this header when a redirect leads to another host.
            let request = self.client.get(&url);
            let request = self.hub.token.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
            let response = request.send().await.map_err(|error| self.unreachable(&error))?;
            let status = response.status();
            let is_busy = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            match (status.as_u16(), backoff.next().filter(|_| is_busy)) {
                (200, _) => return Ok(response),
                (status @ (401 | 403 | 404), _) => {
                    let (model, host) = (self.model.to_string(), self.hub.host());
                    return Err(EmbedError::NotOnHub { model, host, file, status });
                }
                (_, None) => {
                    return Err(self.unreachable(&io::Error::other(format!("status {status}"))));
                }
                (_, Some(seconds)) => {
                    let asked = response.headers().get(RETRY_AFTER);
                    let asked = asked.and_then(|value| value.to_str().ok()?.parse().ok());
                    for _ in 0..asked.unwrap_or(seconds).min(MAX_RETRY_AFTER) {
                        self.report(Download { bytes: 0, total: None })?;
                        tokio::time::sleep(Duration::from_secs(1)).await;
                    }
                }
            }
        }
    }

    fn report(&self, download: Download) -> Result<(), EmbedError> {
        if (self.progress)(download).is_break() { Err(EmbedError::Stopped) } else { Ok(()) }
    }

    fn unreachable(&self, error: &(dyn Error + 'static)) -> EmbedError {
        self.hub.unreachable(self.model, error)
    }
}
