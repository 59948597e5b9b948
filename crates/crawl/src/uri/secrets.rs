//! Separates a start URL from the credentials in it.

use trawline_model::query_parameters::is_secret;
use url::Url;

use super::without_userinfo;

/// The `name=value` pairs of the query of `url` that hold a credential, as they are written.
pub(crate) fn secret_pairs(url: &Url) -> impl Iterator<Item = &str> {
    url.query().unwrap_or_default().split('&').filter(|pair| is_secret(pair))
}

/// `url` without its user name, its password and its secret parameters. Its fragment goes too if
/// that has one, as the answer of an OAuth server does.
pub(crate) fn without_secrets(url: &Url) -> Url {
    let mut clean = without_userinfo(url);
    let pairs = url.query().unwrap_or_default().split('&');
    let query = pairs.filter(|pair| !is_secret(pair)).collect::<Vec<_>>().join("&");
    clean.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    clean.set_fragment(url.fragment().filter(|it| !it.split(['?', '&']).any(is_secret)));
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_credentials_are_taken_out_of_a_query() {
        let clean = |query: &str| {
            let url = without_secrets(&format!("http://a.test/?{query}").parse().unwrap());
            url.query().unwrap_or_default().to_owned()
        };
        for secret in [
            "access_token=X",
            "API-Key=1",
            "token%5B%5D=X",
            "a=1;token=X",
            "sid=Zq9-_77abcDEF1234",
            "X-Amz-Signature=ab",
            "key=AIza0123456789abcdef",
        ] {
            assert_eq!(clean(&format!("v=2&{secret}")), "v=2", "{secret}");
        }
        for plain in ["key=install", "pageToken=abc", "author=ann", "code=404", "q=token"] {
            assert_eq!(clean(plain), plain);
        }
    }
}
