use super::Exit;
use crate::engine::{self, Comparison, Detail, Head, Question, Scope, baseline};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::report::text::setup as words;
use crate::{files, report, terminal};

/// Takes the findings of HEAD. What is not committed stays new, and the file fits whatever is committed with it.
pub fn run(repo: &mut Repo) -> Result<Exit> {
    let head = repo.head()?.ok_or_else(|| Error::new("there is no commit to adopt yet").help("commit first"))?;
    let comparison = Comparison::new(repo, Head::Range { base: Some(head), head, is_branch: false })?;
    let found = engine::answer(&comparison, Question { scope: Scope::All, detail: Detail::Findings, model: None })?;
    if let Some(shortfall) = found.shortfall() {
        return Err(report::warnings::shortfall(shortfall));
    }
    let Some(content) = baseline::extended(&comparison, &found.units)? else {
        terminal::say(words::NOTHING_TO_ADOPT);
        return Ok(Exit::Passed);
    };
    files::write(&files::inside(&repo.root, baseline::FILE)?, content.as_bytes())?;
    let is_ignored = !repo.ignored([baseline::FILE])?.is_empty();
    words::adopted(&report::plan(&found), is_ignored).iter().for_each(terminal::say);
    Ok(Exit::Passed)
}
