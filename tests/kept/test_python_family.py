"""What hubtok supplies around a rule."""

import copy
import pickle
import re
import shutil
import subprocess
import sys

import pytest

from hubtok.errors import SpecError
from hubtok.rendering.bundle import build
from kept import kit
from reference.loading import class_in, load

A, B, C, AB = (kit.VOCAB[token] for token in ("a", "b", "c", "ab"))
NEW = len(kit.VOCAB)
TEMPLATES = """
[special_tokens]
"<s>" = 2
"</s>" = { id = 3, lstrip = true }
"<img>" = 90
[added_tokens]
"bb" = { id = 91, single_word = true }
[config]
model_max_length = 6
extra_special_tokens = { image_token = "<img>" }
chat_template = "{% for m in messages %}{{ m.content }}{{ image_token }}{% endfor %}"
[encode]
single = "<s> $A"
pair = "<s> $A </s> $B:1 </s>:1"
"""


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    keys = "arguments = { width = 2 }\nfixed = { legacy = true }"
    return kit.bundle(tmp_path_factory.mktemp("pairs"), kit.rule("pairs"), keys, TEMPLATES)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return kit.bundle(tmp_path_factory.mktemp("old"), kit.rule("old"), 'written_for = "4.33"')


def test_has_no_tokenizer_json(pairs):
    outputs = [name for name, file in build(pairs).files.items() if file.role == "output"]
    assert outputs == ["tokenization_kept.py", "tokenizer_config.json"]


def test_follows_the_templates_and_tokens_of_the_spec(pairs):
    tok = load(pairs)
    assert dict(tok("ab", "c", return_special_tokens_mask=True)) == {
        "input_ids": [2, AB, 3, C, 3],
        "token_type_ids": [0, 0, 0, 1, 1],
        "special_tokens_mask": [1, 0, 1, 0, 1],
        "attention_mask": [1] * 5,
    }
    assert tok.encode("ab" * 9, truncation=True) == [2, *[AB] * 5]
    assert tok.tokenize("a  </s>") == ["a", "</s>"]
    assert (tok.encode("bb"), tok.tokenize("abb")) == ([2, 91], ["ab", "b"])
    assert (tok.image_token, tok.image_token_id) == ("<img>", 90)
    assert tok.apply_chat_template([{"role": "user", "content": "ab"}]) == [AB, 90]
    assert tok.decode([2, AB, 90], skip_special_tokens=True) == "ab"


def test_leaves_out_ids_that_the_rule_cannot_decode(pairs):
    assert load(pairs).decode([A, -100, 5000, B]) == "a b"


def test_takes_its_own_arguments_and_refuses_fixed_ones(pairs):
    assert load(pairs, width=1).encode("ab") == [2, A, B]
    assert class_in(pairs)(pairs / "vocab.json", 1, legacy=True).encode("ab") == [2, A, B]
    assert class_in(pairs)().encode("ab") == [2, AB]
    with pytest.raises(ValueError, match="legacy is always True"):
        load(pairs, legacy=False)
    with pytest.raises(ValueError, match="legacy is always True"):
        load(pairs)("ab", legacy=False)


def test_a_saved_copy_has_every_change(pairs, tmp_path):
    tok = load(pairs, padding_side="left")
    tok.width = 1
    tok.add_tokens(["<new>"])
    tok.add_special_tokens({"pad_token": "<p>", "additional_special_tokens": ["<s>", "<x>"]})
    wanted = tok(["ab<new><x>", "a"], padding=True)
    assert wanted["input_ids"][1] == [tok.pad_token_id] * 3 + [2, A]
    for folder in (tmp_path / "first", tmp_path / "second"):
        tok.save_pretrained(folder)
        tok = load(folder)
        assert tok(["ab<new><x>", "a"], padding=True) == wanted
        assert tok.decode(wanted["input_ids"][0], skip_special_tokens=True) == "a b <new>"


def test_saving_never_writes_through_a_link(pairs, tmp_path):
    shared = tmp_path / "shared"
    shared.write_text("of another model")
    (tmp_path / "vocab.json").symlink_to(shared)
    load(pairs).save_pretrained(tmp_path)
    assert shared.read_text() == "of another model"


def test_another_vocabulary_in_the_repo_is_not_taken_for_its_own(pairs, tmp_path):
    folder = shutil.copytree(pairs, tmp_path / "repo")
    (folder / "tokenizer.model").write_text("of no use")
    assert load(folder).encode("ab") == [2, AB]


def test_code_for_4_33_runs(old):
    tok = load(old)
    assert tok.encode("a <end> b") == [A, NEW, B]
    assert tok.build_turns("ab", "c") == [[NEW, A, B], [0, NEW, C]]
    assert tok(["ab", "c"], padding=True, padding_side="right")["input_ids"] == [[A, B], [C, 0]]
    assert tok.padding_side == "left"


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda tok: pickle.loads(pickle.dumps(tok))])
def test_a_copy_needs_neither_the_folder_nor_members_that_can_be_pickled(old, tmp_path, twin_of):
    folder = shutil.copytree(old, tmp_path / "gone")
    tok = load(folder)
    tok.add_tokens(["<new>"])
    (folder / "vocab.json").unlink()
    twin = twin_of(tok)
    twin.add_tokens(["bcb"])
    assert (twin.encode("a<new>bcb"), tok.encode("a<new>bc")) == ([A, NEW + 1, NEW + 2], [A, NEW + 1, B, C])
    twin.save_pretrained(tmp_path / "saved")
    assert load(tmp_path / "saved").encode("a<new>bcb") == [A, NEW + 1, NEW + 2]


