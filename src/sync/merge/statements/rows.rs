//! The text of a span of statements: the user's, the model's, a blend of both, or a conflict.

use super::{Item, Merge, Side, Written, conflict, end_line, is_left_out};
use crate::source::{Role, Statement};
use crate::sync::merge::blend::blend;
use crate::sync::merge::moves::Origin;
use crate::sync::merge::sheet::{Sheet, blank_lines};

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

        // The brackets that let it span lines may be what the model left out.
        if user.has_bare_line_break(&statements) {
            return None;
        }

        let lead = self.user.lead(self.user_part, first);
        let row_end = users.iter().filter_map(|at| self.user.row(self.user_part, *at)).next_back()?.end;
        let shift = self.shift(span.iter().find(|item| item.user.is_some())?, self.user, self.user_part, first);
        let placed = self.user.written_for(lead.end..row_end, self.user, shift);
        let is_elsewhere = self.models(models[0]).comments.is_empty() && self.has_comments_of(first);
        let mut text = if is_elsewhere { String::new() } else { self.user.written_for(lead, self.user, shift) };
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

    /// Where an item ends in the text that was written for it, unless it ends in a comma.
    pub(super) fn end_without_comma(&self, item: &Item, from_model: bool, text: &str) -> Option<usize> {
        let (sheet, part, at) =
            self.source_of(&Item { side: if from_model { Side::Model } else { Side::User }, ..*item })?;
        let entry = Some(sheet.statement(part, at)).filter(|statement| !statement.is_a_decorator())?;
        let last_line = sheet.code.text_of(entry).lines().next_back()?.trim();
        let start = text.rfind(last_line).filter(|_| !last_line.ends_with(','))?;
        Some(start + last_line.len())
    }

    /// Whether an item is an entry of a literal, and follows another at this depth.
    pub(super) fn needs_a_comma_before(&self, item: &Item, last_depth: u32) -> bool {
        let Some((sheet, part, at)) = self.source_of(item).filter(|_| !is_left_out(item)) else { return false };
        let (statements, own) = (&sheet.outline.parts[part].statements, sheet.statement(part, at));
        let has_comma = |entry: &Statement| entry.depth == own.depth && sheet.code.text_of(entry).ends_with(',');
        let is_an_entry = own.role == Role::Code && statements[at.saturating_sub(1)..=at].iter().any(has_comma);
        is_an_entry && item.depth == last_depth && item.depth > 0 && (item.user.is_none() || item.model.is_none())
    }

    /// Whether the model has a statement's comments, if in another place.
    fn has_comments_of(&self, user: usize) -> bool {
        let Some(first) = self.users(user).comments.lines().next() else { return false };
        let is_there = |sheet: &Sheet<'_>, part: usize| {
            sheet.outline.parts[part].statements.iter().filter(|statement| statement.comments.contains(first)).count()
        };
        is_there(self.model, self.model_part) >= is_there(self.user, self.user_part)
    }

    /// Where the model's statement comes from, if it only moved.
    pub(super) fn origin_of(&self, item: &Item) -> Option<&Origin> {
        self.moves.get(&self.models(item.model?).bytes.start)
    }

    fn moved_text(&self, item: &Item, origin: &Origin) -> String {
        let (Some(&first), Some(model)) = (origin.statements.first(), item.model) else { return String::new() };
        let there = Merge { user_part: origin.part, ..*self };
        let shift = self.shift(item, self.user, origin.part, first);
        let in_its_new_place = |at: &usize| Item {
            user: Some(*at),
            model: item.model.filter(|_| *at == first),
            column: self.user.block_column(origin.part, *at, self.user) + shift,
            inner_column: self.user.inner_column(origin.part, *at, self.user) + shift,
            ..*item
        };
        let text = there.text_of(&Vec::from_iter(origin.statements.iter().map(in_its_new_place)), false);
        if origin.follows_another {
            return text;
        }
        // The blank lines above it belong to the place, and its comments to the statement.
        let gap = blank_lines(&self.model.content[self.model.lead(self.model_part, model)]);
        let lines = text.split_inclusive('\n').skip(blank_lines(&text));
        self.user.line_ending.repeat(gap) + &lines.collect::<String>()
    }

    pub(super) fn text_of(&self, span: &[Item], from_model: bool) -> String {
        let mut text = String::new();
        for item in span {
            if let Some(origin) = self.origin_of(item).filter(|_| from_model) {
                text.push_str(&self.moved_text(item, origin));
                continue;
            }
            let (sheet, part, at) = if from_model {
                (self.model, self.model_part, item.model)
            } else {
                (self.user, self.user_part, item.user)
            };
            let Some((at, row)) = at.and_then(|at| Some((at, sheet.row(part, at)?))) else { continue };
            let lead = sheet.lead(part, at);
            // The user's comments stay with a statement that the model alters without a comment of its own.
            let users_lead = item
                .user
                .map(|user| (user, self.user.lead(self.user_part, user)))
                .filter(|(user, _)| from_model && self.models(at).comments.is_empty() && !self.has_comments_of(*user));
            match users_lead {
                Some((user, lead)) => text.push_str(&self.user.written_for(
                    lead,
                    self.user,
                    self.shift(item, self.user, self.user_part, user),
                )),
                None => text.push_str(&sheet.written_for(lead.clone(), self.user, self.shift(item, sheet, part, at))),
            }
            text.push_str(&sheet.written_for(lead.end..row.end, self.user, self.shift(item, sheet, part, at)));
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
            let is_inside = statements[first].depth > statements[first - 1].depth;
            let column = if is_inside { item.inner_column } else { item.column };
            let shift = match statements[first].depth < statements[first - 1].depth {
                true => self.shift(item, sheet, part, first - 1),
                false => column - sheet.block_column(part, first, self.user),
            };
            Some((words.concat(), sheet.written_for(rows, self.user, shift)))
        };
        match (follows(self.user, self.user_part, item.user), follows(self.model, self.model_part, item.model)) {
            (Some((old, _)), Some((new, text))) if old != new && !self.is_contested => text,
            (Some((_, text)), _) | (None, Some((_, text))) => text,
            (None, None) => String::new(),
        }
    }
}
