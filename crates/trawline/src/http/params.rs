//! The parameters in a request's query string.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::problem::Problem;

/// Names and values, in order. A name may repeat, and an empty value counts as none.
#[derive(Clone, Debug, Default)]
pub struct Params(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::from_form(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}

impl Params {
    /// Reads a query string, or the body of a form.
    pub fn from_form(bytes: &[u8]) -> Self {
        Self(form_urlencoded::parse(bytes).into_owned().collect())
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| &**value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }

    pub fn required(&self, name: &str) -> Result<&str, Problem> {
        self.get(name).ok_or_else(|| missing(name))
    }

    pub fn number(&self, name: &str, default: usize) -> Result<usize, Problem> {
        let wrong =
            |_| Problem::bad_request(format!("{name} must be a whole number, such as {default}"));
        self.get(name).map_or(Ok(default), |text| text.parse().map_err(wrong))
    }

    /// A boolean parameter. Its name alone means true.
    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        match self.get(name) {
            None => Ok(self.has(name)),
            Some("true" | "1" | "on") => Ok(true),
            Some("false" | "0" | "off") => Ok(false),
            Some(_) => Err(Problem::bad_request(format!("{name} must be true or false"))),
        }
    }

    /// The same parameters with `name` set to `value`, or without it.
    pub fn with(&self, name: &str, value: Option<&str>) -> Self {
        let others = self.0.iter().filter(|(key, _)| key != name).cloned();
        Self(others.chain(value.map(|value| (name.to_owned(), value.to_owned()))).collect())
    }

    pub fn to_query(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }
}

pub(super) fn missing(name: &str) -> Problem {
    Problem::bad_request(format!("the parameter {name} is missing; add {name}=… to the URL"))
}
