//! Counts the items of Word's lists, whose paragraphs name only a list and a level.

use foldhash::HashMap;
use roxmltree::Node;

use super::flow::Item;
use super::xml::Element;

/// The levels of a list.
const LEVELS: usize = 9;

pub(super) struct Numbering<'a> {
    /// For each list, its instance and the definition that it refers to.
    lists: HashMap<&'a str, (Node<'a, 'a>, Node<'a, 'a>)>,
    /// For each list, the last number at each level.
    counts: HashMap<&'a str, [Option<u32>; LEVELS]>,
}

impl<'a> Numbering<'a> {
    pub fn new(root: Node<'a, 'a>) -> Self {
        let all = |name| root.children().filter(move |child| child.is(name));
        let definitions: HashMap<_, _> = all("abstractNum")
            .filter_map(|node| Some((node.get("abstractNumId")?, node)))
            .collect();
        let lists = all("num").filter_map(|list| {
            Some((list.get("numId")?, (list, *definitions.get(list.value("abstractNumId")?)?)))
        });
        Self { lists: lists.collect(), counts: HashMap::default() }
    }

    /// The next item of a list, unless there is no such list.
    pub fn next(&mut self, list: &'a str, level: usize) -> Option<Item> {
        let (instance, definition) = *self.lists.get(list)?;
        let level = level.min(LEVELS - 1);
        let is_level =
            |node: &Node<'a, 'a>| node.get("ilvl").and_then(|it| it.parse().ok()) == Some(level);
        let (changes, format) =
            (instance.children().find(is_level), definition.children().find(is_level));
        if format
            .and_then(|format| format.value("numFmt"))
            .is_none_or(|it| matches!(it, "bullet" | "none"))
        {
            return Some(Item { level, number: None });
        }
        let start =
            changes.and_then(|it| it.value("startOverride")).or_else(|| format?.value("start"));
        let counts = self.counts.entry(list).or_default();
        counts[level + 1..].fill(None);
        let first = start.and_then(|start| start.parse().ok()).unwrap_or(1);
        counts[level] = Some(counts[level].map_or(first, |last| last.saturating_add(1)));
        Some(Item { level, number: counts[level] })
    }
}
