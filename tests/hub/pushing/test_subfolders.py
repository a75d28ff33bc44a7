"""A tokenizer that lies in a folder of its repo."""

import subprocess
import sys

import pytest

from hub.pushing.kit import MODEL, REPO, contents, kinds, published, write_bundle, writes
from hub.pushing.test_guard import MODULE, foreign
from hubtok import push

pytestmark = pytest.mark.usefixtures("loaders")


def inside(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items() if name != "README.md"}


def test_a_tokenizer_that_lies_only_in_a_subfolder_is_not_overlooked(hub, bundle):
    hub.seed(REPO, MODEL | inside("text", foreign(bundle)))
    (outcome,) = push(bundle, force=True, allow_id_changes=True).repos
    assert (kinds(outcome), writes(hub)) == ([("subfolder", None)], [])
    assert "--subfolder text" in outcome.reasons[0].message
    assert push(bundle, subfolder=".").repos[0].added == sorted(contents(bundle).keys() - {"README.md"})


def test_the_files_go_into_the_subfolder_and_the_module_to_the_root_too(hub, bundle):
    hub.seed(REPO, {"notes.txt": b"x"})
    for special in ("", '"<s>" = 6'):
        files = contents(write_bundle(bundle, special=special))
        (outcome,) = push(bundle, subfolder="a/b/").repos
        assert published(hub) == {"notes.txt": b"x", MODULE: files[MODULE], **inside("a/b", files)}
    assert 'subfolder="a/b"' in outcome.snippet
    assert push(bundle, subfolder="a/b").repos[0].status == "unchanged"


def test_the_subfolders_tokenizer_is_the_one_compared(hub, bundle):
    root = foreign(bundle)
    hub.seed(REPO, root | inside("text", foreign(write_bundle(bundle, symbols="ACTG", top='remote_code = "optional"'))))
    assert push(bundle, subfolder="text", dry_run=True).ok
    assert kinds(push(bundle).repos[0]) == [("ids", "--allow-id-changes")]


def test_the_model_at_the_root_limits_the_ids_of_its_only_tokenizer(hub, bundle):
    hub.seed(REPO, {"config.json": '{"vocab_size": 5}'})
    assert kinds(push(bundle, subfolder="text").repos[0]) == [("vocab-size", "--allow-id-changes")]


@pytest.mark.parametrize("other", [".", "other"])
def test_a_module_that_another_tokenizer_loads_is_not_replaced(hub, bundle, other):
    assert push(bundle, subfolder=other).ok
    assert push(bundle, subfolder="text").ok
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), subfolder="text").repos
    assert kinds(outcome) == [("checkpoints", "--force")]
    assert "loads it too" in outcome.reasons[0].message


def test_a_gitignore_above_the_subfolder_is_heeded(hub, bundle):
    hub.seed(REPO, {"a/.gitignore": "*.lock"})
    assert "!b/hubtok.lock" in push(bundle, subfolder="a/b").repos[0].reasons[0].message


@pytest.mark.exhaustive
def test_transformers_loads_it_from_there(hub, bundle):
    hub.seed(REPO, MODEL)
    (outcome,) = push(bundle, subfolder="text").repos
    code = f"{outcome.snippet}\nprint(type(tokenizer).__name__, tokenizer.encode('GT'))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.stdout == "DnaTokenizer [4, 5]\n", done.stderr


def test_named_chat_templates_are_not_put_where_transformers_loses_them(hub, bundle):
    (bundle / "additional_chat_templates").mkdir()
    write_bundle(bundle, {"chat_template.jinja": "{{ a }}", "additional_chat_templates/tool_use.jinja": "{{ b }}"})
    hub.seed(REPO, {})
    assert (kinds(push(bundle, subfolder="text", force=True).repos[0]), writes(hub)) == ([("subfolder", None)], [])
