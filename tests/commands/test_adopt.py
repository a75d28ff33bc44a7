"""`hubtok adopt` as its user meets it: exit codes, messages, the folder, and the command that it ends with."""

import json
import re
import shlex
import tomllib

import pytest

from fakehub import FakeHub
from inference.adopting.handwritten import MODULE, dna, dna_files, preparing
from observing.validating.handwritten import hubtok, stock_files, write
from reference.loading import load

FIELDS_OF_0_2_0 = {"ok", "source", "folder", "family", "transformers", "differences", "not_carried"}
FIELDS_OF_0_2_0 |= {"problems", "notes", "allow", "next_command"}
TALKATIVE = """
def __init__(self, **kwargs):
    print("Loading the letters")
    super().__init__(**kwargs)

def complement(self, text):
    return text

def _prepared(self, text):
    return text.upper().replace("U", "T")
"""
READS_A_KEY = """
def __init__(self, upper=False, **kwargs):
    self._upper = upper
    super().__init__(**kwargs)

def _prepared(self, text):
    return text.upper() if self._upper else text
"""
PROCESSOR = """\
from .tokenization_tiny import TinyTokenizer


def ids(folder, text):
    return TinyTokenizer.from_pretrained(folder)(text)
"""
# It has no `get_vocab`, which constructors call since transformers 4.34.
BEFORE_4_34 = "get_vocab = PreTrainedTokenizer.get_vocab"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


def adopt(original, folder, *flags):
    code, out, _ = hubtok("adopt", original, folder, "--json", *flags)
    return code, json.loads(out)


def run(command, cwd="."):
    program, *arguments = shlex.split(command)
    assert program == "hubtok"
    return hubtok(*arguments, cwd=cwd)


def test_a_folder_that_is_not_empty_is_left_alone(tmp_path):
    folder = write(tmp_path / "new", {"notes.txt": "mine"})
    code, _, errors = hubtok("adopt", dna(tmp_path / "old"), folder)
    assert (code, [path.name for path in folder.iterdir()]) == (2, ["notes.txt"])
    assert "new or empty" in errors


def test_a_folder_that_cannot_be_written_is_told_before_anything_runs(tmp_path):
    original = dna(tmp_path / "old")
    code, _, errors = hubtok("adopt", original, original / "tokenizer_config.json" / "new")
    assert (code, "cannot be written" in errors, "Loading" in errors) == (2, True, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keep", "a", "--drop", "a"], "both --keep and --drop"),
        (["--allow", "ids"], "there is no difference 'ids'"),
    ],
)
def test_flags_that_make_no_sense(tmp_path, flags, message):
    code, _, errors = hubtok("adopt", dna(tmp_path / "old"), tmp_path / "new", *flags)
    assert (code, message in errors) == (2, True)


def test_code_from_the_hub_is_not_run_unasked(tmp_path, hub):
    files = dna_files()
    hub.seed("org/dna", {**files, "tokenizer_config.json": json.dumps(files["tokenizer_config.json"])})
    code, _, errors = hubtok("adopt", "org/dna", tmp_path / "new")
    assert (code, (tmp_path / "new").exists()) == (2, False)
    assert "--trust-remote-code" in errors


@pytest.mark.slow
def test_an_original_that_prints_is_adopted_with_json_alone_on_stdout(tmp_path):
    folder = write(tmp_path / "new", {})
    code, result = adopt(dna(tmp_path / "old", TALKATIVE), folder, "--drop", "complement")
    assert result.keys() >= FIELDS_OF_0_2_0
    assert (code, result["ok"], result["family"], result["folder"]) == (0, True, "alphabet", str(folder))
    assert (result["code"], result["not_carried"]) == (None, ["complement"])
    assert "prints 'Loading the letters'" in result["notes"][-1]
    spec = tomllib.loads((folder / "hubtok.toml").read_text())
    assert (spec["vocab"]["symbols"], spec["encode"]["single"]) == ("ACGTN", "$A [SEP]")
    assert (spec["encode"]["case"], spec["encode"]["replace"]) == ("upper", {"U": "T"})
    assert spec["examples"]


