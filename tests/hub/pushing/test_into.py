"""`push --into`: a model's folder gets the same plan and guards as a repo, and survives being killed."""

import itertools
import json
import os
import shutil
import signal

import pytest

from hub.pushing.kit import MODEL, REPO, contents, kinds, published, read_files, write_bundle, write_files
from hub.pushing.test_guard import foreign, hand_written
from hubtok import push
from hubtok.hub.pushing.undo import RECORD_NAME

pytestmark = pytest.mark.usefixtures("loaders")


@pytest.fixture(autouse=True)
def no_token(hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")


def test_a_folder_ends_as_a_repo_does_and_the_hub_is_not_asked(hub, bundle, tmp_path, monkeypatch, cli):
    files = MODEL | hand_written(bundle)
    model = write_files(tmp_path / "model", files)
    run = cli("push", bundle, "--into", model, "--json")
    (result,) = json.loads(run.out)["repos"]
    assert (run.code, result["status"], result["into"], result["repo_id"], hub.log) == (
        0,
        "pushed",
        str(model),
        None,
        [],
    )
    assert f'from_pretrained("{model}", trust_remote_code=True)' in result["snippet"]

    hub.seed(REPO, files)
    monkeypatch.setenv("HF_TOKEN", hub.WRITE_TOKEN)
    (on_hub,) = push(bundle, trust_remote_code=True).repos
    assert read_files(model) == published(hub)
    assert (result["added"], result["changed"], result["kept"]) == (on_hub.added, on_hub.changed, on_hub.kept)
    assert push(bundle, into=model).repos[0].status == "unchanged"


def test_a_refusal_and_a_dry_run_write_nothing(bundle, tmp_path):
    model = write_files(tmp_path / "model", contents(bundle))
    before = read_files(model)
    write_bundle(bundle, symbols="ACTG")
    assert kinds(push(bundle, into=model).repos[0]) == [("ids", "--allow-id-changes")]
    (outcome,) = push(bundle, into=model, allow="ids", dry_run=True).repos
    assert (outcome.status, "tokenizer.json" in outcome.changed) == ("planned", True)
    assert read_files(model) == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_blobs_of_a_cache_are_not_written_through_their_links(bundle, tmp_path, link):
    blobs = write_files(tmp_path / "blobs", MODEL | hand_written(bundle))
    before = read_files(blobs)
    (tmp_path / "snapshot").mkdir()
    for name in before:
        link(blobs / name, tmp_path / "snapshot" / name)
    assert push(bundle, into=tmp_path / "snapshot").ok
    assert read_files(blobs) == before
    assert read_files(tmp_path / "snapshot")["tokenizer_config.json"] == contents(bundle)["tokenizer_config.json"]
    assert (tmp_path / "snapshot" / "model.safetensors").samefile(blobs / "model.safetensors")


def test_a_linked_folder_is_refused(bundle, tmp_path):
    elsewhere = write_files(tmp_path / "elsewhere", contents(bundle))
    before = read_files(elsewhere)
    model = write_files(tmp_path / "model", MODEL)
    (model / "text").symlink_to(elsewhere)
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), into=model, subfolder="text", force=True).repos
    assert (kinds(outcome), read_files(elsewhere)) == ([("link", None)], before)


def test_a_bundle_inside_the_folder_is_not_taken_for_its_tokenizer(tmp_path):
    model = write_files(tmp_path / "model", MODEL)
    assert push(write_bundle(model / "bundle"), into=model).repos[0].status == "pushed"


def test_a_folder_that_names_another_repos_code_needs_trust(hub, bundle, tmp_path):
    hub.seed("org/base", {"theirs.py": "class TheirTokenizer: ..."})
    model = write_files(tmp_path / "model", foreign(bundle, auto_map=["org/base--theirs.TheirTokenizer", None]))
    assert kinds(push(bundle, into=model).repos[0]) == [("hand-written", "--trust-remote-code")]
    assert push(bundle, into=model, trust_remote_code=True).ok


def test_a_file_that_is_edited_during_the_push_is_not_overwritten(bundle, tmp_path):
    model = write_files(tmp_path / "model", hand_written(bundle))

    def edit_meanwhile(message):
        if message.startswith("Comparing"):
            (model / "tokenizer_config.json").write_text("{}")

    (outcome,) = push(bundle, into=model, progress=edit_meanwhile).repos
    assert (outcome.status, (model / "hubtok.lock").exists()) == ("failed", False)
    assert "tokenizer_config.json: changed during the push" in outcome.reasons[0].message


