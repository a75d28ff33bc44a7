"""Where a target's tokenizer is found: at the root, in a subfolder, or with its code in another repo."""

import json

import pytest

from fakehub import FakeHub
from hubtok.errors import UsageError
from hubtok.hub.repo.auto_map import local_entry
from hubtok.hub.repo.hub_errors import RepoMissing
from hubtok.hub.repo.targets import open_target


def config(reference):
    return json.dumps({"auto_map": {"AutoTokenizer": [reference, None]}})


NESTED = {
    "config.json": "{}",
    "README.md": "The model's",
    "tok.py": "at the root",
    "text/tok.py": "never loaded",
    "text/tokenizer_config.json": config("tok.Tok"),
    "text/vocab.txt": "a",
}
BASE = {"tok.py": "from .rules import cut", "rules.py": "cut = list", "net.py": "import torch", "vocab.txt": "theirs"}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


@pytest.fixture(params=["repo", "folder"])
def place(request, hub, tmp_path):
    """Puts files on the Hub or in a folder, and returns the target."""

    def place(files):
        if request.param == "repo":
            hub.seed("org/model", files)
            return "org/model"
        for name, text in files.items():
            (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "model" / name).write_text(text)
        return tmp_path / "model"

    return place


@pytest.mark.parametrize("subfolder", [None, "text", "./text/", "text\\"])
def test_a_subfolder_gives_its_data_and_the_root_its_module(place, subfolder):
    with open_target(place(NESTED), subfolder=subfolder) as target:
        assert target.subfolder == "text"
        assert [target.tree.text(name) for name in ("vocab.txt", "tok.py")] == ["a", "at the root"]
        assert target.whole.text("README.md") == "The model's"
        assert "config.json" not in target.tree


def test_the_roots_tokenizer_comes_first_and_does_not_mix_with_a_subfolders(place):
    name = place(NESTED | {"tokenizer.json": "{}", "added_tokens.json": "{}"})
    with open_target(name) as target:
        assert (target.subfolder, "tokenizer.json" in target.tree) == ("", True)
    with open_target(name, subfolder="text") as target:
        assert target.tree.names.isdisjoint(["tokenizer.json", "added_tokens.json"])


@pytest.mark.parametrize(
    ("subfolder", "words"),
    [(None, "has tokenizers in other, text. Choose"), ("txet", "txet: holds no"), ("../x", "no folder inside")],
)
def test_a_subfolder_that_is_unclear_or_wrong_is_named(place, subfolder, words):
    name = place(NESTED | {"other/tokenizer.json": "{}"})
    with pytest.raises(UsageError, match=words), open_target(name, subfolder=subfolder):
        pass


def test_the_code_of_another_repo_is_fetched_only_with_trust(hub, place):
    hub.seed("org/base", BASE)
    name = place({"tokenizer_config.json": config("org/base--tok.Tok"), "vocab.txt": "ours"})
    with open_target(name) as target:
        assert (target.code_from, target.may_run(False)) == ("org/base", False)
    assert not [request for request in hub.log if "org/base" in request.path]
    with open_target(name, trust_remote_code=True) as target:
        assert sorted(name for name in target.tree.names if name.endswith(".py")) == ["rules.py", "tok.py"]
        assert (target.tree.text("vocab.txt"), local_entry(target.tree)) == ("ours", ["tok.Tok", None])


def test_a_copy_of_the_module_stands_in_only_if_the_other_repo_is_gone(hub, place):
    files = {"tokenizer_config.json": config("org/base--tok.Tok")}
    with pytest.raises(RepoMissing, match="org/base"), open_target(place(files), trust_remote_code=True):
        pass
    name = place(files | {"tok.py": "a copy"})
    with open_target(name, trust_remote_code=True) as target:
        assert target.tree.text("tok.py") == "a copy"
    hub.seed("org/base", BASE)
    with open_target(name, trust_remote_code=True) as target:
        assert target.tree.text("tok.py") == BASE["tok.py"]


def test_a_repo_may_name_itself_in_another_letter_case(hub):
    hub.seed("org/model", {"tokenizer_config.json": config("Org/MODEL--tok.Tok"), "tok.py": "first"})
    hub.repo("org/model").refs["refs/tags/v1"] = hub.repo("org/model").at("main")
    hub.seed("org/model", {"tok.py": "second"})
    with open_target("org/model@v1", trust_remote_code=True) as target:
        assert (target.code_from, local_entry(target.tree)) == (None, ["tok.Tok", None])
        assert target.tree.text("tok.py") == "first"
