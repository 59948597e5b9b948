//! The stack of open elements, and HTML's rules for which of them a tag closes.
//!
//! These are the tree builder's rules as far as they change which element holds a piece of text.
//! Each question is answered in constant time, so no depth of nesting slows a document down.

use super::names::Tag;
use super::tokens::Token;
use crate::selector::Element;

/// How far down the stack the end tag of an unknown element is looked for.
const MAX_UNKNOWN_DEPTH: usize = 32;

/// The position of an open element, counted from 1. Position 0 is the document itself.
pub(super) type Depth = usize;

/// What an end tag does.
pub(super) enum Ending {
    /// It closes this element and all inside it.
    Close(Depth),
    /// It ends this inline element, but blocks that were opened inside it stay open.
    Detach(Depth),
    /// It matches no element.
    Stray,
}

#[derive(Clone, Copy, Default)]
struct Open {
    tag: Tag,
    detached: bool,
    /// A hash of the name, if the tag is unknown.
    name: u16,
    /// The next element down with the same tag.
    previous: u16,
    /// The nearest table, cell or the like, itself included: end tags do not reach past it.
    scope: u16,
    /// The nearest block, itself included.
    block: u16,
    /// The nearest block, itself included, that keeps a new list item from closing an old one.
    fence: u16,
}

pub(super) struct Nesting {
    open: Vec<Open>,
    /// The innermost open element of each tag.
    innermost: [u16; Tag::COUNT],
}

impl Nesting {
    pub fn new() -> Self {
        Self { open: vec![Open::default()], innermost: [0; Tag::COUNT] }
    }

    pub fn depth(&self) -> Depth {
        self.open.len() - 1
    }

    /// The tag of the innermost element.
    pub fn current(&self) -> Tag {
        self.top().tag
    }

    pub fn is_inside(&self, tag: Tag) -> bool {
        self.find(tag) > 0
    }

    /// Whether tags are now those of an image or a formula, and not of HTML.
    pub fn is_foreign(&self) -> bool {
        self.foreign_root() > self.find(Tag::ForeignObject)
    }

    /// Whether the innermost element has ended, and was only kept for the blocks inside it.
    pub fn is_detached(&self) -> bool {
        self.top().detached
    }

    pub fn push(&mut self, token: &Token) {
        let (tag, parent) = (token.tag, self.top());
        let own = u16::try_from(self.open.len()).unwrap_or(u16::MAX);
        let is_scope = matches!(
            tag,
            Tag::Table | Tag::Cell | Tag::Caption | Tag::Template | Tag::ForeignObject
        );
        let is_block = is_scope || tag.is_block();
        let is_fence = is_block && !matches!(tag, Tag::Div | Tag::P);
        self.open.push(Open {
            tag,
            detached: false,
            name: if tag == Tag::Other { hash(token.name()) } else { 0 },
            previous: std::mem::replace(&mut self.innermost[tag as usize], own),
            scope: if is_scope { own } else { parent.scope },
            block: if is_block { own } else { parent.block },
            fence: if is_fence { own } else { parent.fence },
        });
    }

    pub fn pop(&mut self) {
        if let Some(open) = self.open.pop().filter(|open| !open.detached) {
            self.innermost[open.tag as usize] = open.previous;
        }
    }

    /// Ends an element that is the innermost of its tag, without closing those inside it.
    pub fn detach(&mut self, depth: Depth) {
        let open = &mut self.open[depth];
        open.detached = true;
        self.innermost[open.tag as usize] = open.previous;
    }

    /// An element that a start tag closes before it opens. Ask again until there is none.
    pub fn closed_by(&self, tag: Tag) -> Option<Depth> {
        if !tag.is_block() {
            return None;
        }
        if self.is_foreign() {
            return Some(self.foreign_root());
        }
        let fence = usize::from(self.top().fence);
        let inside = |parents: &[Tag]| {
            let parent = parents.iter().map(|&parent| self.find(parent)).max()?;
            (parent > self.find(Tag::Template) && parent < self.depth()).then_some(parent + 1)
        };
        let sibling = match (tag, self.open[fence].tag) {
            (Tag::Li, Tag::Li) | (Tag::Dt | Tag::Dd, Tag::Dt | Tag::Dd) => Some(fence),
            (Tag::Heading, Tag::Heading) if fence == self.depth() => Some(fence),
            (Tag::Cell, _) => inside(&[Tag::Tr, Tag::RowGroup, Tag::Table]),
            (Tag::Tr, _) => inside(&[Tag::RowGroup, Tag::Table]),
            (Tag::RowGroup | Tag::Caption, _) => inside(&[Tag::Table]),
            (Tag::Table, _) => self.in_scope(Tag::Table),
            _ => None,
        };
        sibling.or_else(|| self.in_scope(Tag::P)).or_else(|| self.in_scope(Tag::Select))
    }

    /// What the end tag for this token's element does.
    pub fn ending(&self, token: &Token) -> Ending {
        let tag = token.tag;
        let found = match tag {
            Tag::Html | Tag::Body => None,
            Tag::Other => return self.unknown_ending(token),
            Tag::Table | Tag::Template | Tag::Svg => Some(self.find(tag)).filter(|&at| at > 0),
            Tag::Tr | Tag::RowGroup => {
                Some(self.find(tag)).filter(|&at| at > self.find(Tag::Table))
            }
            Tag::Li => {
                self.in_scope(tag).filter(|&at| at > self.find(Tag::Ul).max(self.find(Tag::Ol)))
            }
            _ => self.in_scope(tag),
        };
        let Some(depth) = found else { return Ending::Stray };
        let holds_blocks = depth < usize::from(self.top().block);
        match tag {
            Tag::A | Tag::Code | Tag::Emphasis | Tag::Strike | Tag::Strong if holds_blocks => {
                Ending::Detach(depth)
            }
            Tag::Span | Tag::Sup if holds_blocks => Ending::Stray,
            _ => Ending::Close(depth),
        }
    }

    fn unknown_ending(&self, token: &Token) -> Ending {
        let name = hash(token.name());
        let inline = usize::from(self.top().block) + 1..self.open.len();
        let mut reach = inline.rev().take(MAX_UNKNOWN_DEPTH);
        let found = reach.find(|&at| self.open[at].tag == Tag::Other && self.open[at].name == name);
        found.map_or(Ending::Stray, Ending::Close)
    }

    fn top(&self) -> Open {
        self.open.last().copied().unwrap_or_default()
    }

    fn find(&self, tag: Tag) -> Depth {
        usize::from(self.innermost[tag as usize])
    }

    fn foreign_root(&self) -> Depth {
        self.find(Tag::Svg).max(self.find(Tag::Math))
    }

    fn in_scope(&self, tag: Tag) -> Option<Depth> {
        Some(self.find(tag)).filter(|&at| at > 0 && at >= usize::from(self.top().scope))
    }
}

fn hash(name: &[u8]) -> u16 {
    name.iter().fold(0, |hash: u16, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}
