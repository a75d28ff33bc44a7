"""Each check that only reads files passes sound ones and catches broken ones."""

import codecs
import json

import pytest

import hubtok
from hubtok.errors import SpecError
from hubtok.hub.repo.targets import open_target
from hubtok.observing.child.faults import Skip
from hubtok.observing.validating.files import FILE_CHECKS
from hubtok.observing.validating.files.folder import Folder
from observing.validating.handwritten import CONFIG, MODULE, VOCAB, backend, stock_files, tiny_files, write
from sources import SINGLE_BYTES, UNKNOWN, as_ranks

SPEC = 'format = 1\nclass_name = "TinyTokenizer"\n[vocab]\nfamily = "bytes"\n'
DECODER = {"added_tokens_decoder": {"0": {"content": "<pad>"}}}


def faults_of(folder, check):
    with open_target(folder) as target:
        return list(FILE_CHECKS[check].run(Folder(target)))


def beside(name, content, **config):
    return stock_files(config) | {name: content}


def mapped(*entry):
    return tiny_files(config={"auto_map": {"AutoTokenizer": list(entry)}})


def named(name):
    return {
        "tokenization_tiny.py": f"class {name}: pass",
        "tokenizer_config.json": {"auto_map": {"AutoTokenizer": [f"tokenization_tiny.{name}", None]}},
    }


def importing(line, **files):
    return tiny_files(module=f"{line}\n{MODULE}", files={f"{name}.py": code for name, code in files.items()})


def card(metadata):
    return beside("README.md", f"---\n{metadata}\n---\n# A card\n")


def merged(*merges, extra=()):
    made = [merge.replace(" ", "") for merge in merges]
    vocab = {token: number for number, token in enumerate(dict.fromkeys([*"abc", *made, *extra]))}
    return beside("tokenizer.json", {"added_tokens": [], "model": {"type": "BPE", "vocab": vocab, "merges": merges}})


def ranked(*tokens):
    return tiny_files(files={"ranks.tiktoken": as_ranks([*SINGLE_BYTES, *tokens])})


def with_merges_txt(merges, *tokens):
    vocab = {token: number for number, token in enumerate(["C", "l", "<s>", *tokens])}
    return {"tokenizer_config.json": {}, "vocab.json": vocab, "merges.txt": f"#version: 0.2\n{merges}"}


def listing(text):
    spec = SPEC.replace('"bytes"', '"words"\nfile = "words.txt"\nsplit = "longest"')
    return {"hubtok.toml": spec + UNKNOWN.replace("= 0", "= 9"), "words.txt": text}


OF_SOME_FILES = ("bundle.fresh", "bundle.vocabulary", "runtimes.bytes", "runtimes.load", "code.hooks", "files.merges")
WITH_HOOK = {"hubtok.toml": 'extras = "e.py"\n' + SPEC, "e.py": "class E:\n    def _tokenize(self, text): ..."}

