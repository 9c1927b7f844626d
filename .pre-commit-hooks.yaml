- &hook
  id: pdd-hook
  name: pdd-hook
  description: Says which PDD units a commit puts out of step
  entry: pdd-hook hook pre-commit
  language: rust
  stages: [pre-commit]
  # It reads the index itself, and a commit that only deletes files matters too.
  always_run: true
  pass_filenames: false
  # Drift is a warning, and the output of a hook that passes is otherwise hidden.
  verbose: true
- <<: *hook
  id: pdd-hook-post-merge
  description: Says which PDD units a merge or pull put out of step
  entry: pdd-hook hook post-merge
  stages: [post-merge]
- <<: *hook
  id: pdd-hook-post-rewrite
  description: Says which PDD units a rebase put out of step
  entry: pdd-hook hook post-rewrite
  stages: [post-rewrite]
- <<: *hook
  id: pdd-hook-prepare-commit-msg
  description: Says which PDD units a cherry-pick or revert puts out of step
  entry: pdd-hook hook prepare-commit-msg
  stages: [prepare-commit-msg]
- <<: *hook
  id: pdd-hook-pre-rebase
  description: Says which PDD units a rebase that only fast-forwards puts out of step
  entry: pdd-hook hook pre-rebase
  stages: [pre-rebase]
