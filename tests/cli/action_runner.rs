//! action.yml under a real runner, and how it gets its binary.

use crate::support::calc::*;
use crate::support::server::{Reply, Server};
use crate::support::{BINARY, Project, Run, sha256, tool};

const SCRIPT: &str = ".github/scripts/get-binary.sh";

fn copy_action(project: &Project) {
    for file in ["action.yml", "Cargo.toml", SCRIPT] {
        project.write(file, std::fs::read(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
}

#[test]
fn a_released_binary_needs_its_checksum_and_without_a_release_the_source_is_built() {
    let (action, released) = (Project::folder(), "#!/bin/sh\n");
    copy_action(&action);
    action.home().script("cargo", "#!/bin/sh\necho \"cargo $* in $PWD\"\n");
    let get = |reply: Reply| {
        let server = Server::always(reply);
        let (home, folder) = (action.outside("").display().to_string(), action.root.display().to_string());
        let variables = [
            ("GITHUB_ACTION_PATH", folder.as_str()),
            ("GITHUB_SERVER_URL", &server.url),
            ("GITHUB_OUTPUT", "/dev/stdout"),
            ("ACTION_REPOSITORY", "o/r"),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("RUNNER_TEMP", &home),
            ("PATH", &format!("{home}:/usr/bin:/bin")),
        ];
        let step = variables.iter().fold(action.home(), |step, (name, value)| step.with(name, value));
        (Run::of(step.command("bash", &format!("{folder}/{SCRIPT}"))), server.requests())
    };
    let (run, requests) = get(Reply::new(200, released));
    run.exits(0).says(&format!("--profile quick in {}", action.root.display()));
    assert!(requests.is_empty());

    action.write(
        "SHA256SUMS",
        format!("{}  pdd-hook-Linux-ARM64\n{}  pdd-hook-Linux-X64\n", sha256(""), sha256(released)),
    );
    let (run, requests) = get(Reply::new(200, released));
    assert_eq!(action.read(run.exits(0).omits("cargo").stdout.trim().strip_prefix("path=").unwrap()), released);
    assert_eq!(requests[0].path, concat!("/o/r/releases/download/v", env!("CARGO_PKG_VERSION"), "/pdd-hook-Linux-X64"));
    get(Reply::new(200, "tampered")).0.exits(2).says("does not match its checksum").omits("path=");
    get(Reply::new(404, "")).0.exits(0).says("cargo build");
}

#[test]
#[ignore = "needs act"]
fn a_runner_passes_one_pull_request_and_fails_another() {
    let workflow = format!(
        "on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: pdd
        uses: ./action
        with:
          binary: {BINARY}
      - if: always()
        run: echo 'found ${{{{ steps.pdd.outputs.conflicts }}}} and ${{{{ steps.pdd.outputs.drift }}}}'
"
    );
    let remote = Project::calc();
    copy_action(&remote.at("action"));
    remote.write(".github/workflows/pdd.yml", workflow).hotfix().commit("Survive zero");
    remote.on_branch("passing", |project| project.append(CODE, "LIMIT = 1\n"));
    remote.on_branch("failing", Project::ask_for_validation);
    let arguments = "pull_request -e ../event.json -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server \
                     --artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 --container-daemon-socket -";
    let act = |branch| {
        Run::of(
            remote.pull_request(branch).checkout.with("ACT_DISABLE_VERSION_CHECK", "1").command(tool("act"), arguments),
        )
    };
    act("passing").exits(0).says("code_ahead").says("| found 0 and 1");
    act("failing")
        .exits(1)
        .says("::error file=prompts/calc_python.prompt")
        .says("Survive zero")
        .says("| found 1 and 0");
}

#[test]
fn the_default_branch_reaches_a_release_tag_and_only_the_tag_holds_checksums() {
    let remote = Project::calc().cloned("remote", "--bare");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/scripts/tag-release.sh");
    let release = |checkout: &Project, tag: &str| {
        Run::of(checkout.write("SHA256SUMS", tag).command("bash", &format!("{script} {tag} main")))
    };
    let (current, outdated) = (remote.cloned("current", "--depth=1"), remote.cloned("outdated", "--depth=1"));
    release(&current, "v1.0.0").exits(0);
    assert!(current.has("SHA256SUMS"), "the workflow uploads it next");
    release(&outdated, "v2.0.0").exits(1);
    assert_eq!(remote.git("tag").stdout, "v1.0.0\n");
    // This is what `pre-commit autoupdate` asks.
    assert_eq!(remote.git("describe HEAD --tags --abbrev=0").stdout, "v1.0.0\n");
    assert_eq!(remote.git("show v1.0.0:SHA256SUMS").stdout, "v1.0.0");
    remote.git("ls-tree HEAD").omits("SHA256SUMS");
}
