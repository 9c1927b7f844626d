//! Languages as data. Each list holds names of tree-sitter's node kinds, separated by spaces.

use std::sync::OnceLock;

use super::diff::hash;

pub struct Language {
    extensions: &'static str,
    grammar: fn() -> tree_sitter::Language,
    shapes: &'static [(Shape, &'static str)],
    definitions: &'static [(Defines, &'static str)],
    pub visibility: Visibility,
    /// Whether `{"a": 1}` and `{a: 1}` are the same.
    pub has_bare_keys: bool,
    pub surface: Surface,
    kinds: OnceLock<Vec<NodeKind>>,
}

/// What it takes to find the lines at which a file can be cut before it is parsed.
pub struct Surface {
    pub line_comment: &'static str,
    /// The opening and closing marks of strings and comments that can span lines.
    pub long_spans: &'static [(&'static str, &'static str)],
    pub short_quotes: &'static [u8],
    /// Whether indentation makes blocks. Such a language has docstrings.
    pub is_indented: bool,
}

/// What a node contributes to a form.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Plain,
    Comment,
    /// Its children are statements.
    Block,
    /// Only its children count, as with needless brackets.
    Transparent,
    Tuple,
    String,
    /// Strings that stand side by side and make one.
    Strings,
    /// Code inside a string.
    Interpolation,
    Number,
    /// One token, whatever its children.
    Atom,
    /// Text in which spacing does not matter.
    Words,
    /// A decorator or attribute: a statement that belongs to what follows it.
    Decorator,
    /// A label of a `switch`, with the statements under it.
    Case,
    /// An `else` that holds nothing but an `if` reads as `elif`.
    Else,
}

/// What a node at the top of a file or a class defines.
#[derive(Clone, Copy, PartialEq)]
pub enum Defines {
    Nothing,
    Function,
    /// Its `body` holds further symbols.
    Class,
    Constant,
    Import,
    /// Inside an import: a list of imported names.
    ImportList,
    /// Whatever its last child defines.
    Wrapper,
}

