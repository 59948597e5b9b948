//! Grouping posts by subject, to tell what the sites lack.
//!
//! Each post has some `subjects`. A set `cover` files it under one of them, and with an embedding
//! model, groups that ask the same in other words `merge`.

mod cover;
mod merge;
mod report;
mod subjects;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use trawline_search::{Hit, Post};

use cover::{Group, Phrase, cover};
pub use merge::Embed;
pub use report::{AskedSubject, Gap, GapExample, Gaps, NearestPage};
use subjects::Subject;

const EXAMPLES: usize = 3;
const MOST_ASKED: usize = 20;
/// A word that the sites use this often is too broad, by itself, to name what they lack.
const BROAD: u32 = 200;

/// A post, and what the sites say to it.
pub struct Judged {
    /// Whether the first hit answers it.
    pub confident: bool,
    /// Whether the sites treat its subject.
    pub covered: bool,
    example: GapExample,
    is_empty: bool,
    nearest: Option<Arc<NearestPage>>,
    subjects: Vec<Subject>,
}

impl Judged {
    /// A post that is neither answered nor covered, until the caller says so. `frequency` says how
    /// often the sites use a word in lower case.
    pub fn new(
        id: String,
        question: &Post,
        first: Option<&Hit>,
        frequency: &dyn Fn(&str) -> u32,
    ) -> Self {
        let page = |Hit { site, id, title, best, local, .. }: &Hit| {
            let url = if *local { id } else { &best.url };
            let url = best
                .anchor
                .as_ref()
                .filter(|_| !local)
                .and_then(|_| url.rsplit_once('#'))
                .map_or(&**url, |it| it.0);
            Arc::new(NearestPage {
                site: site.clone(),
                id: id.clone(),
                url: url.to_owned(),
                title: title.clone(),
            })
        };
        Self {
            confident: false,
            covered: false,
            example: GapExample { id, text: question.headline() },
            is_empty: question.is_empty(),
            nearest: first.map(page),
            subjects: subjects::of(question, frequency),
        }
    }
}

/// Gathers the posts of a sheet, in order, and then groups them.
#[derive(Default)]
pub struct GapFinder {
    /// Their subjects have moved to `phrases`.
    posts: Vec<Judged>,
    phrases: Vec<Phrase>,
    places: HashMap<String, usize>,
    pages: HashSet<Arc<NearestPage>>,
}

impl GapFinder {
    /// Adds the next post.
    pub fn add(&mut self, mut post: Judged) {
        for Subject { key, text, weight, frequency } in std::mem::take(&mut post.subjects) {
            let place = *self.places.entry(key).or_insert_with(|| {
                self.phrases.push(Phrase { text, frequency, posts: Vec::new() });
                self.phrases.len() - 1
            });
            self.phrases[place].posts.push((self.posts.len(), weight));
        }
        if let Some(page) = &post.nearest {
            self.pages.insert(Arc::clone(page));
            post.nearest = self.pages.get(page).cloned();
        }
        self.posts.push(post);
    }

    /// Groups the posts by their phrases and, given a model, by their meaning too.
    #[must_use]
    pub fn finish(self, embed: Option<Embed<'_>>) -> Gaps {
        let mut uncovered: Vec<bool> =
            self.posts.iter().map(|it| !it.confident && !it.is_empty).collect();
        let is_specific = |phrase: &Phrase| phrase.frequency < BROAD || phrase.text.contains(' ');
        let lack = |phrase: &Phrase| f32::from(is_specific(phrase)) * self.lack(phrase);
        // Shared phrases come first. A post on its own is named by what it stresses, since the
        // rarest of its words are typing errors and the names of its own variables.
        let mut groups = cover(&self.phrases, &lack, 2, &mut uncovered);
        groups.extend(cover(
            &self.phrases,
            &|phrase| is_specific(phrase).into(),
            1,
            &mut uncovered,
        ));
        groups.extend(cover(&self.phrases, &Phrase::novelty, 1, &mut uncovered));
        if let Some(embed) = embed {
            groups = merge::merge(groups, &|post| &self.posts[post].example.text, embed);
        }
        let named = |group: Group| self.gap(self.phrases[group.phrase].text.clone(), group.posts);
        let mut groups: Vec<Gap> = groups.into_iter().map(named).collect();
        groups.sort_by_key(|group| Reverse(group.count));
        let rest: Vec<usize> = (0..uncovered.len()).filter(|&post| uncovered[post]).collect();
        groups.extend((!rest.is_empty()).then(|| self.gap(String::new(), rest)));
        let posts = self.posts.iter().filter(|post| !post.is_empty).count();
        Gaps { posts, groups, subjects: self.most_asked() }
    }

    /// How much a phrase tells of what is missing: the sites seldom use it, and the posts that
    /// have it are seldom answered.
    #[expect(clippy::cast_precision_loss, reason = "a share needs few digits")]
    fn lack(&self, phrase: &Phrase) -> f32 {
        let open = phrase.posts.iter().filter(|(post, _)| !self.posts[*post].confident).count();
        phrase.novelty() * (open as f32 / phrase.posts.len() as f32).powi(2)
    }

    fn most_asked(&self) -> Vec<AskedSubject> {
        let mut uncovered = vec![true; self.posts.len()];
        let factor = |phrase: &Phrase| phrase.novelty().sqrt();
        let mut groups = cover(&self.phrases, &factor, 2, &mut uncovered);
        groups.extend(cover(&self.phrases, &factor, 1, &mut uncovered));
        let subject = |Group { phrase, posts }| AskedSubject {
            phrase: self.phrases[phrase].text.clone(),
            count: posts.len(),
            answered: posts.iter().filter(|&&post| self.posts[post].confident).count(),
        };
        groups.into_iter().take(MOST_ASKED).map(subject).collect()
    }

    fn gap(&self, phrase: String, mut places: Vec<usize>) -> Gap {
        places.sort_unstable();
        let posts = || places.iter().map(|&post| &self.posts[post]);
        let mut votes = HashMap::new();
        for (at, page) in posts().filter_map(|post| post.nearest.as_deref()).enumerate() {
            votes.entry(page).or_insert((0, Reverse(at))).0 += 1;
        }
        let nearest =
            votes.into_iter().max_by_key(|&(_, votes)| votes).map(|(page, _)| page.clone());
        Gap {
            nearest: nearest.filter(|_| !phrase.is_empty()),
            phrase,
            count: places.len(),
            covered: posts().filter(|post| post.covered).count() * 2 > places.len(),
            examples: posts().take(EXAMPLES).map(|post| post.example.clone()).collect(),
            ids: posts().map(|post| post.example.id.clone()).collect(),
            places,
        }
    }
}
