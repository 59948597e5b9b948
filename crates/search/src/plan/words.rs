//! Query term weighting: which words of a query or post are searched, and for how much each counts.

use std::ops::Range;

use foldhash::HashMap;
use trawline_model::index::{Field, FieldSet, TermVariant};
use trawline_text::{EnglishWord, Lexicon};

use super::function_words::WordKind;
use super::{Mode, term_variants};
use crate::query::{Mention, Query, Word};

/// Only this many different words are looked up: the first that the text has.
const MAX_LOOK_UPS: usize = 400;
/// A query with more words than this is prose, whose identifiers are searched by their parts too.
const MAX_KEYWORDS: usize = 3;

/// BM25's `k3`: the number of mentions that earns half of the greatest weight.
const K3: f32 = 2.4;
/// Code repeats its variables, so all its mentions of a word count for this at most.
const MOST_FROM_CODE: f32 = 0.4;
/// The share of a mention that goes to the `retry` of `max_retry_count`, if the sites have the
/// whole and if they don't.
const PART: (f32, f32) = (0.3, 0.7);
/// The share that goes to `os.path.join` or `--force` as a whole, beside its words.
const COMPOUND: f32 = 0.7;
/// A text of more words than this has some that are beside the point.
const LONG_TEXT: usize = 30;
/// In a long text, the factor on a name of code such as `split(`. It applies twice to `os.path`.
const CODE_NAME: f32 = 1.5;
/// In a long text, the factor on a word such as "please" or "really".
const FILLER: f32 = 0.3;
/// The factor on a word that stands in none of [`NAMING`], and so is no subject of the sites.
const NO_SUBJECT: f32 = 0.7;
const NAMING: FieldSet = FieldSet::of(&[
    Field::Title,
    Field::Heading,
    Field::DefinedTerm,
    Field::AnchorText,
    Field::PageAnchorText,
]);

/// What a term is to its query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A word that a complete match holds, or a part of an identifier that no page has whole.
    Content,
    /// A part of an identifier that pages have whole.
    Part,
    /// A dotted name or a flag.
    Compound,
    /// A word such as "the", which no page needs.
    StopWord,
}

/// A word, with all its mentions in any inflection.
#[derive(Clone, Debug)]
pub(crate) struct Term<'a> {
    /// As it is first typed, in lower case.
    pub text: String,
    /// None if no page holds it.
    pub variants: Vec<TermVariant<'a>>,
    pub role: Role,
    /// Its weighted mentions in prose, and in code.
    pub prose: f32,
    pub code: f32,
    /// Whether it is written as a name of code: `split(` or `os.path`.
    pub is_code_name: bool,
    /// The words of the query that a compound spans.
    pub span: Range<usize>,
}

/// The terms of a query.
pub(super) struct Terms<'a> {
    pub terms: Vec<Term<'a>>,
    /// For each word of the query, its terms: none if it is dropped, else itself or its parts.
    pub of_word: Vec<Vec<usize>>,
}

struct Counter<'a, 'q> {
    lexicon: &'a Lexicon,
    mode: Mode,
    terms: Vec<Term<'a>>,
    by_text: HashMap<&'q str, usize>,
    /// By the first of their variants, which the inflections of a word share.
    by_variant: HashMap<String, usize>,
}

impl<'a> Terms<'a> {
    pub fn of(query: &Query, kinds: &[WordKind], lexicon: &'a Lexicon, mode: Mode) -> Self {
        let (terms, by_text, by_variant) = Default::default();
        let mut counter = Counter { lexicon, mode, terms, by_text, by_variant };
        let is_prose = query.words.len() > MAX_KEYWORDS;
        let mut of_word = Vec::with_capacity(query.words.len());
        for (word, kind) in query.words.iter().zip(kinds) {
            of_word.push(match kind {
                WordKind::Content => counter.add_word(word, is_prose),
                WordKind::StopWord => {
                    Vec::from_iter(counter.add(&word.term, Role::StopWord, word.mention))
                }
                WordKind::QuestionWord => Vec::new(),
            });
        }
        for compound in &query.compounds {
            let mention = Mention { is_code_name: true, ..compound.mention.times(COMPOUND) };
            if let Some(at) = counter.add(&compound.term, Role::Compound, mention) {
                counter.terms[at].span = compound.words.clone();
            }
        }
        Self { terms: counter.terms, of_word }
    }
}

