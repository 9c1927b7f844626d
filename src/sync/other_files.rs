//! The operations that change a unit's prompt, example and tests.

use std::rc::Rc;
use std::sync::Arc;

use super::agenda::Step;
use super::keep_prompt;
use super::merge::{self, styled_like};
use super::pdd::{Outcome, Slot};
use super::progress::Progress;
use super::steps::Stepped;
use super::unit_sync::UnitSync;
use crate::engine::Versions;
use crate::error::{Error, Result};
use crate::judge::{self, Ask};
use crate::ledger::{Fate, HandEdit};
use crate::source::{Change, Code, Kind, MODULE, Text, diff};
use crate::text::shell_path;
use crate::verdict::plan::Operation;
use crate::{path, text};

fn read_the_same(left: &str, right: &str) -> bool {
    Text::new(left.into()).same_as(&Text::new(right.into()))
}

impl UnitSync<'_> {
    pub fn set_aside(&mut self, file: &str, content: &str) -> Result<()> {
        self.tell(Progress::SetAside { file, place: self.journal.show(file, content.as_bytes())? });
        Ok(())
    }

    fn replace_unless_edited(&mut self, file: &str, content: &str) -> Result<bool> {
        if self.journal.observe(&self.repo.root, file)? {
            return self.set_aside(file, content).map(|()| false);
        }
        self.stage_whole(file, content).map(|()| true)
    }

    /// auto-deps may add to a prompt. A version that lacks any of the user's lines is not used.
    pub fn add_dependencies(&mut self) -> Result<bool> {
        let (file, own) = (&self.unit.prompt, self.known(&self.unit.prompt)?);
        match self.call(Operation::AutoDeps, Vec::new(), None)?.output(Slot::Prompt) {
            Some(prompt) if !keep_prompt::only_adds(&own, prompt) => self.set_aside(file, prompt).map(|()| false),
            Some(prompt) if !read_the_same(&own, prompt) => self.replace_unless_edited(file, prompt),
            _ => Ok(false),
        }
    }

    pub fn write_example(&mut self) -> Result<bool> {
        let outcome = self.call(Operation::Example, Vec::new(), None)?;
        let example = self.required(&outcome, Slot::Example, Operation::Example)?;
        self.journal.example_is_generated = self.replace_unless_edited(&self.unit.example.path, example)?;
        Ok(true)
    }

    /// Writes the first tests, or adds to those that there are.
    pub fn write_tests(&mut self) -> Result<bool> {
        let has_tests = !self.tests().is_empty();
        let outcome = self.call(Operation::Test, Vec::new(), None)?;
        if has_tests && outcome.output(Slot::Test).is_none() {
            self.tell(Progress::NoTestsAdded);
            return Ok(false);
        }
        self.journal.observe(&self.repo.root, &self.unit.test.path)?;
        self.take_tests(self.required(&outcome, Slot::Test, Operation::Test)?)
    }

    /// The user's own tests stay as they are, and those that only `produced` has are added.
    fn take_tests(&mut self, produced: &str) -> Result<bool> {
        let file = &self.unit.test.path;
        let users = self.journal.before.get(file).cloned().flatten();
        if users.is_none() {
            self.stage_whole(file, produced)?;
        } else {
            self.known(file)?;
            let [own, answer] =
                [self.journal.load(&users)?, produced.into()].map(|content| Code::of(content, path::extension(file)));
            let merged = merge::add_to(&own, &answer);
            if !merged.problems.is_empty() || !own.has_grammar() {
                return self.set_aside(file, produced).map(|()| false);
            }
            let added = merged.code.since(&own).changes.into_iter().filter(is_a_test);
            let mut tests: Vec<String> = added.map(|change| change.symbol).collect();
            let titles = merge::new_titles(&own, &merged.code);
            tests.retain(|symbol| symbol != MODULE || titles.is_empty());
            tests.extend(titles);
            if tests.is_empty() {
                self.tell(Progress::NoTestsAdded);
                return Ok(false);
            }
            self.stage(file, merged.code.content())?;
            self.tell(Progress::TestsAdded { file, tests });
        }
        self.journal.own_test = self.journal.known(file);
        Ok(true)
    }

    pub fn take_repaired_files(&mut self, outcome: &Outcome) -> Result<bool> {
        let (example, test) = (&self.unit.example.path, &self.unit.test.path);
        let mut is_changed = false;
        for (slot, file) in [(Slot::Example, example), (Slot::Test, test)] {
            let Some(content) = outcome.output(slot) else { continue };
            let was_saved = self.journal.observe(&self.repo.root, file)?;
            self.journal.example_is_generated &= !(was_saved && slot == Slot::Example);
            if read_the_same(content, &text::decode(&self.journal.load(&self.journal.known(file))?)) {
                continue;
            }
            match slot {
                Slot::Example if self.journal.example_is_generated => {
                    is_changed |= self.replace_unless_edited(file, content)?
                }
                Slot::Test if self.journal.own_test.is_some() && self.journal.own_test == self.journal.known(file) => {
                    is_changed |= self.take_tests(content)?
                }
                _ => self.set_aside(file, content)?,
            }
        }
        Ok(is_changed)
    }

    /// Writes the open hand edits, and those that had to be put back, into the prompt.
    pub fn update(&mut self) -> Result<Stepped> {
        let (unit, (_, assessment)) = (self.unit, self.assess()?);
        let put_back = self.journal.kept.as_ref().map_or(&[][..], |kept| &kept.put_back);
        let is_due = |edit: &&Arc<HandEdit>| {
            edit.fate == Fate::Open || edit.fate.is_unrecorded() && put_back.contains(&edit.symbol)
        };
        let ledger = assessment.facts.whole.as_ref().unwrap_or(&assessment.facts.head.ledger);
        let edits: Vec<_> = ledger.edits.iter().filter(is_due).cloned().collect();
        if edits.is_empty() && !self.is_disputed {
            return Ok(Ok(false));
        }
        let (own, versions) = (self.known(&unit.prompt)?, Versions::new(self.repo));
        let code = versions.code(assessment.versions[1].1, &unit.code.path)?;
        let mut before_edits: Vec<(&str, Rc<Code>)> = Vec::new();
        for edit in &edits {
            before_edits.push((&edit.symbol, versions.code(edit.versions.0, &unit.code.path)?));
        }
        let earlier = match &before_edits[..] {
            [] => versions.text(assessment.versions[1].0)?.content.clone(),
            _ => merge::rewind(&code, &before_edits.iter().map(|(symbol, old)| (*symbol, &**old)).collect::<Vec<_>>()),
        };
        // pdd refuses an empty file.
        let earlier = if earlier.trim().is_empty() { "(not known)\n".to_owned() } else { earlier };
        let outcome = self.call(Operation::Update, vec![(Slot::Earlier, earlier.into_bytes())], None)?;
        let produced = self.required(&outcome, Slot::Prompt, Operation::Update)?;

        let Some(updated) = keep_prompt::protect(&own, produced, &edits, &code) else {
            return self.hand_over(Operation::Update, &unit.prompt, produced, None).map(Err);
        };
        if read_the_same(&own, &updated) {
            if edits.iter().all(|edit| edit.fate != Fate::Open) {
                return Ok(Ok(false));
            }
            let help = format!(
                "if the prompt need not mention the edit: pdd-hook accept {} --reason \"...\"",
                shell_path(&unit.prompt)
            );
            return Err(Error::new("pdd update left the prompt as it was").help(help));
        }
        let was_saved = self.journal.observe(&self.repo.root, &unit.prompt)?;
        // The lines that `update` left alone keep their bytes, as do those that the user saved meanwhile.
        let now = self.known(&unit.prompt)?;
        let Some(merged) = diff::merge_lines(&own, &now, &styled_like(&updated, &own)) else {
            return self.hand_over(Operation::Update, &unit.prompt, produced, None).map(Err);
        };
        self.stage(&unit.prompt, &merged)?;
        if was_saved {
            self.tell(Progress::KeptSave { file: &unit.prompt });
            self.journal.steps.insert(1, Step::Pdd(Operation::Generate));
        }
        let asks = Ask::between(&own, &updated);
        let is_described = |edit: &&Arc<HandEdit>| {
            edit.kind == Kind::Import || asks.iter().any(|ask| judge::records(ask, &edit.symbol, &edit.work, &code))
        };
        let mut undescribed: Vec<String> =
            edits.iter().filter(|edit| !is_described(edit)).map(|edit| edit.symbol.clone()).collect();
        undescribed.sort();
        undescribed.dedup();
        if !undescribed.is_empty() {
            self.tell(Progress::StayProtected(undescribed));
        }
        Ok(Ok(true))
    }
}

/// A function, or a statement that holds others, as `test("...", () => {...})` does. The rest only sets tests up.
fn is_a_test(change: &Change) -> bool {
    let holds_others = change.kind == Kind::Rest
        && change.added().any(|statement| statement.tokens.contains("=>\0") || statement.mentions("function"));
    change.kind == Kind::Function || holds_others
}
