//! Compares what Trawline has stored of a page with what Chromium shows.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::browser::View;

/// How many letters of a heading are compared.
const COMPARED_LETTERS: usize = 40;
/// How many letters may stand between the top of the window and the heading, as a label does.
const LABEL_LETTERS: usize = 40;

/// What `show --json` prints.
#[derive(Default, Deserialize)]
pub struct Document {
    pub title: String,
    pub text: String,
    pub sections: Vec<Section>,
}

#[derive(Deserialize)]
pub struct Section {
    pub heading: String,
    pub anchor: Option<String>,
}

/// How many things were checked, and the wrong ones with their counts.
#[derive(Default)]
pub struct Tally {
    pub checked: usize,
    /// With the first page that each is on.
    wrong: HashMap<String, (usize, String)>,
}

impl Tally {
    pub fn add(&mut self, is_right: bool, thing: &str, page: &str) {
        self.checked += 1;
        if !is_right {
            self.wrong.entry(thing.to_owned()).or_insert_with(|| (0, page.to_owned())).0 += 1;
        }
    }

    /// The share that is right, in percent.
    pub fn percent(&self) -> f64 {
        let wrong: usize = self.wrong.values().map(|(count, _)| count).sum();
        100.0 - 100.0 * wrong as f64 / self.checked.max(1) as f64
    }

    /// A line for each of the most frequent faults.
    pub fn faults(&self, most: usize) -> Vec<String> {
        let mut wrong: Vec<_> = self.wrong.iter().collect();
        wrong.sort_by_key(|&(thing, (count, _))| (std::cmp::Reverse(count), thing));
        let wrong = wrong.into_iter().take(most);
        wrong.map(|(thing, (count, page))| format!("{count} × {thing:.100} ({page})")).collect()
    }
}

/// The tallies of a site.
#[derive(Default)]
pub struct Scores {
    /// The anchors of sections for which `show` gives what Chromium scrolls to.
    pub anchors: Tally,
    /// The words of the main content that are indexed.
    pub words: Tally,
    /// The indexed words that are shown in the main content.
    pub own_words: Tally,
    /// The headings of the main content that head a section, with nothing added.
    pub headings: Tally,
    /// The lines of listings that are kept as lines.
    pub code: Tally,
}

impl Scores {
    /// Compares a page. `show` gives the part of it that an anchor names.
    pub fn add(&mut self, view: &View, stored: &Document, show: impl Fn(&str) -> Option<Document>) {
        let shown: Vec<char> = view.letters.chars().collect();
        let shown_headings: Vec<_> = view.headings.iter().map(|it| letters(it)).collect();
        let mut seen = HashSet::new();
        for section in &stored.sections {
            // A section without an anchor of its own has that of an earlier one.
            let Some(anchor) = section.anchor.as_deref().filter(|&it| seen.insert(it)) else {
                continue;
            };
            let given = show(anchor).and_then(|part| part.sections.into_iter().next());
            let target = view.targets.get(anchor).copied().flatten();
            // A style sheet may hide the end of a heading, which is stored all the same.
            let heading = letters(&section.heading);
            let starts =
                shown_headings.iter().filter(|it| !it.is_empty() && heading.starts_with(it));
            let heading = starts.max_by_key(|it| it.len()).unwrap_or(&heading);
            // A browser that finds no such id stays at the top. Docusaurus gives a title none.
            let is_at_top = || shown_headings.first() == Some(heading) && seen.len() == 1;
            let is_right = given.is_some_and(|it| it.heading == section.heading)
                && target.map_or_else(is_at_top, |at| is_near(&shown, at, heading));
            self.anchors.add(is_right, &format!("#{anchor}: {}", section.heading), &view.page);
        }

        // A title that the front matter gives is indexed, and shown as the first heading.
        let title = letters(&stored.title);
        let has_own_title = letters(&view.main).starts_with(&title)
            && stored.sections.iter().all(|it| letters(&it.heading) != title);
        let text = format!("{}\n{}", if has_own_title { &stored.title } else { "" }, stored.text);
        tally_words(&mut self.words, &view.main, &text, &view.page);
        tally_words(&mut self.own_words, &text, &view.main, &view.page);

        let headings = stored.sections.iter().map(|it| letters(&it.heading));
        let headings: HashSet<_> = headings.chain([title]).collect();
        for heading in view.headings.iter().filter(|it| !letters(it).is_empty()) {
            self.headings.add(headings.contains(&letters(heading)), heading, &view.page);
        }
        let lines: HashSet<_> = stored.text.lines().map(letters).collect();
        // Line numbers are left out on purpose.
        let listed = view.code.iter().flat_map(|it| it.lines());
        for line in listed.filter(|line| line.contains(char::is_alphabetic)) {
            let bare = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
            let is_kept = lines.contains(&letters(line)) || lines.contains(&letters(bare));
            self.code.add(is_kept, line, &view.page);
        }
    }
}

/// Whether `heading` starts just after the letter `at`, or holds it.
fn is_near(shown: &[char], at: usize, heading: &[char]) -> bool {
    let compared = &heading[..heading.len().min(COMPARED_LETTERS)];
    let mut starts = at.saturating_sub(heading.len())..=at + LABEL_LETTERS;
    starts.any(|start| shown.get(start..).is_some_and(|rest| rest.starts_with(compared)))
}

/// Tallies each use of a word in `text` by whether `other` has a use left for it.
fn tally_words(tally: &mut Tally, text: &str, other: &str, page: &str) {
    let words = |text: &str| -> Vec<String> {
        let visible = text.replace(['\u{AD}', '\u{200B}'], "").to_lowercase();
        let words = visible.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        words.map(str::to_owned).collect()
    };
    let mut left = HashMap::<_, isize>::new();
    for word in words(other) {
        *left.entry(word).or_default() += 1;
    }
    for word in words(text) {
        let count = left.entry(word.clone()).or_default();
        *count -= 1;
        tally.add(*count >= 0, &word, page);
    }
}

fn letters(text: &str) -> Vec<char> {
    text.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_is_wrong_if_the_browser_or_show_ends_up_at_another_section() {
        let filler = "x".repeat(2 * LABEL_LETTERS);
        let view = View {
            page: "vec.html".to_owned(),
            letters: format!("push{filler}pop{filler}"),
            targets: [("push".to_owned(), Some(0)), ("pop".to_owned(), Some(4 + filler.len()))]
                .into(),
            main: "push pop lost".to_owned(),
            headings: Vec::new(),
            code: Vec::new(),
        };
        let document = |sections: &[(&str, &str)]| Document {
            text: "push pop".to_owned(),
            sections: (sections.iter())
                .map(|&(heading, id)| Section { heading: heading.into(), anchor: Some(id.into()) })
                .collect(),
            ..Document::default()
        };
        let score = |stored: Document, show: &dyn Fn(&str) -> Document| {
            let mut scores = Scores::default();
            scores.add(&view, &stored, |anchor| Some(show(anchor)));
            [scores.anchors, scores.words].map(|tally| format!("{:.0}", tally.percent()))
        };
        let right = || document(&[("push", "push"), ("pop", "pop")]);
        assert_eq!(score(right(), &|id| document(&[(id, id)])), ["100", "67"]);
        assert_eq!(score(right(), &|_| right())[0], "50");
        assert_eq!(score(document(&[("pop", "push")]), &|_| document(&[("pop", "")]))[0], "0");
    }
}
