//! `.pddrc`: contexts, and which of them applies to a prompt.

use serde_json::Value;

use super::yaml::{self, Invalid};
use crate::path;

/// Variables that stand in for a missing `prompts_dir` and the three output paths.
pub const VARIABLES: [&str; 4] =
    ["PDD_PROMPTS_DIR", "PDD_GENERATE_OUTPUT_PATH", "PDD_EXAMPLE_OUTPUT_PATH", "PDD_TEST_OUTPUT_PATH"];

pub fn variables() -> [Option<String>; 4] {
    VARIABLES.map(crate::environment::variable)
}

#[derive(Default)]
pub struct Pddrc {
    pub contexts: Vec<Context>,
    /// It has no `contexts` key, so pdd warns and goes on with its defaults.
    pub is_unused: bool,
}

#[derive(Default)]
pub struct Context {
    pub name: String,
    patterns: Vec<Pattern>,
    pub prompts_dir: Option<String>,
    /// For code, example and test, in that order; likewise `templates`.
    pub folders: [Option<String>; 3],
    pub templates: [Option<String>; 3],
    pub prompt_template: Option<String>,
    pub has_outputs: bool,
}

struct Pattern {
    base: String,
    glob: Option<globset::GlobMatcher>,
}

impl Pattern {
    fn new(pattern: &str) -> Self {
        // As in Python's fnmatch, `*` crosses folders and `**` means no more than that.
        let glob = globset::Glob::new(&pattern.replace("**", "*")).ok().map(|glob| glob.compile_matcher());
        Self { base: pattern.trim_end_matches(['/', '*']).to_owned(), glob }
    }

    fn matches(&self, text: &str) -> bool {
        self.glob.as_ref().is_some_and(|glob| glob.is_match(text))
    }
}

impl Pddrc {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let document = yaml::parse(text)?;
        if document.is_null() || document.is_object() && document.get("contexts").is_none() {
            return Ok(Self { contexts: Vec::new(), is_unused: true });
        }
        let contexts = document["contexts"].as_object().ok_or_else(|| Invalid::new("it needs a `contexts` map"))?;
        Ok(Self {
            contexts: contexts.iter().map(|(name, context)| Context::parse(name, context)).collect::<Result<_, _>>()?,
            is_unused: false,
        })
    }

    fn named(&self) -> impl DoubleEndedIterator<Item = &Context> {
        self.contexts.iter().filter(|context| context.name != "default")
    }

    pub fn default_context(&self) -> Option<&Context> {
        self.contexts.iter().find(|context| context.name == "default")
    }

    /// The named context with the highest score; the first one on a tie.
    fn best(&self, score: impl Fn(&Context) -> Option<usize>) -> Option<&Context> {
        self.named()
            .rev()
            .filter_map(|context| Some((score(context)?, context)))
            .max_by_key(|scored| scored.0)
            .map(|scored| scored.1)
    }

    /// The context of a prompt, given by its path from the project's root.
    pub fn for_prompt(&self, prompt: &str) -> Option<&Context> {
        let by_folder = |context: &Context| {
            context
                .own_prompts_folder()
                .filter(|folder| path::below(prompt, folder).is_some())
                .map(|folder| folder.len())
        };
        self.best(by_folder).or_else(|| self.for_path(prompt))
    }

    pub fn for_path(&self, file: &str) -> Option<&Context> {
        let by_pattern = |context: &Context| {
            let matching =
                context.patterns.iter().filter(|pattern| file.starts_with(&pattern.base) || pattern.matches(file));
            matching.map(|pattern| pattern.base.len()).max()
        };
        self.best(by_pattern).or_else(|| self.default_context())
    }

    /// pdd's second match, against the basename. Gives the context and the basename without the matched prefix.
    pub fn for_basename<'a>(&self, basename: &'a str) -> Option<(&Context, &'a str)> {
        let context = self.best(|context| context.strip_prefix(basename).map(|found| found.0))?;
        Some((context, context.strip_prefix(basename)?.1))
    }
}

impl Context {
    fn parse(name: &str, context: &Value) -> Result<Self, Invalid> {
        let text = |value: &Value, key: &str| match value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().replace('\\', "/")).filter(|text| !text.is_empty())),
            _ => Err(Invalid::new(format!("`{key}` of context `{name}` must be text"))),
        };
        let defaults = &context["defaults"];
        let setting = |key: &str| text(&defaults[key], key);
        let template = |key: &str| text(&defaults["outputs"][key]["path"], &format!("outputs.{key}.path"));
        let patterns = context["paths"].as_array().map_or(std::slice::from_ref(&context["paths"]), Vec::as_slice);
        Ok(Self {
            name: name.to_owned(),
            patterns: patterns.iter().filter_map(Value::as_str).map(Pattern::new).collect(),
            prompts_dir: setting("prompts_dir")?,
            folders: [setting("generate_output_path")?, setting("example_output_path")?, setting("test_output_path")?],
            templates: [template("code")?, template("example")?, template("test")?],
            prompt_template: template("prompt")?,
            has_outputs: defaults["outputs"].as_object().is_some_and(|outputs| !outputs.is_empty()),
        })
    }

    /// The folder that this context names for its prompts: `prompts_dir`, else the fixed start of its prompt template.
    pub fn own_prompts_folder(&self) -> Option<String> {
        let from_template =
            || self.prompt_template.as_deref().and_then(|template| template.split('{').next()).map(path::parent);
        self.prompts_dir
            .as_deref()
            .or_else(from_template)
            .map(|folder| path::segments(folder).collect::<Vec<_>>().join("/"))
    }

    /// The length of the longest prefix of `basename` that this context claims, and the rest.
    fn strip_prefix<'a>(&self, basename: &'a str) -> Option<(usize, &'a str)> {
        let strip = |prefix: &str| match path::below(basename, prefix) {
            _ if prefix.is_empty() => None,
            None if basename == prefix => Some(path::name(basename)),
            rest => rest,
        };
        let by_folder = self.prompts_dir.as_deref().and_then(|folder| {
            let segments: Vec<_> = path::segments(folder).collect();
            let prefix =
                segments[segments.iter().position(|segment| *segment == "prompts").map_or(0, |at| at + 1)..].join("/");
            Some((prefix.len(), strip(&prefix)?))
        });
        let by_pattern = self.patterns.iter().filter_map(|pattern| {
            Some((pattern.base.len(), strip(&pattern.base).or_else(|| pattern.matches(basename).then_some(basename))?))
        });
        by_pattern.chain(by_folder).max_by_key(|found| found.0)
    }
}
