//! The language of a code listing, as highlighters mark it.

use crate::html::names::{Attribute, Tag};
use crate::html::tokens::Token;

const MAX_BYTES: usize = 32;
const PREFIXES: [&[u8]; 4] = [b"language-", b"lang-", b"highlight-source-", b"highlight-"];

/// The language that an element names for the code inside it.
pub(in crate::html) fn code_language(token: &Token) -> Option<&[u8]> {
    let named = token.words(Attribute::DataLanguage).next().or_else(|| from_classes(token))?;
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"+#-_.".contains(byte);
    let name = named.split(|byte| !is_name(byte)).next()?;
    (name.len() <= MAX_BYTES && !matches!(name, b"" | b"default" | b"none")).then_some(name)
}

fn from_classes(token: &Token) -> Option<&[u8]> {
    let mut classes = token.words(Attribute::Class);
    loop {
        let class = classes.next()?;
        if class == b"brush:" || class == b"sourceCode" && token.tag != Tag::Div {
            return classes.next();
        }
        // On a wrapper, `lang-` more likely names the language of the prose.
        let fits = |prefix: &&&[u8]| token.tag != Tag::Div || **prefix != b"lang-";
        if let Some(name) =
            PREFIXES.iter().filter(fits).find_map(|prefix| class.strip_prefix(*prefix))
        {
            return Some(name);
        }
    }
}
