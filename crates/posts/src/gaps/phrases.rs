//! The subjects of all the posts of a sheet.

use std::cmp::Reverse;
use std::collections::HashMap;

use trawline_model::narrow;

use super::cover::{Filed, Weighted};
use super::subjects::{self, Subject};

/// A phrase that this share of the posts have tells half as much of one of them.
const BROAD: f32 = 0.02;

/// A subject of some posts.
pub(super) struct Phrase {
    /// The spelling of most of them, by Boyer and Moore's majority vote.
    pub text: Box<str>,
    lead: u32,
    /// The key of each of its content words.
    pub words: Box<[u64]>,
    /// The number of posts that use it as a noun phrase.
    as_noun: usize,
    /// In order.
    pub posts: Vec<Weighted>,
}

impl Phrase {
    /// Whether it could head a page.
    pub fn is_title(&self) -> bool {
        self.as_noun * 2 >= self.posts.len()
    }
}

#[derive(Default)]
pub(super) struct Phrases {
    pub all: Vec<Phrase>,
    places: HashMap<u64, u32>,
    /// For each post, the places of its phrases, the weightiest first.
    of_post: Vec<Box<[u32]>>,
    /// For each word in lower case, the number of posts in which it is a person's name.
    people: HashMap<String, usize>,
}

impl Phrases {
    /// Adds those of the next post.
    pub fn add(&mut self, subjects: Vec<Subject>, people: Vec<String>) {
        let post = narrow(self.of_post.len());
        let add = |Subject { words, text, weight, is_noun_phrase }| {
            let place = *self.places.entry(subjects::key(&words)).or_insert_with(|| {
                let (text, posts) = (Box::default(), Vec::with_capacity(1));
                self.all.push(Phrase { text, lead: 0, words: words.into(), as_noun: 0, posts });
                narrow(self.all.len() - 1)
            });
            let phrase = &mut self.all[place as usize];
            match phrase.lead {
                0 => (phrase.text, phrase.lead) = (text.into(), 1),
                _ if *phrase.text == text => phrase.lead += 1,
                _ => phrase.lead -= 1,
            }
            phrase.as_noun += usize::from(is_noun_phrase);
            phrase.posts.push((post, weight));
            place
        };
        let places = subjects.into_iter().map(add).collect();
        self.of_post.push(places);
        for name in people {
            *self.people.entry(name).or_default() += 1;
        }
    }

    /// Takes the phrases that name people from their posts.
    pub fn drop_people(&mut self) {
        for phrase in &mut self.all {
            let is_person = |word: &str| {
                word.starts_with(char::is_uppercase)
                    && (self.people.get(&word.trim_end_matches("'s").to_lowercase()))
                        .is_some_and(|count| count * 3 >= phrase.posts.len())
            };
            // Roles and products may stand in a signature too, but seldom in most of a phrase.
            let words = phrase.text.split(' ');
            if words.clone().filter(|word| is_person(word)).count() * 2 >= words.count() {
                phrase.posts.clear();
            }
        }
    }

    /// Whether a text has a word that is a person's name in any post.
    pub fn names_person(&self, text: &str) -> bool {
        let mut words = text.split(|it: char| !it.is_alphabetic());
        words.any(|it| {
            it.starts_with(char::is_uppercase) && self.people.contains_key(&it.to_lowercase())
        })
    }

    /// The place of the phrase that is just this word.
    pub fn of_word(&self, word: u64) -> Option<usize> {
        self.places.get(&word).map(|&place| place as usize)
    }

    /// The places of a post's phrases that could head a page, the weightiest first.
    fn titles_of(&self, post: usize) -> impl Iterator<Item = usize> {
        let places = self.of_post[post].iter().map(|&place| place as usize);
        places.filter(|&at| self.all[at].is_title() && !self.all[at].posts.is_empty())
    }

    /// The phrase that best tells what one post asks. One that many others have too,
    /// such as the name of the product, tells little.
    #[expect(clippy::cast_precision_loss, reason = "a weight needs few digits")]
    pub fn most_telling(&self, post: usize) -> Option<&Phrase> {
        let fitness = |at: usize| {
            let posts = &self.all[at].posts;
            let (_, weight) = posts[posts.partition_point(|it| (it.0 as usize) < post)];
            let breadth = (posts.len() - 1) as f32 / (self.of_post.len() as f32 * BROAD).max(10.0);
            // Weights are not negative, so their bits order as they do.
            ((weight / (1.0 + breadth)).to_bits(), Reverse(at))
        };
        self.titles_of(post).max_by_key(|&at| fitness(at)).map(|at| &self.all[at])
    }

    /// A group's name: the longest phrase that holds the one it is filed under, and
    /// that most of its posts have. So posts on "trial" are named "trial period".
    pub fn name(&self, group: &Filed) -> &str {
        let own = &self.all[group.phrase];
        let mut counts: HashMap<usize, usize> = HashMap::new();
        for at in group.posts.iter().flat_map(|&post| self.titles_of(post)) {
            if own.words.iter().all(|word| self.all[at].words.contains(word)) {
                *counts.entry(at).or_default() += 1;
            }
        }
        let fitness = |&(at, count): &(usize, usize)| {
            let is_usual = count * 5 >= group.posts.len() * 3;
            (if is_usual { self.all[at].words.len() } else { 0 }, count, Reverse(at))
        };
        &counts.into_iter().max_by_key(fitness).map_or(own, |(at, _)| &self.all[at]).text
    }
}
