//! Authentication: the operator's token, browser sessions, and the checks on clients without either.

mod cookie;
mod origin;
mod policy;
mod secret;
mod token;

use std::net::IpAddr;

pub(super) use origin::{header_text, is_foreign};
pub use policy::Policy;
pub(super) use token::LINK_PATH;
pub use token::Token;

/// A request extension. It is the connection's peer until the middleware replaces it with the
/// client behind any trusted proxies.
#[derive(Clone, Copy)]
pub(super) struct ClientAddress(pub IpAddr);