@pytest.mark.slow
def test_can_be_sent_by_value(old):
    import cloudpickle

    tok = load(old)
    module = sys.modules[type(tok).__module__]
    cloudpickle.register_pickle_by_value(module)
    try:
        sent = cloudpickle.dumps(tok)
    finally:
        cloudpickle.unregister_pickle_by_value(module)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).build_turns('ab', 'c'))"
    run = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, timeout=300)
    assert run.stdout.decode().strip() == str([[NEW, A, B], [0, NEW, C]]), run.stderr.decode()


def test_an_import_inside_a_method_is_not_needed_at_loading(tmp_path):
    from transformers.dynamic_module_utils import check_imports

    method = (
        '\n    def draw(self):\n        """Use:\n\n        import canvas\n        """\n        import no_such_package\n'
    )
    folder = kit.bundle(tmp_path, kit.rule("pairs") + method)
    assert check_imports(folder / "tokenization_kept.py") == []
    with pytest.raises(ImportError, match="no_such_package"):
        load(folder).draw()


@pytest.mark.parametrize(
    ("code", "keys", "rest", "message"),
    [
        ("class A(:", "", "", "kept.py: line 1: not valid Python"),
        ("x = 1", "", "", "has no such class"),
        ("from transformers import BertTokenizer\nclass A(BertTokenizer): pass", "", "", "line 2: A must extend"),
        ("from .other import x\n{rule}", "", "", "line 1: a tokenizer is one file"),
        ("from os import *\ndef chain(): pass\n{rule}", "", "", "the generated module needs the name `chain`"),
        ("{rule}", "loader = true", "", "has no from_pretrained of its own"),
        ("{rule}", 'class = "Other"', "", "Its classes are PairsTokenizer"),
        ("{rule}", 'keep = ["x"]', "", "the whole class is kept"),
        ("{rule}", 'packages = ["a b"]', "", "is not a pip requirement"),
        ("{rule}", 'packages = ["a @ file:///a"]', "", "has an address"),
        ("{rule}", "arguments = { a = 1999-01-01 }", "", "must be in quotes"),
        ("{rule}", 'arguments = { a = { __type = "set" } }', "", "__type is None"),
        ("{rule}", "", '[encode]\ncase = "upper"', "encode.case: does not apply"),
        ("{rule}", "", '[decode]\nseparator = " "', "decode.separator: does not apply"),
    ],
)
def test_a_fault_is_named(tmp_path, code, keys, rest, message):
    with pytest.raises(SpecError, match=message):
        build(kit.sources(tmp_path, code.replace("{rule}", kit.rule("pairs")), keys, rest))


def test_arguments_may_be_what_toml_has_no_form_for(tmp_path):
    keys = """arguments = { a = { __type = "None" }, b = { __type = "Folder" }, c = { __type = "dict", items = [
        [1, { __type = "tuple", items = [2] }]] }, d = [{ __type = "AddedToken", content = "x", lstrip = true }] }"""
    given = load(kit.bundle(tmp_path, kit.rule("pairs"), keys)).init_kwargs
    assert (given["a"], given["b"], given["c"], given["d"][0].lstrip) == (None, str(tmp_path), {1: (2,)}, True)


def test_the_code_may_use_the_names_of_the_runtime(tmp_path):
    tok = load(kit.bundle(tmp_path, "chain = partial = max = None\n" + kit.rule("pairs")))
    assert pickle.loads(pickle.dumps(tok))(["ab", "c"], is_split_into_words=True)["input_ids"] == [AB, C]


LOADER = """
    @classmethod
    def from_pretrained(cls, folder, **kwargs):
        tok = {built}
        tok.cut = tok._tokenize
        tok.width = 1
        return tok

    def count(self, text):
        return len(self.cut(text))
"""


@pytest.mark.parametrize(
    "built", ["super().from_pretrained(folder, **kwargs)", 'PairsTokenizer(folder + "/vocab.json", **kwargs)']
)
def test_a_loader_of_its_own_builds_the_class(tmp_path, built):
    code = kit.rule("pairs") + LOADER.format(built=built)
    folder = kit.bundle(tmp_path / "bundle", code, "loader = true", TEMPLATES, class_name="PairsTokenizer")
    load(folder, do_lower_case=True).save_pretrained(tmp_path / "saved")
    tok = pickle.loads(pickle.dumps(load(tmp_path / "saved")))
    assert tok.encode("Ab<img>") == [2, A, B, 90]
    tok = load(folder)
    tok.width = 2
    assert tok.count("abab") == 2


def test_a_class_with_no_base_gets_one(tmp_path):
    code = """
class Plain:
    def __init__(self):
        self.pad_token, self.pad_token_id = "_", 0

    def vocab_size(self):
        return 3

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return "_ab".index(token)

    def _convert_id_to_token(self, index):
        return "_ab"[index]
"""
    tok = load(kit.bundle(tmp_path, code))
    assert tok(["ab", "b"], padding=True)["input_ids"] == [[1, 2], [2, 0]]
    assert (len(tok), tok.vocab_size, tok.vocab_size()) == (3, 3, 3)


def test_the_module_has_only_the_sections_that_its_spec_can_reach(pairs, old):
    def optional_sections(folder):
        found = re.findall(r"(?m)^# --- kept: (.+) ---$", (folder / "tokenization_kept.py").read_text("utf-8"))
        return {name for name in found if name.startswith(("like", "fixed", "template", "own", "fast", "helper"))}

    assert optional_sections(pairs) == {"like 4", "fixed", "template"}
    assert optional_sections(old) == {"like 4", "like 4 33"}
