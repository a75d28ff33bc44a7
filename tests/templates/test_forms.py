"""A module with the accelerator and one without: what each holds, and that both give the same answers."""

import ast
import json
import os
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hubtok
from hubtok.observing.running.environments import ALL, python_for
from hubtok.rendering import build
from hubtok.rendering.parts import all_sections
from reference.contracts import NAMES, contract
from reference.drawing import id_lists, quick, texts
from reference.loading import cold, is_direct, load, load_bare, load_stock, warmed
from reference.routes import assert_decodes, assert_every_route
from sources import BYTES, HEAD, ROOT, UNKNOWN, copy_of, lint, write

LETTERS = HEAD + '[vocab]\nfamily = "alphabet"\nsymbols = "AC"\nfirst_id = 1\n' + UNKNOWN
LEAST_CORE = [
    "sharing",
    "loading",
    "saving",
    "encoding",
    "empty pair",
    "decoding",
    "added tokens",
    "template",
    "bos and eos",
]


def without_accelerator(name, tmp_path):
    spec = copy_of(name, tmp_path) / "hubtok.toml"
    spec.write_text("accelerate = false\n" + spec.read_text("utf-8"), "utf-8")
    hubtok.render(spec.parent)
    return spec.parent


def source_of(folder, spec):
    return build(write(folder, spec)).files["tokenization_sample.py"].data.decode()


def sections_in(source, part):
    return re.findall(f"(?m)^# --- {part}: (.*) ---$", source)


def by_how_often(name):
    marks = {"rinalmo": (), "evo1": pytest.mark.slow, "sentencepiece-bpe": pytest.mark.slow}
    return pytest.param(name, marks=marks.get(name, pytest.mark.exhaustive))


@pytest.mark.parametrize("name", list(map(by_how_often, NAMES)))
def test_the_core_alone_keeps_the_contract(name, tmp_path):
    folder, naive = without_accelerator(name, tmp_path), contract(name)
    load(folder).save_pretrained(tmp_path / "saved")
    tokenizer, stock, bare = load(tmp_path / "saved"), load_stock(folder), load_bare(folder, naive.split)
    assert not is_direct(tokenizer("A" * 50_000, verbose=False))
    assert lint(*folder.glob("tokenization_*.py")) == ""
    assert set(hubtok.audit(folder).outputs.values()) == {"exact"}

    @quick(10)
    @given(st.lists(texts(naive), min_size=2, max_size=2), id_lists(naive))
    def agree(batch, ids):
        assert_every_route(naive, tokenizer, stock, bare, batch)
        assert_decodes(naive, tokenizer, [ids])

    agree()


