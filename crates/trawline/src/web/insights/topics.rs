//! The topic tree, as the rows of a table.

use trawline_engine::topics::{Classified, Node};

pub(super) struct TopicTree {
    /// The categories that the site is placed in, if any is below the root.
    pub placed: Vec<String>,
    /// Why there is none.
    pub reason: Option<String>,
    /// Each before its children, and the largest of siblings first.
    pub branches: Vec<Branch>,
}

pub(super) struct Branch {
    pub name: String,
    /// From 0, right below the root.
    pub level: usize,
    pub coverage: u64,
    /// What stands before a coverage that is not exact.
    pub sign: &'static str,
    pub specificity: f64,
    pub qualifies: bool,
}

impl TopicTree {
    pub fn new(Classified { classification, .. }: &Classified) -> Self {
        let below_root = |path: &String| Some(path.split_once('/')?.1.replace('/', " › "));
        let mut tree = Self {
            placed: classification.categories.iter().filter_map(below_root).collect(),
            reason: classification.reason.clone(),
            branches: Vec::new(),
        };
        tree.add_children(&classification.nodes, "Root", 0);
        // The default reason blames a remote search service, which a stored site is not.
        if tree.reason.is_some() && tree.branches.iter().all(|branch| branch.coverage == 0) {
            tree.reason = Some("none of its pages matches a probe query".to_owned());
        }
        tree
    }

    fn add_children(&mut self, nodes: &[Node], parent: &str, level: usize) {
        let named = nodes.iter().filter_map(|node| Some((node, node.path.rsplit_once('/')?)));
        let mut children: Vec<_> = named.filter(|(_, (above, _))| *above == parent).collect();
        children.sort_by_key(|(node, _)| std::cmp::Reverse(node.coverage));
        for (node, (_, name)) in children {
            let &Node { coverage, specificity, qualifies, .. } = node;
            let (name, sign) = (name.to_owned(), node.accuracy.sign());
            self.branches.push(Branch { name, level, coverage, sign, specificity, qualifies });
            self.add_children(nodes, &node.path, level + 1);
        }
    }
}