@pytest.mark.parametrize("path", ["../outside", "model.safetensors", None])
def test_a_record_that_no_push_wrote_changes_nothing(bundle, tmp_path, path):
    record = json.dumps({"changes": {path: {"old": "eA==", "new_sha256": None}}}) if path else "{"
    model = write_files(tmp_path / "model", {"config.json": "{}", RECORD_NAME: record})
    (outcome,) = push(bundle, into=model).repos
    assert "is not the record of a push" in outcome.reasons[0].message
    assert (sorted(read_files(model)), (tmp_path / "outside").exists()) == ([RECORD_NAME, "config.json"], False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--into", "nowhere"], "is no folder"),
        (["--into", ""], "is no folder"),
        (["--into", ".", "twin"], "names one folder"),
        (["--into", ".", "--create-pr"], "--create-pr is for a repo"),
        (["--into", ".", "--repo-id", "a/b"], "--repo-id is for a repo"),
        (["--into", ".", "--revision", "next"], "--revision is for a repo"),
    ],
)
def test_bad_usage_is_exit_2(bundle, cli, monkeypatch, arguments, words):
    monkeypatch.chdir(write_bundle(bundle.parent / "twin").parent)
    run = cli("push", bundle, *arguments)
    assert run.code == 2
    assert words in run.err


def killed_at(step, bundle, model):
    """Pushes in a child that is killed before its `step`th change to the folder. Returns whether it got that far."""
    child = os.fork()
    if child:
        _, status = os.waitpid(child, 0)
        assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGKILL)
        return os.WIFSIGNALED(status)
    steps = itertools.count()

    def dying(change):
        def call(*paths, **options):
            if any(str(path).startswith(str(model)) for path in paths) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return change(*paths, **options)

        return call

    code = 1
    try:
        for name in ("replace", "remove", "unlink", "mkdir", "rmdir"):
            setattr(os, name, dying(getattr(os, name)))
        code = push(bundle, into=model).exit_code
    finally:
        os._exit(code)


@pytest.fixture
def update(tmp_path):
    """A folder, and a bundle that adds a file to it, changes several and deletes one."""
    model = write_files(tmp_path / "model", contents(write_bundle(tmp_path / "old", vocab='export = "a.json"')) | MODEL)
    return model, write_bundle(tmp_path / "new", vocab='export = "b.json"', special='"<s>" = 6')


needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


@needs_fork
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("second_kill", [None, *(pytest.param(step, marks=pytest.mark.exhaustive) for step in (4, 8))])
def test_a_push_that_is_killed_at_any_step_is_finished_by_the_same_command(update, tmp_path, second_kill):
    original, bundle = update
    wanted = read_files(write_files(tmp_path / "wanted", contents(bundle) | MODEL))
    states = set()
    for step in itertools.count():
        model = shutil.copytree(original, tmp_path / f"killed at {step}")
        if not killed_at(step, bundle, model):
            break
        states.add(frozenset(item for item in read_files(model).items() if not item[0].startswith(".")))
        if second_kill:
            killed_at(second_kill, bundle, model)
        assert push(bundle, into=model).ok
        assert (read_files(model), sorted(os.listdir(model))) == (wanted, sorted(wanted))
    assert len(states) == 8  # The old folder, and one more for each of seven files.


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_kill_the_guards_judge_the_folder_as_it_was(update, tmp_path, loaders):
    model, bundle = update
    before = read_files(model)
    assert killed_at(12, bundle, model)
    half_done = read_files(model)
    assert half_done["hubtok.lock"] != before["hubtok.lock"]
    assert half_done["tokenizer.json"] == before["tokenizer.json"]

    assert push(bundle, into=model, dry_run=True).repos[0].deleted == ["a.json"]
    assert read_files(model) == half_done
    assert push(write_bundle(tmp_path / "other", symbols="ACTG"), into=model).repos[0].status == "refused"
    assert read_files(model) == before


@pytest.mark.parametrize(("path", "is_cache"), [("models--o--n/snapshots/abc", True), ("snapshots/abc", False)])
def test_a_snapshot_of_the_cache_is_to_be_loaded_by_its_path(bundle, tmp_path, path, is_cache):
    (tmp_path / path).mkdir(parents=True)
    (outcome,) = push(bundle, into=tmp_path / path).repos
    assert (outcome.status, "--local-dir" in "".join(outcome.notes)) == ("pushed", is_cache)
