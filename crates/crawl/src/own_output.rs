//! Tells Trawline's own output from other files, so that no folder crawl reads it back.
//!
//! Reports on tickets would become public pages, and an export would keep deleted pages alive.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use foldhash::HashMap;
use serde_json::value::RawValue;

use crate::limits;

/// The extended attribute of a file that Trawline has written.
#[cfg(unix)]
const ATTRIBUTE: &str = "user.trawline.output";

/// Sets of fields that only Trawline's JSON Lines have: those of exported or extracted pages, of
/// answers to posts, and of search hits. They identify a file that was piped, or copied.
const SIGNATURES: [&[&str]; 3] =
    [&["text", "markdown", "sections"], &["confident", "hits"], &["query", "hits"]];

/// Marks a file as Trawline's output. A file system without extended attributes keeps no mark.
pub fn mark(file: &File) {
    #[cfg(unix)]
    let _ = xattr::FileExt::set_xattr(file, ATTRIBUTE, b"1");
}

/// Marks the files that the shell has redirected standard output and standard error to. A file
/// that has content already is the user's own, and is only being appended to.
pub fn mark_redirections() {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        let (out, error) = (std::io::stdout(), std::io::stderr());
        let streams = [out.as_fd(), error.as_fd()].map(|stream| stream.try_clone_to_owned());
        for file in streams.into_iter().flatten().map(File::from) {
            if file.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
                mark(&file);
            }
        }
    }
}

/// Whether the file at `path` has the mark.
pub(crate) fn is_marked(path: &Path) -> bool {
    #[cfg(unix)]
    return matches!(xattr::get(path, ATTRIBUTE), Ok(Some(_)));
    #[cfg(not(unix))]
    false
}

/// Whether the first line of the JSON Lines file at `path` is one that Trawline writes.
pub(crate) fn has_own_fields(path: &Path) -> bool {
    let is_own = || {
        let (mut file, mut line) = (BufReader::new(File::open(path).ok()?), Vec::new());
        let input: Box<dyn BufRead> = if file.fill_buf().ok()?.starts_with(&[0x1f, 0x8b]) {
            Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(file)))
        } else {
            Box::new(file)
        };
        input.take(limits::PAGE_BYTES as u64).read_until(b'\n', &mut line).ok()?;
        let fields: HashMap<String, &RawValue> = serde_json::from_slice(&line).ok()?;
        Some(SIGNATURES.iter().any(|names| names.iter().all(|&name| fields.contains_key(name))))
    };
    path.is_file() && is_own() == Some(true)
}
