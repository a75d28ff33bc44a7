"""Pushes that leave a plain call's ids alone, and would still break the repo."""

import json

import pytest

from fakehub import FakeHub
from hubtok import push, render
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.interface.refusals import refusals
from hubtok.observing.running.sides import Setup
from hubtok.observing.uses.sources import Place
from observing.comparing.interface.repos import TOKENS, hand_written, write

REPO = "org/dna"
SPEC = """\
format = 1
class_name = "DnaTokenizer"
{top}

[vocab]
family = "alphabet"
symbols = "ACGT"
first_id = 2

[special_tokens]
"<pad>" = 0
"<unk>" = 1
"<user>" = 6
"<bot>" = 7

[config]
pad_token = "<pad>"
unk_token = "<unk>"

[encode]
pair = "$A $B:1"
surrogates = "unknown"

[hub]
repo_id = "org/dna"

[[examples]]
text = "AC?"
ids = [2, 3, 1]
"""
COMMAND = 'def get_command(self, token): return {"<user>": 6, "<bot>": 7}[token]'
MODEL = """\
def chat(self, tokenizer, query):
    return [tokenizer.get_command("<user>"), *tokenizer.encode(query), tokenizer.bot_id]
"""
UPPER = """
    def __init__(self, upper=False, **kwargs):
        self.upper = upper
        super().__init__(**kwargs)

    def _tokenize(self, text, **kwargs):
        return list(text.upper() if self.upper else text)
"""
PROCESSOR = {"processing.py": "import os\nfrom .tokenization_old import OldTokenizer\n"}


def tree_of(files):
    return Tree.of_files({name: text.encode() for name, text in files.items()})


def read_refusals(before, after, *changes):
    compared = Diff("old", "new", (), interface=changes)
    return refusals(tree_of(before), tree_of(after), compared, Setup(), may_run=False)


def test_a_change_that_no_line_uses_is_not_refused():
    change = Change("api.attribute", "x", "`x` is gone.", "tok.x", "1", "missing")
    assert read_refusals(hand_written(), hand_written(), change) == []


def test_a_readme_that_is_replaced_neither_uses_nor_pins():
    before = hand_written(files={"README.md": "pip install transformers==4.30.2"})
    change = Change("api.attribute", "x", "`x` is gone.", "tok.x", "1", "missing", (Place("README.md", 7),))
    assert [each.kind for each in read_refusals(before, before, change)] == ["interface", "transformers"]
    assert read_refusals(before, before | {"README.md": "A new card"}, change) == []


def test_a_lost_key_is_refused_without_running_anything():
    before = hand_written(UPPER, PROCESSOR, upper=True)
    (refusal,) = read_refusals(before, hand_written(UPPER, PROCESSOR))
    assert refusal.message.startswith('processing.py:2 imports OldTokenizer, which reads {"upper": true}')
    assert read_refusals(before, before) == []


@pytest.mark.slow
def test_the_old_class_is_run_beside_the_new_files():
    reads_a_file = """
        def __init__(self, **kwargs):
            with open(kwargs["name_or_path"] + "/vocab.txt") as file:
                TOKENS[:] = file.read().split()
            super().__init__(**kwargs)
    """
    before = hand_written(reads_a_file, PROCESSOR | {"vocab.txt": " ".join(TOKENS)})
    after = before | {"vocab.txt": " ".join(TOKENS).replace("A C", "C A")}
    (refusal,) = refusals(tree_of(before), tree_of(after), None, Setup(), may_run=True)
    assert refusal.message.startswith("processing.py:2 imports OldTokenizer, which would answer otherwise")
    assert refusal.message.splitlines()[1:] == ["  example: tok('A')", "  old:     [2]", "  new:     [3]"]


@pytest.fixture
def pusher(monkeypatch, tmp_path):
    """Pushes a bundle that was written by hand over `repo`, and checks that only a push that passes writes."""
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")

        def pusher(repo, top="", files=None, **options):
            hub.seed(REPO, repo)
            head = hub.files(REPO)
            bundle = write(tmp_path / "bundle", {"hubtok.toml": SPEC.format(top=top), **(files or {})})
            render(bundle)
            (outcome,) = push(bundle, trust_remote_code=True, **options).repos
            assert (hub.files(REPO) == head) == (outcome.status != "pushed")
            return outcome

        pusher.hub = hub
        yield pusher


def messages(outcome, kind):
    assert {reason.kind for reason in outcome.reasons} == {kind}
    assert {reason.narrowest_flag for reason in outcome.reasons} == {f"--allow {kind}"}
    return sorted(reason.message for reason in outcome.reasons)


