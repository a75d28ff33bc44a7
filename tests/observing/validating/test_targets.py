"""Targets on the Hub: what is fetched, and when code runs."""

import json
from pathlib import Path

import pytest

import hubtok
from fakehub import FakeHub
from hubtok.errors import ServiceError, UsageError
from hubtok.hub.repo.targets import locate, open_target
from hubtok.observing.running.staging import staged
from observing.validating.handwritten import CONFIG, MODULE, tiny, tiny_files, write


def read_json(path):
    return json.loads(path.read_bytes())


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


def seed(hub, folder, files):
    return hub.seed("org/tiny", {path.name: path.read_bytes() for path in write(folder, files).iterdir()})


def test_only_tokenizer_files_are_fetched(hub, tmp_path):
    wanted = {"config.json", "README.md", "vocab.txt", "spiece.model", "ranks.tsv", "modeling_tiny.py"}
    others = {"model.safetensors", "pytorch_model.bin", "model.safetensors.index.json", "train.json", "head.pkl"}
    files = dict.fromkeys(wanted | others, "{}") | {"modeling_tiny.py": "'head.pkl'"}
    commit = seed(hub, tmp_path / "repo", tiny_files("FILES = 'ranks.tsv', 'pytorch_model.bin'", files=files))
    with open_target("org/tiny") as target:
        assert {path.name for path in target.folder.iterdir()} == wanted | set(tiny_files())
        assert target.commit == commit
    assert not target.folder.exists()


def test_a_revision_is_honoured(hub, tmp_path):
    first = seed(hub, tmp_path / "repo", tiny_files())
    hub.seed("org/tiny", {"tokenizer_config.json": "{}"})
    with open_target(f"org/tiny@{first}") as target:
        assert read_json(target.folder / "tokenizer_config.json") == CONFIG


@pytest.mark.parametrize("where", ["tokenizer_config.json", "config.json"])
def test_a_repos_code_runs_only_when_trusted(hub, tmp_path, where):
    ran = tmp_path / "ran"
    files = tiny_files(module=f"open({str(ran)!r}, 'w')\nimport no_such_package\n{MODULE}")
    seed(hub, tmp_path / "repo", files | {"tokenizer_config.json": {}} | {where: CONFIG})
    report = hubtok.validate("org/tiny")
    assert [finding.check for finding in report.findings] == ["code.imports"]
    assert "--trust-remote-code" in report.left_out
    assert [each.reason for each in report.outcomes if each.check == "load.auto"] == [report.left_out]
    for command in (lambda: hubtok.show("org/tiny", "a"), lambda: hubtok.diff(tmp_path / "repo", "org/tiny")):
        with pytest.raises(UsageError, match="--trust-remote-code"):
            command()
    assert not ran.exists()


def test_trusted_code_runs_even_if_the_repo_names_it_the_long_way(hub, tmp_path):
    auto_map = {"AutoTokenizer": ["org/tiny--tokenization_tiny.TinyTokenizer", None]}
    seed(hub, tmp_path / "repo", tiny_files(config={"auto_map": auto_map}))
    assert hubtok.show("org/tiny", "a", trust_remote_code=True).ids == [1, 100, 2]


@pytest.mark.parametrize("target", ["org/missing", "org/tiny@missing"])
def test_what_the_hub_lacks_is_a_service_error(hub, tmp_path, target):
    seed(hub, tmp_path / "repo", tiny_files())
    with pytest.raises(ServiceError, match="missing"):
        hubtok.validate(target)


def test_the_tokenizers_entry_in_the_models_config_survives_staging(tmp_path):
    model = {"auto_map": CONFIG["auto_map"] | {"AutoConfig": "a.B"}, "vocab_size": 259}
    folder = write(tmp_path, tiny_files() | {"tokenizer_config.json": {"a": 1}, "config.json": model})
    with open_target(folder) as target, staged(target) as copy:
        assert read_json(copy / "config.json") == {"vocab_size": 259}
        wanted = {"a": 1, "auto_map": CONFIG["auto_map"], "tokenizer_class": "TinyTokenizer"}
        assert read_json(copy / "tokenizer_config.json") == wanted


def test_a_folder_wins_and_a_mistyped_folder_is_not_sought_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny(tmp_path / "bundles/tiny")
    assert locate("bundles/tiny") == locate("bundles/tiny/tokenizer_config.json") == Path("bundles/tiny")
    assert locate("org/name@refs/pr/1") == ("org/name", "refs/pr/1")
    for mistake in ("bundles/tony", "tiny", "org/name@", "", Path("org/name")):
        with pytest.raises(UsageError, match="no such folder"):
            locate(mistake)
