//! The server's routes, each with who may use it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::routing::MethodRouter;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::access::Role;
use super::app::App;

/// Who may use a path, from the most clients to the fewest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AccessLevel {
    Anyone,
    Visitors,
    LocalReaders,
    Operator,
}

impl AccessLevel {
    pub fn admits(self, role: Role) -> bool {
        match self {
            Self::Anyone | Self::Visitors => true,
            Self::LocalReaders => role >= Role::LocalReader,
            Self::Operator => role == Role::Operator,
        }
    }
}

/// A set of routes. A path is the operator's alone unless all that register it say otherwise.
///
/// | For | JSON, described in OpenAPI | Pages and the rest |
/// |---|---|---|
/// | The operator | [`Routes::api`] | [`Routes::route`] |
/// | Also local readers | [`Routes::local_api`] | [`Routes::local_route`] |
/// | Also the visitors of `--public` | [`Routes::public_api`] | [`Routes::public_route`] |
/// | Anyone | [`Routes::open_api`] | [`Routes::open_route`] |
#[derive(Default)]
#[must_use]
pub struct Routes {
    pub(super) router: OpenApiRouter<Arc<App>>,
    pub(super) levels: HashMap<String, AccessLevel>,
}

impl Routes {
    /// Adds `routes!(handler)`, of handlers with `#[utoipa::path(get, path = "/api/…")]`. Each
    /// describes its parameters and its success; problems and security are added for it.
    pub fn api(self, routes: UtoipaMethodRouter<Arc<App>>) -> Self {
        self.described(AccessLevel::Operator, routes)
    }

    /// As [`Routes::api`], for a handler that changes nothing, fetches nothing, and confines all
    /// it reads with [`Access`](super::Access).
    pub fn local_api(self, routes: UtoipaMethodRouter<Arc<App>>) -> Self {
        self.described(AccessLevel::LocalReaders, routes)
    }

    /// As [`Routes::local_api`], for a handler whose cost is bounded.
    pub fn public_api(self, routes: UtoipaMethodRouter<Arc<App>>) -> Self {
        self.described(AccessLevel::Visitors, routes)
    }

    /// As [`Routes::api`], for a handler that tells nothing of what is stored.
    pub fn open_api(self, routes: UtoipaMethodRouter<Arc<App>>) -> Self {
        self.described(AccessLevel::Anyone, routes)
    }

    /// Adds `get(handler)` or the like; `any_service` makes one of a service. Nothing but a
    /// method other than GET may change anything, since a link on any page can cause a GET.
    pub fn route(self, path: &str, handlers: MethodRouter<Arc<App>>) -> Self {
        self.plain(AccessLevel::Operator, path, handlers)
    }

    /// As [`Routes::route`], for a handler that changes nothing, fetches nothing, and confines all
    /// it reads with [`Access`](super::Access).
    pub fn local_route(self, path: &str, handlers: MethodRouter<Arc<App>>) -> Self {
        self.plain(AccessLevel::LocalReaders, path, handlers)
    }

    /// As [`Routes::local_route`], for a handler whose cost is bounded.
    /// Visitors are rate-limited, and may read its replies from any origin.
    pub fn public_route(self, path: &str, handlers: MethodRouter<Arc<App>>) -> Self {
        self.plain(AccessLevel::Visitors, path, handlers)
    }

    /// As [`Routes::route`], for what tells nothing of what is stored: assets, the sign-in page.
    pub fn open_route(self, path: &str, handlers: MethodRouter<Arc<App>>) -> Self {
        self.plain(AccessLevel::Anyone, path, handlers)
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (path, level) in other.levels {
            self.register(level, path);
        }
        Self { router: self.router.merge(other.router), ..self }
    }

    fn described(mut self, level: AccessLevel, routes: UtoipaMethodRouter<Arc<App>>) -> Self {
        for path in routes.1.paths.keys() {
            self.register(level, path.clone());
        }
        Self { router: self.router.routes(routes), ..self }
    }

    fn plain(mut self, level: AccessLevel, path: &str, handlers: MethodRouter<Arc<App>>) -> Self {
        self.register(level, path.to_owned());
        Self { router: self.router.route(path, handlers), ..self }
    }

    fn register(&mut self, level: AccessLevel, path: String) {
        let known = self.levels.entry(path).or_insert(level);
        *known = level.max(*known);
    }
}
