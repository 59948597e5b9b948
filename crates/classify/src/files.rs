//! The plain-text files that people edit: probes, matrices, connectors and summaries.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::ClassifyError;

const MAX_BYTES: u64 = 64 << 20;

/// A file's text, with every line ending as a line feed.
pub(crate) fn read(path: &Path) -> Result<String, ClassifyError> {
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(ClassifyError::io(path))?;
    if bytes.len() as u64 > MAX_BYTES {
        let problem = format!("it is past the limit of {} MiB; check the path", MAX_BYTES >> 20);
        return Err(ClassifyError::file(path, problem));
    }
    Ok(trawline_extract::decode(&bytes, None).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes a file, making its folder if need be. A reader sees the old text or the new, whole.
pub(crate) fn write(folder: &Path, name: &str, text: &str) -> Result<PathBuf, ClassifyError> {
    fs::create_dir_all(folder).map_err(ClassifyError::io(folder))?;
    let (draft, path) = (folder.join(format!(".draft-{}", std::process::id())), folder.join(name));
    fs::write(&draft, text)
        .and_then(|()| fs::rename(&draft, &path))
        .map_err(ClassifyError::io(&path))?;
    Ok(path)
}

/// The name and path of each file in a folder, by name. Hidden files are left out.
pub(crate) fn list(folder: &Path) -> Result<Vec<(String, PathBuf)>, ClassifyError> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(ClassifyError::io(folder))? {
        let entry = entry.map_err(ClassifyError::io(folder))?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && entry.path().is_file() {
            files.push((name, entry.path()));
        }
    }
    files.sort();
    Ok(files)
}

/// The lines that are not blank, trimmed, each with its number.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// `text` in lower case, and with its accents composed, which macOS may have taken apart.
pub(crate) fn lower(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

/// `name` with an underscore for whatever some file system refuses, or takes for a hidden file.
pub(crate) fn safe_name(name: &str) -> String {
    let safe = name.replace(|c: char| c.is_control() || r#"/\<>:"|?*"#.contains(c), "_");
    safe.strip_prefix('.').map_or_else(|| safe.clone(), |rest| format!("_{rest}"))
}
