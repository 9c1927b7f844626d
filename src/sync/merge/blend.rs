//! Merges two versions of one row of code word by word, in the user's layout.

use std::ops::Range;

use super::brackets::{keeps_brackets, keys};
use super::interference::{ItemKind, have_a_key_in_common, interfere, is_an_alias, item_kind};
use crate::source::Lexeme;
use crate::source::diff::{self, Replacement};

/// Each change is held against each of the other side's, and a row with more is better left to a person.
const MOST_PAIRS: usize = 256;
const USER: usize = 0;
const MODEL: usize = 1;

/// A lexeme of the result, by its position in the user's version and in the model's.
type Origin = [Option<usize>; 2];

/// The user's text with what the model changed since `base`. `None` if both changed the same place.
pub fn blend(base: &[Lexeme<'_>], user: &[Lexeme<'_>], model: &[Lexeme<'_>]) -> Option<String> {
    let sides = [user, model];
    let changes = sides.map(|side| diff::replacements(keys(base).into_iter(), keys(side).into_iter()));
    let is_misread = sides.iter().copied().flatten().any(Lexeme::is_unclosed);
    if is_misread || changes[USER].len() * changes[MODEL].len() > MOST_PAIRS {
        return None;
    }
    for users in &changes[USER] {
        let mut elsewhere = changes[MODEL].iter().filter(|models| models.old.start != users.old.start);
        if elsewhere.any(|models| interfere(base, sides, [users, models])) {
            return None;
        }
    }
    let [in_user, in_model] = changes.each_ref().map(|changes| diff::positions(changes, base.len()));
    if !keeps_brackets(base, user, &in_user) || !keeps_brackets(base, model, &in_model) {
        return None;
    }
    let kept = in_user.into_iter().zip(in_model).map(|(user, model)| [user, model]);
    let mut pending = changes.each_ref().map(|changes| changes.iter().peekable());
    let mut origins: Vec<Origin> = Vec::new();
    // One more turn takes what is added at the end.
    for (at, origin) in kept.chain([[None, None]]).enumerate() {
        let starting = pending.each_mut().map(|changes| changes.next_if(|change| change.old.start == at));
        match starting {
            [Some(users), Some(models)] => origins.extend(both(base, sides, [users, models])?),
            [Some(change), None] | [None, Some(change)] => {
                let side = if starting[USER].is_some() { USER } else { MODEL };
                // It must lie in text that the other side left alone.
                let is_inside_the_other = changes[1 - side]
                    .iter()
                    .any(|other| other.old.start < change.old.end.max(at) && at < other.old.end);
                if is_inside_the_other {
                    return None;
                }
                origins.extend(only(side, change.new.clone()));
            }
            [None, None] => {}
        }
        origins.extend(origin.iter().all(Option::is_some).then_some(origin));
    }
    write(&origins, sides)
}

fn only(side: usize, positions: Range<usize>) -> impl Iterator<Item = Origin> {
    positions.map(move |at| if side == USER { [Some(at), None] } else { [None, Some(at)] })
}

/// Two changes at one place: the same one, or two new items of a list.
fn both(base: &[Lexeme<'_>], sides: [&[Lexeme<'_>]; 2], [users, models]: [&Replacement; 2]) -> Option<Vec<Origin>> {
    let (ours, theirs) = (&sides[USER][users.new.clone()], &sides[MODEL][models.new.clone()]);
    if users.old == models.old && ours.iter().map(Lexeme::key).eq(theirs.iter().map(Lexeme::key)) {
        return Some(
            users.new.clone().zip(models.new.clone()).map(|(user, model)| [Some(user), Some(model)]).collect(),
        );
    }
    if !users.old.is_empty() && !models.old.is_empty() {
        return None;
    }
    let (ours, theirs) = (only(USER, users.new.clone()), only(MODEL, models.new.clone()));
    match (is_an_alias(sides[USER], users), is_an_alias(sides[MODEL], models)) {
        (false, true) => return Some(ours.chain(theirs).collect()),
        (true, false) => return Some(theirs.chain(ours).collect()),
        _ => {}
    }
    let kind = |side: usize, change: &Replacement| match change.new.is_empty() {
        true => Some(ItemKind::Free),
        false => item_kind(sides[side], change.new.clone()),
    };
    let (users_kind, models_kind) = (kind(USER, users)?, kind(MODEL, models)?);
    let follows_an_item =
        [users, models].iter().all(|change| change.old.is_empty() || has_comma(base[change.old.start].gap));
    if [users_kind, models_kind].contains(&ItemKind::Ending) && !follows_an_item {
        return None;
    }
    let want_one_position = users_kind == models_kind && users_kind != ItemKind::Free;
    if want_one_position || have_a_key_in_common(sides, [users, models]) {
        return None;
    }
    Some(if models_kind < users_kind { theirs.chain(ours).collect() } else { ours.chain(theirs).collect() })
}

