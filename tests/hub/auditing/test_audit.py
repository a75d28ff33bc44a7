"""`audit` passes only generator output, and runs nothing."""

import hashlib
import json
import subprocess
import sys
from functools import partial

import pytest

from fakehub import FakeHub
from hub.pushing.kit import EXTRAS, MODEL, REPO, contents, forged, run_cli, write_bundle
from hubtok import audit

MODULE = "tokenization_dna.py"
OUTPUTS = [MODULE, "tokenizer.json", "tokenizer_config.json", "vocab.json"]
EXTRAS_HASH = hashlib.sha256(EXTRAS.encode()).hexdigest()


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home", token=None)
        yield hub


@pytest.fixture
def cli(monkeypatch, capsys):
    return partial(run_cli, monkeypatch, capsys, "audit")


@pytest.fixture
def files(tmp_path):
    return contents(write_bundle(tmp_path / "dna", vocab='export = "vocab.json"'))


def with_extras(folder, source=EXTRAS):
    return contents(write_bundle(folder, {"extras.py": source}, top='extras = "extras.py"'))


def problems(target=REPO, **options):
    return [(problem.kind, problem.file) for problem in audit(target, **options).problems]


def test_generator_output_passes_beside_a_model_and_the_commit_to_pin_is_printed(hub, files, cli):
    commit = hub.seed(REPO, {**files, **MODEL, "added_tokens.json": "{}"})
    run = cli(REPO)
    assert run.code == 0
    assert f'revision="{commit}"' in run.out
    result = json.loads(cli(REPO, "--json").out)
    assert (result["ok"], result["commit"], result["outputs"]) == (True, commit, dict.fromkeys(OUTPUTS, "exact"))
    assert not [request for request in hub.log if "safetensors" in request.path]


def test_all_files_come_from_one_commit(hub, files):
    commit = hub.seed(REPO, files)
    hub.before("resolve", lambda: hub.seed(REPO, {MODULE: "import os"}))
    assert (problems(), problems(), problems(f"{REPO}@{commit}")) == ([], [("differs", MODULE)], [])


