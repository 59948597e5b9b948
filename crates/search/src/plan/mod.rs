//! Query planning: from the words of a query or a post to the clauses that an index can match.

mod expansion;
mod function_words;
mod site_terms;
pub(crate) mod term_variants;
mod words;

use std::ops::Range;

use trawline_model::index::{Clause, Field, FieldSet, Filter, Matching, Pair, Pattern, SiteTerms};
use trawline_text::Lexicon;

pub(crate) use self::expansion::pin_variants;
use self::function_words::{WordKind, WordKinds};
use self::words::Terms;
pub(crate) use self::words::{Role, Term};
use crate::query::{Query, Word};
use crate::request::MAX_EXCLUSIONS;
use crate::{SearchError, Searcher};

/// One bit of a `u64` for each.
const MAX_QUERY_TERMS: usize = 64;
/// With more query terms than this, the best page may well lack one, so partial matches compete.
const MAX_REQUIRED_TERMS: u32 = 2;
/// Of a long text, only this many words are searched: those with the highest weight times IDF.
const MAX_WORDS: usize = 24;
const MAX_PHRASES: usize = 16;
const MAX_SYMBOLS: usize = 4;
/// Only the first pairs of a long text count, which are those of a post's title.
const MAX_PAIRS: usize = 12;
/// Two words with more than this between them in the query are no pair.
const MAX_PAIR_DISTANCE: u32 = 4;

/// The weight of a stop word beside one other word, as in "with statement". It falls with the
/// square of the number of other words, and beside more than [`MAX_BESIDE_STOP_WORD`] it is dropped.
const STOP_WORD_WEIGHT: f32 = 0.7;
const MAX_BESIDE_STOP_WORD: usize = 3;
/// A stop word with more postings than this is not searched in running text, where it tells nothing.
const COMMON_FREQUENCY: u32 = 1000;
/// A query of stop words that are all this frequent is looked for in titles and headings first.
const UBIQUITOUS_FREQUENCY: u32 = 10_000;
/// The weight of an exact match of a section's name, for a plain word and for an identifier.
const NAMED_WEIGHT: (f32, f32) = (1.0, 3.0);

/// What is being planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Search,
    /// A search in which every word must match as typed or inflected, with no expansion.
    AllWords,
    Post,
}

/// A query, ready for an index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan<'a> {
    pub clauses: Vec<Clause<'a>>,
    /// The source of each clause.
    pub sources: Vec<Source<'a>>,
    /// The content words that no page holds.
    pub unknown: Vec<Term<'a>>,
    /// The words that follow each other in the query, but for stop words.
    pub pairs: Vec<Pair>,
    /// The number of its different content words and phrases that some page holds.
    pub length: usize,
    pub excluded: Vec<Pattern<'a>>,
    /// The query terms of a complete match: the phrases, and the words but for stop words.
    pub all_terms: u64,
    /// As in [`Retrieval::site_terms`](trawline_model::index::Retrieval::site_terms).
    pub site_terms: Vec<SiteTerms<'a>>,
    /// The query terms that are phrases.
    pub phrases: u64,
    /// Whether running text is left unsearched for words that a match must hold.
    pub is_headings_only: bool,
    /// As in [`WordKinds::has_no_content`].
    pub has_no_content: bool,
}

/// What a clause is made from.
#[derive(Clone, Debug)]
pub(crate) enum Source<'a> {
    /// A word of the query. Its variants have moved to the clause.
    Term(Term<'a>),
    /// A phrase or a symbol, with its label.
    Literal(String),
    /// A completion, a synonym or words run together, with its label.
    Expansion(String),
    /// The whole query, as the name of a page or section.
    Name,
    /// The whole query, as one that a page is pinned for.
    Pin,
}

