//! Tells nouns from verbs by the words on either side: "the control" from "to control the".

use super::analyser::is_hiragana;
use super::{Class, Token, Vocabulary, Word, Zone};

/// What an occurrence of a word does in a noun phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It may end one.
    Noun,
    /// It may stand in one, before a noun.
    Modifier,
    /// It stands in none.
    Other,
}

/// A word's neighbours within its clause.
struct Context<'a> {
    before: Option<(&'a Word, Role)>,
    after: Option<&'a Word>,
    is_heading: bool,
    /// Whether a capital here marks a name, as it does in the middle of a sentence.
    is_mid_sentence: bool,
}

pub(super) fn assign(tokens: &mut [Token], vocabulary: &Vocabulary) {
    let word = |token: &Token| vocabulary.word(token.word);
    for at in 0..tokens.len() {
        let token = tokens[at];
        let before = tokens[..at].last().filter(|_| token.gap.joins());
        let context = Context {
            before: before.map(|before| (word(before), before.role)),
            after: tokens.get(at + 1).filter(|after| after.gap.joins()).map(word),
            is_mid_sentence: token.is_mid_sentence(),
            is_heading: !matches!(token.zone, Zone::Prose | Zone::NonProse),
        };
        tokens[at].role = context.role_of(word(&token));
    }
}

impl Context<'_> {
    fn role_of(&self, word: &Word) -> Role {
        let noun_if = |is_noun| if is_noun { Role::Noun } else { Role::Other };
        match word.class {
            _ if word.is_ignored => Role::Other,
            Class::Noun | Class::Vague => Role::Noun,
            Class::Ideograph => noun_if(!self.precedes_inflection()),
            Class::NameAdjective | Class::Filler if self.starts_name(word) => Role::Modifier,
            class if class.is_grammar() || class == Class::Number => Role::Other,
            Class::NameAdjective => Role::Other,
            Class::Adjective if self.stands_for_noun() || self.ends_name(word) => Role::Noun,
            Class::Adjective => Role::Modifier,
            _ if self.is_name(word) => Role::Noun,
            Class::Unknown => noun_if(!self.stands_where_a_verb_does()),
            Class::MostlyVerb if !word.is_english => noun_if(self.opens_noun()),
            Class::MostlyNoun => noun_if(self.opens_noun() || !self.suggests_verb(word)),
            Class::MostlyVerb => {
                noun_if(self.opens_noun() || self.closes_noun() || self.extends_noun(word))
            }
            Class::Gerund => noun_if(self.opens_noun() || !self.takes_object()),
            Class::Participle if self.is_attributive() => Role::Modifier,
            _ => Role::Other,
        }
    }

    fn class_before(&self) -> Option<Class> {
        self.before.map(|(word, _)| word.class)
    }

    fn class_after(&self) -> Option<Class> {
        self.after.map(|word| word.class)
    }

    fn follows(&self, role: Role) -> bool {
        self.before.is_some_and(|before| before.1 == role)
    }

    fn precedes_content(&self) -> bool {
        use Class::{Adjective, Gerund, MostlyNoun, Noun, Unknown, Vague};
        matches!(self.class_after(), Some(Noun | Unknown | Vague | MostlyNoun | Gerund | Adjective))
    }

    /// Whether a verb is used as a name: "a SELECT query", "the Edit menu", a heading "Install".
    fn is_name(&self, word: &Word) -> bool {
        let is_alone = self.before.is_none() && self.after.is_none();
        word.class != Class::Participle
            && (word.capitals > 1
                || (word.capitals == 1 && self.is_mid_sentence)
                || (self.is_heading && is_alone))
    }

    /// Whether a word that says nothing by itself is the start of a name: "Second World War".
    fn starts_name(&self, word: &Word) -> bool {
        word.is_capitalised
            && self.after.is_some_and(|after| after.is_capitalised)
            && (self.is_mid_sentence || word.class == Class::NameAdjective)
    }

    /// Whether an adjective is the last word of a name: "Amnesty International".
    fn ends_name(&self, word: &Word) -> bool {
        self.is_mid_sentence
            && word.is_capitalised
            && self
                .before
                .is_some_and(|(before, role)| before.is_capitalised && role != Role::Other)
            && !self.precedes_content()
    }

    /// Whether hiragana other than a particle follows, which makes a kanji the stem of a verb.
    fn precedes_inflection(&self) -> bool {
        self.after.is_some_and(|after| {
            after.class != Class::Preposition && after.spelling.starts_with(is_hiragana)
        })
    }

    /// Whether it follows a subject or an auxiliary, or is followed by an object.
    fn stands_where_a_verb_does(&self) -> bool {
        match self.class_before() {
            Some(Class::BeforeVerb | Class::Auxiliary) => true,
            Some(Class::Determiner) => false,
            _ => self.class_after() == Some(Class::Determiner),
        }
    }

    /// Whether an adjective ends a noun phrase: "the original is".
    fn stands_for_noun(&self) -> bool {
        self.class_before() == Some(Class::Determiner)
            && matches!(
                self.class_after(),
                Some(Class::Auxiliary | Class::Preposition | Class::BeforeVerb)
            )
    }

    /// Whether the word before allows nothing but a noun phrase.
    fn opens_noun(&self) -> bool {
        (self.follows(Role::Modifier) || self.class_before() == Some(Class::Determiner))
            && self.class_after() != Some(Class::Determiner)
    }

    /// Whether what comes after is what follows a noun phrase.
    fn closes_noun(&self) -> bool {
        let may_be_noun = self.follows(Role::Noun)
            || self.class_before() == Some(Class::Preposition)
            || self.is_heading;
        may_be_noun && matches!(self.class_after(), None | Some(Class::Auxiliary))
    }

    /// Whether it disagrees in number with the noun before it, and so is not its verb: "heat pump".
    fn extends_noun(&self, word: &Word) -> bool {
        matches!(self.before, Some((before, Role::Noun)) if !before.ends_in_s && !word.ends_in_s)
            && self.class_after() != Some(Class::Determiner)
            && self.class_before() != Some(Class::Vague)
    }

    fn suggests_verb(&self, word: &Word) -> bool {
        let has_object = self.precedes_content();
        self.class_after() == Some(Class::Determiner)
            || match self.before {
                Some((before, Role::Noun)) => has_object && before.ends_in_s != word.ends_in_s,
                Some((before, _)) => matches!(before.class, Class::BeforeVerb | Class::Adverb),
                None => word.ends_in_s && self.after.is_some() && has_object,
            }
    }

    /// Whether a form in -ing governs what follows it: "for sorting lists".
    fn takes_object(&self) -> bool {
        self.class_after() == Some(Class::Determiner)
            || self.class_before() == Some(Class::Auxiliary)
            || self.class_after() == Some(Class::Adjective)
    }

    /// Whether a participle describes the noun after it: "a distributed system".
    fn is_attributive(&self) -> bool {
        self.precedes_content()
            && !self.follows(Role::Noun)
            && !matches!(self.class_before(), Some(Class::Auxiliary | Class::BeforeVerb))
    }
}
