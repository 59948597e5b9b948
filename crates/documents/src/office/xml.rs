//! XML by local names, since each format has more than one namespace for the same element.

use roxmltree::{Document, Node};

use crate::{DocumentError, limits};

/// Parses a part. A missing one is as good as an empty one. Entities are never declared or fetched.
pub(super) fn parse(text: &str) -> Result<Document<'_>, DocumentError> {
    let document = Document::parse(if text.is_empty() { "<none/>" } else { text });
    let document = document.map_err(DocumentError::damaged)?;
    // The readers recurse. Each open element is listed by where it ends.
    let mut open: Vec<usize> = Vec::new();
    for range in document.descendants().filter(Node::is_element).map(|node| node.range()) {
        open.truncate(open.partition_point(|&end| end > range.start));
        open.push(range.end);
        if open.len() > limits::NESTING {
            return Err(DocumentError::TooDeep);
        }
    }
    Ok(document)
}

/// The elements of a name below `parent`, through any wrappers but not through each other.
pub(super) fn nearest<'a>(parent: Node<'a, 'a>, name: &str) -> Vec<Node<'a, 'a>> {
    let below =
        |child: Node<'a, 'a>| if child.is(name) { vec![child] } else { nearest(child, name) };
    parent.children().flat_map(below).collect()
}

pub(super) trait Element<'a>: Copy {
    fn name(self) -> &'a str;
    fn get(self, attribute: &str) -> Option<&'a str>;
    fn child(self, name: &str) -> Option<Self>;

    fn is(self, name: &str) -> bool {
        self.name() == name
    }

    /// The value of a property, which Word writes as `<name val="…"/>`.
    fn value(self, name: &str) -> Option<&'a str> {
        self.child(name)?.get("val")
    }
}

impl<'a> Element<'a> for Node<'a, 'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|other| other.name() == attribute).map(|found| found.value())
    }

    fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }
}
