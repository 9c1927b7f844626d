//! Walks a syntax tree, and writes down its symbols and statements without their style.

use tree_sitter::{Node, Parser, TreeCursor};

use super::diff::hash;
use super::language::{Defines, Language, Shape, Visibility};
use super::literal::{self, Quoting};
use super::names::Reader;
use super::outline::{Import, Kind, MODULE, Outline, Part, Role, Statement};
use crate::{limits, text};

/// `Err` holds the first line of an error so bad that no symbol can be trusted.
pub fn outline(content: &str, language: &'static Language) -> Result<Outline, u32> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).map_err(|_| 1_u32)?;
    let tree = parser.parse(content, None).ok_or(1_u32)?;
    let root = tree.root_node();
    let reader = Reader { language, content };
    if let Some(error) = [root].into_iter().chain(reader.children(root)).find(Node::is_error) {
        return Err(line_of(error));
    }
    let mut walker =
        Walker { reader, outline: Outline::default(), open: None, holders: Vec::new(), pending: Pending::default() };
    walker.members(root, None);
    walker.end_statement();
    let mut outline = walker.outline;
    outline.parts.retain(|part| !part.statements.is_empty());
    if root.has_error() && outline.errors.is_empty() {
        outline.errors.push(root.end_position().row as u32 + 1);
    }
    if matches!(language.visibility, Visibility::Exported) {
        mark_listed_exports(&mut outline);
    }
    Ok(outline)
}

fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// `export { a }` and `module.exports = { a }` make `a` public from afar.
fn mark_listed_exports(outline: &mut Outline) {
    let mut listed = rustc_hash::FxHashSet::default();
    for part in outline.parts_of(MODULE) {
        if part.statements[0].tokens().take(3).any(|token| matches!(token, "export" | "exports")) {
            listed.extend(part.code().flat_map(Statement::tokens).map(str::to_owned));
        }
    }
    for part in &mut outline.parts {
        part.is_public |= listed.contains(&part.symbol);
    }
}

struct Walker<'a> {
    reader: Reader<'a>,
    outline: Outline,
    /// The statement that is being read.
    open: Option<Statement>,
    /// For each block that is open, the form of the statement that holds it.
    holders: Vec<u64>,
    pending: Pending,
}

/// What has been read for the next statement before its first token.
#[derive(Default)]
struct Pending {
    form: u64,
    role: Role,
    comments: String,
    start: Option<(usize, u32)>,
    /// The holder of the block that has just closed.
    closes: u64,
    /// How many round brackets are open in the statement.
    brackets: u32,
}

