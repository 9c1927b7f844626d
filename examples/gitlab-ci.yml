# Shows which units a merge request puts out of step. It needs no secret, so it works for forks too.
pdd-hook:
  image: rust:1.100
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The merge request's widget compares its report with the default branch's.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    PDD_HOOK_VERSION: v0.1.0
  cache:
    key: pdd-hook-$PDD_HOOK_VERSION
    paths: [.pdd-hook-tool]
    when: always
  before_script:
    - export PATH="$PATH:$CI_PROJECT_DIR/.pdd-hook-tool/bin"
    - >-
      command -v pdd-hook ||
      cargo install --locked --root .pdd-hook-tool --git https://github.com/OWNER/pdd-hook --tag "$PDD_HOOK_VERSION"
  script:
    - pdd-hook check --format gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