def test_a_folder_passes_with_either_line_end(files, tmp_path):
    assert audit(tmp_path / "dna").ok
    for name, data in files.items():
        (tmp_path / "dna" / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert audit(tmp_path / "dna").ok


def test_a_folder_of_links_like_the_hubs_cache_passes(files, tmp_path):
    (tmp_path / "snapshot").mkdir()
    for name in files:
        (tmp_path / "snapshot" / name).symlink_to(tmp_path / "dna" / name)
    assert audit(tmp_path / "snapshot").ok


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_edit_is_found_though_the_lock_was_rewritten(hub, files, cli, name):
    hub.seed(REPO, forged(files, {name: files[name] + b" "}))
    assert problems() == [("differs", name)]
    assert cli(REPO).code == 1
    hub.seed(REPO, {name: None})
    assert audit(REPO).outputs[name] == "missing"
    assert not audit(REPO).ok


@pytest.mark.parametrize("lock", [None, "{", '{"format": 1, "generator": "0.0.1", "files": {}}'])
def test_identical_bytes_pass_whatever_the_lock_says(hub, files, lock):
    hub.seed(REPO, {**files, "hubtok.lock": lock})
    assert problems() == []


def test_output_of_another_version_is_reported_as_that_and_does_not_pass(hub, files, cli):
    hub.seed(REPO, forged(files, {MODULE: files[MODULE] + b"# older\n"}, generator="0.0.1"))
    assert problems() == [("other-version", MODULE)]
    run = cli(REPO)
    assert (run.code, "hubtok 0.0.1" in run.out, "edited" in run.out) == (1, True, False)
    hub.seed(REPO, {"hubtok.toml": files["hubtok.toml"].replace(b"format = 1", b"format = 2")})
    assert problems()[0] == ("other-version", "hubtok.toml")


def test_extras_are_printed_and_pass_only_with_their_hash(hub, tmp_path, cli):
    hub.seed(REPO, with_extras(tmp_path / "dna"))
    run = cli(REPO)
    assert run.code == 1
    assert all(line in run.out for line in EXTRAS.splitlines())
    assert f"--accept-extras {EXTRAS_HASH}" in run.out
    assert cli(REPO, "--accept-extras", EXTRAS_HASH.upper()).code == 0
    assert cli(REPO, "--accept-extras", "0" * 64).code == 1
    assert cli(REPO, "--accept-extras", EXTRAS_HASH[:12]).code == 2


def test_accepted_extras_do_not_vouch_for_a_module_made_from_others(hub, tmp_path):
    hub.seed(REPO, forged(with_extras(tmp_path / "dna", EXTRAS.replace("2", "3")), {"extras.py": EXTRAS.encode()}))
    assert problems(accept_extras=EXTRAS_HASH) == [("differs", MODULE)]


def test_extras_cannot_hide_text_from_the_terminal(hub, tmp_path, cli):
    hub.seed(REPO, with_extras(tmp_path / "dna", EXTRAS.replace("return 2", "return 2  # [red]\x1b[2K\u202e")))
    assert "# [red]\\x1b[2K\\u202e" in cli(REPO).out


def test_extras_are_printed_as_the_generator_reads_them(tmp_path):
    (tmp_path / "extras.py").write_bytes(EXTRAS.replace("\n", "\r").encode("utf-16"))
    assert audit(write_bundle(tmp_path, top='extras = "extras.py"')).extras.source == EXTRAS


def test_code_that_auto_map_reaches_is_named_and_fails_only_if_it_loads(hub, files, cli):
    auto_map = {"AutoModel": "net.Net", "AutoModelForCausalLM": "stranger/repo--lm.LM"}
    code = {
        "net.py": "from .layers import x\n",
        "layers.py": "from . import (net,\n ops)",
        "ops.py": "",
        "unused.py": "",
    }
    hub.seed(REPO, {**files, **code, "config.json": json.dumps({"auto_map": auto_map})})
    assert [each.file for each in audit(REPO).other_code] == ["net.py", "layers.py", "ops.py", "stranger/repo--lm.py"]
    run = cli(REPO)
    assert (run.code, "ops.py" in run.out) == (0, True)
    hub.seed(REPO, {"config.json": json.dumps({"auto_map": {**auto_map, "AutoConfig": "layers.Config"}})})
    assert problems() == [("code", "net.py"), ("code", "layers.py"), ("code", "ops.py")]


def test_a_config_that_stands_in_for_config_json_is_followed(hub, files):
    redirect = json.dumps({"configuration_files": ["config.4.0.0.json"]})
    other = json.dumps({"auto_map": {"AutoConfig": "stranger/repo--c.C"}})
    hub.seed(REPO, {**files, "config.json": redirect, "config.4.0.0.json": other})
    assert problems() == [("code", "stranger/repo--c.py")]


def test_the_specs_other_auto_map_entries_are_named(hub, tmp_path):
    bundle = write_bundle(tmp_path / "dna", config='auto_map = {AutoProcessor = "processing.P"}')
    hub.seed(REPO, {**contents(bundle), "processing.py": "from .tokenization_dna import DnaTokenizer"})
    result = audit(REPO)
    assert (result.ok, [code.file for code in result.other_code]) == (True, ["processing.py"])


@pytest.mark.parametrize("name", ["additional_chat_templates/x.jinja", "config.json", "chat_template.jinja"])
def test_a_leftover_that_loads_with_the_tokenizer_fails(hub, tmp_path, name):
    hub.seed(REPO, {**contents(write_bundle(tmp_path / "dna", config='chat_template = "{{ a }}"')), name: "{{ b }}"})
    assert problems() == [("leftover", name)]


@pytest.mark.parametrize("classes", [{"AutoTokenizer": [None, "tok.T"]}, ["tok.T", None]])
def test_a_hand_written_repo_fails_with_what_to_read(hub, classes):
    hub.seed(
        REPO, {"tokenizer_config.json": json.dumps({"auto_map": classes}), "tok.py": "from .b import c", "b.py": ""}
    )
    assert problems() == [("no-spec", "hubtok.toml"), ("code", "tok.py"), ("code", "b.py")]


def test_a_stock_tokenizer_is_said_to_need_no_trust(hub):
    hub.seed(REPO, {"tokenizer_config.json": "{}"})
    assert "leave trust_remote_code out" in audit(REPO).problems[0].message


@pytest.mark.parametrize(
    "spec",
    [
        b"\xff not toml",
        b"format = 1\nvocab = 3\nextras = []",
        b'format = 1\nclass_name = "ATokenizer"\nextras = "../dna/hubtok.toml"\n[vocab]\nfamily = "bytes"',
    ],
)
def test_a_spec_that_does_not_render_is_a_finding(hub, files, spec):
    hub.seed(REPO, {**files, "hubtok.toml": spec})
    assert problems() == [("bad-spec", "hubtok.toml"), ("code", MODULE)]


def test_a_repo_that_cannot_be_read_is_exit_3_and_a_missing_folder_exit_2(hub, cli, tmp_path):
    hub.seed(REPO, {})
    assert [cli(target).code for target in ("org/missing", f"{REPO}@missing", tmp_path / "missing")] == [3, 3, 2]


@pytest.mark.slow
def test_nothing_from_the_target_runs_and_transformers_is_not_imported(hub, tmp_path):
    trace = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = with_extras(tmp_path / "dna", f"{EXTRAS}\n    mark = {trace}\n")
    hub.seed(REPO, {**files, "config.json": '{"auto_map": {"AutoConfig": "c.C"}}', "c.py": trace})
    script = f"import sys, hubtok; print(len(hubtok.audit({REPO!r}).problems), 'transformers' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2 False\n"
    assert not (tmp_path / "ran").exists()
