//! The kinds of hint.

use bitflags::bitflags;

bitflags! {
    /// What an element says about its text.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(in crate::html) struct Hints: u32 {
        /// It matches the root selector.
        const ROOT = 1;
        /// The site marks it as the content for a search engine.
        const DECLARED = 1 << 1;
        /// It is the page's main landmark.
        const MAIN = 1 << 2;
        /// It is named as the body of an article.
        const BODY = 1 << 3;
        /// It is a navigation landmark.
        const NAVIGATION = 1 << 4;
        /// It is a dialog, a search form, or the site's banner or footer.
        const BOILERPLATE = 1 << 5;
        /// It is named like something that is never a page's own text, such as a share bar.
        const LIKELY_BOILERPLATE = 1 << 6;
        /// It is named like something that is often not, such as a sidebar.
        const MAYBE_BOILERPLATE = 1 << 7;
        /// It is named like the readers' comments.
        const COMMENTS = 1 << 8;
        /// It is not shown at first.
        const HIDDEN = 1 << 9;
        /// It is only shown where scripts do not run.
        const NOSCRIPT = 1 << 10;
        /// It is never text, as line numbers are not.
        const IGNORED = 1 << 11;
        /// It is a note, warning or example within the text.
        const CALLOUT = 1 << 12;
        /// It is the title of a callout, or a list whose terms are labels.
        const LABEL = 1 << 13;
        /// It is a `section`, or a numbered table or figure, whose id says nothing of its use.
        const SECTION = 1 << 14;
        /// It is named like a header, which may be the site's or the article's.
        const HEADER = 1 << 15;
        /// It is named like a table of contents.
        const CONTENTS = 1 << 16;
        /// It is an `article`.
        const ARTICLE = 1 << 17;
        /// It is named like a tab or an accordion's panel, which is hidden only until it is chosen.
        const FOLDED = 1 << 18;
        /// It is named like a request for consent, which can be longer than the page.
        const CONSENT = 1 << 19;
        /// Its name is its id alone, which may merely repeat its heading.
        const NAMED_BY_ID = 1 << 20;
        /// It is a chapter or section of a written document.
        const PART = 1 << 21;
        /// It is named like a sidebar or a menu.
        const SIDE = 1 << 22;
        /// It is named like an accordion, or a part of one.
        const ACCORDION = 1 << 23;
        /// It is a control that unfolds text.
        const QUESTION = 1 << 24;
        /// It is hidden until such a control is pressed.
        const ANSWER = 1 << 25;
        /// It is content that the server sent late, for a script to move into its place.
        const STREAMED = 1 << 26;

        /// The hints that come from a guess at what a name means.
        const GUESSED = Self::LIKELY_BOILERPLATE.bits() | Self::MAYBE_BOILERPLATE.bits() | Self::COMMENTS.bits()
            | Self::CONSENT.bits() | Self::HEADER.bits();
        /// The hints of what stands around a page's middle.
        const EDGE = Self::NAVIGATION.bits() | Self::BOILERPLATE.bits() | Self::LIKELY_BOILERPLATE.bits()
            | Self::HIDDEN.bits() | Self::HEADER.bits() | Self::SIDE.bits();
    }
}