impl<'q> Counter<'_, 'q> {
    /// Adds a word or, if no page has it whole, its parts. Returns the terms that stand for it.
    fn add_word(&mut self, word: &'q Word, is_prose: bool) -> Vec<usize> {
        let whole = self.add(&word.term, Role::Content, word.mention);
        let Some(whole) = whole.filter(|_| !word.parts.is_empty() && self.mode != Mode::AllWords)
        else {
            return Vec::from_iter(whole);
        };
        // Of the parts of a word in Chinese, the pairs say more than the single characters.
        let has_pairs = word.parts.iter().any(|part| part.chars().count() > 1);
        let parts = word.parts.iter().filter(|part| !has_pairs || part.chars().count() > 1);
        if self.terms[whole].variants.is_empty() {
            self.terms[whole].role = Role::Part;
            let mention = word.mention.times(PART.1);
            return parts.filter_map(|part| self.add(part, Role::Content, mention)).collect();
        }
        let lexicon = self.lexicon;
        for part in parts.filter(|part| is_prose && !term_variants::is_stop_word(lexicon, part)) {
            self.add(
                part,
                Role::Part,
                Mention { is_code_name: false, ..word.mention.times(PART.0) },
            );
        }
        vec![whole]
    }

    /// Counts a mention, and returns the number of its term.
    fn add(&mut self, text: &'q str, role: Role, mention: Mention) -> Option<usize> {
        let at = match self.by_text.get(text) {
            Some(&at) => at,
            None if self.by_text.len() >= MAX_LOOK_UPS => return None,
            None => {
                let at = self.look_up(text, role, mention);
                *self.by_text.entry(text).or_insert(at)
            }
        };
        let term = &mut self.terms[at];
        *if mention.is_code { &mut term.code } else { &mut term.prose } += mention.weight;
        term.is_code_name |= mention.is_code_name;
        if (term.role, role) == (Role::Part, Role::Content) {
            term.role = role;
        }
        Some(at)
    }

    fn look_up(&mut self, text: &str, role: Role, mention: Mention) -> usize {
        let is_inflected = matches!(role, Role::Content | Role::Part) && !mention.is_code;
        let find = if is_inflected { term_variants::inflected } else { term_variants::spelled };
        let mut variants = find(self.lexicon, text);
        if is_inflected && self.mode != Mode::AllWords {
            if let Some(first) = variants.iter().map(|variant| &variant.term).min() {
                let at = *self.by_variant.entry(first.to_string()).or_insert(self.terms.len());
                if let Some(term) = self.terms.get_mut(at) {
                    // This inflection is typed too.
                    if let Some(typed) = term.variants.iter_mut().find(|it| it.term == text) {
                        typed.weight = 1.0;
                    }
                    return at;
                }
            }
            term_variants::add_compounds(&mut variants, self.lexicon, text);
        }
        self.terms.push(Term::new(text, variants, role));
        self.terms.len() - 1
    }
}

impl<'a> Term<'a> {
    /// One that is not yet mentioned.
    pub(super) fn new(text: &str, variants: Vec<TermVariant<'a>>, role: Role) -> Self {
        let (prose, code, is_code_name, span) = Default::default();
        Self { text: text.to_owned(), variants, role, prose, code, is_code_name, span }
    }

    /// How much the text dwells on it: 1 for one mention in a query or in a post's title.
    pub fn emphasis(&self) -> f32 {
        let count = self.prose + self.code.min(MOST_FROM_CODE);
        count * (K3 + 1.0) / (count + K3)
    }

    /// The weight of its clause, in a text of so many words.
    pub(super) fn weight(&self, words: usize) -> f32 {
        let (is_long, is_name) = (words > LONG_TEXT, self.is_code_name);
        let is_filler = || !is_name && self.code == 0.0 && EnglishWord::of(&self.text).is_filler();
        let names_nothing = |it: &TermVariant<'_>| it.fields.and(NAMING) == FieldSet::default();
        let factors = [
            (CODE_NAME, is_long && is_name),
            (CODE_NAME, is_long && self.role == Role::Compound),
            (FILLER, is_long && is_filler()),
            (NO_SUBJECT, self.variants.iter().all(names_nothing)),
        ];
        self.emphasis() * factors.iter().filter(|it| it.1).map(|it| it.0).product::<f32>()
    }
}
