//! Finds the statements that would parse when put together, and not work.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Merge, Side, is_left_out};
use crate::judge::has_name;
use crate::source::{Role, Statement};

impl Merge<'_> {
    /// Their positions among the items.
    pub(super) fn unsound(&self, items: &[Item]) -> Vec<usize> {
        [
            self.users_of_vanished_names(items),
            self.readers_of_banned_names(items),
            self.unreachable(items),
            self.stale_returns(items),
            self.stray_awaits(items),
            self.twice_keyed(items),
            self.unread_assignments(items),
            self.out_of_scope(items),
            self.overwritten_assignments(items),
        ]
        .concat()
    }

    /// Each assignment that is put back where nothing reads it any more, with the model's statements around it.
    fn unread_assignments(&self, items: &[Item]) -> Vec<usize> {
        // The last position at which a name is read, in the user's version and in the result.
        let (mut was_read, mut is_read) = (FxHashMap::default(), FxHashMap::default());
        for (at, item) in items.iter().enumerate() {
            was_read.extend(self.versions(item).0.into_iter().flat_map(Statement::names_used).map(|name| (name, at)));
            let kept = self.chosen(item).filter(|_| !is_left_out(item));
            is_read.extend(kept.into_iter().flat_map(Statement::names_used).map(|name| (name, at)));
        }
        let mut found = Vec::new();
        for (at, item) in items.iter().enumerate().filter(|(_, item)| item.side == Side::User) {
            let assignment = self.versions(item).0.filter(|users| users.role == Role::Code && users.mentions("="));
            for name in assignment.into_iter().flat_map(Statement::names_bound) {
                if is_read.get(name).is_none_or(|last| *last <= at) {
                    found.extend(was_read.get(name).filter(|last| **last > at).into_iter().flat_map(|last| at..=*last));
                }
            }
        }
        found
    }

    /// Each assignment that is put back right before the model's to the same variable, and that one.
    fn overwritten_assignments(&self, items: &[Item]) -> Vec<usize> {
        let kept: Vec<usize> = (0..items.len()).filter(|at| !is_left_out(&items[*at])).collect();
        let overwrites = |pair: &&[usize]| {
            let (first, second) = (&items[pair[0]], &items[pair[1]]);
            let [old, new] = [first, second].map(|item| self.chosen(item).and_then(Statement::assignment));
            let is_mixed = (first.side, second.side) == (Side::User, Side::Model) && first.depth == second.depth;
            is_mixed && old.zip(new).is_some_and(|((old, _), (new, value))| old == new && !value.contains(&old))
        };
        kept.windows(2).filter(overwrites).flatten().copied().collect()
    }

    /// Each block that is put back around a declaration, up to a new statement after it that needs the variable.
    fn out_of_scope(&self, items: &[Item]) -> Vec<usize> {
        // For each variable, the depth at which it lives and the position of the block that has come around it, if any.
        let mut scopes: FxHashMap<&str, (u32, Option<usize>)> = FxHashMap::default();
        let (mut blocks, mut found) = (Vec::<(usize, u32)>::new(), Vec::new());
        for (at, item) in items.iter().enumerate().filter(|(_, item)| !is_left_out(item)) {
            let Some(statement) = self.chosen(item) else { continue };
            while blocks.pop_if(|(_, depth)| *depth >= item.depth).is_some() {}
            let is_closed = |block: &usize| blocks.iter().all(|(open, _)| open != block);
            for name in statement.names_used().into_iter().filter(|_| item.user.is_none()) {
                let block = scopes.get(name).and_then(|(_, block)| *block).filter(is_closed);
                found.extend(
                    block.filter(|_| !statement.names_bound().contains(&name)).into_iter().flat_map(|block| block..=at),
                );
            }
            let is_put_back = matches!(item.side, Side::User | Side::Both) && statement.opens_a_block();
            let wraps = matches!(statement.tokens().next(), Some("try" | "with" | "synchronized"));
            blocks.extend((is_put_back && wraps).then_some((at, item.depth)));
            // Python's variables outlive their block, but what `with` opened is closed.
            let has_scope = !self.user.code.is_indented() || statement.mentions("with");
            let block = blocks.last().filter(|_| has_scope).map(|(at, _)| *at);
            for name in statement.names_bound() {
                let scope = scopes.entry(name).or_insert((item.depth, block));
                *scope = if item.depth < scope.0 { (item.depth, block) } else { *scope };
            }
        }
        found
    }

    /// The entries of one literal that the user and the model added for the same key.
    fn twice_keyed(&self, items: &[Item]) -> Vec<usize> {
        let (mut seen, mut holders, mut found) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (at, item) in items.iter().enumerate().filter(|(_, item)| !is_left_out(item)) {
            holders.resize(item.depth as usize, at);
            let holder = holders.last().copied();
            holders.push(at);
            let tokens = self.chosen(item).into_iter().flat_map(Statement::tokens).filter(|token| *token != "\"");
            let tokens: Vec<&str> = tokens.take(3).collect();
            if let ([key, ":", _], true) = (&tokens[..], item.user.is_none() || item.model.is_none())
                && let Some(other) = seen.insert((holder, key.trim_start_matches('\u{1}')), at)
                && items[other].side != item.side
            {
                found.extend([other, at]);
            }
        }
        found
    }

    /// Each `return` of one side that the other's statement would follow, so that it never runs, and that statement.
    fn unreachable(&self, items: &[Item]) -> Vec<usize> {
        let kept: Vec<usize> = (0..items.len()).filter(|at| !is_left_out(&items[*at])).collect();
        let mut found = Vec::new();
        for pair in kept.windows(2) {
            let (first, second) = (items[pair[0]], items[pair[1]]);
            let leaves = self.chosen(&first).is_some_and(Statement::leaves);
            let is_code = self.chosen(&second).is_some_and(|next| next.role == Role::Code);
            let is_mixed = [first.side, second.side].contains(&Side::User) && first.side != second.side;
            let were_neighbours = first
                .user
                .is_some_and(|at| second.user == Some(at + 1) && self.users(at).depth == self.users(at + 1).depth);
            if leaves && is_code && is_mixed && !were_neighbours && first.depth == second.depth {
                found.extend(pair);
            }
        }
        found
    }

    /// The statements that are put back and use a variable that the model has renamed or removed.
    fn users_of_vanished_names(&self, items: &[Item]) -> Vec<usize> {
        let (mut vanished, mut assigned) = (FxHashSet::default(), FxHashSet::default());
        for item in items {
            let (users, models) = self.versions(item);
            if item.side == Side::User {
                let used = users.map(Statement::names_used).unwrap_or_default();
                assigned.extend(users.into_iter().flat_map(Statement::names_bound).filter(|name| !used.contains(name)));
            } else {
                vanished.extend(users.into_iter().flat_map(Statement::locals_bound));
                assigned.extend(models.into_iter().flat_map(Statement::locals_bound));
            }
        }
        let is_gone = |name: &&str| vanished.contains(name) && !assigned.contains(name);
        let uses_one = |item: &Item| {
            let mut gone = item.user.into_iter().flat_map(|at| self.users(at).names_used()).filter(is_gone);
            let stays = |name: &str| self.blended(&[*item]).is_none_or(|text| has_name(&text, name));
            gone.any(|name| item.side == Side::User || item.side == Side::Both && stays(name))
        };
        (0..items.len()).filter(|at| uses_one(&items[*at])).collect()
    }

    /// The model's statements that use a variable whose assignment is left out, with that assignment.
    fn readers_of_banned_names(&self, items: &[Item]) -> Vec<usize> {
        let parameters = self.model.outline.parts[self.model_part].parameters.iter().flatten();
        let mut assigned: FxHashSet<&str> = parameters.map(|parameter| parameter.name.as_str()).collect();
        let (mut banned, mut found) = (FxHashMap::default(), Vec::new());
        for (at, item) in items.iter().enumerate() {
            let models = self.versions(item).1;
            let is_missing = |name: &&str| item.side == Side::Model && !assigned.contains(name);
            for name in models.into_iter().flat_map(Statement::names_used).filter(is_missing) {
                found.extend(banned.get(name).into_iter().flat_map(|assignment| *assignment..=at));
            }
            assigned.extend(self.chosen(item).into_iter().flat_map(Statement::names_bound));
            let is_left_out = |name: &&str| match item.side {
                Side::Both => self.blended(&[*item]).is_some_and(|text| !has_name(&text, name)),
                side => side == Side::User,
            };
            let names = models.into_iter().flat_map(Statement::names_bound);
            banned.extend(names.filter(is_left_out).map(|name| (name, at)));
        }
        found
    }

    /// The statements that are put back and wait for something, in a function that the model has made plain.
    fn stray_awaits(&self, items: &[Item]) -> Vec<usize> {
        let is_made_plain = |item: &Item| {
            let (users, models) = self.versions(item);
            let was_async = users.is_some_and(|users| users.role == Role::Header && users.mentions("async"));
            item.side == Side::Model && was_async && models.is_some_and(|models| !models.mentions("async"))
        };
        let awaits = |at: &usize| {
            matches!(items[*at].side, Side::User | Side::Both)
                && self.versions(&items[*at]).0.is_some_and(|users| users.mentions("await"))
        };
        let header = items.iter().position(is_made_plain).unwrap_or(items.len());
        (header..items.len()).filter(awaits).collect()
    }

    /// The `return` statements that are put back into a function to which the model gave another type of result.
    fn stale_returns(&self, items: &[Item]) -> Vec<usize> {
        let (old, new) =
            (self.user.outline.parts[self.user_part].result, self.model.outline.parts[self.model_part].result);
        let keeps_signature = items
            .iter()
            .any(|item| item.side == Side::User && item.user.is_some_and(|at| self.users(at).role == Role::Header));
        let is_stale = |statement: &Statement| {
            let is_bare = statement.tokens().last() == Some("return");
            statement.mentions("return") && (old.is_some() || is_bare && !self.user.code.is_indented())
        };
        let is_put_back = |at: &usize| {
            items[*at].side == Side::User && items[*at].user.is_some_and(|user| is_stale(self.users(user)))
        };
        (0..items.len()).filter(|_| new.is_some() && old != new && !keeps_signature).filter(is_put_back).collect()
    }
}
