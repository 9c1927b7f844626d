//! Standard output and standard error. Colour shows only on a terminal, and a closed pipe is no error.

use std::io::{ErrorKind, Write};

use miette::{GraphicalReportHandler, GraphicalTheme};

use crate::error::{Error, Result};
use crate::text::printable;

/// Writes a rendered view, in which users' text is already safe.
pub fn print(view: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(view.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::from(error).about("cannot write the output")),
        _ => Ok(()),
    }
}

/// One line on standard error.
pub fn say(line: impl AsRef<str>) {
    say_rendered(&format!("{}\n", printable(line.as_ref())));
}

pub fn say_rendered(view: &str) {
    let _ = anstream::stderr().write_all(view.as_bytes());
}

pub fn warn(message: &str) {
    say(format!("pdd-hook: warning: {message}"));
}

pub fn report(error: &Error) {
    let mut view = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_wrap_lines(false);
    if handler.render_report(&mut view, error).is_err() {
        view = format!("{error}\n");
    }
    say_rendered(&view);
}
