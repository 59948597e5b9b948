//! Writes HTML in which a document's text stays text.

#[derive(Default)]
pub(crate) struct Html(String);

impl Html {
    pub fn open(&mut self, tag: &str) {
        self.0.extend(["<", tag, ">"]);
    }

    pub fn open_with(&mut self, tag: &str, attribute: &str, value: &str) {
        self.0.extend(["<", tag, " ", attribute, "=\""]);
        self.text(value);
        self.0.push_str("\">");
    }

    pub fn close(&mut self, tag: &str) {
        self.0.extend(["</", tag, ">"]);
    }

    /// Marks a place that a link can lead to.
    pub fn anchor(&mut self, name: &str) {
        self.open_with("span", "id", name);
        self.close("span");
    }

    pub fn text(&mut self, mut text: &str) {
        while let Some(at) = memchr::memchr3(b'<', b'&', b'"', text.as_bytes()) {
            let entity = match text.as_bytes()[at] {
                b'<' => "&lt;",
                b'&' => "&amp;",
                _ => "&quot;",
            };
            self.0.extend([&text[..at], entity]);
            text = &text[at + 1..];
        }
        self.0.push_str(text);
    }

    pub fn append(&mut self, other: &Self) {
        self.0.push_str(&other.0);
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

/// The tag of a heading whose level counts from 0. HTML has no more than six.
pub(crate) fn heading_tag(level: usize) -> &'static str {
    ["h1", "h2", "h3", "h4", "h5", "h6"][level.min(5)]
}

/// Whether a font's name shows that it is one for code.
pub(crate) fn is_monospace(font: &str) -> bool {
    const NAMES: [&str; 14] = [
        "mono",
        "courier",
        "consol",
        "menlo",
        "monaco",
        "typewriter",
        "code",
        "nimbusmon",
        "cmtt",
        "cmsltt",
        "cmitt",
        "sftt",
        "ectt",
        "txtt",
    ];
    let font = font.to_ascii_lowercase().replace("monotype", "").replace("unicode", "");
    NAMES.iter().any(|name| font.contains(name))
}
