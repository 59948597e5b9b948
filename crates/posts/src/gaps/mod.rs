//! Grouping posts by subject, to tell what the sites lack.
//!
//! Each post has some `subjects`, which are gathered as the sheet's `phrases`, less the names of
//! `people`. A set `cover` files a post under one of them. A subject that the sites lack wants one
//! new page, so it takes all of its posts. An answer that they lack belongs on a page that they
//! have, so such posts are a group only if they lead to the same place. With an embedding model,
//! groups that ask the same in other words `merge`.

mod cover;
mod merge;
mod people;
mod phrases;
mod report;
mod subjects;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use trawline_search::{Hit, Post};
use xxhash_rust::xxh3::xxh3_64;

use crate::PostRow;
use cover::{Candidate, Filed, Weighted, cover};
pub use merge::Embed;
use merge::Group;
use phrases::{Phrase, Phrases};
pub use report::{AskedSubject, Gap, GapExample, Gaps, NearestPage};
use subjects::Subject;
pub use subjects::main_subjects;

const EXAMPLES: usize = 3;
const MOST_ASKED: usize = 20;
/// The least mean weight of a subject in its posts. An everyday word reaches it only in titles.
const MIN_WEIGHT: f32 = 0.33;
/// The least weight at which a post counts for a subject. Outside a title, only a rare word has it.
const MIN_MENTION: f32 = 0.24;
/// A word that more posts than this have is too vague to name one of them.
const FEW_POSTS: usize = 4;
/// The fewest posts that make a subject of words which the sites treat one by one.
const MIN_POSTS_OF_COMPOUND: usize = 3;

/// Says whether the sites treat what a phrase names.
pub type Treats<'a, E> = &'a dyn Fn(&str) -> Result<bool, E>;

/// A post, and what the sites say to it.
pub struct Judged {
    /// Whether the first hit answers it.
    pub confident: bool,
    /// Whether the sites treat its subject.
    pub covered: bool,
    example: GapExample,
    is_empty: bool,
    nearest: Option<Arc<NearestPage>>,
    /// A hash of the address of the first hit's section.
    section: u64,
    subjects: Vec<Subject>,
    people: Vec<String>,
}

impl Judged {
    /// A cleaned post that is neither answered nor covered, until the caller says so. `language`
    /// is that of the sites.
    #[must_use]
    pub fn new(row: PostRow, question: &Post, first: Option<&Hit>, language: &str) -> Self {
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
            is_empty: question.is_empty(),
            nearest: first.map(page),
            section: first.map_or(0, |hit| xxh3_64(hit.best.url.as_bytes())),
            subjects: subjects::of(question, language),
            people: people::of(&row.post, &row.set_aside, question),
            example: GapExample { id: row.id, text: question.headline() },
        }
    }
}

/// Gathers the posts of a sheet, in order, and then groups them.
#[derive(Default)]
pub struct GapFinder {
    /// Their subjects and people have moved to `phrases`.
    posts: Vec<Judged>,
    phrases: Phrases,
    pages: HashSet<Arc<NearestPage>>,
}

impl GapFinder {
    /// Adds the next post.
    pub fn add(&mut self, mut post: Judged) {
        self.phrases.add(std::mem::take(&mut post.subjects), std::mem::take(&mut post.people));
        if let Some(page) = &post.nearest {
            self.pages.insert(Arc::clone(page));
            post.nearest = self.pages.get(page).cloned();
        }
        self.posts.push(post);
    }

    /// Groups the posts by their phrases and, given a model, by their meaning too.
    pub fn finish<E>(mut self, treats: Treats<'_, E>, embed: Option<Embed<'_>>) -> Result<Gaps, E> {
        self.phrases.drop_people();
        let mut uncovered: Vec<bool> =
            self.posts.iter().map(|it| !it.confident && !it.is_empty).collect();
        let subjects = cover(&self.missing_subjects(treats)?, 2, &mut uncovered);
        let answers = cover(&self.missing_answers(&uncovered), 2, &mut uncovered);
        let mut groups = Vec::new();
        for filed in subjects.into_iter().chain(answers) {
            let phrase = &self.phrases.all[filed.phrase];
            // That no heading has some words together does not make them a missing subject.
            let is_treated = self.treats(phrase, treats)?;
            let is_treated = (is_treated || phrase.words.len() == 1).then_some(is_treated);
            let name = self.phrases.name(&filed).to_owned();
            groups.push(Group { name, posts: filed.posts, is_treated });
        }
        let rest = self.file_alone(&mut groups, &uncovered);
        groups.sort_by_key(|group| Reverse(group.posts.len()));
        if let Some(embed) = embed {
            groups = merge::merge(groups, &|post| &self.posts[post].example.text, embed);
        }
        let named = |Group { name, posts, is_treated }| {
            let gap = self.gap(name, posts);
            Gap { covered: is_treated.unwrap_or(gap.covered), ..gap }
        };
        let mut groups: Vec<Gap> = groups.into_iter().map(named).collect();
        groups.sort_by_key(|group| (Reverse(group.count), group.covered));
        groups.extend((!rest.is_empty()).then(|| self.gap(String::new(), rest)));
        let posts = self.posts.iter().filter(|post| !post.is_empty).count();
        Ok(Gaps { posts, groups, subjects: self.most_asked() })
    }

