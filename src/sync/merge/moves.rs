//! Finds the statements that the model only moved, also into another symbol, so that they keep the user's bytes and comments.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sheet::Sheet;
use crate::source::{Change, Role, Statement};

/// A shorter statement, such as `return None`, has moved only if a neighbour came with it.
const TELLING_TOKENS: usize = 6;
/// How many statements of one form are tried as the start of a move.
const STARTS_TRIED: usize = 16;

/// The user's statements that stand for a row of the answer. None, if those for the row before include them.
#[derive(Default)]
pub struct Origin {
    pub part: usize,
    pub statements: Vec<usize>,
    /// The row before it came from the same place.
    pub follows_another: bool,
}

/// By where the first statement of the row starts in the answer.
pub type Moves = FxHashMap<usize, Origin>;

/// A statement that is no docstring, with its place in its file.
struct Placed<'a> {
    statement: &'a Statement,
    part: usize,
    at: usize,
    starts_a_row: bool,
    is_changed: bool,
}

fn placed<'a>(sheet: &Sheet<'a>, changed: &FxHashSet<usize>) -> Vec<Placed<'a>> {
    let mut all = Vec::new();
    for (part, definition) in sheet.outline.parts.iter().enumerate() {
        for (at, statement) in definition.statements.iter().enumerate() {
            let starts_a_row = sheet.row(part, at).is_some();
            let is_changed = changed.contains(&statement.bytes.start) && definition.imports.is_empty();
            if statement.role != Role::Docstring {
                all.push(Placed { statement, part, at, starts_a_row, is_changed });
            }
        }
    }
    all
}

/// How many statements leave the start of `users` and arrive at the start of `models`, within one part of each.
fn run_length(users: &[Placed<'_>], models: &[Placed<'_>]) -> usize {
    let has_moved = |(user, model): &(&Placed<'_>, &Placed<'_>)| {
        let stay_in_their_parts = user.part == users[0].part && model.part == models[0].part;
        stay_in_their_parts && user.is_changed && model.is_changed && user.statement.form == model.statement.form
    };
    users.iter().zip(models).take_while(has_moved).count()
}

/// `changes` lead from the user's file to the answer.
pub fn find(user: &Sheet<'_>, model: &Sheet<'_>, changes: &[Change]) -> Moves {
    let start = |statement: &Statement| statement.bytes.start;
    let users = placed(user, &changes.iter().flat_map(Change::removed).map(start).collect());
    let models = placed(model, &changes.iter().flat_map(Change::added).map(start).collect());
    let mut by_form: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (position, leaving) in users.iter().enumerate().filter(|(_, user)| user.is_changed) {
        by_form.entry(leaving.statement.form).or_default().push(position);
    }
    let (mut moves, mut to) = (Moves::default(), 0);
    while let Some(arriving) = models.get(to) {
        let starts = by_form.get(&arriving.statement.form).into_iter().flatten().take(STARTS_TRIED);
        let longest = starts.map(|from| (run_length(&users[*from..], &models[to..]), *from)).max();
        let (length, from) = longest.unwrap_or_default();
        if length > 1 || length == 1 && arriving.statement.tokens().count() >= TELLING_TOKENS {
            add_whole_rows(&users[from..], &models[to..], length, &mut moves);
        }
        to += length.max(1);
    }
    moves
}

/// Text can be exchanged only between places at which both sides start a row.
fn add_whole_rows(users: &[Placed<'_>], models: &[Placed<'_>], length: usize, moves: &mut Moves) {
    let is_cut = |at: &usize| [users, models].iter().all(|side| side.get(*at).is_none_or(|next| next.starts_a_row));
    let cuts: Vec<usize> = (0..=length).filter(is_cut).collect();
    for (number, ends) in cuts.windows(2).enumerate() {
        let (users, models) = (&users[ends[0]..ends[1]], &models[ends[0]..ends[1]]);
        moves.extend(models.iter().map(|model| (model.statement.bytes.start, Origin::default())));
        let statements = users.iter().map(|user| user.at).collect();
        moves.insert(
            models[0].statement.bytes.start,
            Origin { part: users[0].part, statements, follows_another: number > 0 },
        );
    }
}
