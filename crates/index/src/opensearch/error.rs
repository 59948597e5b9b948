//! OpenSearch's failures, as causes that an operator can act on.

use std::fmt::Display;

use serde::Deserialize;
use trawline_model::StoreError;

/// The most that is quoted of OpenSearch's own reason, which can hold a whole document.
const MAX_REASON_BYTES: usize = 300;

/// The cluster can't answer just now.
pub(super) fn unavailable(cause: impl Display) -> StoreError {
    StoreError::Unavailable(format!(
        "OpenSearch is unavailable ({cause}); check that it is running at the address in --index, \
         and try again"
    ))
}

/// An error that retrying will not fix. The message names its remedy.
pub(super) fn refused(message: impl Display) -> StoreError {
    StoreError::Refused(message.to_string())
}

/// Data is missing from the index, and a rebuild restores it.
pub(super) fn damaged(cause: impl Display) -> StoreError {
    StoreError::StaleIndex(cause.to_string())
}

/// How OpenSearch describes a failed request, or a failed item of one.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ErrorCause {
    #[serde(rename = "type")]
    kind: String,
    reason: Option<String>,
    caused_by: Option<Box<Self>>,
    root_cause: Vec<Self>,
}

impl ErrorCause {
    /// The error for this cause, which came with an HTTP `status`.
    pub(super) fn explain(&self, status: u16) -> StoreError {
        let Self { kind, reason, .. } = self.root();
        let reason = reason.as_deref().unwrap_or_default();
        let reason = &reason[..reason.floor_char_boundary(MAX_REASON_BYTES)];
        match (status, kind.as_str()) {
            (_, "index_not_found_exception" | "aliases_not_found_exception") => {
                damaged("it has been deleted from OpenSearch, or replaced")
            }
            (_, "too_many_clauses" | "too_many_nested_clauses") => refused(
                "the query has more parts than OpenSearch takes; use fewer phrases, or raise its \
                 indices.query.bool.max_clause_count",
            ),
            (401, _) => refused(
                "OpenSearch refused the user name or password; give them in --index, as \
                 https://USER:PASSWORD@HOST, with any punctuation in them percent-encoded",
            ),
            // OpenSearch gives this block the status of an overload, but waiting does not lift it.
            (429, "cluster_block_exception") | (_, "index_create_block_exception") => {
                refused(format_args!(
                    "OpenSearch takes no writes while a disk is nearly full ({reason}); free some \
                     disk space on its nodes, and run the command again"
                ))
            }
            (403, "cluster_block_exception") => refused(format_args!(
                "OpenSearch has blocked the index ({reason}); check its free disk space and \
                 memory, or remove the index.blocks setting"
            )),
            (403, _) | (_, "security_exception") => refused(format_args!(
                "OpenSearch forbids a request ({reason}); give the user of --index the cluster \
                 permissions cluster_composite_ops, cluster:monitor/main and \
                 indices:data/read/scroll/clear, and indices_all on the index's NAME and NAME.*"
            )),
            (413, _) => refused(
                "OpenSearch, or a proxy before it, refused a request as too large; allow 10 MB in \
                 its http.max_content_length, or in the proxy's limit",
            ),
            (408 | 429 | 500.., "") => unavailable(format_args!("it answered {status}")),
            (408 | 429 | 500.., _) => unavailable(format_args!("{kind}: {reason}")),
            _ => refused(format_args!(
                "OpenSearch refused a request with status {status} ({kind}: {reason}); check the \
                 address in --index, and OpenSearch's log"
            )),
        }
    }

    fn root(&self) -> &Self {
        self.root_cause.first().or(self.caused_by.as_deref()).map_or(self, Self::root)
    }
}
