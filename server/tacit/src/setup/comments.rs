//! Keeps a JSON file's comments through removals. The parser's own removal takes those on the same line with it.

use jsonc_parser::cst::{CstNode, CstRootNode};

/// Every node of a file as it was read, in the order of the text.
pub struct AsRead(Vec<CstNode>);

impl AsRead {
    pub fn of(root: &CstRootNode) -> Self {
        let (mut nodes, mut ahead) = (Vec::new(), root.children());
        ahead.reverse();
        while let Some(node) = ahead.pop() {
            ahead.extend(node.children().into_iter().rev());
            nodes.push(node);
        }
        Self(nodes)
    }

    /// The text without what was removed since, but for comments. It knows nothing of what was added.
    pub fn remaining(&self) -> String {
        let leaves: Vec<&CstNode> = self.0.iter().filter(|node| matches!(node, CstNode::Leaf(_))).collect();
        let is_saved = |n: usize| leaves.get(n).is_some_and(|leaf| leaf.is_comment() && leaf.root_node().is_none());
        let stays = |(n, leaf): &(usize, &&CstNode)| {
            let sets_off = leaf.is_whitespace() && is_saved(n + 1) || leaf.is_newline() && is_saved(n.wrapping_sub(1));
            leaf.root_node().is_some() || leaf.is_comment() || sets_off
        };
        leaves.iter().enumerate().filter(stays).map(|(_, leaf)| leaf.to_string()).collect()
    }
}
