//! The `DevTools` protocol over a browser's pipes: JSON messages, each followed by a zero byte.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::process::{Process, resident_bytes};
use crate::limits;

/// A reply to a command, or an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Message {
    id: Option<u64>,
    session_id: String,
    pub method: String,
    pub params: Value,
    pub result: Value,
    pub error: Value,
}

/// Who waits for messages. There is nobody once the browser has closed its pipe.
#[derive(Default)]
struct Listeners {
    replies: HashMap<u64, oneshot::Sender<Message>>,
    sessions: HashMap<String, UnboundedSender<Message>>,
}

type Shared = Arc<Mutex<Option<Listeners>>>;

/// A running browser. Threads of its own serve the pipes, so one that hangs holds up nothing else.
pub(crate) struct Browser {
    process: RefCell<Process>,
    commands: mpsc::Sender<Vec<u8>>,
    listeners: Shared,
    last_id: Cell<u64>,
    /// Why it ended, once it has.
    exit_reason: OnceCell<String>,
}

impl Browser {
    pub fn start(program: &Path) -> io::Result<Self> {
        let (process, mut input, output) = Process::start(program)?;
        let listeners = Arc::new(Mutex::new(Some(Listeners::default())));
        let (commands, queue) = mpsc::channel::<Vec<u8>>();
        let write = move || queue.iter().try_for_each(|command| input.write_all(&command));
        thread::Builder::new().spawn(write)?;
        let shared = Arc::clone(&listeners);
        thread::Builder::new().spawn(move || dispatch(output, &shared))?;
        let (last_id, exit_reason) = Default::default();
        Ok(Self { process: RefCell::new(process), commands, listeners, last_id, exit_reason })
    }

    pub fn is_alive(&self) -> bool {
        self.exit_reason.get().is_none() && lock(&self.listeners).is_some()
    }

    /// Sends a command to a session, or with an empty one to the browser, whether or not its
    /// reply is awaited. That fails if the browser ends first.
    pub fn send(&self, session: &str, method: &str, params: Value) -> oneshot::Receiver<Message> {
        self.last_id.update(|id| id + 1);
        let (id, (sender, reply)) = (self.last_id.get(), oneshot::channel());
        if let Some(listeners) = &mut *lock(&self.listeners) {
            listeners.replies.insert(id, sender);
        }
        let mut command = json!({ "id": id, "method": method });
        command["params"] = params;
        if !session.is_empty() {
            command["sessionId"] = session.into();
        }
        let _ = self.commands.send(format!("{command}\0").into_bytes());
        reply
    }

    /// The events of a session, until the browser ends.
    pub fn listen(&self, session: &str) -> UnboundedReceiver<Message> {
        let (sender, events) = unbounded_channel();
        if let Some(listeners) = &mut *lock(&self.listeners) {
            listeners.sessions.retain(|_, listener| !listener.is_closed());
            listeners.sessions.insert(session.to_owned(), sender);
        }
        events
    }

    /// Ends the browser for a reason. Returns why it ended, which may be an earlier one.
    pub fn end(&self, reason: String) -> String {
        self.process.borrow_mut().end();
        self.exit_reason.get_or_init(|| reason).clone()
    }

    /// Why the browser has stopped answering.
    pub fn failure_cause(&self) -> String {
        let words = self.process.borrow().last_error_line();
        let words = words.map(|words| format!("; it said: {words}")).unwrap_or_default();
        let status = self.process.borrow_mut().end();
        self.end(format!("the browser died with {status}{words}"))
    }

    /// Whether any one of its processes holds more memory than a page may.
    pub async fn exceeds_memory_limit(&self) -> bool {
        let Ok(reply) = self.send("", "SystemInfo.getProcessInfo", json!({})).await else {
            return false;
        };
        let processes = reply.result["processInfo"].as_array().into_iter().flatten();
        let mut sizes = processes.filter_map(|process| resident_bytes(process["id"].as_u64()?));
        sizes.any(|size| size > limits::TAB_BYTES)
    }
}

fn dispatch(output: PipeReader, shared: &Shared) {
    for bytes in BufReader::new(output).split(0).map_while(Result::ok) {
        let Ok(message) = serde_json::from_slice::<Message>(&bytes) else { continue };
        let mut listeners = lock(shared);
        let Some(Listeners { replies, sessions }) = &mut *listeners else { break };
        if let Some(waiting) = message.id.and_then(|id| replies.remove(&id)) {
            let _ = waiting.send(message);
        } else if let Some(listener) = sessions.get(&message.session_id) {
            let _ = listener.send(message);
        }
    }
    *lock(shared) = None;
}

fn lock(shared: &Shared) -> MutexGuard<'_, Option<Listeners>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
