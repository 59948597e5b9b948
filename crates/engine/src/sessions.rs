//! What servers keep about their operator: the token's file, and the sessions that have signed out.

use std::path::PathBuf;

use crate::{Engine, Error};

/// The kind of key-value entry, whose name is a session's time of expiry and its id.
const REVOKED: &str = "revoked-sessions";

impl Engine {
    /// What its servers keep about their operator.
    #[must_use]
    pub fn sessions(&self) -> Sessions<'_> {
        Sessions { engine: self }
    }
}

/// The token's file and the revoked sessions of an [`Engine`]'s servers.
pub struct Sessions<'a> {
    engine: &'a Engine,
}

impl Sessions<'_> {
    /// Where a server writes the token that it makes. The data folder is made if it does not exist.
    pub fn token_file(&self) -> Result<PathBuf, Error> {
        trawline_store::make_data_folder(self.engine.folder())?;
        Ok(self.engine.folder().join("server.token"))
    }

    /// Ends a session on every server of this store. `expiry` is in seconds since 1970; after it,
    /// the session is forgotten.
    pub fn revoke(&self, id: &str, expiry: u64) -> Result<(), Error> {
        let (entries, now) =
            (self.engine.store_to_fill()?.key_values(), jiff::Timestamp::now().as_second());
        for name in entries.list(REVOKED)? {
            if name.split('.').next().and_then(|it| it.parse::<i64>().ok()) < Some(now) {
                entries.delete(REVOKED, &name)?;
            }
        }
        Ok(entries.put(REVOKED, &format!("{expiry}.{id}"), &[])?)
    }

    /// Whether [`Sessions::revoke`] was called for a session that has yet to expire.
    pub fn is_revoked(&self, id: &str, expiry: u64) -> Result<bool, Error> {
        match self.engine.store() {
            Err(Error::NothingStored(_)) => Ok(false),
            store => Ok(store?.key_values().get(REVOKED, &format!("{expiry}.{id}"))?.is_some()),
        }
    }
}
