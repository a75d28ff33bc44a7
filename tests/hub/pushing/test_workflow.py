"""The composite action, run step by step as the runner would, and the workflow on top of it."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from uv import find_uv_bin

import conda
from hub.pushing.kit import REPO, contents, own_commits, published, write_bundle, writes
from hubtok.observing.running.indexes import uv_environment

ROOT = Path(__file__).parents[3]
ACTION_FOLDER = ROOT / ".github" / "actions" / "publish"
ACTION = yaml.safe_load((ACTION_FOLDER / "action.yml").read_text())
WORKFLOW_PATH = ROOT / ".github" / "workflows" / "publish.yml"
JOBS = yaml.safe_load(WORKFLOW_PATH.read_text())["jobs"]
SHELL_STEPS = [step for step in ACTION["runs"]["steps"] if "run" in step]


def run_action(workspace, inputs, *, install=False):
    """Unless `install`, the tests' own environment stands for the one that the install step makes."""
    assert inputs.keys() <= ACTION["inputs"].keys()
    context = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in ACTION["inputs"].items()}
    context["toJSON(inputs)"] = json.dumps({name.removeprefix("inputs."): value for name, value in context.items()})
    context |= {"steps.uv.outputs.uv-path": find_uv_bin(), "env.HF_TOKEN": ""}
    context |= {} if install else {"steps.install.outputs.python": sys.executable}

    def expand(text):
        return re.sub(
            r"\$\{\{ (.*?) }}", lambda m: next(filter(None, map(context.__getitem__, m[1].split(" || "))), ""), text
        )

    temp = workspace / "runner temp"
    temp.mkdir(exist_ok=True)
    output, summary = temp / "output", temp / "summary"
    runner = {"GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": ACTION_FOLDER, "RUNNER_TEMP": temp}
    runner |= {"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
    summary.write_text("")
    index_settings = {name: value for name, value in uv_environment().items() if name.startswith("UV_")}
    for step in SHELL_STEPS if install else SHELL_STEPS[1:]:
        output.write_text("")
        environment = {
            **os.environ,
            **index_settings,
            **runner,
            **{name: expand(value) for name, value in step["env"].items()},
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True, timeout=280)
        for line in output.read_text().splitlines():
            name, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{name}"] = value
        if done.returncode:
            break
    commits = json.loads(expand(ACTION["outputs"]["commits"]["value"])) if output.read_text() else None
    return SimpleNamespace(
        code=done.returncode, log=done.stdout + done.stderr, commits=commits, summary=summary.read_text()
    )


@pytest.mark.slow
def test_the_action_pushes_with_a_token_and_its_inputs_stay_text(hub, tmp_path):
    bundle = write_bundle(tmp_path / "my bundles" / "dna")
    message = "--force \"$(touch ran)\" `touch ran`; 'x'"
    inputs = {"bundles": "my bundles/dna\r\n\n", "message": message, "tag": "v1", "token": hub.WRITE_TOKEN}
    run = run_action(tmp_path, {**inputs, "transformers": ""})
    assert run.code == 0, run.log
    (commit,) = own_commits(hub)
    assert (run.commits, commit.title) == ({REPO: commit.oid}, message)
    assert published(hub, REPO, "v1") == contents(bundle)
    assert f"{hub.url}/{REPO}/commit/{commit.oid}" in run.summary
    assert hub.WRITE_TOKEN not in run.log + run.summary
    assert not (tmp_path / "ran").exists()


@pytest.mark.exhaustive
def test_the_action_takes_allow_and_corpus_and_shows_the_differences(hub, tmp_path):
    hub.seed(REPO, contents(write_bundle(tmp_path / "dna")))
    write_bundle(tmp_path / "dna", tail='[encode]\nwhitespace = "drop"')
    (tmp_path / "reads.fa").write_text(">a\nAC GT\n")
    inputs = {"bundles": "dna", "token": hub.WRITE_TOKEN, "transformers": "", "corpus": "reads.fa"}
    refused = run_action(tmp_path, inputs | {"allow": "ids.text:foreign\nids.special-text"})
    assert (refused.code, own_commits(hub)) == (1, []), refused.log
    for text in ("<td>ids.text:corpus</td>", "<td>ids.text:foreign (allowed)</td>", "[allow: ids.text:corpus]"):
        assert text in refused.summary
    pushed = run_action(tmp_path, inputs | {"allow": "ids.text, ids.special-text"})
    assert (pushed.code, "changed</td>" in pushed.summary) == (0, True), pushed.log


@pytest.mark.exhaustive
def test_a_stale_bundle_stops_the_action(hub, bundle):
    (bundle / "tokenizer.json").write_text("{}")
    (bundle / "hubtok.py").write_text("raise SystemExit(0)")
    run = run_action(bundle, {"token": hub.WRITE_TOKEN})
    assert (run.code, run.commits, hub.log) == (1, {}, [])
    assert "`render` failed" in run.summary
    assert "tokenizer.json" in run.log


@pytest.mark.exhaustive
def test_a_misspelt_switch_stops_the_action(hub, bundle):
    run = run_action(bundle, {"token": hub.WRITE_TOKEN, "dry-run": "ture"})
    assert (run.code, hub.log) == (2, [])
    assert "dry-run" in run.log


def test_users_text_stays_text_in_the_summary():
    reason = {"message": "</pre>\n\n# [x](y) \x1b", "flag": "--force"}
    repo = dict.fromkeys(("added", "changed", "deleted", "notes", "url", "pull_request", "commit"), ())
    repo |= {"folder": "<b>", "repo_id": REPO, "status": "refused", "reasons": [reason]}
    summary = runpy.run_path(ACTION_FOLDER / "publish.py")["summary"]({"dry_run": False, "repos": [repo]})
    assert summary.splitlines()[-1] == (
        "<pre>&lt;b&gt; -&gt; org/dna: refused&#10;  - &lt;/pre&gt;&#10;&#10;# [x](y) \\x1b [--force]</pre>"
    )


@pytest.mark.exhaustive
def test_a_dry_run_validates_and_needs_no_secret(hub, bundle):
    version = subprocess.check_output(
        [sys.executable, "-c", "import transformers as t; print(t.__version__)"], text=True
    )
    run = run_action(bundle, {"dry-run": "true", "transformers": version.strip()})
    assert (run.code, run.commits, writes(hub)) == (0, {}, []), run.log
    assert "hubtok validate" in run.log
    assert "missing or private; not compared" in run.summary


@pytest.mark.exhaustive
def test_the_action_installs_hubtok_and_publishes_as_a_trusted_publisher(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_URL", f"{hub.url}/ci/id-token")
    monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", hub.CI_REQUEST_TOKEN)
    for name in ("dna", "rna"):
        write_bundle(tmp_path / "bundles" / name)
        hub.seed(f"org/{name}", {})
    settings = 'override-dependencies = ["transformers==4.30.0"]\nindex-strategy = "first-index"'
    (tmp_path / "pyproject.toml").write_text(f"[tool.uv]\n{settings}\n")
    run = run_action(tmp_path, {"namespace": "org", "transformers": ""}, install=True)
    assert run.code == 0, run.log
    assert run.commits == {repo: own_commits(hub, repo)[0].oid for repo in ("org/dna", "org/rna")}
    assert [request.json()["resource"] for request in hub.log if request.route == "oidc"] == ["org/dna", "org/rna"]


def test_every_input_reaches_the_script_and_only_through_the_environment():
    assert not [step for step in SHELL_STEPS if "${{" in step["run"]]
    script = runpy.run_path(ACTION_FOLDER / "publish.py")
    assert {*script["push_options"](), "bundles", "transformers", "token"} == ACTION["inputs"].keys()


def test_inputs_become_flags_and_the_token_becomes_no_other_variable(monkeypatch):
    inputs = {"subfolder": "a b", "script": "s.py", "old-transformers": "4.33.3", "packages": "x\ny", "force": "TRUE"}
    monkeypatch.setattr(
        os, "environ", {"HUBTOK_INPUTS": json.dumps(inputs | {"token": "secret", "transformers": "all"})}
    )
    script = runpy.run_path(ACTION_FOLDER / "publish.py")
    script["take_inputs"]()
    flags = ["--subfolder=a b", "--force", "--script=s.py", "--transformers=4.33.3", "--with=x", "--with=y"]
    assert (script["push_flags"](), "secret" in str(os.environ)) == (flags, False)


def test_a_pull_request_gets_no_secret_and_releases_take_turns():
    assert not re.search(r"secrets\.|id-token", json.dumps(JOBS["dry-run"]))
    assert JOBS["dry-run"]["steps"][-1]["with"].items() >= {"dry-run": True, "transformers": "all"}.items()
    assert JOBS["publish"]["permissions"] == {"contents": "read", "id-token": "write"}
    assert JOBS["publish"]["concurrency"] == {"group": "publish", "cancel-in-progress": False}


@pytest.mark.exhaustive
def test_the_workflows_pass_actionlint(tmp_path):
    path = os.environ["PATH"]
    if not shutil.which("actionlint"):
        path = f"{conda.install(tmp_path / 'lint', 'actionlint', 'shellcheck')}{os.pathsep}{path}"
    # actionlint reads a local action's inputs and outputs, but not its steps: so they are also linted as a job.
    steps = ACTION["runs"]["steps"]
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    as_job = {
        "on": {"workflow_call": {"inputs": inputs}},
        "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}},
    }
    (tmp_path / "steps.yml").write_text(yaml.safe_dump(as_job))
    command = [shutil.which("actionlint", path=path), *WORKFLOW_PATH.parent.glob("*.yml"), tmp_path / "steps.yml"]
    done = subprocess.run(command, cwd=ROOT, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
