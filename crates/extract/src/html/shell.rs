//! Tells an app shell, which a script will fill, from a page that is merely short.

use trawline_model::{Block, BlockKind, Body, Page, Style};

use super::names::{Attribute, Tag};
use super::nesting::Depth;
use super::tokens::Token;

/// A page with this much text is no app shell.
const OWN_TEXT: usize = 200;
/// A loading notice is shorter than this.
const NOTICE: usize = 40;

/// The signs of an application in a page.
#[derive(Default)]
pub(super) struct Shell {
    has_script: bool,
    mount: Mount,
}

/// The first element with an id that frameworks draw their pages into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mount {
    #[default]
    Absent,
    /// It is open at this depth, and has no text so far.
    Open(Depth),
    Empty,
    Filled,
}

impl Shell {
    pub fn element(&mut self, token: &Token, depth: Depth) {
        if token.tag == Tag::Script {
            self.has_script |= !token.get(Attribute::Type).ends_with(b"json");
        } else if self.mount == Mount::Absent
            && matches!(
                token.get(Attribute::Id),
                b"app" | b"root" | b"__next" | b"__nuxt" | b"___gatsby" | b"swagger-ui"
            )
        {
            self.mount = Mount::Open(depth);
        }
    }

    /// Notes text that a reader sees.
    pub fn text(&mut self) {
        if matches!(self.mount, Mount::Open(_)) {
            self.mount = Mount::Filled;
        }
    }

    pub fn close(&mut self, depth: Depth) {
        if self.mount == Mount::Open(depth) {
            self.mount = Mount::Empty;
        }
    }

    /// Whether the page has no text, or only headings and links around an empty mount point.
    pub fn is_app_shell(&self, Page { metadata, body }: &Page) -> bool {
        if !self.has_script || body.text.len() >= OWN_TEXT {
            return false;
        }
        if body.text.is_empty() {
            return self.mount != Mount::Absent
                || metadata.links.targets.iter().all(String::is_empty);
        }
        let (notices, rest): (Vec<&Block>, Vec<&Block>) =
            body.blocks.iter().partition(|block| self.is_notice(block.text.of(&body.text)));
        (self.mount == Mount::Empty || !notices.is_empty())
            && rest.iter().all(|block| is_frame(block, body))
    }

    /// Whether a text only stands in for what a script will load.
    fn is_notice(&self, text: &str) -> bool {
        let text = text.trim().to_lowercase();
        let waits = ["loading", "please wait"]
            .iter()
            .any(|words| text == *words || text.starts_with(words) && text.ends_with(['.', '…']));
        // A loading notice may be in any language, or be an unfilled template.
        let stands_in = text.ends_with("...")
            || text.ends_with('…')
            || text.starts_with("{{") && text.ends_with("}}");
        text.len() < NOTICE && (waits || stands_in && self.mount != Mount::Absent)
            || text.contains("enable javascript")
            // Every page of Blazor has this, hidden by a style sheet.
            || text.starts_with("an unhandled error has occurred")
    }
}

/// Whether a block is what a site puts around any page: a heading, a copyright line, or links.
fn is_frame(block: &Block, body: &Body) -> bool {
    let letters = |text: &str| text.matches(char::is_alphanumeric).count();
    let text = block.text.of(&body.text);
    let links = body.spans.iter().filter(|span| {
        matches!(span.style, Style::Link(_))
            && (block.text.start..block.text.start + block.text.len).contains(&span.text.start)
    });
    matches!(block.kind, BlockKind::Heading { .. })
        || text.contains('©')
        || text.starts_with("Copyright")
        || links.map(|link| letters(link.text.of(&body.text))).sum::<usize>() >= letters(text)
}
