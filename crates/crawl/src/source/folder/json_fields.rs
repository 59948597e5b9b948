//! The fields of a JSON object, read leniently.

use std::collections::BTreeMap;

use serde::Deserializer;
use serde_json::value::RawValue;

/// A string of this many bytes is more likely a text than a label.
const TEXT_LIKE: usize = 80;

pub(crate) struct Fields<'a>(pub BTreeMap<String, &'a RawValue>);

impl Fields<'_> {
    fn raw(&self, name: &str) -> Option<&str> {
        let any_case = || self.0.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        self.0.get_key_value(name).or_else(any_case).map(|(_, value)| value.get())
    }

    pub fn has(&self, name: &str) -> bool {
        self.raw(name).is_some()
    }

    pub fn get(&self, name: &str) -> Result<Option<String>, String> {
        match self.raw(name) {
            None | Some("null" | "\"\"") => Ok(None),
            Some(raw) => text_of(raw)
                .map(Some)
                .ok_or_else(|| format!("its {name:?} is neither valid text nor a number")),
        }
    }

    /// The first of these fields that has a value. Those after it may hold anything.
    pub fn first(&self, names: &[&str]) -> Result<Option<String>, String> {
        names.iter().find_map(|name| self.get(name).transpose()).transpose()
    }

    pub fn text_like(&self) -> Option<String> {
        let is_prose =
            |raw: &str| raw.len() > TEXT_LIKE && raw.starts_with('"') && raw.contains(' ');
        let mut others = self.0.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("title"));
        others.find(|(_, value)| is_prose(value.get())).map(|(name, _)| name.clone())
    }
}

/// A JSON value as text. A number stays as it was typed, however long it is, and `{"$oid": …}`
/// is the id that it wraps.
pub(crate) fn text_of(raw: &str) -> Option<String> {
    let string = |raw| serde_json::Deserializer::from_str(raw).deserialize_bytes(LossyText).ok();
    match raw.as_bytes().first()? {
        b'-' | b'0'..=b'9' => Some(raw.to_owned()),
        b'{' => string(Fields(serde_json::from_str(raw).ok()?).0.get("$oid").copied()?.get()),
        _ => string(raw),
    }
}

/// Reads a string as bytes, the only way in which the parser lets half a surrogate pair through.
/// JavaScript writes those wherever a text was cut within an emoji.
struct LossyText;

impl serde::de::Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(bytes.utf8_chunks().map(|chunk| chunk.valid()).collect())
    }
}
