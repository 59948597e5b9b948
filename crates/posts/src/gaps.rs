//! What the sites lack: the posts that nothing answers, grouped by subject.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::Write;

use serde::Serialize;
use trawline_search::Subject;
use trawline_sheets::{Cell, Format, WriteError, Writer};

const EXAMPLES: usize = 3;

/// The posts that nothing answers. Each is in one group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Gaps {
    /// The number of posts that are not empty.
    pub posts: usize,
    /// The largest first.
    pub groups: Vec<Gap>,
}

/// Unanswered posts on one subject.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Gap {
    /// The keyphrase that they share; empty for the posts that have none.
    pub phrase: String,
    /// How many they are.
    pub count: usize,
    /// The first few.
    pub examples: Vec<GapExample>,
    /// The ids of all.
    pub ids: Vec<String>,
}

/// A post of a [`Gap`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct GapExample {
    /// Its id.
    pub id: String,
    /// Its title, else its first words.
    pub text: String,
}

/// The unanswered posts, by each phrase that they might be grouped under.
#[derive(Default)]
pub struct Unanswered {
    posts: Vec<GapExample>,
    phrases: Vec<Phrase>,
    places: HashMap<String, usize>,
}

struct Phrase {
    text: String,
    /// The places of the posts that have it, and how far it is the subject of each.
    posts: Vec<(usize, f32)>,
}

impl Unanswered {
    /// Adds a post, with the phrases that it could be filed under.
    pub fn add(&mut self, post: GapExample, subjects: Vec<Subject>) {
        for Subject { key, text, weight } in subjects {
            let place = *self.places.entry(key).or_insert_with(|| {
                self.phrases.push(Phrase { text, posts: Vec::new() });
                self.phrases.len() - 1
            });
            self.phrases[place].posts.push((self.posts.len(), weight));
        }
        self.posts.push(post);
    }

    /// Greedy set cover: the phrase that says most about the posts that are left takes them all.
    #[must_use]
    pub fn group(self) -> Vec<Gap> {
        let mut left: Vec<Option<GapExample>> = self.posts.into_iter().map(Some).collect();
        // Worths are not negative, so their bits order as they do.
        let worth = |phrase: &Phrase, left: &[Option<GapExample>]| {
            let posts = phrase.posts.iter().filter(|(post, _)| left[*post].is_some());
            posts.fold(0.0, |sum: f32, (_, weight)| sum + weight).to_bits()
        };
        let entry = |(place, phrase)| (worth(phrase, &left), Reverse(place));
        let mut queue: BinaryHeap<_> = self.phrases.iter().enumerate().map(entry).collect();
        let mut groups = Vec::new();
        while let Some((was, Reverse(place))) = queue.pop() {
            // A worth only falls, so one that is as it was queued is the greatest.
            let phrase = &self.phrases[place];
            match worth(phrase, &left) {
                0 => {}
                now if now < was => queue.push((now, Reverse(place))),
                _ => {
                    let posts = phrase.posts.iter().filter_map(|&(post, _)| left[post].take());
                    groups.push(Gap::new(phrase.text.clone(), posts.collect()));
                }
            }
        }
        let rest: Vec<_> = left.into_iter().flatten().collect();
        groups.extend((!rest.is_empty()).then(|| Gap::new(String::new(), rest)));
        groups.sort_by_key(|group| Reverse(group.count));
        groups
    }
}

impl Gap {
    fn new(phrase: String, posts: Vec<GapExample>) -> Self {
        let examples = posts.iter().take(EXAMPLES).cloned().collect();
        Self {
            phrase,
            count: posts.len(),
            examples,
            ids: posts.into_iter().map(|post| post.id).collect(),
        }
    }
}

impl Gaps {
    /// Writes them as a table, as `recommend --gaps -o` does.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<(), WriteError> {
        let mut writer = Writer::new(out, format, &["phrase", "count", "examples", "ids"])?;
        for group in &self.groups {
            let examples: Vec<&str> = group.examples.iter().map(|it| &*it.text).collect();
            let (examples, ids) = (examples.join("; ").into(), group.ids.join("; ").into());
            writer.row(&[
                group.phrase.as_str().into(),
                Cell::number(group.count),
                examples,
                ids,
            ])?;
        }
        writer.finish().map(drop)
    }
}