/// Builds a [`Plan`].
struct Planner<'a, 'q> {
    lexicon: &'a Lexicon,
    query: &'q Query,
    mode: Mode,
    plan: Plan<'a>,
    /// For each word of the query, its query terms, and the clause that has its positions.
    words: Vec<(u64, Option<usize>)>,
    query_terms: usize,
}

impl Source<'_> {
    /// What to call the clause in an explanation.
    pub fn label(&self) -> &str {
        match self {
            Self::Term(Term { text, .. }) | Self::Literal(text) | Self::Expansion(text) => text,
            Self::Name => "(whole name)",
            Self::Pin => "(pin)",
        }
    }

    pub fn is_content_word(&self) -> bool {
        matches!(self, Self::Term(Term { role: Role::Content, .. }))
    }

    pub fn is_stop_word(&self) -> bool {
        matches!(self, Self::Term(Term { role: Role::StopWord, .. }))
    }
}

impl<'a> Plan<'a> {
    /// The plan of a query on the sites that `filter` names.
    pub fn new(
        query: &Query,
        Searcher { index, synonyms }: Searcher<'a>,
        filter: &Filter,
        mode: Mode,
    ) -> Result<Self, SearchError> {
        if query.excluded.len() > MAX_EXCLUSIONS {
            return Err(SearchError::TooManyExclusions(query.excluded.len()));
        }
        let is_searched = |&site: &u32| {
            filter.sites.is_empty() || filter.sites.contains(&index.sites()[site as usize])
        };
        let groups = index.site_groups().iter().filter(|group| group.sites.iter().any(is_searched));
        let lexicon = index.lexicon();
        let WordKinds { kinds, by_group, has_no_content } =
            WordKinds::of(query, lexicon, &groups.collect::<Vec<_>>(), mode);
        let (plan, words) = (Self { has_no_content, ..Self::default() }, Vec::new());
        let mut planner = Planner { lexicon, query, mode, plan, words, query_terms: 0 };
        planner.add_phrases();
        planner.add_words(&kinds);
        planner.add_symbols();
        planner.add_site_terms(&kinds, &by_group);
        if mode == Mode::AllWords && planner.query_terms > MAX_QUERY_TERMS {
            return Err(SearchError::TooManyWords(MAX_QUERY_TERMS));
        }
        planner.add_name();
        if mode != Mode::AllWords {
            planner.add_joins();
            planner.add_completions();
            planner.add_synonyms(synonyms);
            planner.add_pin();
        }
        planner.add_pairs();
        for words in &query.excluded {
            let pattern = match words.as_slice() {
                [word] => Pattern::Word(term_variants::inflected(lexicon, &word.term)),
                phrase => planner.phrase(phrase),
            };
            planner.plan.excluded.push(pattern);
        }
        Ok(planner.plan)
    }

    /// Whether partial matches count in a search that guesses.
    pub fn matching(&self) -> Matching {
        let is_strict = self.site_terms.iter().any(|group| !group.allows_partial);
        if is_strict || self.all_terms.count_ones() <= MAX_REQUIRED_TERMS {
            Matching::CompleteElsePartial
        } else {
            Matching::Partial
        }
    }

    /// The patterns that count against a request's [`Budget`](crate::budget::Budget).
    pub fn costly_patterns(&self) -> impl Iterator<Item = &Pattern<'a>> {
        let patterns = self.clauses.iter().map(|clause| &clause.pattern);
        patterns.filter(|pattern| matches!(pattern, Pattern::Phrase(_))).chain(&self.excluded)
    }

    /// The same plan without running text, if the query is only words such as "of the". Nearly
    /// every section holds those, so the ones that say something about them are headed by them.
    pub fn headings_only(&self, query: &Query, lexicon: &Lexicon) -> Option<Self> {
        let is_everywhere =
            |word: &Word| term_variants::frequency(lexicon, &word.term) >= UBIQUITOUS_FREQUENCY;
        if !self.has_no_content || query.words.is_empty() || !query.words.iter().all(is_everywhere)
        {
            return None;
        }
        let mut plan = Self { is_headings_only: true, ..self.clone() };
        for (clause, _) in
            plan.clauses.iter_mut().zip(&self.sources).filter(|it| it.1.is_content_word())
        {
            clause.skipped_fields = FieldSet::LONG;
            clause.min_frequency = UBIQUITOUS_FREQUENCY;
        }
        Some(plan)
    }
}

