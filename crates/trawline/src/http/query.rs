//! Parameters as a struct, which is then also their description in the API's schema.
//!
//! Serde's usual form decoder has no repeated names, bare switches or empty values.

use std::fmt::Display;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::params::Params;
use super::problem::Problem;

/// An extractor of the parameters that `T` has fields for. A handler may take several.
pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Ok(params) = Params::from_request_parts(parts, state).await;
        params.parse().map(Self)
    }
}

impl Params {
    /// The parameters that `T` has fields for. An empty value is `None`, or turns a switch on.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        T::deserialize(Fields(self)).map_err(|error| match error {
            Error::Missing(name) => super::params::missing(name),
            Error::Invalid(detail) => Problem::bad_request(detail),
        })
    }
}

/// Why parameters can't be read into a struct.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("{0}")]
    Invalid(String),
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::Invalid(message.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self::Missing(name)
    }
}

/// A count from 1 to `most`, or `usual` if none is given.
pub fn within(
    name: &str,
    given: Option<usize>,
    usual: usize,
    most: usize,
) -> Result<usize, Problem> {
    let wrong = || Problem::bad_request(format!("{name} must be a whole number from 1 to {most}"));
    Some(given.unwrap_or(usual)).filter(|number| (1..=most).contains(number)).ok_or_else(wrong)
}

/// A parameter that has a syntax of its own.
pub fn parsed<T: FromStr<Err: Display>>(
    name: &str,
    text: Option<&str>,
) -> Result<Option<T>, Problem> {
    text.map(str::parse)
        .transpose()
        .map_err(|error| Problem::bad_request(format!("{name}: {error}")))
}

struct Fields<'p>(&'p Params);

impl<'de> Deserializer<'de> for Fields<'de> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let given = fields.iter().filter(|name| self.0.has(name));
        visitor.visit_map(MapDeserializer::new(
            given.map(|&name| (name, Field { params: self.0, name })),
        ))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("parameters are read into a struct, with no flattened field"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// The values of one name.
struct Field<'p> {
    params: &'p Params,
    name: &'static str,
}

impl<'p> Field<'p> {
    fn text(&self) -> &'p str {
        self.params.get(self.name).unwrap_or_default()
    }

    fn must_be(&self, what: impl Display) -> Error {
        Error::custom(format_args!("{} must be {what}", self.name))
    }
}

impl<'de> IntoDeserializer<'de, Error> for Field<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $what:literal,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.text().parse().map_err(|_| self.must_be($what))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Field<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.text())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.params.flag(self.name).map_err(|it| Error::custom(it.detail))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.text().is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.params.all(self.name)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let variant = visitor.visit_enum(self.text().into_deserializer());
        variant.map_err(|_: Error| self.must_be(variants.join(" or ")))
    }

    numbers! {
        deserialize_u32 visit_u32 "a whole number, such as 10",
        deserialize_u64 visit_u64 "a whole number, such as 10",
        deserialize_f32 visit_f32 "a number, such as 0.5",
        deserialize_f64 visit_f64 "a number, such as 0.5",
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 char str string bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct map struct identifier ignored_any
    }
}