# check, files, part of the message or of what was got, part of the place
ERRORS = [
    ("files.merges", with_merges_txt("", "Cl"), "no merge can make 1", "merges.txt: 'Cl'"),
    ("files.merges", merged(extra=["bc"]), "no merge can make 1", "tokenizer.json: 'bc'"),
    ("code.hooks", WITH_HOOK, "_tokenize is a hook of Python tokenizers", "e.py, line 2"),
    ("config.portable", stock_files({"tokenizer_class": "TokenizersBackend"}), "transformers 4", "tokenizer_class"),
    (
        "files.fit-model",
        beside("config.json", {"vocab_size": 300, "text_config": {"vocab_size": 258}}),
        "outside the model's embedding",
        "0xFF",
    ),
    ("files.parse", beside("tokenizer_config.json", '{\n"a": 1,\n}'), "cannot be read", "tokenizer_config.json, line"),
    ("files.parse", beside("tokenizer_config.json", codecs.BOM_UTF8 + b"{}"), "BOM", "line 1"),
    ("files.parse", beside("tokenizer_config.json", "{}".encode("utf-16")), "UTF-16", "tokenizer_config.json"),
    ("files.parse", beside("vocab.json", b'{\n"\xe9": 1}'), "0xE9", "vocab.json, line 2"),
    ("files.parse", beside("config.json", "[1]"), "[1]", "config.json"),
    ("files.parse", beside("config.json", "[" * 100_000), "RecursionError", "config.json"),
    ("files.parse", beside("tokenizer.json", "version https://git-lfs.github.com/spec/v1"), "git lfs pull", "line 1"),
    ("files.parse", importing("def ("), "cannot be read", "tokenization_tiny.py, line 1"),
    ("code.auto-map", mapped("other.TinyTokenizer", None), "module that is not in the folder", "auto_map"),
    ("code.auto-map", mapped("tokenization_tiny.OtherTokenizer", None), "class that is not in", "auto_map"),
    ("code.auto-map", mapped("org/repo--tokenization_tiny.TinyTokenizer", None), "another repo", "auto_map"),
    ("code.auto-map", mapped(None, None), "wrong form", "auto_map"),
    ("code.auto-map", mapped("TinyTokenizer", None), "wrong form", "auto_map"),
    ("code.auto-map", tiny_files(config={"auto_map": {"AutoTokenizer": "a.B"}}), "wrong form", "auto_map"),
    ("code.imports", importing("from ...utils import logging"), "relative import", "line 1"),
    ("code.imports", importing("from .missing import thing"), "relative import", "line 1"),
    ("code.imports", importing("import helper", helper=""), "as if it were installed", "line 1"),
    ("code.imports", importing("def f():\n    import no_such_package"), "not installed", "line 2"),
    ("code.imports", importing("from .helper import x", helper="import no_such_package"), "not installed", "helper.py"),
    ("code.class-name", named("Tiny"), "without Tokenizer", "auto_map"),
    ("code.class-name", named("TinyTokenizerFast"), "drops Fast", "auto_map"),
    ("code.class-name", named("BertTokenizer"), "has a class of this name", "auto_map"),
    ("files.ids", stock_files({"added_tokens_decoder": {"5": {"content": "<pad>"}}}), "two ids", "'<pad>'"),
    ("files.ids", stock_files({"added_tokens_decoder": {"5": {"content": "<new>"}}}), "two tokens", "'<new>'"),
    ("files.ids", beside("vocab.json", {"<s>": 2}), "two ids", "vocab.json: '<s>'"),
    ("files.ids", beside("vocab.txt", "<s>\n<pad>\n"), "two ids", "vocab.txt: '<s>'"),
    ("files.ids", beside("added_tokens.json", {"<old>": 259}), "that tokenizer.json lacks", "'<old>'"),
    ("files.ids", beside("special_tokens_map.json", {"eos_token": {"content": "<s>"}}), "disagree", "eos_token"),
    ("files.ids", tiny_files(files={"vocab.json": {"a": 0, "b": 0}}), "two tokens", "'b'"),
    ("files.fit-model", beside("config.json", {"vocab_size": 258}), "embedding", "'<0xFF>'"),
    ("files.fit-model", beside("config.json", {"text_config": {"vocab_size": 3}}), "embedding", "'<0x00>'"),
    ("card.metadata", card("license: mit\ntags: [a\nb: c"), "not YAML", "README.md, line 4"),
    ("card.metadata", card("license: Apache 2.0"), "no Hub id", "license"),
    ("card.metadata", card("tags:\n- a: b"), "wrong type", "tags"),
    ("card.metadata", card("- a"), "not a table", "README.md"),
    ("bundle.fresh", beside("hubtok.lock", "{}"), "lost its spec", "hubtok.toml"),
]
WARNINGS = [
    ("files.merges", with_merges_txt("C l", "Cl", "CC"), "no merge can make 1", "'CC'"),
    ("bundle.vocabulary", listing("token\nalpha\nbeta\n"), "looks like a header", "words.txt, line 1"),
    ("files.merges", merged("a b", extra=["bc"]), "no merge can make 1", "'bc'"),
    ("files.merges", merged("ab c", "a b"), "not the order of its merges", "'abc'"),
    ("files.merges", ranked(b"abc"), "no merge can make 1", "ranks.tiktoken"),
    ("files.merges", ranked(b"abc", b"ab"), "not the order of its merges", "ranks.tiktoken"),
    ("runtimes.load", {"hubtok.toml": SPEC + 'spelling = "char"'}, "does not work in @huggingface/tokenizers", "char"),
    ("config.portable", stock_files({"extra_special_tokens": ["<a>"]}), "crashes", "extra_special_tokens"),
    ("config.portable", mapped(None, "tokenization_tiny.TinyTokenizer"), "use_fast=False", "auto_map"),
    ("config.portable", beside("chat_template.jinja", "a"), "4.46 ignores", "chat_template"),
    ("config.portable", beside("chat_template.jinja", "a", chat_template="b"), "replaces", "chat_template"),
    ("code.imports", importing("import pytest"), "must install pytest", "line 1"),
    ("code.imports", importing('"""Take it\nfrom here import it.\n"""'), "line of a string", "line 2"),
    ("code.class-name", tiny_files(config={"tokenizer_class": "OtherTokenizer"}), "not the class", "tokenizer_class"),
    ("files.ids", beside("added_tokens.json", {"<s>": 9}, **DECODER), "two ids", "added_tokens.json"),
    ("card.metadata", card("license: other"), "not named", "README.md"),
    ("runtimes.bytes", {"hubtok.toml": SPEC + 'spelling = "decimal"'}, "xgrammar and llguidance", "decimal"),
    ("runtimes.bytes", {"hubtok.toml": SPEC + 'spelling = "char"'}, "xgrammar and llguidance", "char"),
]


