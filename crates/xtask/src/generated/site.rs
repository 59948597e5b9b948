//! A site whose every page is computed from its number, so that its size costs no memory.
//!
//! Pages form a tree, which makes all of them reachable, and link across it to neighbours and to
//! popular pages. Some of those links lead through a redirect, and some to a copy of the page.

use std::path::Path;
use std::{fs, io};

use fastrand::Rng;

use super::text::push_words;
use super::zipf;

/// Children to a page.
const BRANCHES: u32 = 8;

/// The state of a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    /// As first published.
    First,
    /// With a sentence added to one page in a hundred, and no link changed.
    Edited,
    /// With one page in five rewritten, one leaf in thirty gone, and a twentieth more pages.
    Second,
}

/// What a path leads to.
#[derive(Debug, PartialEq, Eq)]
pub enum Resource {
    /// HTML.
    Page(String),
    /// Another path.
    Redirect(String),
    /// Nothing.
    Missing,
}

/// One edition of a generated site.
#[derive(Clone, Copy)]
pub struct Site {
    /// How many pages the first edition has.
    size: u32,
    edition: Edition,
}

impl Site {
    /// An edition of the site that starts out with `size` pages.
    pub fn new(size: u32, edition: Edition) -> Self {
        Self { size, edition }
    }

    /// How many distinct pages a complete crawl finds.
    pub fn pages(self) -> usize {
        (0..self.end()).filter(|&page| self.has(page)).count()
    }

    /// Looks up a path.
    pub fn get(self, path: &str) -> Resource {
        let numbered = || {
            let (folder, number) = path.strip_suffix(".html")?.rsplit_once('/')?;
            Some((folder, number.parse().ok().filter(|&page| self.has(page))?))
        };
        match numbered() {
            Some(("/docs" | "/print", page)) => Resource::Page(self.html(page)),
            Some(("/moved", page)) => Resource::Redirect(path_of(page)),
            None if path == "/" => Resource::Page(self.html(0)),
            _ => Resource::Missing,
        }
    }

    /// Writes its pages below `folder`, without their copies and redirects.
    pub fn write_to(self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder.join("docs"))?;
        let mut pages = (0..self.end()).filter(|&page| self.has(page));
        pages.try_for_each(|page| {
            fs::write(folder.join(format!("docs/{page}.html")), self.html(page))
        })
    }

    fn end(self) -> u32 {
        match self.edition {
            Edition::First | Edition::Edited => self.size,
            Edition::Second => self.size + self.size / 20,
        }
    }

    fn has(self, page: u32) -> bool {
        let is_leaf = page > self.end() / BRANCHES;
        page < self.end()
            && !(self.edition == Edition::Second && is_leaf && page.is_multiple_of(30))
    }

    fn html(self, page: u32) -> String {
        let rewritten = self.edition == Edition::Second && page % 5 == 1;
        let rng = &mut Rng::with_seed(u64::from(page) << 1 | u64::from(rewritten));
        let mut title = String::new();
        push_words(&mut title, rng, 4);

        let mut html = format!(
            "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\"><title>{title}</title>\
             </head><body><nav><a href=\"/\">Home</a> <a href=\"{}\">Up</a></nav><main><h1>{title}</h1>",
            path_of(page.saturating_sub(1) / BRANCHES),
        );
        for section in 0..rng.u8(2..7) {
            html.extend(["<h2 id=\"part-", &section.to_string(), "\">"]);
            push_words(&mut html, rng, 3);
            html.push_str("</h2>");
            for _ in 0..2 {
                self.push_paragraph(&mut html, rng, page);
            }
        }
        if self.edition == Edition::Edited && page % 100 == 7 {
            html.push_str("<p>");
            push_words(&mut html, &mut Rng::with_seed(page.into()), 40);
            html.push_str("</p>");
        }
        html.push_str("<ul>");
        for child in (1..=BRANCHES).map(|n| page * BRANCHES + n).filter(|&child| self.has(child)) {
            html.push_str("<li>");
            push_link(&mut html, rng, &path_of(child));
        }
        html + "</ul></main><footer>This site is generated for testing.</footer></body></html>"
    }

    fn push_paragraph(self, html: &mut String, rng: &mut Rng, page: u32) {
        html.push_str("<p>");
        for _ in 0..rng.u8(2..6) {
            let length = rng.u32(6..24);
            push_words(html, rng, length);
            html.push_str(". ");
        }
        let neighbour = (page + rng.u32(..50)) % self.size;
        let path = match rng.u8(..200) {
            0..2 => format!("/moved/{neighbour}.html"),
            2..4 => format!("/print/{neighbour}.html"),
            4..80 => path_of(zipf(rng, self.size)),
            _ => path_of(neighbour),
        };
        push_link(html, rng, &path);
        html.push_str("</p>");
    }
}

fn path_of(page: u32) -> String {
    if page == 0 { "/".to_owned() } else { format!("/docs/{page}.html") }
}

fn push_link(html: &mut String, rng: &mut Rng, path: &str) {
    html.extend(["<a href=\"", path, "\">"]);
    push_words(html, rng, 2);
    html.push_str("</a>");
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The paths that a crawl meets, and the distinct pages among them.
    fn crawl(site: Site) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut paths, mut pages) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = vec!["/".to_owned()];
        while let Some(path) = pending.pop() {
            if paths.insert(path.clone())
                && let Resource::Page(html) = site.get(&path)
            {
                let links = html.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
                pending.extend(links.map(str::to_owned));
                pages.insert(html);
            }
        }
        (paths, pages)
    }

    #[test]
    fn links_reach_every_page_and_some_redirects_and_copies() {
        for site in [Edition::First, Edition::Second].map(|edition| Site::new(300, edition)) {
            let (paths, pages) = crawl(site);
            assert_eq!(pages.len(), site.pages());
            assert!(paths.iter().any(|path| path.starts_with("/print/")));
            assert!(paths.iter().any(|path| matches!(site.get(path), Resource::Redirect(_))));
        }
    }

    #[test]
    fn the_second_edition_keeps_changes_removes_and_adds_pages() {
        let editions =
            |page| [Edition::First, Edition::Second].map(|e| Site::new(300, e).get(&path_of(page)));
        assert!(matches!(editions(100), [Resource::Page(old), Resource::Page(new)] if old == new));
        assert!(matches!(editions(101), [Resource::Page(old), Resource::Page(new)] if old != new));
        assert!(matches!(editions(120), [Resource::Page(_), Resource::Missing]));
        assert!(matches!(editions(301), [Resource::Missing, Resource::Page(_)]));
    }
}