@pytest.mark.exhaustive
def test_an_attribute_that_is_gone_and_a_method_that_answers_otherwise(pusher):
    extras = "class Extras:\n    def get_command(self, token: str) -> int:\n        return 0\n"
    repo = hand_written(f"bot_id = 7\nunused = 1\n{COMMAND}", {"modeling_dna.py": MODEL})
    gone, wrong = messages(pusher(repo, top='extras = "extras.py"', files={"extras.py": extras}), "interface")
    assert gone.startswith("`bot_id` is gone. That breaks modeling_dna.py:2.")
    assert wrong.startswith("`get_command` answers otherwise. That breaks modeling_dna.py:2.")
    assert wrong.splitlines()[1:] == ["  example: tok.get_command('<user>')", "  old:     6", "  new:     0"]


def ctc_repo(readme_code):
    config = {"tokenizer_class": "Wav2Vec2CTCTokenizer", "pad_token": "<pad>", "unk_token": "<unk>"}
    config |= {"bos_token": "<user>", "eos_token": "<bot>", "word_delimiter_token": "<bot>"}
    return {
        "tokenizer_config.json": json.dumps(config),
        "vocab.json": json.dumps({token: number for number, token in enumerate(TOKENS)}),
        "README.md": f"```python\n{readme_code}\n```\n",
    }


@pytest.mark.exhaustive
def test_extras_do_not_help_those_who_load_without_remote_code(pusher):
    files = {"extras.py": "class Extras:\n    target_lang = None\n"}
    repo = ctc_repo("print(tokenizer.target_lang)")
    outcome = pusher(
        repo, top='extras = "extras.py"\nremote_code = "optional"', files=files, allow=["ids", "dropped", "decoding"]
    )
    (message,) = messages(outcome, "interface")
    assert message.startswith("Without `trust_remote_code=True`")
    assert "`target_lang` is gone. That breaks README.md:2." in message


@pytest.mark.exhaustive
def test_a_pull_request_names_the_ctc_options_that_go(pusher):
    allow = ["ids", "dropped", "decoding"]
    outcome = pusher(ctc_repo("pass"), top='remote_code = "optional"', allow=allow, create_pr=True, dry_run=True)
    for words in ("replaces `Wav2Vec2CTCTokenizer`", "`group_tokens`", "`output_word_offsets`", "`set_target_lang`"):
        assert words in outcome.description


@pytest.mark.slow
def test_ctc(pusher):
    repo = ctc_repo("text = processor.batch_decode(predicted_ids)")
    message, options = messages(pusher(repo, top='remote_code = "optional"', allow=["ids", "dropped"]), "decoding")
    assert "takes group_tokens, output_char_offsets, output_word_offsets." in options
    assert "no longer merges repeats" in message and "That breaks README.md:2." in message
    assert message.splitlines()[1:] == [
        "  example: tok.decode([4, 4, 0, 5, 5, 0, 5])",
        "  old:     'GTT'",
        "  new:     'GG<pad>TT<pad>T'",
    ]


@pytest.mark.exhaustive
def test_a_repo_that_runs_only_on_an_old_transformers(pusher):
    sets_its_vocabulary_late = """
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.late = TOKENS

        def get_vocab(self):
            return {token: number for number, token in enumerate(self.late)}
    """
    repo = hand_written(sets_its_vocabulary_late, {"requirements.txt": "torch\ntransformers==4.30.2\n"})
    loading, pin = messages(pusher(repo, transformers="4.33.3", allow=["ids"]), "transformers")
    line = repo["tokenization_old.py"].partition("enumerate(self.late)")[0].count("\n") + 1
    assert "loads on transformers 4.33.3, and not on 4.46.3" in loading
    assert f"tokenization_old.py, line {line}" in loading
    assert pin.startswith("requirements.txt:2: the repo pins transformers==4.30.2")


@pytest.mark.exhaustive
def test_an_attribute_that_works_only_on_transformers_4_is_not_lost(pusher):
    body = "@property\ndef roles(self): return len(self._special_tokens_map['additional_special_tokens'])"
    repo = hand_written(body, {"modeling_dna.py": "def size(tokenizer): return tokenizer.roles"})
    outcome = pusher(repo, allow=["ids"])
    (message,) = messages(outcome, "interface")
    assert message.startswith("`roles` is gone. That breaks modeling_dna.py:1.")
    assert outcome.transformers.startswith("4.")
