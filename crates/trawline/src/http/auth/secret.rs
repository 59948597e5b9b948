//! Making and comparing secrets.

use std::fmt::Write;
use std::io;

use subtle::ConstantTimeEq;

/// 160 random bits in hexadecimal.
pub(super) fn random_secret() -> io::Result<String> {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex(&bytes))
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Compares in constant time.
pub(super) fn is_same(claim: &str, secret: &str) -> bool {
    claim.as_bytes().ct_eq(secret.as_bytes()).into()
}
