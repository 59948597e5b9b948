//! Refusing a data folder on a network file system.
//!
//! SQLite's log is shared through memory and the index is mapped into it, so two machines that
//! open one folder would each see a state of their own, and damage the other's.

use std::path::{Component, Path, Prefix};

use trawline_model::StoreError;

/// The variable by which an operator vouches that only one machine uses the folder.
const ALLOWING_VARIABLE: &str = "TRAWLINE_ALLOW_NETWORK_FOLDER";

/// Linux's names for them. `9p` and `virtiofs` are not among them: they are how sandboxes and
/// virtual machines see a disk of their own host.
const NETWORK_TYPES: &str = "afs beegfs ceph cifs gfs2 glusterfs gpfs lustre nfs nfs4 ocfs2 smb3 \
    fuse.blobfuse2 fuse.ceph-fuse fuse.gcsfuse fuse.glusterfs fuse.juicefs fuse.rclone fuse.s3fs \
    fuse.sshfs";

pub(super) fn check_is_local(folder: &Path) -> Result<(), StoreError> {
    let kind = folder.canonicalize().ok().and_then(|real| {
        // Windows resolves a mapped drive to its share as well.
        if let Component::Prefix(it) = real.components().next()? {
            return matches!(it.kind(), Prefix::VerbatimUNC(..)).then(|| "a share".to_owned());
        }
        let mounts = std::fs::read("/proc/self/mounts").ok()?;
        network_type(&String::from_utf8_lossy(&mounts), &real).map(str::to_owned)
    });
    match kind.filter(|_| std::env::var_os(ALLOWING_VARIABLE).is_none_or(|it| it != "1")) {
        Some(kind) => Err(StoreError::NetworkFolder { folder: folder.to_owned(), kind }),
        None => Ok(()),
    }
}

/// The type of the file system that holds `path`, by Linux's table of mounts, if it is a network's.
fn network_type<'a>(mounts: &'a str, path: &Path) -> Option<&'a str> {
    let holders = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let (point, kind) = (fields.next()?.replace(r"\040", " "), fields.next()?);
        path.starts_with(&point).then_some((point.len(), kind))
    });
    // Of two at one place, the later hides the earlier.
    let (_, kind) = holders.max_by_key(|&(length, _)| length)?;
    NETWORK_TYPES.split(' ').any(|known| known == kind).then_some(kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_mount_decides() {
        let mounts = "/dev/sda1 / ext4 rw 0 0\nauto /home autofs rw 0 0\nnas:/home /home nfs4 rw 0 0\n\
            /dev/sdb /home/ann/disk xfs rw 0 0\n//nas/docs /mnt/team\\040docs cifs rw 0 0";
        let kinds = ["/home/ann/data", "/home/ann/disk/data", "/homework", "/mnt/team docs/data"]
            .map(|path| network_type(mounts, Path::new(path)));
        assert_eq!(kinds, [Some("nfs4"), None, None, Some("cifs")]);
    }
}
