//! The exports of the WebAssembly module, which `search.js` calls.
//!
//! The caller asks [`input`] for room, writes its bytes there, and calls the function that takes
//! them. Text goes back through the import `reply`.
#![expect(unsafe_code, reason = "imports and exports are declared as unsafe")]

mod host;

use std::cell::RefCell;
use std::sync::OnceLock;

use trawline_model::index::Order;
use trawline_search::SearchRequest;

use crate::Bundle;

static BUNDLE: OnceLock<Bundle> = OnceLock::new();

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn reply(text: *const u8, length: usize);
}

/// Makes room for the next input, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

fn input_text() -> String {
    String::from_utf8(INPUT.take()).unwrap_or_default()
}

/// Takes the manifest. Returns false if it is damaged.
#[unsafe(no_mangle)]
extern "C" fn open() -> bool {
    let bundle = Bundle::open(&INPUT.take()).map(|bundle| BUNDLE.get_or_init(|| bundle));
    bundle.inspect(|&bundle| trawline_text::set_host(host::Browser::of(bundle))).is_some()
}

/// Takes the content of a block. Returns false if it is damaged.
#[unsafe(no_mangle)]
extern "C" fn load(block: usize) -> bool {
    BUNDLE.get().is_some_and(|bundle| bundle.load(block, &INPUT.take()))
}

/// Takes the parameters of `/api/search`, each name and each value followed by a zero. Replies with
/// an [`Outcome`](crate::Outcome) as JSON, or returns false and replies with why there is none.
#[unsafe(no_mangle)]
extern "C" fn search() -> bool {
    let Some(bundle) = BUNDLE.get() else { return false };
    let outcome = bundle.search(&request(&input_text()));
    let text = match &outcome {
        Ok(outcome) => serde_json::to_string(outcome).unwrap_or_default(),
        Err(error) => error.to_string(),
    };
    reply(text.as_ptr(), text.len());
    outcome.is_ok()
}

fn request(parameters: &str) -> SearchRequest {
    let (mut request, mut parts) = (SearchRequest::new(""), parameters.split('\0'));
    while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
        let (filter, text) = (&mut request.filter, value.to_owned());
        let number = value.parse().unwrap_or(usize::MAX);
        match name {
            "q" => request.query = text,
            "n" => request.limit = number,
            "offset" => request.offset = number,
            "all" => request.all = value == "true",
            "correct" => request.correct = value == "true",
            "order" if value == "rank" => request.order = Order::Rank,
            "site" => filter.sites.push(text),
            "path" => filter.paths.push(text),
            "language" | "lang" => filter.languages.push(text),
            "version" => filter.versions.push(text),
            "from" => filter.from = Some(text),
            _ => {}
        }
    }
    request
}
