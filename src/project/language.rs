//! The languages that pdd knows, and their file extensions.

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

fn look_up(table: &'static str, language: &str) -> Option<&'static str> {
    let mut rows = table.split(' ').map(|row| row.split_once(':').unwrap_or((row, row)));
    rows.find(|(name, _)| *name == language).map(|(_, extension)| extension)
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

/// Splits `calc_Python.prompt` into `calc` and `python`. `None` if the file is not a unit's prompt.
pub fn split_prompt_name(file_name: &str) -> Option<(&str, String)> {
    let (name, language) = file_name.strip_suffix(".prompt")?.rsplit_once('_')?;
    let language = language.to_lowercase();
    (!name.is_empty() && extension(&language).is_some()).then_some((name, language))
}