impl<'a> Planner<'a, '_> {
    fn add_phrases(&mut self) {
        let limit = if self.mode == Mode::AllWords { usize::MAX } else { MAX_PHRASES };
        for words in self.query.phrases.iter().take(limit) {
            let satisfies = self.next_query_term();
            self.plan.phrases |= satisfies;
            self.plan.length += words.len().min(MAX_BESIDE_STOP_WORD);
            let label = words.iter().map(|word| &*word.term).collect::<Vec<_>>().join(" ");
            let clause = Clause { satisfies, ..self.phrase(words).into() };
            self.push(Source::Literal(format!("\"{label}\"")), clause);
        }
    }

    fn phrase(&self, words: &[Word]) -> Pattern<'a> {
        let first = words.first().map_or(0, |word| word.position);
        let slot =
            |it: &Word| (it.position - first, term_variants::spelled(self.lexicon, &it.term));
        Pattern::Phrase(words.iter().map(slot).collect())
    }

    fn add_words(&mut self, kinds: &[WordKind]) {
        let Terms { terms, of_word } = Terms::of(self.query, kinds, self.lexicon, self.mode);
        let is_content = |term: &&Term<'_>| term.role == Role::Content;
        let is_long = terms.iter().filter(is_content).count() > MAX_WORDS;
        self.plan.length +=
            terms.iter().filter(is_content).filter(|it| !it.variants.is_empty()).count();
        let weights = self.weights(&terms);
        // For each term, its query term and its clause.
        let mut planned: Vec<(u64, Option<usize>)> = Vec::with_capacity(terms.len());
        let of_words = |words: Range<usize>, planned: &[(u64, _)]| {
            of_word[words].iter().flatten().fold(0, |all, &term| all | planned[term].0)
        };
        for (term, weight) in terms.into_iter().zip(weights) {
            let is_known = !term.variants.is_empty();
            let satisfies = match term.role {
                Role::Content if weight > 0.0 || !is_long || self.mode == Mode::AllWords => {
                    self.next_query_term()
                }
                Role::Content if !is_known => {
                    // One query term, which no page matches, stands for all such words of a long text.
                    self.plan.all_terms |= 1 << (MAX_QUERY_TERMS - 1);
                    0
                }
                Role::Compound => of_words(term.span.clone(), &planned),
                _ => 0,
            };
            let has_positions = term.role == Role::Content && weight > 0.0;
            planned.push((satisfies, has_positions.then_some(self.plan.clauses.len())));
            if weight > 0.0 {
                self.add_term(term, weight, satisfies);
            } else if !is_known && term.role == Role::Content {
                self.plan.unknown.push(term);
            }
        }
        let word = |(at, terms): (usize, &Vec<usize>)| {
            let only = terms.first().filter(|_| terms.len() == 1);
            (of_words(at..at + 1, &planned), only.and_then(|&term| planned[term].1))
        };
        self.words = of_word.iter().enumerate().map(word).collect();
    }

    /// The weight of each term; 0 for those that are not searched.
    #[expect(clippy::cast_precision_loss, reason = "a weight needs few digits")]
    fn weights(&self, terms: &[Term<'_>]) -> Vec<f32> {
        let length = self.plan.length;
        let weight = |term: &Term<'_>| match term.role {
            _ if term.variants.is_empty() => 0.0,
            Role::StopWord if length > MAX_BESIDE_STOP_WORD => 0.0,
            Role::StopWord => STOP_WORD_WEIGHT * term.prose.min(1.0) / length.max(1).pow(2) as f32,
            _ => term.weight(self.query.words.len()),
        };
        let mut weights: Vec<f32> = terms.iter().map(weight).collect();
        let limit = if self.mode == Mode::AllWords { 2 * MAX_QUERY_TERMS } else { MAX_WORDS };
        if terms.len() > limit {
            // A term's IDF is known only once it has been searched, so its postings stand in.
            let rate = |(at, term): (usize, &Term<'_>)| {
                let postings =
                    term.variants.iter().map(|it| term_variants::frequency(self.lexicon, &it.term));
                (weights[at] / (20.0 + postings.map(|it| it as f32).sum::<f32>()).ln(), at)
            };
            let mut rated: Vec<_> = terms.iter().enumerate().map(rate).collect();
            rated.sort_by(|a, b| b.0.total_cmp(&a.0));
            rated[limit..].iter().for_each(|&(_, at)| weights[at] = 0.0);
        }
        weights
    }

    fn add_term(&mut self, mut term: Term<'a>, weight: f32, satisfies: u64) {
        let mut found = std::mem::take(&mut term.variants);
        let is_stop_word = term.role == Role::StopWord;
        // The name of a query of one word is a clause of its own.
        if !is_stop_word && self.query.words.len() > 1 {
            let weight = if term.is_code_name { NAMED_WEIGHT.1 } else { NAMED_WEIGHT.0 };
            found.extend(term_variants::names(self.lexicon, &term.text, weight));
        }
        let mut clause = Clause { weight, satisfies, ..Pattern::Word(found).into() };
        if self.mode == Mode::Post {
            // A table of contents has every subject, and answers nothing.
            clause.skipped_fields = FieldSet::of(&[Field::Menu]);
        }
        if is_stop_word {
            clause.min_frequency = term_variants::frequency(self.lexicon, &term.text);
            if clause.min_frequency > COMMON_FREQUENCY {
                clause.skipped_fields = FieldSet::LONG;
            }
        }
        self.push(Source::Term(term), clause);
    }

    /// An operator is a query term only in a query that has no other.
    fn add_symbols(&mut self) {
        let is_alone = self.query_terms == 0;
        for symbol in self.query.symbols.iter().take(MAX_SYMBOLS) {
            let satisfies = if is_alone { self.next_query_term() } else { 0 };
            let pattern = Pattern::Word(term_variants::spelled(self.lexicon, symbol));
            self.push(Source::Literal(symbol.clone()), Clause { satisfies, ..pattern.into() });
        }
    }

    fn add_pairs(&mut self) {
        let words = self.query.words.iter().zip(&self.words).filter(|it| !it.0.mention.is_code);
        let located = words.filter_map(|(word, &(_, clause))| Some((word.position, clause?)));
        for ((here, first), (there, second)) in located.clone().zip(located.skip(1)) {
            let (pairs, distance) = (&mut self.plan.pairs, there - here);
            let is_new = || pairs.iter().all(|pair| (pair.first, pair.second) != (first, second));
            if first != second
                && pairs.len() < MAX_PAIRS
                && distance <= MAX_PAIR_DISTANCE
                && is_new()
            {
                pairs.push(Pair { first, second, distance });
            }
        }
    }

    /// The bit of a new query term; none once they have run out.
    fn next_query_term(&mut self) -> u64 {
        let bit = if self.query_terms < MAX_QUERY_TERMS { 1 << self.query_terms } else { 0 };
        self.query_terms += 1;
        self.plan.all_terms |= bit;
        bit
    }

    fn query_terms_of(&self, words: Range<usize>) -> u64 {
        self.words[words].iter().fold(0, |all, word| all | word.0)
    }

    fn push(&mut self, source: Source<'a>, clause: Clause<'a>) {
        if clause.pattern.variants().next().is_some() {
            self.plan.sources.push(source);
            self.plan.clauses.push(clause);
        }
    }
}