fn write(origins: &[Origin], sides: [&[Lexeme<'_>]; 2]) -> Option<String> {
    let mut layout = Layout { sides, last_used: None };
    let (mut text, mut previous) = (String::new(), None::<Origin>);
    for &origin in origins {
        let side = if origin[USER].is_some() { USER } else { MODEL };
        if let Some(previous) = previous {
            text.push_str(&layout.between(previous, origin));
        }
        text.push_str(sides[side][origin[side]?].text);
        previous = Some(origin);
    }
    Some(text)
}

/// Chooses what stands between two lexemes. The user's layout and comments go first.
struct Layout<'a> {
    sides: [&'a [Lexeme<'a>]; 2],
    /// The last of the user's gaps that went before a new item, so that its comment is not written twice.
    last_used: Option<usize>,
}

fn has_comma(gap: &str) -> bool {
    gap.trim_start().starts_with(',')
}

impl<'a> Layout<'a> {
    fn gap(&self, side: usize, at: Option<usize>) -> Option<&'a str> {
        Some(self.sides[side].get(at?)?.gap)
    }

    fn is_one_of(&self, origin: Origin, brackets: &str) -> bool {
        let mut lexemes = origin.iter().zip(self.sides).filter_map(|(at, side)| side.get((*at)?));
        lexemes.any(|lexeme| brackets.contains(lexeme.text))
    }

    fn between(&mut self, previous: Origin, next: Origin) -> String {
        let after = previous.map(|at| at.map(|at| at + 1));
        let [users, models] = [USER, MODEL].map(|side| self.gap(side, next[side]));
        let (opens, closes) = (self.is_one_of(previous, "([{"), self.is_one_of(next, ")]}"));
        let before = next.map(|at| at?.checked_sub(1));
        let are_last_and_first = self.is_one_of(after, ")]}") && self.is_one_of(before, "([{");
        let nearby = [models, users, self.gap(MODEL, after[MODEL]), self.gap(USER, after[USER])];
        let nearby = || nearby.into_iter().flatten();
        // What a side has between these very lexemes is sure to be right. Otherwise they are items of a list.
        let needed = match () {
            () if next[USER].is_some() && after[USER] == next[USER] => return users.unwrap_or_default().to_owned(),
            () if next[MODEL].is_some() && after[MODEL] == next[MODEL] => models.unwrap_or_default(),
            () if opens || closes => nearby().find(|gap| !has_comma(gap)).unwrap_or_default(),
            () if are_last_and_first => nearby().find(|gap| has_comma(gap) && gap.len() > 1).unwrap_or(", "),
            () => nearby().find(|gap| has_comma(gap)).or(nearby().next()).unwrap_or_default(),
        };
        // A comment ends the line of the item before it, whatever comes next.
        let line_end = self.gap(USER, after[USER]).and_then(|own| own.rsplit_once('\n')).map(|(line_end, _)| line_end);
        let line_end = line_end.filter(|_| has_comma(needed) || closes);
        if let Some(own) = users.filter(|own| closes && own.contains('\n') || has_comma(own) && has_comma(needed)) {
            let comma = if has_comma(own) { "," } else { "" };
            return match (own.rfind('\n'), line_end) {
                (Some(at), Some(line_end)) if has_comma(line_end) => format!("{line_end}{}", &own[at..]),
                (Some(at), _) if self.last_used == next[USER] => format!("{comma}{}", &own[at..]),
                _ => own.to_owned(),
            };
        }
        let Some(line_end) = line_end.filter(|_| next[USER].is_none() && !closes) else { return needed.to_owned() };
        let line_end = if has_comma(line_end) { line_end.to_owned() } else { format!(",{line_end}") };
        self.last_used = after[USER];
        let mut gaps_so_far = self.sides[USER][..after[USER].unwrap_or(0)].iter().rev().map(|lexeme| lexeme.gap);
        let indent = gaps_so_far.find_map(|gap| gap.rsplit_once('\n')).map_or("", |(_, indent)| indent);
        format!("{line_end}\n{indent}")
    }
}

#[cfg(test)]
mod tests {
    use crate::source::Code;

    fn blend(versions: [&str; 3]) -> Option<String> {
        let code = Code::of("", "py");
        let [base, user, model] = versions.map(|text| code.lexemes(text));
        super::blend(&base, &user, &model)
    }

