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
    let (metadata, directives) = (page(html).metadata, directives(html));
    assert_eq!(directives.base.as_deref(), Some("/kb/"));
    assert_eq!(directives.listings, ["s.xml", "feed"]);
    assert_eq!(metadata.canonical.as_deref(), Some("a"));
    assert_eq!(
        [metadata.description, metadata.version, metadata.language],
        ["Of boats", "2.1", "fr"]
    );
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
fn a_shell_may_have_a_frame_around_it_but_no_words_of_its_own() {
    let needs =
        |body: &str| directives(&format!("{body}<script src=app.js></script>")).needs_javascript;
    for shell in [
        "<nav><a href=/>Home</a></nav><main id=app> </main><footer>© Acme Inc.</footer>",
        "<a href=#app>Skip to content</a><div id=app><div class=spinner></div></div>",
        "<h1>Acme</h1><div id=root></div>",
        "<h1>Acme</h1><p>Loading...</p>",
        "<div id=app>Please wait</div>",
        "<div id=app>Wird geladen …</div>",
        "<div id=app><h1>{{ title }}</h1><p>{{ body }}</p></div>",
        "<div id=app></div><div>An unhandled error has occurred. <a href=.>Reload</a></div>",
    ] {
        assert!(needs(shell), "{shell}");
    }
    for page in [
        "<h1>Contact</h1><p>Call <a href=tel:5>us</a> by noon.</p><div id=app></div>",
        "<div id=app><h1>Guides</h1><a href=a>Nets</a></div>",
        "<h1>Shop</h1><p>Coming soon...</p>",
        "<div id=app><p>Open on Sundays</p><p>Loading...</p></div>",
    ] {
        assert!(!needs(page), "{page}");
    }
}

#[test]
fn a_password_field_is_a_login_form_only_if_the_page_is_for_it() {
    let form = "<form>Password <input type=PASSWORD></form>";
    assert!(directives(&format!("<h1>Sign in</h1><div class=login>{form}</div>")).login_form);
    assert!(!directives(&format!("{form}{}", prose())).login_form);
    assert!(!directives(&format!("<div id=sidebar>{form}</div><p>Open on Sundays")).login_form);
}
