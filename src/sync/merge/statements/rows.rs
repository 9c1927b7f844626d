//! The text of a span of statements: the user's, the model's, a blend of both, or a conflict.

use super::{Item, Merge, Side, Written, conflict, end_line};
use crate::source::{Role, Statement};
use crate::sync::merge::blend::blend;
use crate::sync::merge::sheet::Sheet;

impl Merge<'_> {
    /// Whether the user has comments beside or inside a row, and the model has none there.
    pub(super) fn would_lose_comments(&self, span: &[Item]) -> bool {
        let Some(first) = span.iter().find_map(|item| item.user) else { return false };
        let above = &self.user.content[self.user.lead(self.user_part, first)];
        let has_own = |users: &Statement| users.comments.lines().any(|comment| !above.contains(comment));
        span.iter().any(|item| self.versions(item).0.is_some_and(has_own))
            && span.iter().all(|item| self.versions(item).1.is_none_or(|models| models.comments.is_empty()))
    }

    /// The user's row with the model's changes, word by word. `None` if both changed the same words.
    pub(super) fn blended(&self, span: &[Item]) -> Option<String> {
        let (user, model) = (self.user.code, self.model.code);
        let mut base = Vec::new();
        for item in span {
            let (users, models) = self.versions(item);
            let unchanged = match item.side {
                Side::Both => Some(self.choices.statements.bases.get(&users?.bytes.start)?.as_str()),
                Side::User => models.map(|models| model.text_of(models)),
                _ => users.map(|users| user.text_of(users)),
            };
            base.extend(user.lexemes(unchanged.unwrap_or_default()));
        }
        let users: Vec<usize> = span.iter().filter_map(|item| item.user).collect();
        let models: Vec<usize> = span.iter().filter_map(|item| item.model).collect();
        let (first, last) = (*users.first()?, *users.last()?);
        let own = self.users(first).bytes.start..self.users(last).bytes.end;
        let theirs = self.models(*models.first()?).bytes.start..self.models(*models.last()?).bytes.end;
        let statements =
            blend(&base, &user.lexemes(&user.content()[own.clone()]), &model.lexemes(&model.content()[theirs]))?;

        let lead = self.user.lead(self.user_part, first);
        let row_end = users.iter().filter_map(|at| self.user.row(self.user_part, *at)).next_back()?.end;
        let deeper = span.iter().find(|item| item.user.is_some())?.depth as i32 - self.users(first).depth as i32;
        let placed = self.user.written_for(lead.end..row_end, self.user, deeper);
        let mut text = self.user.written_for(lead, self.user, deeper);
        text.push_str(&placed[..placed.len() - placed.trim_start().len()]);
        text.push_str(&statements.lines().collect::<Vec<_>>().join(self.user.line_ending));
        text.push_str(&user.content()[user.content()[..own.end].trim_end_matches([';', ',']).len()..row_end]);
        end_line(&mut text, self.user.line_ending);
        Some(text + &self.docstring_after(span.last()?))
    }

    pub(super) fn write_clash(&self, span: &[Item], written: &mut Written) {
        if !span.is_empty() {
            written.text.push_str(&conflict(
                &self.text_of(span, false),
                &self.text_of(span, true),
                self.user.line_ending,
            ));
            written.has_clash = true;
        }
    }

    pub(super) fn text_of(&self, span: &[Item], from_model: bool) -> String {
        let mut text = String::new();
        for item in span {
            let moved = item.moved_from.filter(|_| from_model).map(|user| Item { user: Some(user), ..*item });
            let (item, from_model) = moved.as_ref().map_or((item, from_model), |moved| (moved, false));
            let (sheet, part, at) = if from_model {
                (self.model, self.model_part, item.model)
            } else {
                (self.user, self.user_part, item.user)
            };
            let Some((at, row)) = at.and_then(|at| Some((at, sheet.row(part, at)?))) else { continue };
            let deeper =
                |sheet: &Sheet<'_>, part: usize, at: usize| item.depth as i32 - sheet.statement(part, at).depth as i32;
            let lead = sheet.lead(part, at);
            // The user's comments stay with a statement that the model alters without a comment of its own.
            let users_lead = item
                .user
                .map(|user| (user, self.user.lead(self.user_part, user)))
                .filter(|_| from_model && self.models(at).comments.is_empty());
            match users_lead {
                Some((user, lead)) => {
                    text.push_str(&self.user.written_for(lead, self.user, deeper(self.user, self.user_part, user)))
                }
                None => text.push_str(&sheet.written_for(lead.clone(), self.user, deeper(sheet, part, at))),
            }
            text.push_str(&sheet.written_for(lead.end..row.end, self.user, deeper(sheet, part, at)));
            end_line(&mut text, self.user.line_ending);
            text.push_str(&self.docstring_after(item));
        }
        text
    }

    /// The model's docstring if it says something else than the user's, else the user's.
    fn docstring_after(&self, item: &Item) -> String {
        let follows = |sheet: &Sheet<'_>, part: usize, at: Option<usize>| {
            let statements = &sheet.outline.parts[part].statements;
            let first = at? + 1;
            let count = statements[first..].iter().take_while(|statement| statement.role == Role::Docstring).count();
            let words: Vec<&str> = statements[first..first + count]
                .iter()
                .flat_map(|statement| statement.tokens())
                .map(str::trim)
                .filter(|word| word.len() > 1)
                .collect();
            let rows = sheet.row(part, first).filter(|_| count > 0)?.start..sheet.row(part, first + count - 1)?.end;
            let deeper = item.depth as i32 - statements[first - 1].depth as i32;
            Some((words.concat(), sheet.written_for(rows, self.user, deeper)))
        };
        match (follows(self.user, self.user_part, item.user), follows(self.model, self.model_part, item.model)) {
            (Some((old, _)), Some((new, text))) if old != new && !self.is_contested => text,
            (Some((_, text)), _) | (None, Some((_, text))) => text,
            (None, None) => String::new(),
        }
    }
}