@pytest.mark.parametrize(
    ("check", "files", "words", "place", "warning"),
    [
        pytest.param(*case, cases is WARNINGS, id=f"{case[0]}: {case[2]}")
        for cases in (ERRORS, WARNINGS)
        for case in cases
    ],
)
def test_a_check_catches_broken_files(tmp_path, check, files, words, place, warning):
    (fault,) = faults_of(write(tmp_path, files), check)
    assert words in f"{fault.message} {fault.got} {fault.fix}"
    assert place in fault.call
    assert fault.warning is warning


def test_every_check_has_broken_files():
    assert {case[0] for case in ERRORS + WARNINGS} == set(FILE_CHECKS)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("check", [check for check in FILE_CHECKS if check not in OF_SOME_FILES])
def test_sound_files_pass(tmp_path, check, line_end):
    optional = "from .helper import x\ntry:\n    import no_such_package\nexcept ImportError:\n    pass"
    files = importing(optional, helper="x = 1") | {
        "tokenizer.json": backend(),
        "tokenizer_config.json": json.dumps(CONFIG | DECODER, indent=1),
        "vocab.json": VOCAB,
        "vocab.txt": "\n".join(VOCAB) + "\n\n",
        "config.json": {"vocab_size": 259},
        "modeling_tiny.py": "import no_such_package",
        "README.md": "\ufeff---\nlicense: apache-2.0\nlanguage: [en, no]\ntags:\n---\n",
    }
    files = {name: text.replace("\n", line_end) if isinstance(text, str) else text for name, text in files.items()}
    assert faults_of(write(tmp_path, files), check) == []


@pytest.mark.parametrize("odd", [None, 7, "text", [], [[]], [None, {}], {"content": {}, "²": [], "1": {"content": 1}}])
def test_values_of_any_type_cause_no_crash(tmp_path, odd):
    keys = ["auto_map", "added_tokens_decoder", "tokenizer_class", "eos_token", "chat_template", "extra_special_tokens"]
    for config in (dict.fromkeys(keys, odd), dict.fromkeys(keys, odd) | {"auto_map": {"AutoTokenizer": odd}}):
        files = {
            "tokenizer_config.json": config,
            "tokenizer.json": {"model": {"vocab": odd}, "added_tokens": odd},
            "config.json": {"vocab_size": odd, "text_config": odd, "auto_map": odd},
            "added_tokens.json": {"a": odd},
            "special_tokens_map.json": {"eos_token": odd},
        }
        for check in FILE_CHECKS:
            try:
                assert all(fault.message and fault.call for fault in faults_of(write(tmp_path, files), check))
            except Skip as skip:
                assert str(skip)


@pytest.fixture
def bundle(tmp_path):
    hubtok.render(write(tmp_path, {"hubtok.toml": SPEC}))
    return tmp_path


def test_a_rendered_bundle_passes(bundle):
    assert faults_of(bundle, "bundle.fresh") == faults_of(bundle, "runtimes.bytes") == []


def test_an_edited_bundle_is_named(bundle):
    with (bundle / "tokenization_tiny.py").open("a") as file:
        file.write("# mine\n")
    assert [fault.call for fault in faults_of(bundle, "bundle.fresh")] == ["tokenization_tiny.py"]


def test_a_stale_bundle_is_named(bundle):
    write(bundle, {"hubtok.toml": SPEC + "[config]\nmodel_max_length = 8\n"})
    assert "tokenizer_config.json" in [fault.call for fault in faults_of(bundle, "bundle.fresh")]


def test_the_card_beside_a_model_is_the_models_own(bundle):
    write(bundle, {"README.md": "# My model\n"})
    assert [fault.call for fault in faults_of(bundle, "bundle.fresh")] == ["README.md"]
    assert faults_of(write(bundle, {"config.json": {}}), "bundle.fresh") == []


def test_a_bad_spec_is_a_usage_error(tmp_path):
    with pytest.raises(SpecError, match="famly"):
        hubtok.validate(write(tmp_path, {"hubtok.toml": SPEC + "famly = 1"}))


def test_an_unrendered_bundle_fails_and_runs_nothing(tmp_path):
    report = hubtok.validate(write(tmp_path, {"hubtok.toml": SPEC}))
    assert {finding.check for finding in report.failures} == {"bundle.fresh"}
    assert report.left_out == "the bundle is not rendered"


def test_sound_merges_pass(tmp_path):
    for number, files in enumerate([merged("a b", "ab c", extra=["<s>"]), ranked(b"ab", b"abc")]):
        assert faults_of(write(tmp_path / str(number), files), "files.merges") == []


def test_a_relative_import_needs_a_name_without_a_dot(tmp_path):
    files = importing("from .helper import x", helper="x = 1")
    (fault,) = faults_of(write(tmp_path / "model-v1.5", files), "code.imports")
    assert ("4.46" in fault.message, fault.warning) == (True, False)


def test_sound_merges_and_a_sound_list_pass(tmp_path):
    assert faults_of(write(tmp_path / "merges", with_merges_txt("C l", "Cl")), "files.merges") == []
    assert faults_of(write(tmp_path / "list", listing("alpha\nbeta\n")), "bundle.vocabulary") == []
