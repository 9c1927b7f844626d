//! Puts units after the units that they depend on.

use rustc_hash::FxHashMap;

/// For each unit, given as its prompt and those that it depends on, the positions of the listed ones among them.
pub fn dependencies<'a>(units: impl Iterator<Item = (&'a String, &'a Vec<String>)> + Clone) -> Vec<Vec<usize>> {
    let positions: FxHashMap<&String, usize> =
        units.clone().enumerate().map(|(at, (prompt, _))| (prompt, at)).collect();
    units.map(|(_, needed)| needed.iter().filter_map(|prompt| positions.get(prompt).copied()).collect()).collect()
}

/// A depth-first order, which is stable and breaks a cycle where it closes.
pub fn dependencies_first(dependencies: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::with_capacity(dependencies.len()), vec![false; dependencies.len()]);
    let mut pending: Vec<_> = (0..dependencies.len()).rev().map(|at| (at, false)).collect();
    while let Some((at, is_ready)) = pending.pop() {
        if is_ready {
            order.push(at);
        } else if !std::mem::replace(&mut seen[at], true) {
            pending.push((at, true));
            pending.extend(dependencies[at].iter().rev().map(|dependency| (*dependency, false)));
        }
    }
    order
}

/// The sets of units that no dependency joins, each in ascending order.
pub fn components(dependencies: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut neighbours = dependencies.to_vec();
    for (at, needed) in dependencies.iter().enumerate() {
        needed.iter().for_each(|other| neighbours[*other].push(at));
    }
    let mut seen = vec![false; neighbours.len()];
    let component = |start: usize| {
        let (mut members, mut pending) = (Vec::new(), vec![start]);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut seen[at], true) {
                members.push(at);
                pending.extend(&neighbours[at]);
            }
        }
        members.sort_unstable();
        members
    };
    (0..neighbours.len()).map(component).filter(|members| !members.is_empty()).collect()
}
