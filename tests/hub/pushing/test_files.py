"""What a push sends, deletes and leaves alone."""

import codecs
import json

import pytest

from hub.pushing.kit import EXTRAS, MODEL, REPO, contents, forged, kinds, own_commits, published, write_bundle, writes
from hubtok import push
from hubtok.hub.pushing import package

pytestmark = pytest.mark.usefixtures("loaders")
CHECKPOINT = json.dumps({"auto_map": {"AutoTokenizer": ["org/dna--tokenization_dna.DnaTokenizer", None]}})


def test_sends_the_locks_files_and_the_lock_and_nothing_else(hub, bundle, loaders):
    (bundle / ".env").write_text("SECRET=1")
    (bundle / "__pycache__").mkdir()
    (bundle / "__pycache__" / "x.pyc").write_bytes(b"x")
    (outcome,) = push(bundle).repos
    assert outcome.status == "pushed"
    assert published(hub) == contents(bundle) == loaders.validated[0]
    assert [commit.oid for commit in own_commits(hub)] == [outcome.commit]
    assert outcome.url == f"{hub.url}/{REPO}/commit/{outcome.commit}"
    assert f'"{REPO}", revision="{outcome.commit}", trust_remote_code=True' in outcome.snippet


def test_sends_what_it_validated_though_the_folder_changes(hub, bundle):
    validated = contents(bundle)
    hub.before("info", lambda: (bundle / "tokenizer.json").write_text("{}"))
    assert push(bundle).ok
    assert published(hub) == validated


def test_a_file_that_changes_while_the_bundle_is_read_stops_the_push(hub, bundle, monkeypatch):
    def render_then_edit(folder, check, render=package.render_folder):
        result = render(folder, check=check)
        (folder / "tokenizer.json").write_text("{}")
        return result

    monkeypatch.setattr(package, "render_folder", render_then_edit)
    assert kinds(push(bundle).repos[0]) == [("stale", None)]
    assert not hub.log


@pytest.mark.parametrize("lock_start", [b"", codecs.BOM_UTF8])
def test_a_windows_checkout_pushes_the_same_bytes(hub, tmp_path, lock_start):
    sources = {"extras.py": EXTRAS, "chat_template.jinja": "{{ messages }}\n", "LICENSE": "Free\nto use\n"}
    bundle = write_bundle(tmp_path / "dna", sources, top='extras = "extras.py"')
    original = contents(bundle)
    for name, data in original.items():
        (bundle / name).write_bytes((lock_start if name == "hubtok.lock" else b"") + data.replace(b"\n", b"\r\n"))
    assert push(bundle).ok
    assert published(hub) == original


def test_nothing_changed_makes_no_commit(hub, bundle):
    head = hub.seed(REPO, contents(bundle))
    result = push(bundle)
    assert (result.exit_code, result.repos[0].status, result.repos[0].commit) == (0, "unchanged", head)
    assert not writes(hub)


@pytest.mark.parametrize(
    "name", ["hubtok.toml", "tokenization_dna.py", "README.md", "hubtok.lock", "chat_template.jinja"]
)
def test_one_stale_bundle_stops_all(hub, bundle, tmp_path, name):
    stale = write_bundle(tmp_path / "other", repo_id="org/other")
    with (stale / name).open("a") as file:
        file.write("# edited\n")
    result = push([bundle, stale])
    assert (result.exit_code, [repo.status for repo in result.repos]) == (1, ["skipped", "invalid"])
    assert "hubtok render" in result.repos[1].reasons[0].message
    assert not hub.log


def test_a_bundle_that_was_never_rendered_is_refused(bundle):
    (bundle / "hubtok.lock").unlink()
    assert kinds(push(bundle).repos[0]) == [("stale", None)]


@pytest.mark.parametrize("entry", ["../secret", "/secret", "a/../../secret", "..\\secret", ".env", "config.json"])
def test_an_entry_slipped_into_the_lock_is_refused(hub, bundle, entry):
    for path in (bundle.parent / "secret", bundle / ".env", bundle / "config.json"):
        path.write_bytes(b"secret")
    (bundle / "hubtok.lock").write_bytes(forged(contents(bundle), {entry: b"secret"})["hubtok.lock"])
    result = push(bundle)
    assert (result.exit_code, result.repos[0].status) == (1, "invalid")
    assert not hub.log


@pytest.mark.parametrize("name", ["tokenizer.json", "hubtok.toml", "hubtok.lock"])
def test_a_link_that_leads_outside_is_refused(hub, bundle, name):
    (bundle / name).rename(bundle.parent / name)
    (bundle / name).symlink_to(bundle.parent / name)
    (outcome,) = push(bundle, repo_id=REPO).repos
    assert kinds(outcome) == [("link", None)]
    assert name in outcome.reasons[0].message
    assert not hub.log


def test_the_models_files_are_left_alone_and_its_weights_never_read(hub, tmp_path):
    bundle = write_bundle(tmp_path / "dna", {"LICENSE": "The bundle's"})
    hub.seed(REPO, {**MODEL, "LICENSE": "The model's"})
    before = hub.files(REPO)
    (outcome,) = push(bundle, force=True).repos
    assert (outcome.status, outcome.kept) == ("pushed", ["LICENSE", "README.md"])
    assert hub.files(REPO) == {**contents(bundle), **before}
    assert not [request for request in hub.log if "safetensors" in request.path]


