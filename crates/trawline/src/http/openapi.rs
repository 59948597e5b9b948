//! `/api/openapi.json`: what the handlers say of themselves, and what the middleware adds to each.

use axum::body::Bytes;
use axum::http::header;
use axum::routing::get;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, InfoBuilder, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use super::problem::{Details, MEDIA_TYPE};
use super::routes::AccessLevel;
use super::{Policy, Routes};

const PATH: &str = "/api/openapi.json";
const SCHEME: &str = "token";

impl Routes {
    /// The same routes, and one that describes them.
    pub(super) fn with_description(self, policy: &Policy) -> serde_json::Result<Self> {
        let json = Bytes::from(serde_json::to_vec(&self.description(policy.has_local_readers))?);
        let reply = ([(header::CONTENT_TYPE, "application/json")], json);
        Ok(self.local_route(PATH, get(reply)))
    }

    fn description(&self, has_local_readers: bool) -> OpenApi {
        let mut api = self.router.get_openapi().clone();
        api.info = InfoBuilder::new()
            .title("Trawline")
            .version(env!("CARGO_PKG_VERSION"))
            .description(Some(env!("CARGO_PKG_DESCRIPTION")))
            .build();
        let components = api.components.get_or_insert_default();
        components.schemas.insert(Details::name().into(), Details::schema());
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        components.add_security_scheme(SCHEME, bearer);

        let token = || SecurityRequirement::new(SCHEME, [""; 0]);
        let problem = |description: &str| {
            let content = Content::new(Some(Ref::from_schema_name(Details::name())));
            ResponseBuilder::new().description(description).content(MEDIA_TYPE, content).into()
        };
        for (path, item) in &mut api.paths.paths {
            let security = match self.levels.get(path) {
                Some(AccessLevel::Anyone) => Vec::new(),
                Some(AccessLevel::Visitors) => vec![token(), SecurityRequirement::default()],
                Some(AccessLevel::LocalReaders) if has_local_readers => {
                    vec![token(), SecurityRequirement::default()]
                }
                _ => vec![token()],
            };
            let operations = [&mut item.get, &mut item.post, &mut item.put, &mut item.delete];
            for operation in operations.into_iter().flatten() {
                operation.security = Some(security.clone());
                operation.responses.responses.extend([
                    ("4XX".to_owned(), problem("The request is refused; `detail` says why")),
                    ("5XX".to_owned(), problem("The server is busy, not ready, or has failed")),
                ]);
            }
        }
        api
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::http::api::routes;

    fn references(value: &Value) -> Vec<&str> {
        match value {
            Value::Object(fields) => {
                let own = fields.get("$ref").and_then(Value::as_str);
                own.into_iter().chain(fields.values().flat_map(references)).collect()
            }
            Value::Array(members) => members.iter().flat_map(references).collect(),
            _ => Vec::new(),
        }
    }

    #[test]
    fn every_route_of_the_api_is_described_and_so_is_every_schema_that_it_names() {
        let routes = routes();
        let api = json!(routes.description(true));
        for path in routes.levels.keys().filter(|path| path.starts_with("/api/")) {
            assert!(api["paths"][path].is_object(), "{path}");
        }
        for reference in references(&api) {
            assert!(api.pointer(&reference[1..]).is_some(), "{reference}");
        }
    }
}
