//! Making a data folder and its files, which only their owner may read.
//!
//! Whatever is added later takes the permissions of the main database, so a folder that its owner
//! has shared stays shared.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use trawline_model::StoreError;

use super::database::STORE;

/// Makes a data folder that git ignores, unless it exists. A folder that holds other files is the
/// user's own, and hiding those from git would be a surprise.
///
/// # Errors
/// If it can't be made or read.
pub fn make_data_folder(folder: &Path) -> Result<(), StoreError> {
    let make = || {
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
            inherit_permissions(folder, folder)?;
        }
        if fs::read_dir(folder)?.next().is_none() {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(())
    };
    make().map_err(|cause| StoreError::io(folder, cause))
}

/// Makes a folder inside a data folder, unless it exists, and returns its path.
///
/// # Errors
/// If it can't be made.
pub fn make_subfolder(folder: &Path, name: &str) -> Result<PathBuf, StoreError> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    make(folder, name, |path| builder.create(path))
}

/// Makes an empty file inside a data folder, unless it exists, and returns its path. SQLite gives
/// a database's log the permissions of the database.
pub(super) fn make_file(folder: &Path, name: &str) -> Result<PathBuf, StoreError> {
    // Closing any descriptor of a file drops the locks that SQLite holds on it in this process, so
    // no thread may go on to open a database while another is still making it.
    static MAKING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _making = MAKING.lock();
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    make(folder, name, |path| options.write(true).create_new(true).open(path).map(drop))
}

fn make(
    folder: &Path,
    name: &str,
    create: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<PathBuf, StoreError> {
    let path = folder.join(name);
    match create(&path).and_then(|()| inherit_permissions(folder, &path)) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(StoreError::io(path, cause)),
        _ => Ok(path),
    }
}

#[cfg(unix)]
fn inherit_permissions(folder: &Path, path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let mut mode = fs::metadata(folder.join(STORE.file)).map_or(0o600, |it| it.mode() & 0o666);
    let own = fs::metadata(path)?;
    if own.is_dir() {
        // Whoever may read a folder may enter it, and it keeps passing on its parent's group.
        mode |= (mode & 0o444) >> 2 | own.mode() & 0o2000;
    }
    match fs::set_permissions(path, fs::Permissions::from_mode(mode)) {
        // A file system without permissions, such as FAT, refuses them.
        Err(cause)
            if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Windows passes a folder's access list on to what is made in it.
#[cfg(not(unix))]
fn inherit_permissions(_folder: &Path, _path: &Path) -> io::Result<()> {
    Ok(())
}
