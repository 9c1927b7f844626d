//! What a generation has to achieve: the requests, the changes to includes, and the declared interface.

use super::unit_sync::UnitSync;
use super::{briefing, merge};
use crate::engine::{Assessment, Comparison, Versions};
use crate::error::Result;
use crate::judge::{self, Ask};
use crate::path;
use crate::source::Code;
use crate::source::interface::{self, Gap};

/// What a generation is for.
pub struct Task {
    /// The prompt that the code was built from, with what changed in its includes spelled out.
    pub earlier_prompt: String,
    pub asks: Vec<Ask>,
    pub has_new_context: bool,
    pub other_prompts: Vec<String>,
    /// The gaps in the interface that were there before and that nothing now asks to close.
    pub tolerated_gaps: Vec<Gap>,
}

impl UnitSync<'_> {
    pub fn task(&self, comparison: &Comparison<'_>, assessment: &Assessment) -> Result<Task> {
        let (versions, head) = (Versions::new(self.repo), &assessment.facts.head);
        let (agreed, prompt) = assessment.versions[0];
        let built_from = super::presumed::prompt_before(self.repo, assessment)?.or(agreed);
        let has_code = assessment.versions[1].1.is_some();
        let mut task = Task {
            earlier_prompt: versions.text(built_from)?.content.clone(),
            asks: if has_code { versions.asks(built_from, prompt)?.to_vec() } else { Vec::new() },
            has_new_context: !head.changed_includes.is_empty(),
            other_prompts: Vec::new(),
            tolerated_gaps: Vec::new(),
        };
        // A sync that is not committed yet has met some of them.
        let fingerprint = comparison.fingerprint(&comparison.head, &self.unit.fingerprints[0])?;
        if let Some(record) = fingerprint.and_then(|fingerprint| fingerprint.pdd_hook?.sync) {
            task.asks.retain(|ask| !record.met(ask.edit.sentences));
        }
        // A request can be older than the sync point of a branch that was merged in.
        for request in &head.ledger.requests {
            if task.asks.iter().all(|ask| ask.edit.sentences != request.ask.edit.sentences) {
                task.asks.push(request.ask.clone());
            }
        }
        // pdd expands includes as they are now, so it could not see what changed in them.
        if let Some(commit) = head.ledger.sync.and_then(|sync| sync.commit.committed()) {
            let then = self.repo.snapshot(self.repo.commit(commit)?.tree);
            for file in &head.changed_includes {
                let (Ok(old), Ok(new)) =
                    (versions.text(then.file(file)?), versions.text(comparison.head.files.file(file)?))
                else {
                    continue;
                };
                let change = format!(
                    "\n% The code was written before this change to the included file {file}:\n{}",
                    new.patch_since(&old)
                );
                task.earlier_prompt.push_str(&briefing::inert(&change));
                if matches!(path::extension(file), "md" | "txt" | "prompt" | "rst") {
                    // A shared document is no order to strip this file's comments.
                    let strips_comments = |ask: &Ask| judge::takes_away(ask) && ask.is_about_comments(&self.code(""));
                    task.asks.extend(
                        Ask::between(&old.content, &new.content).into_iter().filter(|ask| !strips_comments(ask)),
                    );
                }
            }
        }
        for other in &self.unit.shares_code_with {
            task.other_prompts.push(versions.text(comparison.head.files.file(other)?)?.content.clone());
        }
        let has_other_work = task.has_new_context || !head.ledger.requests.is_empty();
        let declared = interface::declared(&versions.text(prompt)?.content);
        let declared_before = interface::declared(&task.earlier_prompt);
        for gap in interface::gaps(&declared, &*versions.code(assessment.versions[1].1, &self.unit.code.path)?) {
            let open = head.gaps.iter().find(|open| open.gap == gap);
            // A first declaration is often written from memory, and callers use the name that the code has.
            let is_misnamed = gap.may_be_misnamed && declared_before.iter().all(|earlier| earlier.name != gap.symbol);
            if has_code && (open.is_none_or(|open| open.is_old && has_other_work) || is_misnamed) {
                task.tolerated_gaps.push(gap);
            }
        }
        Ok(task)
    }

    /// What the prompt asks for by name, and the user's resolution of an answer lacks.
    pub fn gaps_in(&self, resolved: &Code, generated: &Code) -> Result<Vec<Gap>> {
        let (comparison, assessment) = self.assess()?;
        let (tolerated, prompt) = (self.task(&comparison, &assessment)?.tolerated_gaps, self.known(&self.unit.prompt)?);
        let mut gaps = merge::missing_functions(resolved, &Vec::from_iter(&Ask::between("", &prompt)));
        gaps.retain(|gap| gap.parameter.is_none() && judge::has_name(generated.content(), &gap.symbol));
        gaps.extend(
            interface::gaps(&interface::declared(&prompt), resolved).into_iter().filter(|gap| !tolerated.contains(gap)),
        );
        Ok(gaps)
    }
}
