name: Publish tokenizers with hubtok
description: Check that bundles are fresh and valid, then push each to the Hugging Face Hub in one guarded commit.

inputs:
  bundles:
    description: Bundle folders, one a line. By default the workspace if it has a spec, else every bundle in bundles/.
    default: ""
  repo-id:
    description: The repo, as org/name, for a single bundle. By default hub.repo_id in each spec.
    default: ""
  namespace:
    description: Push each bundle to this user or organisation, in a repo named after its folder.
    default: ""
  revision:
    description: The branch to push to, or refs/pr/N to update that pull request.
    default: main
  subfolder:
    description: The folder inside the repo that holds the tokenizer.
    default: ""
  tag:
    description: Tag each commit with this name.
    default: ""
  message:
    description: The commit's message.
    default: ""
  transformers:
    description: The versions to validate on, as for `hubtok validate --transformers`. If empty, the installed one.
    default: all
  old-transformers:
    description: The version on which the published tokenizer is run, as for `hubtok push --transformers`.
    default: ""
  token:
    description: A Hub token that may write. If empty, Trusted Publishers gives one for each repo.
    default: ""
  allow:
    description: Refusals and differences to waive, such as interface or ids.text:foreign, separated by spaces, commas or lines.
    default: ""
  corpus:
    description: A file of texts on which the published tokenizer and the bundle are compared too.
    default: ""
  field:
    description: The key of the text, if the corpus is JSON Lines.
    default: ""
  script:
    description: A Python file with `def uses(tokenizer)`, whose result must not change.
    default: ""
  packages:
    description: Packages that the published hand-written tokenizer needs, separated by spaces or lines.
    default: ""
  timeout:
    description: The seconds that a tokenizer may take for each batch of texts.
    default: ""
  dry-run:
    description: Print the plan and write nothing. Needs no token.
    default: "false"
  create-pr:
    description: Open a pull request on the Hub, and leave the branch as it is.
    default: "false"
  private:
    description: Create a private repo, and refuse a public one.
    default: "false"
  replace-readme:
    description: Replace a README that hubtok did not write.
    default: "false"
  allow-id-changes:
    description: The same as allowing ids, vocab-size and hand-written.
    default: "false"
  require-remote-code:
    description: The same as allowing remote-code.
    default: "false"
  trust-remote-code:
    description: Run the published hand-written tokenizer, to compare ids.
    default: "false"
  force:
    description: The same as allowing dropped, checkpoints and overwrite.
    default: "false"

outputs:
  commits:
    description: A JSON object from each repo's id to its checked commit. Empty after a dry run.
    value: ${{ steps.publish.outputs.commits }}

runs:
  using: composite
  steps:
    - id: uv
      uses: astral-sh/setup-uv@v10.3.2
      with:
        enable-cache: false

    # uv fetches this Python if the runner lacks it, and later 3.9, on which hubtok runs transformers 4.46.
    - id: install
      name: Install hubtok
      shell: bash
      env:
        UV: ${{ steps.uv.outputs.uv-path }}
      run: |
        "$UV" venv --quiet --clear --no-project --python ">=3.11" "$RUNNER_TEMP/hubtok"
        python=$("$UV" python find --no-project "$RUNNER_TEMP/hubtok")
        "$python" "$GITHUB_ACTION_PATH/install.py" "$UV"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: publish
      name: Check and push
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        HUBTOK_INPUTS: ${{ toJSON(inputs) }}
        HF_TOKEN: ${{ inputs.token || env.HF_TOKEN }}
      run: |
        "$PYTHON" "$GITHUB_ACTION_PATH/publish.py"
