//! Queries that might identify someone or let someone in. To drop a harmless one costs little.

/// A longer query is pasted text, which may hold anything.
const MAX_CHARACTERS: usize = 100;
/// The digits of the shortest telephone numbers. Versions, ports and error codes have fewer.
const DIGITS: usize = 7;
/// The length of the shortest keys.
const KEY_LENGTH: usize = 16;
const SECRET_NAMES: [&str; 7] = ["password", "passwd", "pwd", "secret", "token", "key", "auth"];

/// Whether a query looks like an e-mail address, a long number or a secret.
pub(super) fn may_be(query: &str) -> bool {
    query.chars().count() > MAX_CHARACTERS
        || query.contains(char::is_control)
        || has_long_number(query)
        || assigns_secret(&query.to_lowercase())
        || query.split(' ').any(|word| is_address(word) || is_key(word))
}

/// Digits in a row, however they are grouped: `+1 (555) 010-0199`, `192.168.10.20`.
fn has_long_number(query: &str) -> bool {
    let mut runs = query.split(|c: char| !c.is_numeric() && !" -.()/".contains(c));
    runs.any(|run| run.chars().filter(|c| c.is_numeric()).count() >= DIGITS)
}

fn assigns_secret(query: &str) -> bool {
    query.match_indices(['=', ':']).any(|(at, _)| {
        let (name, value) = (query[..at].trim_end_matches([' ', '"', '\'']), &query[at + 1..]);
        // `Token::new` is a path.
        !value.starts_with(':') && SECRET_NAMES.iter().any(|secret| name.ends_with(secret))
    })
}

/// `ann@example.org`, even half typed, but not `@Override`.
fn is_address(word: &str) -> bool {
    word.trim_start_matches(|c: char| !c.is_alphanumeric()).contains('@')
}

/// A long word that switches between digits, capitals and small letters more often than names do.
fn is_key(word: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let classes: Vec<_> =
        word.as_bytes().iter().filter(|it| it.is_ascii_alphanumeric()).map(class).collect();
    // In `CamelCase`, the step from a capital to a small letter is no switch.
    let is_switch =
        |pair: &&[(bool, bool)]| pair[0] != pair[1] && *pair != [(false, true), (false, false)];
    let switches = classes.windows(2).filter(is_switch).count();
    let has_digit = classes.iter().any(|&(is_digit, _)| is_digit);
    let is_all_capitals = !word.contains(|c: char| c.is_lowercase() || c == '_');
    classes.len() >= KEY_LENGTH
        && (switches * 4 > classes.len() || has_digit && (switches >= 4 || is_all_capitals))
}

#[cfg(test)]
mod tests {
    use super::may_be;

    #[test]
    fn addresses_numbers_and_secrets_are_private() {
        for query in [
            "reset for ann@example.org",
            "ann.lee@",
            "4111 1111 1111 1111",
            "call +1 (555) 010-0199",
            "192.168.10.20 refused",
            "Password: hunter2",
            "\"api_key\"=abc",
            "postgres://me:pw@db/x",
            "123e4567-e89b-12d3-a456-426614174000",
            "d41d8cd98f00b204e9800998ecf8427e",
            "QWERTYUIOP7ASDFGHJKL",
            "xKqPzRmWvTnBcYdLfGhJ",
            &"long ".repeat(30),
        ] {
            assert!(may_be(query), "{query}");
        }
    }

    #[test]
    fn ordinary_queries_are_not() {
        for query in [
            "reset password",
            "@Override",
            "python 3.11.2",
            "error 40001",
            "Token::new",
            "ConcurrentModificationException",
            "SSL_CTX_set_verify_depth",
            "base64.urlsafe_encode",
            "配置文件",
        ] {
            assert!(!may_be(query), "{query}");
        }
    }
}