impl Walker<'_> {
    fn last_statement(&mut self) -> Option<&mut Statement> {
        self.open.as_mut().or(self.outline.parts.iter_mut().rev().find_map(|part| part.statements.last_mut()))
    }

    fn end_statement(&mut self) {
        let closes = std::mem::take(&mut self.pending.closes);
        (self.pending.form, self.pending.start, self.pending.brackets) = (0, None, 0);
        let (Some(mut statement), Some(part)) = (self.open.take(), self.outline.parts.last_mut()) else { return };
        if statement.tokens().all(|token| matches!(token, "}" | "]")) && statement.role == Role::Code {
            // It takes its identity from what it closes, so that a diff never pairs it with another block's.
            (statement.role, statement.form) = (Role::Closer, hash((closes, &statement.tokens)));
        }
        statement.id =
            hash((self.holders.get((statement.depth as usize).wrapping_sub(1)).unwrap_or(&0), statement.form));
        part.statements.push(statement);
    }

    fn mix(&mut self, value: u64) {
        let form = self.open.as_mut().map_or(&mut self.pending.form, |statement| &mut statement.form);
        *form = hash((*form, value));
    }

    fn token(&mut self, token: &str, node: Node<'_>) {
        let pending = &mut self.pending;
        let statement = self.open.get_or_insert_with(|| {
            let (start, line) = pending.start.unwrap_or((node.start_byte(), line_of(node)));
            Statement {
                form: pending.form,
                depth: self.holders.len() as u32,
                role: std::mem::take(&mut pending.role),
                comments: std::mem::take(&mut pending.comments),
                bytes: start..start,
                lines: (line, line),
                ..Statement::default()
            }
        });
        statement.assigns |= pending.brackets == 0 && matches!(token, "=" | ":=");
        let token = text::composed(token);
        statement.form = hash((statement.form, &token));
        statement.tokens.extend([&*token, "\0"]);
        self.extend_over(node);
    }

    fn extend_over(&mut self, node: Node<'_>) {
        if let Some(statement) = self.last_statement() {
            (statement.bytes.end, statement.lines.1) = (node.end_byte(), node.end_position().row as u32 + 1);
        }
    }

    fn comment(&mut self, node: Node<'_>) {
        let comment = self.reader.text(node);
        match self.last_statement().filter(|statement| statement.lines.1 == line_of(node)) {
            Some(statement) => statement.comments.extend([comment, "\n"]),
            None => self.pending.comments.extend([comment, "\n"]),
        }
    }

    /// Reads the children of a file or of a class's body, each into the part of its own symbol.
    fn members(&mut self, body: Node<'_>, class: Option<&Part>) {
        let rest = || class.cloned().unwrap_or_else(|| Part::new(MODULE.to_owned(), Kind::Rest));
        let mut decorators = Vec::new();
        let mut cursor = body.walk();
        for child in body.children(&mut cursor) {
            let kind = self.reader.language.kind_of(child);
            if kind.shape == Shape::Decorator {
                decorators.push(child);
                continue;
            } else if kind.shape == Shape::Comment || !child.is_named() {
                if self.reader.text(child) != "}" {
                    self.walk(&mut child.walk());
                }
                continue;
            }
            self.end_statement();
            if kind.defines == Defines::Import && class.is_none() && decorators.is_empty() {
                self.import(child);
                continue;
            }
            let part = self.reader.definition(child, class).unwrap_or_else(rest);
            self.outline.parts.push(part.clone());
            decorators.drain(..).for_each(|decorator| self.statement(decorator));
            let inner = self.reader.unwrap(child);
            match inner.child_by_field_name("body") {
                Some(body) if self.reader.language.kind_of(inner).defines == Defines::Class => {
                    limits::recurse(|| self.class(child, body, &part));
                }
                _ => self.statement(child),
            }
        }
        for decorator in decorators {
            self.outline.parts.push(rest());
            self.statement(decorator);
        }
    }

    fn class(&mut self, outer: Node<'_>, body: Node<'_>, class: &Part) {
        self.pending.start = Some((outer.start_byte(), line_of(outer)));
        self.class_header(outer, body);
        if self.reader.text(body).starts_with('{') || body.child_count() == 0 {
            self.note_if_empty(body);
        }
        self.holders.push(0);
        self.members(body, Some(class));
        self.end_statement();
        self.holders.pop();
        if let Some(brace) = body.children(&mut body.walk()).last().filter(|last| last.kind() == "}") {
            self.outline.parts.push(class.clone());
            self.token("}", brace);
            self.end_statement();
        }
    }

    /// Reads all of a class up to its body.
    fn class_header(&mut self, node: Node<'_>, body: Node<'_>) {
        for child in node.children(&mut node.walk()).filter(|child| *child != body) {
            if child.byte_range().contains(&body.start_byte()) {
                self.class_header(child, body);
                continue;
            }
            self.walk(&mut child.walk());
            if let Some(header) = &mut self.open {
                header.role = Role::Header;
            }
        }
    }

    fn import(&mut self, node: Node<'_>) {
        let (module, names) = self.reader.imports(node);
        let whole = Statement {
            comments: std::mem::take(&mut self.pending.comments),
            bytes: node.byte_range(),
            lines: (line_of(node), node.end_position().row as u32 + 1),
            ..Statement::default()
        };
        let mut part = Part::new(format!("import {module}"), Kind::Import);
        let mut forms = Vec::new();
        for found in names {
            let tokens: String = found.words.iter().flat_map(|word| [word, "\0"]).collect();
            let form = hash(&tokens);
            let statement =
                Statement { form, id: form, tokens, bytes: found.bytes, lines: whole.lines, ..Statement::default() };
            part.imports.push(Import { name: found.name, statement });
            forms.push(form);
        }
        forms.sort_unstable();
        part.statements.push(Statement { form: hash(&forms), id: hash(&forms), ..whole });
        self.outline.errors.extend(node.has_error().then(|| line_of(node)));
        self.outline.parts.push(part);
    }

    fn statement(&mut self, node: Node<'_>) {
        self.end_statement();
        self.pending.start = Some((node.start_byte(), line_of(node)));
        let long_strings = self.outline.long_strings.len();
        let is_docstring = self.is_docstring(node);
        self.pending.role = if is_docstring { Role::Docstring } else { Role::Code };
        self.walk(&mut node.walk());
        self.end_statement();
        if is_docstring {
            self.outline.long_strings.truncate(long_strings);
        }
    }

    fn is_docstring(&self, node: Node<'_>) -> bool {
        let language = self.reader.language;
        let is_in_dictionary = || node.parent().is_some_and(|parent| parent.kind() == "dictionary");
        language.surface.is_indented
            && self.reader.text(node).ends_with(['"', '\''])
            && language.kind_of(self.reader.unwrap(node)).shape == Shape::String
            && !is_in_dictionary()
    }

    /// Python's grammar lets a block be empty, which is how an answer that was cut off may end.
    fn note_if_empty(&mut self, block: Node<'_>) {
        if block.byte_range().is_empty() {
            self.outline.errors.push(line_of(block));
        }
    }

    fn block(&mut self, node: Node<'_>) {
        self.note_if_empty(node);
        let mut holder = None;
        for child in node.children(&mut node.walk()) {
            if !child.is_named() || self.reader.language.kind_of(child).shape == Shape::Comment {
                self.pending.closes = holder.unwrap_or(0);
                self.walk(&mut child.walk());
                continue;
            }
            // A function's statements keep their identity when its signature changes.
            let header = self.open.as_ref().filter(|header| header.role != Role::Header);
            let holder = *holder.get_or_insert(header.map_or(0, |header| header.form));
            self.end_statement();
            self.holders.push(holder);
            self.statement(child);
            self.holders.pop();
            self.pending.closes = holder;
        }
    }

    fn case(&mut self, node: Node<'_>) {
        if self.open.is_some() {
            self.end_statement();
        }
        let mut label = None;
        for child in node.children(&mut node.walk()) {
            let is_plain = !matches!(self.reader.language.kind_of(child).shape, Shape::Comment | Shape::Block);
            let is_statement = child.is_named() && is_plain && child.kind() != "switch_label";
            let Some(holder) = label.filter(|_| is_statement) else {
                self.walk(&mut child.walk());
                label = self.open.as_ref().filter(|_| child.kind() == ":").map(|open| open.form).or(label);
                continue;
            };
            self.end_statement();
            self.holders.push(holder);
            self.statement(child);
            self.holders.pop();
        }
    }

    fn walk(&mut self, cursor: &mut TreeCursor<'_>) {
        let node = cursor.node();
        let kind = self.reader.language.kind_of(node);
        if node.is_error() || node.is_missing() {
            self.outline.errors.push(line_of(node));
        }
        match kind.shape {
            Shape::Comment => self.comment(node),
            Shape::Block => limits::recurse(|| self.block(node)),
            Shape::String | Shape::Strings => self.string(node, cursor.field_name() == Some("key")),
            Shape::Number => self.token(&literal::number(self.reader.text(node)), node),
            Shape::Words => self.reader.text(node).split_whitespace().for_each(|word| self.token(word, node)),
            Shape::Case => limits::recurse(|| self.case(node)),
            Shape::Else => self.otherwise(cursor),
            Shape::Transparent | Shape::Interpolation => self.children(cursor),
            // `table[(a, b)]` is `table[a, b]`.
            Shape::Tuple if cursor.field_name() == Some("subscript") && node.named_child_count() > 1 => {
                self.children(cursor)
            }
            Shape::Decorator => {
                self.children(cursor);
                self.end_statement();
            }
            Shape::Plain | Shape::Tuple if node.child_count() > 0 => {
                if kind.defines == Defines::Function {
                    self.start_header();
                }
                self.mix(if kind.shape == Shape::Tuple { 1 } else { kind.hash });
                self.children(cursor);
                // What closes after a block is not the next line's concern.
                if self.open.is_some() {
                    self.mix(2);
                }
            }
            _ => match self.reader.text(node).trim() {
                "" => {}
                "(" if self.open.is_none() => {}
                mark @ ("(" | ")" | "," | ";") => {
                    let opened = self.pending.brackets + u32::from(mark == "(");
                    self.pending.brackets = opened.saturating_sub(u32::from(mark == ")"));
                    self.extend_over(node);
                }
                token => self.token(token, node),
            },
        }
    }

    /// A function that is a value in some statement has no header of its own.
    fn start_header(&mut self) {
        match &mut self.open {
            None => self.pending.role = Role::Header,
            Some(open) if open.tokens().all(|token| matches!(token, "export" | "default")) => open.role = Role::Header,
            Some(_) => {}
        }
    }

    fn children(&mut self, cursor: &mut TreeCursor<'_>) {
        if !cursor.goto_first_child() {
            return;
        }
        limits::recurse(|| {
            self.walk(cursor);
            while cursor.goto_next_sibling() {
                self.walk(cursor);
            }
        });
        cursor.goto_parent();
    }

    fn otherwise(&mut self, cursor: &mut TreeCursor<'_>) {
        let node = cursor.node();
        let body = node.child_by_field_name("body").map(|body| self.reader.children(body));
        match body.as_deref() {
            Some([only])
                if only.kind() == "if_statement"
                    && node.parent().is_some_and(|parent| parent.kind() == "if_statement") =>
            {
                self.token("elif", node.child(0).unwrap_or(node));
                for child in only.children(&mut only.walk()).skip(1) {
                    self.walk(&mut child.walk());
                }
            }
            _ => self.children(cursor),
        }
    }

    /// A string counts by its value, word by word, so that an edit to a long one has a place in it.
    fn string(&mut self, node: Node<'_>, is_key: bool) {
        let language = self.reader.language;
        let pieces =
            if language.kind_of(node).shape == Shape::Strings { self.reader.children(node) } else { vec![node] };
        let mut value = String::new();
        if is_key && language.has_bare_keys && node.kind() == "string" {
            return self.token(self.reader.text(node).trim_matches(['"', '\'']), node);
        }
        for (number, piece) in pieces.into_iter().enumerate() {
            let quoting = Quoting::of(self.reader.text(piece), piece.kind().starts_with("raw"));
            if number == 0 {
                self.token(if quoting.is_bytes { "b\"" } else { "\"" }, piece);
            }
            let mut done = piece.start_byte() + quoting.opening;
            for inner in piece.named_children(&mut piece.walk()) {
                if language.kind_of(inner).shape == Shape::Interpolation {
                    quoting.decode(self.reader.content.get(done..inner.start_byte()).unwrap_or_default(), &mut value);
                    self.words_of(&std::mem::take(&mut value), inner);
                    self.walk(&mut inner.walk());
                    done = inner.end_byte();
                }
            }
            let end = piece.end_byte().saturating_sub(quoting.closing);
            quoting.decode(self.reader.content.get(done..end).unwrap_or_default(), &mut value);
            if piece.start_position().row != piece.end_position().row {
                self.outline.long_strings.push(piece.byte_range());
            }
        }
        self.words_of(&value, node);
        self.extend_over(node);
        self.outline.errors.extend(node.has_error().then(|| line_of(node)));
    }

    fn words_of(&mut self, value: &str, node: Node<'_>) {
        // The mark keeps a word in a string from being taken for a name in the code.
        for word in value.split_inclusive([' ', '\n']) {
            self.token(&format!("\u{1}{word}"), node);
        }
    }
}
