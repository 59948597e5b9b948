//! Taking the operator's token out of a text.
//!
//! The server prints an address that signs its operator in. A log that holds it may be saved where
//! a crawl reads it, and whoever found it by a search would become the operator.

use std::borrow::Cow;

use memchr::memmem;

/// What comes before the token in that address.
const BEFORE_TOKEN: &str = "/login/token?token=";
/// The hexadecimal digits of a token that a server makes.
const TOKEN_DIGITS: usize = 40;

/// The text, without the token of any sign-in address in it.
pub(crate) fn without_tokens(text: &str) -> Cow<'_, str> {
    let (mut kept, mut done) = (String::new(), 0);
    for start in memmem::find_iter(text.as_bytes(), BEFORE_TOKEN).map(|at| at + BEFORE_TOKEN.len())
    {
        let digits = text[start..].bytes().take_while(u8::is_ascii_hexdigit).count();
        if digits == TOKEN_DIGITS {
            kept.extend([&text[done..start], "…"]);
            done = start + digits;
        }
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[done..]) }
}

#[cfg(test)]
mod tests {
    use crate::{Extractor, Format};

    #[test]
    fn the_token_of_a_sign_in_address_is_no_part_of_any_text() {
        let (address, token) = ("http://localhost/login/token?token=", "c0ffee00".repeat(5));
        let log = format!("At {address}{token} or {address}{token}, not {address}example.");
        for format in [Format::Text, Format::Markdown, Format::Html] {
            let page = Extractor::default().extract(log.as_bytes(), format, None).unwrap().page;
            assert_eq!(page.body.text.trim(), log.replace(&token, "…"));
        }
    }
}