    #[test]
    fn changes_to_separate_places_are_both_kept() {
        for (versions, expected) in [
            (["f(a, n=1)", "f(a,  n=2)", "f(b,n=1)"], "f(b,  n=2)"),
            (["x = a < 10", "x = a <= 10", "x = a < 20"], "x = a <= 20"),
            (["x = [1, 2]", "x = [1, 2, 3]", "x = [1, 2, 4]"], "x = [1, 2, 3, 4]"),
            (["x = [1, 2]", "x = [3, 1, 2]", "x = [4, 1, 2]"], "x = [3, 4, 1, 2]"),
            (["x = [1, 2]", "x = [2]", "x = [1, 2, 4]"], "x = [2, 4]"),
            (["x = [1, 2]", "x = [1]", "x = [1, 2, 4]"], "x = [1, 4]"),
            (["x = [1, 2]", "x = [2]", "x = [4, 1, 2]"], "x = [4, 2]"),
            (["f(a, n=1)", "f(\n  b,\n  n=1,  # why\n)", "f(a, n=2)"], "f(\n  b,\n  n=2,  # why\n)"),
            (["f(a)", "f(a, n=1)", "f(a, b)"], "f(a, b, n=1)"),
            (["f(a)", "f(a, **more)", "f(a, n=1)"], "f(a, n=1, **more)"),
            (["x = [0; 4]", "x = [0; 8]", "x = [1; 4]"], "x = [1; 8]"),
            (["f(a)", "f(b)", "f(a.x)"], "f(b.x)"),
            (["f(a)", "f(a.strip())", "f(a, n=1)"], "f(a.strip(), n=1)"),
            (["f(a)", "f(a, 5)", "f(a.strip())"], "f(a.strip(), 5)"),
            (["x = [a, b]", "x = [a.strip(), b]", "x = [a]"], "x = [a.strip()]"),
            (["f(a)", "f(a or 0)", "f(a, n=1)"], "f(a or 0, n=1)"),
            (["except A:", "except (A, B):", "except A as error:"], "except (A, B) as error:"),
            (["f(x)", "f(max(x, 0))", "f(x, n=1)"], "f(max(x, 0), n=1)"),
            (["f(a=d['a'])", "f(a=int(d['a']))", "f(a=d['a'], b=d.get('b'))"], "f(a=int(d['a']), b=d.get('b'))"),
            (["[f(a) for a in b]", "[g(f(a)) for a in b]", "[f(a) for a in b if a]"], "[g(f(a)) for a in b if a]"),
            (["<a b={1} />", "<a c-d='e' b={1} />", "<a b={1} f={g.h} />"], "<a c-d='e' b={1} f={g.h} />"),
            (["<a b={1}>", "<a b={1} c='d'>", "<a b={1} f={g}>"], "<a b={1} c='d' f={g}>"),
            (["x = []", "x = [1]", "x = [2]"], "x = [1, 2]"),
            (["x = [1, 2]", "x = [\n  1,  # one\n  2,  # two\n  3,\n]", "x = [1]"], "x = [\n  1,  # one\n  3,\n]"),
            (["f('a')", "f('a', n=1)", "f(\"a\", m=2)"], "f('a', n=1, m=2)"),
            (["x = [1]", "x = [\n  1,\n  3,  # mine\n]", "x = [1, 4]"], "x = [\n  1,\n  3,  # mine\n  4,\n]"),
        ] {
            assert_eq!(blend(versions).as_deref(), Some(expected));
        }
    }

    #[test]
    fn changes_to_one_place_clash() {
        for versions in [
            ["f(n=1)", "f(n=2)", "f(n=3)"],
            ["f(a)", "f(a, n=2)", "f(a, n=3)"],
            ["f(x)", "f(max(x, 0))", "f(round(x, 2))"],
            ["f(a, b)", "f(max(a, b))", "f(a, b, c)"],
            ["f(a)", "f(a.strip())", "f(a.upper())"],
            ["x = a.b", "x = a.b.trim() || 'c'", "x = a.d ?? a.b"],
            ["x = [a]", "x = [a for a in b]", "x = [a, c]"],
            ["x = a", "x = a and b", "x = a or c"],
            ["x = (1, 2, 3)", "x = (2, 3)", "x = (1, 2)"],
            ["x = [1, 2]", "x = [3, 1, 2]", "x = [1, 2, 3, 4]"],
            ["f(a)", "f(a, n=1)", "g(a)"],
            ["<input a={1} />", "<input a={1} b={2} />", "<Box a={1} />"],
            ["f(a)", "f(a, 5)", "f(a, b)"],
            ["f(a, m=1)", "f(a, n=2, m=1)", "f(a, m=1, n=3)"],
            ["x = a.ok", "x = a and a.ok", "x = a.ok or b"],
            ["x = f(a)", "x = await f(a)", "x = f(a).body"],
            ["x, y = f()", "x, y, _ = f()", "x, y, z = f()"],
            ["f(g(a), b)", "f(g(c), b)", "f(b)"],
            ["f(a.title)", "f(a.title.lower())", "f(a.due)"],
        ] {
            assert_eq!(blend(versions), None, "{versions:?}");
        }
    }
}
