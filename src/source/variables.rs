//! Where code names its variables, as against members, keys and words in strings.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use super::language::Language;

pub struct Mention {
    pub bytes: Range<usize>,
    /// The name may be a key too, as in `{ total }`, so that another would mean something else.
    pub is_also_a_key: bool,
}

/// In the order of the file.
pub(super) fn mentions(content: &str, language: &'static Language) -> Option<Vec<Mention>> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    let tree = parser.parse(content, None)?;
    let mut found = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(parent) = pending.pop() {
        for node in parent.named_children(&mut parent.walk()) {
            pending.push(node);
            let is_shorthand = [node, parent].iter().any(|node| node.kind().starts_with("shorthand"));
            if node.child_count() == 0 && (is_shorthand || is_a_variable(node, parent, content)) {
                let is_in_go_key = parent.kind() == "literal_element" && content[node.end_byte()..].starts_with(':');
                found.push(Mention { bytes: node.byte_range(), is_also_a_key: is_shorthand || is_in_go_key });
            }
        }
    }
    found.sort_unstable_by_key(|mention| mention.bytes.start);
    Some(found)
}

fn is_a_variable(node: Node<'_>, parent: Node<'_>, content: &str) -> bool {
    let before = &content[..node.start_byte()];
    let is_member = before.ends_with('.') && !before.ends_with("..");
    let is_label = matches!(parent.kind(), "keyword_argument" | "method_invocation")
        && parent.child_by_field_name("name") == Some(node);
    node.kind() == "identifier" && !is_member && !is_label
}