    /// The subjects of several unanswered posts that the sites do not treat.
    fn missing_subjects<E>(&self, treats: Treats<'_, E>) -> Result<Vec<Candidate>, E> {
        let mut missing = Vec::new();
        'phrases: for (place, phrase) in self.phrases.all.iter().enumerate() {
            let is_open =
                |it: &Weighted| it.1 >= MIN_MENTION && !self.posts[it.0 as usize].confident;
            let posts: Vec<_> = phrase.posts.iter().copied().filter(is_open).collect();
            let answered = phrase.posts.iter().filter(|it| self.posts[it.0 as usize].confident);
            let least = if phrase.words.len() == 1 { 2 } else { MIN_POSTS_OF_COMPOUND };
            if posts.len() < least.max(answered.count())
                || !(phrase.is_title() && is_weighty(&posts))
                || self.treats(phrase, treats)?
            {
                continue;
            }
            // The posts on "CSV file" belong with all others on CSV.
            for &word in phrase.words.iter().filter(|_| phrase.words.len() > 1) {
                let word = self.phrases.of_word(word).map(|at| &self.phrases.all[at].text);
                if !word.map_or(Ok(true), |word| treats(word))? {
                    continue 'phrases;
                }
            }
            missing.push(Candidate { phrase: place, posts });
        }
        Ok(missing)
    }

    /// Whether the sites treat a phrase. They also do if it is the name in the address of a page
    /// that many of its posts lead to, as "regex" is of `regex.html`, whose title spells it out.
    fn treats<E>(&self, phrase: &Phrase, treats: Treats<'_, E>) -> Result<bool, E> {
        let pages = phrase.posts.iter().filter_map(|it| self.posts[it.0 as usize].nearest.as_ref());
        let is_named =
            |id: &str| id.split(['/', '.']).any(|it| it.eq_ignore_ascii_case(&phrase.text));
        let named = pages.filter(|page| is_named(&page.id)).count();
        Ok(named * 5 >= phrase.posts.len() || treats(&phrase.text)?)
    }

    /// For each phrase, the most `uncovered` posts that have it and one nearest page. One word says
    /// less of what they ask, so those must share the very section.
    fn missing_answers(&self, uncovered: &[bool]) -> Vec<Candidate> {
        let candidate = |(place, phrase): (usize, &Phrase)| {
            let mut by_page: BTreeMap<_, Vec<Weighted>> = BTreeMap::new();
            for &(post, weight) in phrase.posts.iter().filter(|it| uncovered[it.0 as usize]) {
                let Judged { nearest, section, .. } = &self.posts[post as usize];
                let page = nearest.as_ref().map(|it| (&it.site, &it.id));
                let section = (phrase.words.len() == 1).then_some(section);
                by_page.entry((page, section)).or_default().push((post, weight));
            }
            let posts = by_page.into_values().max_by_key(Vec::len)?;
            (posts.len() > 1 && is_weighty(&posts)).then_some(Candidate { phrase: place, posts })
        };
        let phrases = self.phrases.all.iter().enumerate();
        phrases.filter(|(_, phrase)| self.can_group(phrase)).filter_map(candidate).collect()
    }

    /// Files each `uncovered` post under its own name, and makes one group of all that have the
    /// same name. Returns the posts that have none.
    fn file_alone(&self, groups: &mut Vec<Group>, uncovered: &[bool]) -> Vec<usize> {
        let mut rest = Vec::new();
        for post in (0..uncovered.len()).filter(|&post| uncovered[post]) {
            let Some(phrase) = self.phrases.most_telling(post) else {
                rest.push(post);
                continue;
            };
            // "string" does not say what is asked, and the post's own title does.
            let headline = &*self.posts[post].example.text;
            let is_vague = phrase.words.len() == 1 && phrase.posts.len() > FEW_POSTS;
            let is_title = !headline.ends_with('…') && !self.phrases.names_person(headline);
            let name = if is_vague && is_title { headline } else { &*phrase.text }.to_owned();
            groups.push(Group { name, posts: vec![post], is_treated: None });
        }
        let mut places = HashMap::new();
        for group in std::mem::take(groups) {
            let place = *places.entry(group.name.to_lowercase()).or_insert(groups.len());
            match groups.get_mut(place) {
                Some(known) => known.posts.extend(group.posts),
                None => groups.push(group),
            }
        }
        rest
    }

    /// Whether a phrase could head a page, and tells posts apart. A word that a quarter of them
    /// have, such as the product's name, does not.
    fn can_group(&self, phrase: &Phrase) -> bool {
        let is_broad = phrase.posts.len() > (self.posts.len() / 4).max(MOST_ASKED);
        phrase.is_title() && (phrase.words.len() > 1 || !is_broad)
    }

    fn most_asked(&self) -> Vec<AskedSubject> {
        let phrases = self.phrases.all.iter().enumerate();
        let phrases = phrases.filter(|(_, it)| self.can_group(it) && is_weighty(&it.posts));
        let candidates: Vec<_> =
            phrases.map(|(phrase, it)| Candidate { phrase, posts: it.posts.clone() }).collect();
        let mut uncovered = vec![true; self.posts.len()];
        let mut groups = cover(&candidates, 2, &mut uncovered);
        groups.extend(cover(&candidates, 1, &mut uncovered));
        let subject = |group: Filed| AskedSubject {
            phrase: self.phrases.name(&group).to_owned(),
            count: group.posts.len(),
            answered: group.posts.iter().filter(|&&post| self.posts[post].confident).count(),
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

/// Whether a phrase is what these posts are about, more than a word that they happen to use.
fn is_weighty(posts: &[Weighted]) -> bool {
    posts.iter().map(|(_, weight)| weight - MIN_WEIGHT).sum::<f32>() > 0.0
}
