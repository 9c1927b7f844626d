name: pdd-hook
description: Shows which Prompt-Driven Development units a change puts out of step
branding:
  icon: git-pull-request
  color: blue

inputs:
  fail-on:
    description: never, conflict or drift. By default, what the base's .pdd-hook.yaml says, else conflict
  base:
    description: A branch or commit to compare with, in place of the event's base
  working-directory:
    description: A folder in the checkout
    default: .
  comment:
    description: Keep one comment on the pull request up to date. Needs pull-requests write permission
    default: "false"
  html:
    description: Also write the HTML report on the whole project, which fetches and reads more history
    default: "false"
  token:
    description: For the comment, and for fetching history if the checkout kept no credentials
    default: ${{ github.token }}
  binary:
    description: The path of a pdd-hook binary to use, in place of downloading or building one
  llm-url:
    description: The address of a model's API. Without it no model is asked
  llm-model:
    description: The model's name
  llm-key:
    description: The model's key
  llm-api:
    description: openai or anthropic

outputs:
  conflicts:
    description: How many listed units are in conflict
    value: ${{ steps.check.outputs.conflicts }}
  drift:
    description: How many listed units have drifted
    value: ${{ steps.check.outputs.drift }}
  notes:
    description: How many listed units have a note
    value: ${{ steps.check.outputs.notes }}
  base:
    description: The commit that was compared with
    value: ${{ steps.check.outputs.base }}
  plan:
    description: The path of the JSON plan
    value: ${{ steps.check.outputs.plan }}
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}
  html:
    description: The path of the HTML report, if the html input asks for it
    value: ${{ steps.check.outputs.html }}
  matrix:
    description: A job matrix of independent groups of units that need work, each with `group` and `units`
    value: ${{ steps.check.outputs.matrix }}
  groups:
    description: How many groups the matrix has
    value: ${{ steps.check.outputs.groups }}
  binary:
    description: The path of the pdd-hook binary, for later steps
    value: ${{ steps.binary.outputs.path }}

runs:
  using: composite
  steps:
    - id: binary
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/get-binary.sh"
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_TOKEN: ${{ inputs.token }}
        PDD_HOOK_LLM_URL: ${{ inputs.llm-url || env.PDD_HOOK_LLM_URL }}
        PDD_HOOK_LLM_MODEL: ${{ inputs.llm-model || env.PDD_HOOK_LLM_MODEL }}
        PDD_HOOK_LLM_KEY: ${{ inputs.llm-key || env.PDD_HOOK_LLM_KEY }}
        PDD_HOOK_LLM_API: ${{ inputs.llm-api || env.PDD_HOOK_LLM_API }}
      run: '"$BINARY" action'
