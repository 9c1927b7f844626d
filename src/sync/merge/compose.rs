//! Puts the result together from the user's parts and the model's, in the model's order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{Choice, Choices, Remarks};
use super::moves::Moves;
use super::sheet::{Sheet, blank_lines};
use super::statements::{Merge, Written, conflict, end_line};
use crate::source::diff::{self, Replacement};
use crate::source::{Hunk, Kind, MODULE, Part, Role};

pub struct Composer<'a> {
    pub user: &'a Sheet<'a>,
    pub model: &'a Sheet<'a>,
    pub choices: &'a Choices,
    pub moves: &'a Moves,
    /// The names that the user's file defined and the result needs, and those that the model added and it does not.
    pub needed: &'a FxHashSet<String>,
    pub unneeded: &'a FxHashSet<String>,
    /// The top-level symbols whose lines could not be interleaved, so that each part comes whole from one side.
    pub unmixable: &'a FxHashSet<String>,
    /// A module-level statement of the model's is never a new version of one of the user's.
    pub only_adds: bool,
}

#[derive(Default)]
pub struct Composed {
    pub text: String,
    /// What each symbol's statements should be when the text is parsed.
    pub forms: FxHashMap<String, Vec<(u64, u32)>>,
    pub clashes: Vec<String>,
}

/// A part of the result: its index in the user's file, in the answer, or in both.
type Slot = (Option<usize>, Option<usize>);

pub fn top_level(symbol: &str) -> &str {
    symbol.split('.').next().unwrap_or(symbol)
}

pub fn forms_of(part: &Part) -> impl Iterator<Item = (u64, u32)> {
    part.code().filter(|statement| statement.role != Role::Closer).map(|statement| (statement.form, statement.depth))
}

fn depth_of(part: &Part) -> u32 {
    part.statements.first().map_or(0, |first| first.depth)
}

fn is_closer(part: &Part) -> bool {
    part.statements.first().is_some_and(|first| first.role == Role::Closer)
}

/// Whether it must stand at the top of its file, as a docstring, a directive or `package` does.
fn must_lead(part: &Part) -> bool {
    let first_token = part.statements.first().and_then(|first| first.tokens().next());
    part.symbol == "import __future__" || part.symbol == MODULE && matches!(first_token, Some("\"" | "#" | "package"))
}