@pytest.mark.exhaustive
def test_the_printed_command_pushes_to_a_subfolder_whose_code_is_in_another_repo(tmp_path, hub):
    module = dna_files(preparing("sorted(text)"))["tokenization_tiny.py"]
    config = {"auto_map": {"AutoTokenizer": ["org/base--tokenization_tiny.TinyTokenizer", None]}}
    hub.seed("org/base", {"tokenization_tiny.py": module})
    hub.seed("org/dna", {"text/tokenizer_config.json": json.dumps(config)})
    code, out, errors = hubtok("adopt", "org/dna", "new", "--trust-remote-code", cwd=tmp_path)
    assert code == 0, out + errors
    assert out.startswith("Wrote new, of the family python. It gives the original's ids for ")
    command = out.splitlines()[-1].strip()
    assert command == "hubtok push new --trust-remote-code --subfolder text"
    assert run(command, tmp_path)[0] == 0
    assert hub.files("org/dna")["text/kept.py"] == (tmp_path / "new/kept.py").read_bytes()


@pytest.mark.exhaustive
def test_the_old_class_keeps_the_keys_that_it_reads(tmp_path):
    original = dna(tmp_path / "old", READS_A_KEY, config={"upper": True}, files={"processing.py": PROCESSOR})
    code, result = adopt(original, tmp_path / "new")
    assert code == 0, result
    assert tomllib.loads((tmp_path / "new/hubtok.toml").read_text())["config"]["keep"] == {"upper": True}
    assert run(result["into_command"])[0] == 0
    assert json.loads((original / "tokenizer_config.json").read_text())["upper"] is True


@pytest.mark.slow
def test_what_push_would_refuse_is_exit_1_and_is_not_waived_unasked(tmp_path):
    files = {"requirements.txt": "transformers==4.30.2\n", "hubtok.lock": "mine"}
    code, result = adopt(dna(tmp_path / "old", files=files), tmp_path / "new")
    assert (code, sorted(result["allow"])) == (1, ["overwrite", "transformers"])
    assert "requirements.txt" in " ".join(result["problems"])
    assert "--allow" not in result["next_command"]


@pytest.mark.exhaustive
def test_a_class_from_before_transformers_4_34_is_compared_there(tmp_path):
    code, result = adopt(dna(tmp_path / "old", BEFORE_4_34), tmp_path / "new")
    assert (code, result["transformers"]) == (0, "4.33.3")
    assert result["next_command"].endswith(" --allow transformers")
    assert load(tmp_path / "new").encode("AC [SEP] G") == [3, 4, 2, 5, 2]


@pytest.mark.exhaustive
def test_the_line_that_cannot_be_detached_is_named_and_the_bundle_is_written(tmp_path):
    module = MODULE.replace("import time", "from . import rules\nfrom .rules import ORDER")
    body = preparing("vars(rules)['ORDER'](text)")
    original = dna(tmp_path / "old", body, module=module, files={"rules.py": "ORDER = sorted\n"})
    code, result = adopt(original, tmp_path / "new")
    assert (code, result["family"], (tmp_path / "new/kept.py").is_file()) == (1, "python", True)
    assert re.search(r"tokenization_tiny.py:\d+: return vars\(rules\)", result["problems"][0])


@pytest.mark.exhaustive
def test_a_sound_stock_tokenizer_has_nothing_to_gain(tmp_path):
    files = stock_files()
    files["tokenizer.json"]["normalizer"] = {"type": "Replace", "pattern": {"Regex": "a(?=b)"}, "content": "c"}
    code, result = adopt(write(tmp_path / "old", files), tmp_path / "new")
    assert (code, result["family"]) == (0, "stock")
    assert "nothing to gain" in result["notes"][-1]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("body", "flags", "message"),
    [
        (preparing("time.sleep(600)"), ["--timeout", "20"], "no answer within 20 s"),
        ("os._exit(7)", [], "exit status 7"),
        ("import no_such_package", [], "Add --with no_such_package"),
    ],
    ids=["hangs", "exits while loading", "lacks a package"],
)
def test_an_original_that_cannot_be_run_leaves_no_folder(tmp_path, body, flags, message):
    code, out, errors = hubtok("adopt", dna(tmp_path / "old", body), tmp_path / "new", *flags)
    assert (code, [path.name for path in tmp_path.iterdir()]) == (1, ["old"])
    assert message in " ".join(out.split())
    assert "nothing was written" in errors
