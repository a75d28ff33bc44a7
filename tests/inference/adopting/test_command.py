"""`hubtok adopt` as its user meets it: exit codes, messages, the folder, and the command that it ends with."""

import json
import shlex
import tomllib

import pytest

from fakehub import FakeHub
from inference.adopting.handwritten import dna, dna_files, preparing
from observing.validating.handwritten import hubtok, write

FIELDS = {"ok", "source", "folder", "family", "transformers", "differences", "not_carried"}
FIELDS |= {"problems", "notes", "allow", "next_command"}
TALKATIVE = """
def __init__(self, strand="+", **kwargs):
    print("Loading the letters")
    super().__init__(**kwargs)

def complement(self, text):
    return text

def prepared(self, text):
    return text.upper().replace("U", "T")
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


def seed(hub, body="pass"):
    files = dna_files(body)
    hub.seed("org/dna", {**files, "tokenizer_config.json": json.dumps(files["tokenizer_config.json"])})


def test_a_folder_that_is_not_empty_is_left_alone(tmp_path):
    folder = write(tmp_path / "new", {"notes.txt": "mine"})
    code, _, errors = hubtok("adopt", dna(tmp_path / "old"), folder)
    assert (code, [path.name for path in folder.iterdir()]) == (2, ["notes.txt"])
    assert "new or empty" in errors


def test_code_from_the_hub_is_not_run_unasked(tmp_path, hub):
    seed(hub)
    code, _, errors = hubtok("adopt", "org/dna", tmp_path / "new")
    assert (code, (tmp_path / "new").exists()) == (2, False)
    assert "--trust-remote-code" in errors


@pytest.mark.slow
def test_an_original_that_prints_is_adopted_with_json_alone_on_stdout(tmp_path):
    folder = write(tmp_path / "new", {})
    code, out, _ = hubtok("adopt", dna(tmp_path / "old", TALKATIVE), folder, "--json")
    result = json.loads(out)
    assert result.keys() == FIELDS
    assert (code, result["ok"], result["family"], result["folder"]) == (0, True, "alphabet", str(folder))
    assert result["not_carried"] == ["complement", "prepared", "strand"]
    assert "prints 'Loading the letters'" in result["notes"][-1]
    spec = tomllib.loads((folder / "hubtok.toml").read_text())
    assert (spec["vocab"]["symbols"], spec["encode"]["single"]) == ("ACGTN", "$A [SEP]")
    assert (spec["encode"]["case"], spec["encode"]["replace"]) == ("upper", {"U": "T"})
    assert spec["examples"]


@pytest.mark.slow
def test_the_printed_command_pushes(tmp_path, hub):
    seed(hub, preparing("text.replace('\\u2603\\u2603', '')"))
    before = hub.files("org/dna")
    code, out, _ = hubtok("adopt", "org/dna", "new", "--trust-remote-code", cwd=tmp_path)
    program, *arguments = shlex.split(out.splitlines()[-1])
    assert program == "hubtok"
    assert code == int("--allow" in arguments)
    assert hubtok(*arguments, cwd=tmp_path)[0] == 0
    after = hub.files("org/dna")
    assert after["tokenization_tiny_v2.py"] == (tmp_path / "new/tokenization_tiny_v2.py").read_bytes()
    assert after["tokenization_tiny.py"] == before["tokenization_tiny.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "flags", "message"),
    [
        (preparing("time.sleep(600)"), ["--timeout", "12"], "no answer within 12 s"),
        (preparing("os._exit(7) if len(text) > 5000 else text"), [], "exit status 7"),
        ("import no_such_package", [], "Add --with no_such_package"),
    ],
    ids=["hangs", "crashes", "lacks a package"],
)
def test_an_original_that_cannot_be_run_leaves_no_folder(tmp_path, body, flags, message):
    code, out, errors = hubtok("adopt", dna(tmp_path / "old", body), tmp_path / "new", *flags)
    assert (code, [path.name for path in tmp_path.iterdir()]) == (1, ["old"])
    assert message in " ".join(out.split())
    assert "nothing was written" in errors


@pytest.mark.slow
def test_a_class_that_loads_only_on_transformers_4_is_compared_there(tmp_path):
    body = "from transformers import TFPreTrainedModel as _Model"
    code, out, _ = hubtok("adopt", dna(tmp_path / "old", body), tmp_path / "new", "--json")
    assert (code, json.loads(out)["transformers"]) == (0, "4.57.6")


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "version"), [([], "4.33.3"), (["--transformers", "4.26.1"], "4.26.1")])
def test_a_class_from_before_transformers_4_34_is_compared_there(tmp_path, flags, version):
    """It has no `get_vocab`, which later constructors call."""
    body = "get_vocab = PreTrainedTokenizer.get_vocab"
    flags = [*flags, "--allow", "ids.special-text:foreign", "--json"]
    code, out, _ = hubtok("adopt", dna(tmp_path / "old", body), tmp_path / "new", *flags)
    assert (code, json.loads(out)["transformers"]) == (0, version)