#[derive(Clone, Copy)]
pub enum Visibility {
    UnlessUnderscore,
    Exported,
    Capitalised,
    WithKeyword(&'static str),
    UnlessKeyword(&'static str),
}

#[derive(Clone, Copy)]
pub struct NodeKind {
    pub shape: Shape,
    pub defines: Defines,
    pub hash: u64,
}

const BRACES: Surface =
    Surface { line_comment: "//", long_spans: &[("/*", "*/"), ("`", "`")], short_quotes: b"\"'", is_indented: false };

const fn script(extensions: &'static str, grammar: fn() -> tree_sitter::Language) -> Language {
    Language {
        extensions,
        grammar,
        shapes: &[
            (Shape::Comment, "comment html_comment hash_bang_line empty_statement"),
            (Shape::Block, "statement_block class_body switch_body object interface_body enum_body jsx_element"),
            (
                Shape::Transparent,
                "parenthesized_expression parenthesized_type arguments formal_parameters required_parameter union_type",
            ),
            (Shape::String, "string template_string"),
            (Shape::Interpolation, "template_substitution"),
            (Shape::Number, "number"),
            (Shape::Atom, "regex template_literal_type"),
            (Shape::Words, "jsx_text"),
            (Shape::Case, "switch_case switch_default"),
            (Shape::Decorator, "decorator"),
        ],
        definitions: &[
            (
                Defines::Function,
                "function_declaration generator_function_declaration function_signature method_definition \
                 method_signature abstract_method_signature",
            ),
            (Defines::Class, "class_declaration abstract_class_declaration"),
            (
                Defines::Constant,
                "lexical_declaration variable_declaration interface_declaration type_alias_declaration \
                 enum_declaration public_field_definition field_definition",
            ),
            (Defines::Import, "import_statement"),
            (Defines::ImportList, "import_clause named_imports"),
            (Defines::Wrapper, "export_statement ambient_declaration"),
        ],
        visibility: Visibility::Exported,
        has_bare_keys: true,
        surface: BRACES,
        kinds: OnceLock::new(),
    }
}

static LANGUAGES: [Language; 7] = [
    Language {
        extensions: "py pyi",
        grammar: || tree_sitter_python::LANGUAGE.into(),
        shapes: &[
            (Shape::Comment, "comment line_continuation"),
            (Shape::Block, "block dictionary"),
            (
                Shape::Transparent,
                "parenthesized_expression argument_list expression_statement decorated_definition if_statement \
                 elif_clause with_clause with_item",
            ),
            (Shape::Tuple, "tuple expression_list pattern_list tuple_pattern tuple_expression"),
            (Shape::String, "string"),
            (Shape::Strings, "concatenated_string"),
            (Shape::Interpolation, "interpolation"),
            (Shape::Number, "integer float"),
            (Shape::Atom, "format_specifier"),
            (Shape::Decorator, "decorator"),
            (Shape::Else, "else_clause"),
        ],
        definitions: &[
            (Defines::Function, "function_definition"),
            (Defines::Class, "class_definition"),
            (Defines::Constant, "assignment"),
            (Defines::Import, "import_statement import_from_statement future_import_statement"),
            (Defines::Wrapper, "decorated_definition expression_statement"),
        ],
        visibility: Visibility::UnlessUnderscore,
        has_bare_keys: false,
        surface: Surface {
            line_comment: "#",
            long_spans: &[("\"\"\"", "\"\"\""), ("'''", "'''")],
            short_quotes: b"\"'",
            is_indented: true,
        },
        kinds: OnceLock::new(),
    },
    script("ts mts cts", || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    script("tsx", || tree_sitter_typescript::LANGUAGE_TSX.into()),
    script("js jsx mjs cjs", || tree_sitter_javascript::LANGUAGE.into()),
    Language {
        extensions: "go",
        grammar: || tree_sitter_go::LANGUAGE.into(),
        shapes: &[
            (Shape::Comment, "comment empty_statement"),
            (Shape::Block, "statement_list field_declaration_list"),
            (Shape::Transparent, "parenthesized_expression parenthesized_type"),
            (Shape::String, "interpreted_string_literal raw_string_literal"),
            (Shape::Number, "int_literal float_literal"),
            (Shape::Case, "expression_case type_case communication_case default_case"),
        ],
        definitions: &[
            (Defines::Function, "function_declaration method_declaration"),
            (Defines::Constant, "const_declaration var_declaration type_declaration"),
            (Defines::Import, "import_declaration"),
            (Defines::ImportList, "import_spec_list"),
        ],
        visibility: Visibility::Capitalised,
        has_bare_keys: false,
        surface: BRACES,
        kinds: OnceLock::new(),
    },
    Language {
        extensions: "rs",
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        shapes: &[
            (Shape::Comment, "line_comment block_comment shebang empty_statement"),
            (Shape::Block, "block declaration_list match_block field_declaration_list enum_variant_list"),
            (Shape::Transparent, "parenthesized_expression"),
            (Shape::String, "string_literal raw_string_literal"),
            (Shape::Number, "integer_literal float_literal"),
            (Shape::Atom, "token_repetition token_repetition_pattern"),
            (Shape::Decorator, "attribute_item"),
        ],
        definitions: &[
            (Defines::Function, "function_item function_signature_item"),
            (Defines::Class, "impl_item trait_item mod_item"),
            (Defines::Constant, "const_item static_item struct_item enum_item union_item type_item macro_definition"),
            (Defines::Import, "use_declaration"),
            (Defines::ImportList, "scoped_use_list use_list"),
        ],
        visibility: Visibility::WithKeyword("pub"),
        has_bare_keys: false,
        surface: Surface { long_spans: &[("/*", "*/"), ("\"", "\"")], short_quotes: b"", ..BRACES },
        kinds: OnceLock::new(),
    },
    Language {
        extensions: "java",
        grammar: || tree_sitter_java::LANGUAGE.into(),
        shapes: &[
            (Shape::Comment, "line_comment block_comment"),
            (Shape::Block, "block class_body interface_body enum_body constructor_body switch_block"),
            (Shape::Case, "switch_block_statement_group"),
            (Shape::Transparent, "parenthesized_expression"),
            (Shape::String, "string_literal"),
            (Shape::Number, "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
        ],
        definitions: &[
            (Defines::Function, "method_declaration constructor_declaration"),
            (Defines::Class, "class_declaration interface_declaration record_declaration"),
            (Defines::Constant, "field_declaration constant_declaration enum_declaration"),
            (Defines::Import, "import_declaration"),
        ],
        visibility: Visibility::UnlessKeyword("private"),
        has_bare_keys: false,
        surface: Surface { long_spans: &[("/*", "*/"), ("\"\"\"", "\"\"\"")], ..BRACES },
        kinds: OnceLock::new(),
    },
];

/// What starts a comment line in the files that have no grammar here.
const LINE_COMMENTS: [(&str, &str); 6] = [
    ("#", "py rb sh bash zsh fish pl r jl ex nim tcl ps1 yml yaml toml coffee mojo bzl tf hcl nix graphql dockerfile "),
    (
        "//",
        "ts tsx js jsx go rs java c cpp cc cs fs kt swift scala groovy dart php zig sol proto prisma scss less d v sv",
    ),
    ("--", "sql lua hs ada lean agda"),
    (";", "lisp clj scm asm ini"),
    ("%", "erl tex"),
    ("!", "f90"),
];

/// The files without a grammar in which indentation has meaning.
const INDENTED: &str = "py yml yaml nim mojo bzl coffee hs fs pug sass md rst ";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn look_up<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, list)| lists(list, name)).map(|(value, _)| *value)
}

/// How to read a file of one extension.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub language: Option<&'static Language>,
    pub line_comment: Option<&'static str>,
    pub is_indented: bool,
}

impl Syntax {
    pub fn for_extension(extension: &str) -> Self {
        let extension = extension.to_lowercase();
        Self {
            language: LANGUAGES.iter().find(|language| lists(language.extensions, &extension)),
            line_comment: look_up(&LINE_COMMENTS, &extension),
            is_indented: lists(INDENTED, &extension),
        }
    }
}

impl Language {
    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    pub fn kind_of(&self, node: tree_sitter::Node<'_>) -> NodeKind {
        let unknown = NodeKind { shape: Shape::Plain, defines: Defines::Nothing, hash: 0 };
        let kinds = self.kinds.get_or_init(|| {
            let grammar = self.grammar();
            let describe = |id: u16| match grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id)) {
                None => unknown,
                Some(name) => NodeKind {
                    shape: look_up(self.shapes, name).unwrap_or(Shape::Plain),
                    defines: look_up(self.definitions, name).unwrap_or(Defines::Nothing),
                    hash: hash(name),
                },
            };
            (0..grammar.node_kind_count() as u16).map(describe).collect()
        });
        kinds.get(usize::from(node.kind_id())).copied().unwrap_or(unknown)
    }
}
