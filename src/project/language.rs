//! The languages that pdd knows, and their file extensions.

use crate::path;

/// `name` or `name:extension`; without one, the name is the extension.
const RUNNABLE: &str = "python:py java c c++:cpp javascript:js ruby:rb php swift go rust:rs kotlin:kt typescript:ts \
    typescriptreact:tsx javascriptreact:jsx c#:cs f#:fs shell:sh bash:sh fish zsh powershell:ps1 perl:pl r:R matlab:m lua \
    haskell:hs scala groovy dart assembly:asm fortran:f90 cobol:cob lisp prolog:pl erlang:erl clojure:clj julia:jl \
    elixir:ex pascal:pas vbscript:vbs coffeescript:coffee objective-c:m scheme:scm tcl d ada nim ocaml:ml verilog:v lean \
    systemverilog:sv agda svelte vue solidity:sol zig mojo csharp:cs cpp jsx tsx fsharp objectivec c-plus-plus c-sharp \
    f-sharp";

/// Languages with nothing to run. `llm` is left out: those prompts are templates, not units.
const CODE_ONLY: &str = "html css sql yaml:yml json jsonl xml makefile: csv markdown:md latex:tex prompt toml log \
    restructuredtext:rst text:txt ini prisma scss sass less jinja:jinja2 handlebars:hbs pug ejs twig terraform:tf hcl \
    graphql protobuf:proto nix glsl wgsl starlark:bzl dockerfile rst yml";

/// Suffixes that people use and pdd does not know, with the extensions that they stand for.
const INFORMAL: [(&str, &[&str]); 5] = [
    ("react", &["jsx", "tsx", "js", "ts"]),
    ("nextjs", &["tsx", "jsx", "ts", "js"]),
    ("node", &["js", "ts"]),
    ("nodejs", &["js", "ts"]),
    ("golang", &["go"]),
];

/// Each language with its extension.
fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.split(' ').map(|row| row.split_once(':').unwrap_or((row, row)))
}

fn look_up(table: &'static str, language: &str) -> Option<&'static str> {
    rows(table).find(|(name, _)| *name == language).map(|(_, extension)| extension)
}

/// The language of files with this extension. One that is another's second choice, such as `mjs`, counts too.
pub fn of_extension(extension: &str) -> Option<&'static str> {
    let all = || rows(RUNNABLE).chain(rows(CODE_ONLY)).filter(|(name, own)| !own.is_empty() && *name != "prompt");
    let row = all().find(|(_, own)| own.eq_ignore_ascii_case(extension));
    row.or_else(|| all().find(|(_, own)| other_extensions(own).contains(&extension))).map(|(name, _)| name)
}

/// `None` for a language that pdd does not know. The name must be in lower case.
pub fn extension(language: &str) -> Option<&'static str> {
    look_up(RUNNABLE, language).or_else(|| look_up(CODE_ONLY, language))
}

/// Whether an example and tests make sense.
pub fn is_runnable(language: &str) -> bool {
    look_up(RUNNABLE, language).is_some()
}

/// Other extensions that people give to files of the same language.
pub(super) fn other_extensions(extension: &str) -> &'static [&'static str] {
    match extension {
        "ts" => &["tsx", "mts"],
        "tsx" => &["ts"],
        "js" => &["jsx", "mjs", "cjs"],
        "jsx" => &["js"],
        "yml" => &["yaml"],
        "cpp" => &["cc", "cxx"],
        "sh" => &["bash"],
        "fsharp" | "f-sharp" => &["fs"],
        "objectivec" => &["m"],
        "c-plus-plus" => &["cpp"],
        "c-sharp" => &["cs"],
        _ => &[],
    }
}

/// `calc_python` for `calc_python.prompt`, whatever the letter case of the ending.
pub fn prompt_stem(file: &str) -> Option<&str> {
    path::extension(file).eq_ignore_ascii_case("prompt").then(|| path::stem(file))
}

/// Splits `calc_Python.prompt` into `calc` and `python`. `None` unless the name ends in a language that pdd knows.
pub fn split_prompt_name(file_name: &str) -> Option<(&str, String)> {
    let (name, language) = prompt_stem(file_name)?.rsplit_once('_')?;
    let language = language.to_lowercase();
    (!name.is_empty() && extension(&language).is_some()).then_some((name, language))
}

/// What the name of a prompt in no known language says about its code.
pub(super) struct InformalName<'a> {
    pub name: &'a str,
    /// Empty if it may have any.
    pub extensions: Vec<&'a str>,
}

/// The ways to read such a name, likeliest first. Templates and pdd's expanded copies have none.
pub(super) fn informal_readings(file_name: &str) -> Vec<InformalName<'_>> {
    let Some(stem) = prompt_stem(file_name) else { return Vec::new() };
    let whole = InformalName { name: stem, extensions: Vec::new() };
    let Some((name, suffix)) = stem.rsplit_once('_') else { return vec![whole] };
    if ["llm", "preprocessed"].iter().any(|never| suffix.eq_ignore_ascii_case(never)) {
        return Vec::new();
    }
    let extensions = match INFORMAL.iter().find(|(informal, _)| suffix.eq_ignore_ascii_case(informal)) {
        Some((_, extensions)) => extensions.to_vec(),
        None if of_extension(suffix).is_some() => vec![suffix],
        None => return vec![whole],
    };
    vec![InformalName { name, extensions }, whole]
}
