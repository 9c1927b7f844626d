//! What a definition is called, who may use it, and what it takes.

use std::ops::Range;

use tree_sitter::Node;

use super::diff::hash;
use super::language::{Defines, Language, Shape, Visibility};
use super::outline::{Kind, Parameter, Part};

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub language: &'static Language,
    pub content: &'a str,
}

/// One name of an import statement.
pub struct ImportedName {
    pub name: String,
    /// Where it comes from, then its own words.
    pub words: Vec<String>,
    pub bytes: Range<usize>,
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"_$*".contains(letter)).filter(|word| !word.is_empty())
}

/// A hash of the words of a type or a value, which layout and quotes do not change.
pub fn spelling_of(text: &str) -> u64 {
    hash(words(text).collect::<Vec<_>>())
}

fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

impl<'a> Reader<'a> {
    pub fn text(self, node: Node<'_>) -> &'a str {
        self.content.get(node.byte_range()).unwrap_or_default()
    }

    /// The children that are neither punctuation nor comments.
    pub fn children<'t>(self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_code = |child: &Node<'_>| self.language.kind_of(*child).shape != Shape::Comment;
        node.named_children(&mut node.walk()).filter(is_code).collect()
    }

    /// The definition inside `export` and decorators.
    pub fn unwrap<'t>(self, mut node: Node<'t>) -> Node<'t> {
        while self.language.kind_of(node).defines == Defines::Wrapper
            && let Some(inner) = self.children(node).pop()
        {
            node = inner;
        }
        node
    }

    /// An empty part for what `outer` defines inside `holder`, if it defines anything.
    pub fn definition(self, outer: Node<'_>, holder: Option<&Part>) -> Option<Part> {
        let node = self.unwrap(outer);
        let kind = match self.language.kind_of(node).defines {
            Defines::Function => Kind::Function,
            Defines::Class => Kind::Class,
            Defines::Constant => Kind::Constant,
            _ => return None,
        };
        let declarators = self.declarators(node);
        let mut names = declarators.iter().flat_map(|(_, names)| names.iter().copied());
        let name = names.next()?;
        let receiver = node.child_by_field_name("receiver").and_then(|receiver| self.receiver_type(receiver));
        let symbol = match receiver.or(holder.map(|holder| holder.symbol.as_str())) {
            Some(holder) => format!("{holder}.{name}"),
            None => name.to_owned(),
        };
        // A constant whose value is a function is a function.
        let function = [Some(node), declarators[0].0.child_by_field_name("value")]
            .into_iter()
            .flatten()
            .find(|node| kind != Kind::Class && field(*node, &["parameters", "parameter"]).is_some());
        Some(Part {
            is_public: self.is_public(outer, node, name, holder),
            parameters: function.map(|function| self.parameters(function)),
            result: function.and_then(|function| self.spelling(function, &["return_type", "result", "type"])),
            other_names: names.map(str::to_owned).collect(),
            ..Part::new(symbol, if function.is_some() { Kind::Function } else { kind })
        })
    }

    /// The nodes that carry a definition's names, each with those names.
    fn declarators<'t>(self, node: Node<'t>) -> Vec<(Node<'t>, Vec<&'a str>)> {
        let is_impl = self.language.kind_of(node).defines == Defines::Class;
        let name = field(node, &["name", "left", "property"]).or(node.child_by_field_name("type").filter(|_| is_impl));
        if let Some(name) = name {
            let mut names: Vec<_> = words(self.text(name)).collect();
            match name.kind() {
                // An assignment to a part of something defines nothing.
                "attribute" | "subscript" => names.clear(),
                "generic_type" => names.truncate(1),
                _ => {}
            }
            return vec![(node, names)];
        }
        let is_declarator = |child: &Node<'_>| {
            ["_declarator", "_spec", "_spec_list", "_alias"].iter().any(|ending| child.kind().ends_with(ending))
        };
        self.children(node).into_iter().filter(is_declarator).flat_map(|child| self.declarators(child)).collect()
    }

    fn receiver_type(self, receiver: Node<'_>) -> Option<&'a str> {
        let declared = self.text(self.children(receiver).first()?.child_by_field_name("type")?);
        words(declared.trim_start_matches('*')).next()
    }

    fn is_public(self, outer: Node<'_>, node: Node<'_>, name: &str, holder: Option<&Part>) -> bool {
        let name_start = node.child_by_field_name("name").map_or(node.end_byte(), |name| name.start_byte());
        let before_name = self.content.get(outer.start_byte()..name_start).unwrap_or_default();
        let has = |keyword: &str| words(before_name).take(16).any(|word| word == keyword);
        let is_open = match self.language.visibility {
            Visibility::UnlessUnderscore => !name.starts_with('_') || name.ends_with("__"),
            Visibility::Exported if holder.is_none() => outer.kind() == "export_statement",
            Visibility::Exported => {
                !has("private") && !name.starts_with('_') && !self.content[name_start..].starts_with('#')
            }
            Visibility::Capitalised => name.starts_with(char::is_uppercase),
            Visibility::WithKeyword(keyword) => has(keyword) || node.kind() == "impl_item",
            Visibility::UnlessKeyword(keyword) => !has(keyword),
        };
        is_open && holder.is_none_or(|holder| holder.is_public)
    }

    fn spelling(self, node: Node<'_>, names: &[&str]) -> Option<u64> {
        Some(spelling_of(self.text(field(node, names)?)))
    }

    fn parameters(self, function: Node<'_>) -> Vec<Parameter> {
        let list = function.child_by_field_name("parameters");
        let nodes =
            list.map_or_else(|| Vec::from_iter(function.child_by_field_name("parameter")), |list| self.children(list));
        let (mut parameters, mut is_by_name_only) = (Vec::new(), false);
        for node in nodes {
            is_by_name_only |= self.text(node).starts_with('*');
            let mut patterns: Vec<_> = node.children_by_field_name("name", &mut node.walk()).collect();
            if patterns.is_empty() {
                patterns.push(field(node, &["pattern", "left"]).unwrap_or(node));
            }
            for pattern in patterns {
                let written = self.text(pattern);
                let Some(name) = words(written.trim_start_matches('*')).find(|word| *word != "mut") else { continue };
                let default = self.spelling(node, &["value", "right"]);
                let is_open = written.starts_with(['*', '.', '{', '[']) || node.kind().starts_with("variadic");
                parameters.push(Parameter {
                    name: name.to_owned(),
                    annotation: self.spelling(node, &["type"]),
                    default,
                    is_optional: is_open || default.is_some() || node.kind() == "optional_parameter",
                    is_open,
                    is_by_name_only,
                });
            }
        }
        parameters
    }

    /// The module that an import statement names, and each name that it brings in.
    pub fn imports(self, statement: Node<'_>) -> (String, Vec<ImportedName>) {
        let source = field(statement, &["module_name", "source"]);
        let unnamed = if statement.kind() == "future_import_statement" { "__future__" } else { "" };
        let module = source.map_or(unnamed, |source| self.text(source).trim_matches(['"', '\''])).to_owned();
        let mut found = Vec::new();
        let mut pending = vec![(statement, module.clone())];
        while let Some((list, mut origin)) = pending.pop() {
            let path = list.child_by_field_name("path");
            origin.push_str(path.map_or("", |path| self.text(path)));
            for item in self.children(list) {
                if [source, path].contains(&Some(item)) || item.kind() == "visibility_modifier" {
                    continue;
                }
                if self.language.kind_of(item).defines == Defines::ImportList {
                    pending.push((item, origin.clone()));
                    continue;
                }
                let own: Vec<&str> = words(self.text(item)).collect();
                let alias = field(item, &["alias"]).or(field(item, &["name"]).filter(|_| item.kind() == "import_spec"));
                // Python's `import a.b` binds `a`.
                let binds_first = item.kind() == "dotted_name" && statement.kind() == "import_statement";
                let bound = if binds_first { own.first() } else { own.last() };
                let Some(name) = alias.map(|alias| self.text(alias)).or(bound.copied()) else { continue };
                // A default import is not the named one of the same name.
                let manner = if list.kind() == "import_clause" { "default" } else { "" };
                let words = [origin.as_str(), manner].into_iter().chain(own).map(str::to_owned).collect();
                found.push(ImportedName { name: name.to_owned(), words, bytes: item.byte_range() });
            }
        }
        if found.is_empty() {
            let name = words(&module).next_back().unwrap_or_default().to_owned();
            found.push(ImportedName { name, words: vec![module.clone()], bytes: statement.byte_range() });
        }
        (module, found)
    }
}