@pytest.fixture(scope="module")
def short_bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("short")
    for name in NAMES:
        without_accelerator(name, folder)
    return folder


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", ALL)
def test_the_core_alone_has_the_same_ids_and_extras_on_every_version(short_bundles, version):
    python = python_for(version, ["pytest", "pytest-xdist", "hypothesis", "cloudpickle", "sentencepiece", "protobuf"])
    files = [f"tests/bundles/test_{name}.py" for name in ("contracts", "originals", "auto")]
    command = [python, "-m", "pytest", "-q", "-m", "not slow and not exhaustive", *files]
    environment = {**os.environ, "HUBTOK_BUNDLES": str(short_bundles)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.exhaustive
def test_the_core_alone_is_valid_on_every_version(short_bundles):
    assert hubtok.validate(short_bundles / "sentencepiece-bpe", transformers=["all"]).ok


SAVE_AND_LOAD = """
import json, sys
from pathlib import Path
from transformers import AutoTokenizer

sources, target = json.loads(sys.argv[1]), Path(sys.argv[2])
for folder in map(Path, sources):
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<new>"]})
    tokenizer.save_pretrained(target / folder.name)
    for each in (tokenizer, AutoTokenizer.from_pretrained(folder)):
        print(each.encode("the Work, é", add_special_tokens=False), each.decode([269, 800], True))
"""


@pytest.mark.exhaustive
def test_a_copy_goes_from_version_to_version_if_it_is_saved_as_the_card_says(tmp_path):
    long = copy_of("sentencepiece-bpe", tmp_path).rename(tmp_path / "long")
    folders = [long, without_accelerator("sentencepiece-bpe", tmp_path)]
    assert "load with `trust_remote_code=True` before `save_pretrained`" in (long / "README.md").read_text("utf-8")
    environment = {**os.environ, "HF_HOME": str(tmp_path / "home")}
    for number, version in enumerate(["latest", "4.57.6", "5.0.0", "4.46.3", "latest"]):
        target = tmp_path / f"copies{number}"
        command = [python_for(version), "-c", SAVE_AND_LOAD, json.dumps(list(map(str, folders))), target]
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.stdout == "[269, 300, 748, 730, 199, 173] the\n" * 4, (version, done.stderr)
        folders = [target / folder.name for folder in folders]


def test_a_module_holds_only_what_its_settings_reach(tmp_path):
    plain = source_of(tmp_path, "accelerate = false\n" + LETTERS)
    assert (sections_in(plain, "core"), sections_in(plain, "(?:accelerator|engine)")) == (LEAST_CORE, [])
    assert not re.search("numpy|CLAMP|CHECKSUM|ENGINE_SETTINGS|INVALID_UTF8", plain)
    assert not re.search("CLAMP|SEPARATOR|DECODED_REPLACEMENTS", source_of(tmp_path, LETTERS))
    with_more = source_of(tmp_path, BYTES + "size = 300\n[decode]\nclamp = [32, 255]\n")
    more = ["spellings", "invalid utf8", "single bytes", "placeholders", "clamp"]
    assert [name for name in sections_in(with_more, "core") if name not in LEAST_CORE] == more


def test_a_module_opens_with_what_the_tokenizer_does(tmp_path):
    docstring = ast.get_docstring(
        ast.parse(source_of(tmp_path, LETTERS + '[encode]\nsingle = "<unk> $A"\ncase = "upper"'))
    )
    for words in ('"A"=1  "C"=2', '"<unk>"=0', '"<unk> $A"', "upper case", "with nothing between", "Already borrowed"):
        assert words in docstring
    assert '"<0x04>"=4  ...  "<0xFF>"=255  (256 in all)' in source_of(tmp_path, BYTES)


def test_each_section_of_the_core_fits_a_line_of_the_opening():
    for section in all_sections():
        if section.path.startswith("core/"):
            assert re.fullmatch(r"[ -\[\]-~]{10,99}", section.summary) and len(section.name) < 15, section.path


@pytest.mark.parametrize("token", ['\\"\\"\\"', "\\\\", "\\nimport os", "é\\u202e", "\\\\" * 64, "x" * 54 + '\\"' * 9])
def test_a_token_stays_text_in_the_description(tmp_path, token):
    spec = f'{BYTES}[added_tokens]\n"<{token}" = 256\n[encode]\nsteps = [{{ replace = "{token}", with = "" }}]\n'
    source = source_of(tmp_path, spec)
    assert ast.get_docstring(ast.parse(source)).endswith("word for word.")
    head = source.partition("from __future__")[0]
    assert head.isascii() and max(map(len, head.split("\n"))) <= 120
    assert not re.search(r"(?m)^\s*import", head)


@pytest.mark.parametrize("route", [cold, warmed])
@pytest.mark.parametrize("side", ["left", "right"])
def test_position_ids_count_the_tokens_of_a_row(tmp_path, route, side):
    names = 'pad_token = "<unk>"\nmodel_input_names = ["input_ids", "attention_mask", "position_ids"]\n'
    hubtok.render(write(tmp_path, LETTERS + names))
    tokenizer = route(load(tmp_path, padding_side=side))
    wanted = [[0, 1, 2], {"left": [0, 0, 1], "right": [0, 1, 0]}[side]]
    assert tokenizer("ACA")["position_ids"] == [0, 1, 2]
    for mask in (True, False):
        options = {"padding": True, "return_attention_mask": mask}
        assert tokenizer(["ACA", "AC"], **options)["position_ids"] == wanted
        assert tokenizer(["ACA", "AC"], return_tensors="np", **options)["position_ids"].tolist() == wanted
    assert tokenizer.pad([tokenizer("ACA"), tokenizer("AC")], return_tensors="np")["position_ids"].tolist() == wanted


@pytest.mark.parametrize("route", [cold, warmed])
def test_a_placeholder_decodes_to_nothing_until_it_is_added(tmp_path, route):
    hubtok.render(write(tmp_path, BYTES + "size = 260\n"))
    tokenizer = route(load(tmp_path))
    assert tokenizer.decode([65, 257, 258]) == "A"
    tokenizer.add_tokens(["<unused257>"])
    assert tokenizer.decode([65, 257, 258]) == "A<unused257>"


def test_decoding_does_not_wait_for_tables_that_encoding_has_paid_for(caplog):
    tokenizer = load(ROOT / "bundles/rinalmo")
    ids = contract("rinalmo").ids("ACGT")
    with caplog.at_level("DEBUG", "hubtok"):
        tokenizer.decode(ids)
        assert "too little text" in caplog.text
        caplog.clear()
        tokenizer("A" * 50_000, verbose=False)
        assert tokenizer.decode(ids) == contract("rinalmo").decode(ids)
        assert not caplog.text
