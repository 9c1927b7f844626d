//! Where two lines of history part, against git's own answer.

use crate::support::{Project, Run};

/// Makes a branch `c0`, `c1`, ... for each commit, given as its time and the positions of its parents.
fn history(commits: &[(u32, Vec<usize>)]) -> Project {
    let mut stream = String::new();
    for (position, (time, parents)) in commits.iter().enumerate() {
        let (mark, message) = (position + 1, format!("c{position}"));
        stream += &format!("commit refs/heads/{message}\nmark :{mark}\n");
        stream += &format!("committer Ann <ann@example.com> {} +0000\n", 1_700_000_000 + time);
        stream += &format!("data {}\n{message}\n", message.len());
        for (order, parent) in parents.iter().enumerate() {
            stream += &format!("{} :{}\n", if order == 0 { "from" } else { "merge" }, parent + 1);
        }
    }
    let project = Project::repository();
    project.write("../stream", stream);
    Run::of(project.command("sh", "-c 'git fast-import --quiet <../stream'")).exits(0);
    project
}

#[track_caller]
fn agrees_with_git(project: &Project, ours: usize, theirs: usize) {
    let expected = project.git(&format!("merge-base c{ours} c{theirs}")).stdout;
    let plan = project.plan(&format!("--base c{ours} --head c{theirs}"));
    assert_eq!(plan["base"], expected.trim(), "c{ours} and c{theirs}");
}

#[test]
fn the_merge_base_is_gits_on_criss_cross_histories_with_wrong_clocks() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut commits = vec![(0, Vec::new())];
        for position in 1..24_usize {
            let mut parents = vec![random.usize(position.saturating_sub(4)..position), random.usize(..position)];
            parents.dedup();
            parents.truncate(random.usize(1..4));
            commits.push((random.u32(..6), parents));
        }
        let project = history(&commits);
        for ours in 18..23 {
            agrees_with_git(&project, ours, ours + 1);
        }
    }
}