def test_a_card_or_licence_left_out_does_not_hinder_the_next_push(hub, tmp_path):
    hub.seed(REPO, {**MODEL, "LICENSE": "The model's"})
    assert push(write_bundle(tmp_path / "dna", {"LICENSE": "One"})).ok
    assert push(tmp_path / "dna").repos[0].status == "unchanged"
    assert push(write_bundle(tmp_path / "dna", {"LICENSE": "Two"}, hub='description = "New"')).ok
    assert (published(hub)["README.md"], published(hub)["LICENSE"]) == (MODEL["README.md"].encode(), b"The model's")


@pytest.mark.parametrize(("others", "expected"), [({}, b"Two"), ({"model.safetensors": "w"}, b"One")])
def test_the_bundles_licence_is_updated_only_in_a_repo_without_a_model(hub, tmp_path, others, expected):
    hub.seed(REPO, {**contents(write_bundle(tmp_path / "dna", {"LICENSE": "One"})), **others})
    assert push(write_bundle(tmp_path / "dna", {"LICENSE": "Two"})).ok
    assert published(hub)["LICENSE"] == expected


def test_no_second_licence_is_added(hub, tmp_path):
    hub.seed(REPO, {"LICENCE.txt": "The model's"})
    assert push(write_bundle(tmp_path / "dna", {"LICENSE": "The bundle's"})).ok
    assert "LICENSE" not in published(hub)


@pytest.mark.parametrize(
    ("edited", "replace", "updated"), [(False, False, True), (True, False, False), (True, True, True)]
)
def test_the_card_is_updated_unless_it_was_edited(hub, bundle, edited, replace, updated):
    old = contents(bundle)
    old["README.md"] += b"A word from the maintainer.\n" * edited
    hub.seed(REPO, old)
    new = contents(write_bundle(bundle, hub='description = "New"'))
    assert push(bundle, replace_readme=replace).ok
    assert published(hub)["README.md"] == (new if updated else old)["README.md"]


def test_deletes_only_locked_files_that_left_the_bundle_unedited(hub, bundle):
    files = forged(contents(bundle), {"gone.json": b"1", "edited.json": b"1", "absent.json": b"1"})
    hub.seed(REPO, {**files, "edited.json": "2", "absent.json": None, "theirs.json": "1"})
    (outcome,) = push(bundle).repos
    assert (outcome.deleted, outcome.kept) == (["gone.json"], ["edited.json"])
    assert published(hub) == {**contents(bundle), "edited.json": b"2", "theirs.json": b"1"}


def test_a_forged_lock_cannot_have_the_model_deleted(hub, bundle):
    model = {
        "model.safetensors": b"w",
        "onnx/model.onnx": b"w",
        "config.json": b"{}",
        "LICENSE": b"x",
        ".gitignore": b"",
    }
    hub.seed(REPO, forged(contents(bundle), model))
    assert push(bundle, force=True).ok
    assert published(hub) == {**contents(bundle), **model}


@pytest.mark.parametrize(
    ("others", "options", "stays"),
    [
        ({}, {}, True),
        ({}, {"allow": "dropped,overwrite"}, True),
        ({}, {"force": True}, False),
        ({}, {"allow": "checkpoints"}, False),
        ({"net.py": "import tokenization_dna"}, {"force": True}, True),
        ({"checkpoint-500/tokenizer_config.json": CHECKPOINT}, {"force": True}, True),
    ],
)
def test_a_published_module_is_deleted_only_by_force_and_if_nothing_in_the_repo_uses_it(
    hub, bundle, others, options, stays
):
    hub.seed(REPO, contents(bundle) | others)
    assert push(write_bundle(bundle, class_name="GeneTokenizer"), **options).ok
    assert ("tokenization_dna.py" in published(hub)) == stays


def test_a_published_module_does_not_lose_its_class(hub, bundle):
    hub.seed(REPO, contents(bundle))
    (outcome,) = push(write_bundle(bundle, class_name="GeneTokenizer", top='module = "tokenization_dna"')).repos
    assert kinds(outcome) == [("checkpoints", "--force")]
    assert "would lose its class DnaTokenizer" in outcome.reasons[0].message


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_file_that_gitignore_hides_stops_the_push(hub, bundle, dry_run):
    hub.seed(REPO, {".gitignore": "# locks\r\n*.lock\r\n"})
    (outcome,) = push(bundle, dry_run=dry_run, force=True).repos
    assert kinds(outcome) == [("gitignore", None)]
    assert "!hubtok.lock" in outcome.reasons[0].message
    assert not writes(hub)
    hub.seed(REPO, {".gitignore": "*.lock\n!hubtok.lock\n"})
    assert push(bundle, dry_run=dry_run).ok


def test_the_hubs_own_word_on_gitignore_is_heeded(hub, bundle):
    hub.seed(REPO, {})
    hub.before("preupload", lambda: hub.seed(REPO, {".gitignore": "*.toml\n"}))
    assert kinds(push(bundle, create_pr=True).repos[0]) == [("gitignore", None)]
    assert not own_commits(hub)


def test_an_lfs_file_is_sent_once_and_compared_by_its_hash(hub, bundle):
    hub.lfs_threshold = 5000
    assert push(bundle).ok
    assert hub.commits(REPO)[0].files["tokenization_dna.py"].lfs
    assert published(hub) == contents(bundle)
    hub.log.clear()
    assert push(bundle).repos[0].status == "unchanged"
    assert not writes(hub)
    assert push(write_bundle(bundle, special='"<s>" = 6')).ok
    assert published(hub) == contents(bundle)
    assert b"tokenization_dna.py filter=lfs" in hub.files(REPO)[".gitattributes"]