impl<'a> Composer<'a> {
    pub(super) fn users(&self) -> &'a [Part] {
        &self.user.outline.parts
    }

    pub(super) fn models(&self) -> &'a [Part] {
        &self.model.outline.parts
    }

    pub(super) fn choice(&self, symbol: &str) -> Option<Choice> {
        self.choices.by_symbol.get(symbol).copied()
    }

    pub fn compose(&self) -> Composed {
        let head = if self.user.content.trim().is_empty() { self.model } else { self.user };
        let mut composed = Composed { text: head.written_for(0..head.head.len(), self.user, 0), ..Composed::default() };
        let mut previous: Option<Slot> = None;
        for slot in self.slots() {
            let Written { text, forms, has_clash } = self.write(slot);
            let Some(part) = slot.1.map(|at| &self.models()[at]).or(slot.0.map(|at| &self.users()[at])) else {
                continue;
            };
            if part.kind != Kind::Import {
                composed.forms.entry(part.symbol.clone()).or_default().extend(forms);
            }
            composed.clashes.extend(has_clash.then(|| part.symbol.clone()));
            if text.is_empty() {
                continue;
            }
            end_line(&mut composed.text, self.user.line_ending);
            let follows_as_before =
                slot.0.is_some_and(|at| previous.map_or(at == 0, |previous| previous.0 == at.checked_sub(1) && at > 0));
            let own_gap = blank_lines(&text);
            let has_another_depth = slot.0.is_some_and(|at| depth_of(&self.users()[at]) != depth_of(part));
            let gap = match previous {
                _ if follows_as_before && !has_another_depth => {
                    own_gap.max(slot.0.map_or(0, |at| blank_lines(&self.user.text_of(at))))
                }
                None => 0,
                Some(_) if own_gap > 0 && !has_another_depth => own_gap,
                Some(_) => {
                    let models_gap = slot.1.filter(|at| *at > 0).map(|at| blank_lines(&self.model.text_of(at)));
                    models_gap.unwrap_or(usize::from(part.kind != Kind::Import))
                }
            };
            composed.text.push_str(&self.user.line_ending.repeat(gap.saturating_sub(own_gap)));
            composed.text.extend(text.split_inclusive('\n').skip(own_gap.saturating_sub(gap)));
            previous = Some(slot);
        }
        if !self.user.tail.is_empty() {
            end_line(&mut composed.text, self.user.line_ending);
        }
        composed.text.push_str(self.user.tail);
        composed
    }

    /// For each part of the answer, the user's part that it is a version of.
    fn twins(&self) -> Vec<Option<usize>> {
        let mut by_symbol: FxHashMap<&str, [Vec<usize>; 2]> = FxHashMap::default();
        for (at, part) in self.users().iter().enumerate() {
            by_symbol.entry(self.choices.renamed.get(&part.symbol).unwrap_or(&part.symbol)).or_default()[0].push(at);
        }
        let is_banned =
            |part: &Part| part.code().all(|statement| self.choices.statements.banned.contains(&statement.bytes.start));
        let is_an_addition = |part: &Part| self.choices.statements.beside.contains(&part.statements[0].bytes.start);
        let is_candidate = |(_, part): &(usize, &Part)| {
            part.kind != Kind::Rest || part.code().nth(1).is_none() || !is_banned(part) && !is_an_addition(part)
        };
        for (at, part) in self.models().iter().enumerate().filter(is_candidate) {
            by_symbol.entry(&part.symbol).or_default()[1].push(at);
        }
        let mut twins = vec![None; self.models().len()];
        for [users, models] in by_symbol.into_values() {
            let key = |part: &Part| (part.form(), part.statements[0].role == Role::Docstring);
            let replacements = diff::replacements(
                users.iter().map(|at| key(&self.users()[*at])),
                models.iter().map(|at| key(&self.models()[*at])),
            );
            for (user, model) in diff::positions(&replacements, users.len()).into_iter().enumerate() {
                model.into_iter().for_each(|model| twins[models[model]] = Some(users[user]));
            }
            for Replacement { old, new } in replacements {
                let (old, new) = (&users[old], &models[new]);
                let is_rest =
                    old.first().is_some_and(|at| self.users()[*at].kind == Kind::Rest && !self.user.outline.is_lines());
                if let ([user], [model], false) = (old, new, is_rest) {
                    twins[*model] = Some(*user);
                } else if !self.only_adds {
                    let old_firsts: Vec<_> = old.iter().map(|at| &self.users()[*at].statements[0]).collect();
                    let new_firsts: Vec<_> = new.iter().map(|at| &self.models()[*at].statements[0]).collect();
                    for (user, model) in Hunk::align(&old_firsts, &new_firsts) {
                        model.into_iter().for_each(|model| twins[new[model]] = user.map(|user| old[user]));
                    }
                }
            }
        }
        twins
    }

    /// Whether a part that only the user has stays.
    fn stays(&self, part: &Part) -> bool {
        match part.kind {
            Kind::Import => part.imports.iter().any(|import| self.is_wanted(import)),
            _ if part.code().next().is_none() => true,
            _ => {
                self.choice(&part.symbol).is_none_or(|choice| choice == Choice::Users)
                    || part.code().any(|statement| self.choices.statements.protected.contains(&statement.bytes.start))
                    || part.kind != Kind::Rest && part.names().iter().any(|name| self.needed.contains(*name))
            }
        }
    }

    /// Whether a part that only the model has is added.
    fn is_added(&self, part: &Part) -> bool {
        let choice = self.choice(&part.symbol);
        let Some(first) = part.code().next() else {
            // A docstring comes with a new class or file, or when it is asked for.
            let is_in_new_class = part.kind == Kind::Class && choice.is_some();
            return is_in_new_class
                || self.user.content.trim().is_empty()
                || self.choices.redocumented.contains_key(&part.symbol);
        };
        if part.kind == Kind::Import {
            return part.imports.iter().any(|import| self.is_new(import));
        }
        // The user's symbol may stay beside the model's renamed copy of it.
        let is_taken = choice.map_or_else(
            || self.user.outline.parts_of(&part.symbol).next().is_none(),
            |choice| choice != Choice::Users,
        );
        is_taken
            && !self.unneeded.contains(&part.symbol)
            && !self.choices.statements.banned.contains(&first.bytes.start)
    }

    fn slots(&self) -> Vec<Slot> {
        let (users, models, twins) = (self.users(), self.models(), self.twins());
        let mut in_answer = vec![None; users.len()];
        for (model, user) in twins.iter().enumerate() {
            user.iter().for_each(|user| in_answer[*user] = Some(model));
        }
        let mut stays: Vec<bool> =
            users.iter().enumerate().map(|(at, part)| in_answer[at].is_none() && self.stays(part)).collect();
        // A member that stays needs the lines that open and close its class, and a docstring goes with its class.
        let mut holders: Vec<usize> = Vec::new();
        let holder_of: Vec<Option<usize>> = (0..users.len())
            .map(|at| {
                let depth = depth_of(&users[at]) + u32::from(is_closer(&users[at]));
                while holders.pop_if(|above| depth_of(&users[*above]) >= depth).is_some() {}
                let holder = holders.last().copied();
                holders.push(at);
                holder
            })
            .collect();
        for at in (0..users.len()).rev() {
            if let Some(holder) = holder_of[at].filter(|holder| {
                stays[at] && users[at].code().next().is_some() && !is_closer(&users[at]) && in_answer[*holder].is_none()
            }) {
                stays[holder] = true;
            }
        }
        for at in (0..users.len())
            .filter(|at| in_answer[*at].is_none() && (is_closer(&users[*at]) || users[*at].code().next().is_none()))
        {
            stays[at] = holder_of[at]
                .is_none_or(|holder| stays[holder] || in_answer[holder].is_some() && !is_closer(&users[at]));
        }

        // Each goes after the part that it followed, and after the end of any class that it was not in.
        let mut before: Vec<Vec<usize>> = vec![Vec::new(); models.len() + 1];
        let mut position = 0;
        for (at, part) in users.iter().enumerate() {
            if let Some(model) = in_answer[at] {
                position = model + 1;
            } else if stays[at] {
                let is_inside = |next: &Part| {
                    depth_of(next) > depth_of(part) || depth_of(next) == depth_of(part) && is_closer(next)
                };
                let is_in_kept_class = holder_of[at].is_some_and(|holder| stays[holder]);
                // Code that stays may need an import that the model has added, and constants go before functions.
                let goes_first = |next: usize| {
                    let is_needed_first = models[next].kind == Kind::Import && part.kind != Kind::Import
                        || models[next].kind == Kind::Constant && part.kind == Kind::Function
                        || must_lead(&models[next]);
                    is_needed_first && twins[next].is_none() && part.code().next().is_some() && !must_lead(part)
                };
                while !is_in_kept_class
                    && position < models.len()
                    && (is_inside(&models[position]) || goes_first(position))
                {
                    position += 1;
                }
                before[position].push(at);
            }
        }
        let mut slots = Vec::new();
        for (at, kept) in before.into_iter().enumerate() {
            slots.extend(kept.into_iter().map(|user| (Some(user), None)));
            if models.get(at).is_some_and(|part| twins[at].is_some() || self.is_added(part)) {
                slots.push((twins[at], Some(at)));
            }
        }
        slots
    }

    fn whole(&self, sheet: &Sheet<'_>, part: usize) -> Written {
        let text = sheet.rows_of(part).map(|row| sheet.written_for(row, self.user, 0)).collect();
        Written { text, forms: forms_of(&sheet.outline.parts[part]).collect(), has_clash: false }
    }

    fn merge_of(&self, user_part: usize, model_part: usize) -> Merge<'a> {
        let Self { user, model, choices, moves, .. } = *self;
        Merge { user, model, user_part, model_part, choices, moves, is_contested: false }
    }

    fn new_part(&self, at: usize) -> Written {
        let part = &self.models()[at];
        let is_not_all_the_models = part.code().any(|statement| {
            let start = statement.bytes.start;
            self.moves.contains_key(&start) || self.choices.statements.banned.contains(&start)
        });
        match is_not_all_the_models && !self.unmixable.contains(top_level(&part.symbol)) {
            true => self.merge_of(0, at).write_new(),
            false => self.whole(self.model, at),
        }
    }

    fn write(&self, slot: Slot) -> Written {
        let (user_part, model_part) = match slot {
            (Some(user), model) if self.users()[user].kind == Kind::Import => return self.imports(Some(user), model),
            (None, Some(model)) if self.models()[model].kind == Kind::Import => return self.imports(None, Some(model)),
            (Some(user), Some(model)) => (user, model),
            (Some(user), None) => return self.whole(self.user, user),
            (None, Some(model)) => return self.new_part(model),
            (None, None) => return Written::default(),
        };
        let (users, models) = (&self.users()[user_part], &self.models()[model_part]);
        let choice = self.choice(&users.symbol).filter(|_| users.form() != models.form());
        let remarks = self.choices.redocumented.get(&users.symbol).copied();
        let replaces_remarks = remarks == Some(Remarks::Removed) || remarks.is_some() && users.code().next().is_none();
        let is_unmixable = self.unmixable.contains(top_level(&models.symbol));
        let is_contested =
            users.code().any(|statement| self.choices.statements.protected.contains(&statement.bytes.start))
                || models.code().any(|statement| self.choices.statements.banned.contains(&statement.bytes.start));
        let is_needed = match choice {
            None if replaces_remarks || is_unmixable && models.kind == Kind::Class => {
                return self.whole(self.model, model_part);
            }
            None if remarks.is_some() => false,
            None | Some(Choice::Users) => return self.whole(self.user, user_part),
            Some(_) if !is_contested && (is_unmixable || replaces_remarks) => {
                return self.whole(self.model, model_part);
            }
            Some(choice) => choice != Choice::ByStatement { is_needed: false },
        };
        let merged = Merge { is_contested, ..self.merge_of(user_part, model_part) }.write();
        let has_markers = merged.text.lines().any(|line| line == super::statements::MARKERS[0]);
        match merged.has_clash || is_unmixable {
            false => merged,
            true if !is_needed => self.whole(self.user, user_part),
            true if has_markers => merged,
            true => {
                let [yours, generated] = [self.whole(self.user, user_part), self.whole(self.model, model_part)];
                Written {
                    text: conflict(&yours.text, &generated.text, self.user.line_ending),
                    forms: Vec::new(),
                    has_clash: true,
                }
            }
        }
    }
}
