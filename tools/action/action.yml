name: fz
description: Write inputs for the project's marked tests, run them in a sandbox, and report each bug once.

inputs:
  paths:
    description: Test files or folders, one on each line. By default, all that the test runner finds.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  model:
    description: PROVIDER:NAME, or builtin, which needs no key.
    default: builtin
  budget:
    description: The most dollars to spend in this run. Hosted models need it.
    default: ""
  api-key:
    description: The model's key. Only the step that writes inputs gets it.
    default: ""
  fail:
    description: Fail on any bug, only on a new one, or never.
    default: any
  options:
    description: More options of fz-ci(1), one on each line, as in --count=200. Not --output or --step.
    default: ""

outputs:
  bugs:
    description: How many distinct bugs showed. With fail set to new, how many of them are new.
    value: ${{ steps.test.outputs.bugs }}
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.test.outputs.junit }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.test.outputs.sarif }}
  reports:
    description: The folder of all reports.
    value: ${{ steps.test.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build fz
      shell: bash
      run: '"$GITHUB_ACTION_PATH/step" build'

    - name: List the marked tests
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/step" list'
      env:
        FZ_ACTION_PATHS: ${{ inputs.paths }}
        FZ_ACTION_OPTIONS: ${{ inputs.options }}

    - name: Write inputs
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/step" generate'
      env:
        FZ_ACTION_OPTIONS: ${{ inputs.options }}
        FZ_ACTION_KEY: ${{ inputs.api-key }}
        FZ_MODEL: ${{ inputs.model }}
        FZ_BUDGET: ${{ inputs.budget }}

    - name: Run the tests and report
      id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/step" test'
      env:
        FZ_ACTION_PATHS: ${{ inputs.paths }}
        FZ_ACTION_OPTIONS: ${{ inputs.options }}
        FZ_ACTION_FAIL: ${{ inputs.fail }}
