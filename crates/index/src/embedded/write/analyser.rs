//! The product's analyser, as a Tantivy tokenizer.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

#[derive(Clone, Default)]
pub(super) struct Analyser {
    token: Token,
}

pub(super) struct Stream<'a> {
    text: &'a str,
    token: &'a mut Token,
    /// The tokens to come, for a caller that pulls them. Indexing has them pushed instead.
    pulled: Option<std::vec::IntoIter<Token>>,
}

impl Tokenizer for Analyser {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        Stream { text, token: &mut self.token, pulled: None }
    }
}

impl TokenStream for Stream<'_> {
    fn process(&mut self, sink: &mut dyn FnMut(&Token)) {
        trawline_text::tokenize(self.text, |token| {
            self.token.text.clear();
            self.token.text.push_str(token.term);
            self.token.position = token.position as usize;
            sink(self.token);
        });
    }

    fn advance(&mut self) -> bool {
        if self.pulled.is_none() {
            let mut tokens = Vec::new();
            self.process(&mut |token| tokens.push(token.clone()));
            self.pulled = Some(tokens.into_iter());
        }
        self.pulled.as_mut().and_then(Iterator::next).map(|next| *self.token = next).is_some()
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
