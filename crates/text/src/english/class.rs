//! Word classes, as far as noun phrases need them.

/// What a word can be in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Any other noun.
    Noun,
    /// A noun that says nothing by itself: "way", "example".
    Vague,
    /// "control", "results".
    MostlyNoun,
    /// "run", "supports".
    MostlyVerb,
    /// A verb that is no noun.
    Verb,
    /// A form in -ing that is a noun too: "learning".
    Gerund,
    /// "written".
    Participle,
    /// "green".
    Adjective,
    /// An adjective that says nothing, except at the start of a name: "New Zealand".
    NameAdjective,
    /// "really".
    Adverb,
    /// One ideograph, which is mostly a part of a word that the dictionary lacks.
    Ideograph,
    /// A content word of a language that has no table of word classes.
    Unknown,
    /// A word that opens a noun phrase: "the", "their".
    Determiner,
    /// "of".
    Preposition,
    /// A word that a verb follows: "to", "can", "we".
    BeforeVerb,
    /// A form of "be" or "have".
    Auxiliary,
    /// "42".
    Number,
    /// Any other word that belongs in no keyphrase.
    Filler,
}

impl Class {
    /// The class with this name in the tables.
    #[must_use]
    pub fn named(name: &str) -> Option<Class> {
        Some(match name {
            "noun" => Class::Noun,
            "vague" => Class::Vague,
            "mostly-noun" => Class::MostlyNoun,
            "mostly-verb" => Class::MostlyVerb,
            "verb" => Class::Verb,
            "gerund" => Class::Gerund,
            "participle" => Class::Participle,
            "adjective" => Class::Adjective,
            "name-adjective" => Class::NameAdjective,
            "adverb" => Class::Adverb,
            "determiner" => Class::Determiner,
            "preposition" => Class::Preposition,
            "before-verb" => Class::BeforeVerb,
            "auxiliary" => Class::Auxiliary,
            "filler" => Class::Filler,
            _ => return None,
        })
    }

    /// Whether the word only holds a sentence together.
    #[must_use]
    pub fn is_grammar(self) -> bool {
        use Class::{Auxiliary, BeforeVerb, Determiner, Filler, Preposition};
        matches!(self, Determiner | Preposition | BeforeVerb | Auxiliary | Filler)
    }
}
