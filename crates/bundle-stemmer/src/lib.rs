//! One language's stemmer as a WebAssembly module, so that a visitor loads only those of the site.
//!
//! `cargo xtask wasm` builds it once for each language, with that one feature of `frostem`.
#![cfg(target_family = "wasm")]
#![expect(unsafe_code, reason = "imports and exports are declared as unsafe")]

use std::cell::RefCell;

use frostem::{Algorithm, Stemmer};

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn reply(text: *const u8, length: usize);
}

/// Makes room for the input of the next call, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

/// Replies with the stem of the input.
#[unsafe(no_mangle)]
extern "C" fn stem() {
    let word = String::from_utf8(INPUT.take()).unwrap_or_default();
    let stem = Stemmer::new(Algorithm::all()[0]).stem(&word);
    reply(stem.as_ptr(), stem.len());
}
