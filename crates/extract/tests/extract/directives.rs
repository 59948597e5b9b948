use trawline_extract::{Directives, Format};

use crate::{page, prose, read};

fn directives(html: &str) -> Directives {
    read(html, Format::Html).directives
}

#[test]
fn the_head_is_read() {
    let html = "<base target=_top><base href=/kb/><base href=/no/><link rel=canonical href=a><link rel=canonical href=b>\
        <link rel=sitemap href=s.xml><link rel=alternate type=application/atom+xml href=feed><link rel=alternate href=de>\
        <meta name=description content=' Of  boats'><meta name=docsearch:version content=2.1>\
        <meta name=docsearch:language content=fr>";
    let (outline, directives) = (page(html).outline, directives(html));
    assert_eq!(directives.base.as_deref(), Some("/kb/"));
    assert_eq!(directives.listings, ["s.xml", "feed"]);
    assert_eq!(outline.canonical.as_deref(), Some("a"));
    assert_eq!([outline.description, outline.version, outline.language], ["Of boats", "2.1", "fr"]);
}

#[test]
fn noindex_counts_only_where_it_is_meant_for_us() {
    let noindex =
        |name, content| directives(&format!("<meta name={name} content='{content}'>")).noindex;
    assert!(noindex("robots", "follow,NoIndex"));
    assert!(noindex("trawline", "none"));
    assert!(!noindex("googlebot", "noindex"));
    assert!(!noindex("robots", "max-image-preview: none"));
}

#[test]
fn a_refresh_redirects_if_it_is_prompt_or_the_page_says_little() {
    let refresh = |content: &str, body: &str| {
        directives(&format!("<meta http-equiv=Refresh content=\"{content}\">{body}")).refresh
    };
    for content in ["0;url=n?a=b", "0; URL = 'n?a=b'", "1.5, n?a=b", "30;url=n?a=b"] {
        assert_eq!(refresh(content, "Moved").as_deref(), Some("n?a=b"), "{content}");
    }
    assert_eq!(refresh("0;url=n", &prose()).as_deref(), Some("n"));
    assert_eq!(refresh("900;url=logout", &prose()), None);
    assert_eq!(refresh("5", ""), None);
}

#[test]
fn only_an_empty_shell_needs_javascript() {
    let needs =
        |body: &str| directives(&format!("{body}<script src=app.js></script>")).needs_javascript;
    assert!(needs("<noscript>This app needs <a href=x>scripts</a>.</noscript><div id=root></div>"));
    assert!(needs("<div id=app>Loading...</div>"));
    assert!(!needs("<div id=app>Open on Sundays</div>"));
    assert!(!needs("<h1>Loading docks</h1>"));
    assert!(!needs("<frameset><frame src=a></frameset>"));
    assert!(!directives("<div id=root></div>").needs_javascript);
}

#[test]
fn a_password_field_is_a_login_form_only_if_the_page_is_for_it() {
    let form = "<form>Password <input type=PASSWORD></form>";
    assert!(directives(&format!("<h1>Sign in</h1><div class=login>{form}</div>")).login_form);
    assert!(!directives(&format!("{form}{}", prose())).login_form);
    assert!(!directives(&format!("<div id=sidebar>{form}</div><p>Open on Sundays")).login_form);
}
