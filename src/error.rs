//! The one error type: a cause, what to do about it, and where in a file it lies.

use miette::{Diagnostic, NamedSource, SourceSpan};

use crate::text::printable;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Other,
    /// Content that exists but cannot be had: not downloaded, too large or unreadable.
    Unavailable,
    /// Another sync holds the unit's lock.
    Locked,
}

#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub cause: Cause,
    #[help]
    pub help: Option<String>,
    #[source_code]
    file: Option<std::sync::Arc<NamedSource<String>>>,
    #[label("here")]
    span: Option<SourceSpan>,
}

impl Error {
    pub fn new(message: impl AsRef<str>) -> Self {
        let message = printable(message.as_ref());
        Self { message, cause: Cause::Other, help: None, file: None, span: None }
    }

    pub fn because(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    pub fn help(self, help: impl AsRef<str>) -> Self {
        Self { help: Some(printable(help.as_ref())), ..self }
    }

    /// Puts the name of the file or task in front of the message.
    pub fn about(self, subject: &str) -> Self {
        Self { message: format!("{}: {}", printable(subject), self.message), ..self }
    }

    /// Points at a line of `text`, counted from 1.
    pub fn at_line(self, path: &str, text: &str, line: usize) -> Self {
        const SHOWN_WIDTH: usize = 160;
        let mut shown = String::new();
        let mut span = None;
        for (index, content) in text.lines().take(line + 1).enumerate() {
            let content = printable(&content.chars().take(SHOWN_WIDTH).collect::<String>());
            if index < line {
                span = Some((shown.len(), content.len()).into());
            }
            shown.push_str(&content);
            shown.push('\n');
        }
        Self { file: Some(NamedSource::new(printable(path), shown).into()), span, ..self }
    }

    /// Flattens a library's chain of causes into one line.
    pub fn from_chain(error: &dyn std::error::Error) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |error| error.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(message)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::from_chain(&error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::from_chain(&error)
    }
}
