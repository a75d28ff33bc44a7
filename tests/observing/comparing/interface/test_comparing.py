import socket
from itertools import count

import pytest

from hubtok.errors import UsageError
from hubtok.hub.repo.targets import Target
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.interface.comparing import compare_uses
from hubtok.observing.comparing.interface.failing import failing_attributes
from hubtok.observing.comparing.interface.keeping import names_to_keep
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.process import Probe
from hubtok.observing.running.sides import Side
from hubtok.observing.uses.usage import Usage
from observing.comparing.interface.repos import hand_written, write

pytestmark = pytest.mark.slow


class Bench:
    """Two processes serve all the tests."""

    def __init__(self, root, probes):
        self.root, self.probes, self.numbers = root, probes, count()

    def load(self, files, probe):
        folder = write(self.root / f"repo{next(self.numbers)}", files)
        return Description.of(Side(Target(folder.name, folder, tuple(files)), self.probes[probe], folder))

    def compare(self, old, new="pass", code="", script=None):
        old, new = self.load(hand_written(old, {"model.py": code}), 0), self.load(hand_written(new), 1)
        self.tally = Tally()
        found = compare_uses(Repertoire(old), new, Usage.of(old.side.target.whole, script), self.tally)
        self.notes = found.notes
        return {change.name: change for change in found.changes}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with Probe() as first, Probe() as second:
        yield Bench(tmp_path_factory.mktemp("repos"), (first, second))


def lines(change):
    return [place.line for place in change.places]


CHAT = """
    start_id = 6
    token_to_id = {"A": 2}

    def get_command(self, token):
        return {"<user>": 6, "<bot>": 7}[token]

    def build_message(self, role, metadata, message):
        assert role in ["user", "bot"]
        return [self.get_command(f"<{role}>"), *self.encode(message)]

    def build_chat(self, query, history=None):
        ids = [each for turn in history or [] for each in self.encode(turn["content"])]
        return self.pad({"input_ids": [ids + self.encode(query)]}, return_tensors="pt")

    def from_list(self, items: list[dict]):
        return "".join(item["text"] for item in items)
"""


def test_the_same_class_has_no_change_and_every_method_is_called(bench):
    assert bench.compare(CHAT, CHAT, "tokenizer.get_command('<bot>'); tokenizer.no_such_name") == {}
    assert bench.notes == []


def test_what_is_gone_is_listed_with_the_lines_that_use_it(bench):
    changes = bench.compare(CHAT, code="tokenizer.start_id\nmodel.from_list()\ntokenizer.get_command(name)")
    assert {name: lines(change) for name, change in changes.items()} == {
        **{name: [] for name in ["token_to_id", "build_chat", "build_message", "from_list"]},
        "start_id": [1],
        "get_command": [3],
    }
    assert changes["token_to_id"].summary == "`token_to_id` is gone."


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("start_id = 6", "start_id = 7", "start_id"),
        ('{"A": 2}', '{"A": 3}', "token_to_id"),
        ('["user", "bot"]', '["user"]', "build_message"),
        ("history or []", "[]", "build_chat"),
        ('item["text"]', 'item["text"].lower()', "from_list"),
    ],
)
def test_a_name_that_is_there_but_answers_otherwise(bench, old, new, name):
    assert list(bench.compare(CHAT, CHAT.replace(old, new))) == [name]


def test_only_the_lines_whose_arguments_get_another_answer_break(bench):
    code = "tokenizer.get_command('<user>')\ntokenizer.get_command('<bot>')\ntokenizer.get_command(name)"
    change = bench.compare(CHAT, CHAT.replace('"<bot>": 7', '"<bot>": 0'), code)["get_command"]
    assert (change.kind, change.example, change.old, change.new) == ("api.method", "tok.get_command('<bot>')", "7", "0")
    assert lines(change) == [2, 3]


def test_the_repos_own_arguments_reach_what_drawn_ones_do_not(bench):
    old = "def lookup(self, key): return {sum(b'e2e4'): 5}[sum(key.encode())]"
    new = old.replace("5", "4")
    assert bench.compare(old, new) == {}
    assert "took no arguments that hubtok tried: lookup." in bench.notes[0]
    assert lines(bench.compare(old, new, "tokenizer.lookup('e2e4')")["lookup"]) == [1]


NMERS = """
    def __init__(self, nmers=1, **kwargs):
        self.nmers = nmers
        super().__init__(**kwargs)

    def _tokenize(self, text, **kwargs):
        return list(text[:: self.nmers])

    def use(self, size: int):
        self.nmers = size
"""


def test_an_argument_that_changes_ids_and_is_ignored(bench):
    code = (
        "t = AutoTokenizer.from_pretrained('.', nmers=1)\nt = AutoTokenizer.from_pretrained('.', nmers=5)\nt.nmers = 2"
    )
    changes = bench.compare(NMERS, NMERS.replace("text[:: self.nmers]", "text"), code)
    assert changes["nmers"].summary == "`nmers` is accepted, but ignored."
    assert sorted(lines(changes["nmers"])) == [2, 3]
    assert changes["use"].summary == "`use` has another effect on later calls."
    assert bench.compare(NMERS, NMERS, code) == {}


ALLOWED = """
    def tokenize(self, text, allowed_special="all", **kwargs):
        if allowed_special != "all":
            return list(text)
        return super().tokenize(text, **kwargs)
"""


@pytest.mark.parametrize("old", [ALLOWED, ALLOWED.replace("return list(text)", "assert '<' not in text")])
def test_a_keyword_that_keeps_control_tokens_out(bench, old):
    code = "tokenizer.encode(text)\ntokenizer.encode(text, allowed_special=set())"
    change = bench.compare(old, code=code)["allowed_special"]
    assert (change.kind, lines(change)) == ("api.argument", [2])
    assert bench.compare(old, old, code) == {}


def test_the_repos_calls_of_transformers_methods(bench):
    code = "tokenizer.encode(text)\ntokenizer.encode(text, True)\ntokenizer(text, padding=True, return_tensors='pt')"
    own_flag = "def encode(self, text, bos=False): return [6] * bos + super().encode(text)"
    assert lines(bench.compare(own_flag, code=code)["encode"]) == [2]
    cannot_pad = "def __call__(self, text, **kwargs): assert 'padding' not in kwargs; return super().__call__(text)"
    assert lines(bench.compare("pass", cannot_pad, code)["__call__"]) == [3]


def test_tools_that_are_rewritten_in_python(bench):
    old = """
        def apply_chat_template(self, conversation, tools=None, **kwargs):
            return conversation[0]["content"] + "".join(tool["function"]["name"].upper() for tool in tools or [])
    """
    change = bench.compare(old, old.replace(".upper()", ""))["apply_chat_template"]
    assert "WEATHER" in change.old and "weather" in change.new
    assert [each.id for each in bench.tally.differences()] == ["ids.chat:own"]


def test_a_chat_method_with_a_signature_of_its_own(bench):
    old = """
        def apply_chat_template(self, conversation, add_image=True):
            return "<img>" * add_image + "<bot>".join(turn["content"] for turn in conversation)
    """
    assert list(bench.compare(old, old.replace("<bot>", ""))) == ["apply_chat_template"]
    assert list(bench.compare(old, old.replace("* add_image", ""))) == ["add_image"]


def test_methods_that_draw_or_read_the_clock_are_no_change(bench):
    body = """
        def masked(self, text):
            import random
            return [random.random() for _ in text]

        def stamp(self):
            import time
            return time.time_ns()
    """
    assert bench.compare(body, body) == {}
    assert list(bench.compare(body, body.replace("random.random()", "random.random() / 2"))) == ["masked"]


def test_a_test_of_the_class_breaks(bench):
    old = bench.load(hand_written(files={"model.py": "assert isinstance(tokenizer, OldTokenizer)"}), 0)
    renamed = {name.replace("_old", "_new"): text.replace("_old", "_new") for name, text in hand_written().items()}
    found = compare_uses(Repertoire(old), bench.load(renamed, 1), Usage.of(old.side.target.whole), Tally())
    assert [(change.example, lines(change)) for change in found.changes] == [("isinstance(tok, OldTokenizer)", [1])]


def test_tried_methods_do_no_harm(bench, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""
            def a(self, text): open({str(precious)!r}, "w").write(text)
            def b(self): __import__("os").remove({str(precious)!r})
            def c(self): __import__("shutil").rmtree({str(tmp_path)!r})
            def d(self): __import__("subprocess").run(["touch", {str(tmp_path / "made")!r}])
            def e(self): __import__("socket").create_connection({server.getsockname()!r})
            def f(self): __import__("os")._exit(3)
            def g(self): raise SystemExit
            def h(self, text): return open("scratch.txt", "w").write(text)
        """
        assert bench.compare(body, body, f"tokenizer.save_pretrained({str(tmp_path / 'saved')!r})") == {}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("precious", "kept")]
    assert "tried: a, b, c, d, e, f, g." in bench.notes[0]


def test_decoding_of_ordinary_ids(bench):
    spaced = "def convert_tokens_to_string(self, tokens): return ' '.join(tokens)"
    change = bench.compare(spaced, code="x = 1\ntokenizer.batch_decode(ids)")["decode"]
    assert (change.kind, change.old.replace(" ", ""), lines(change)) == ("decode.text", change.new, [2])
    only_specials = "def convert_tokens_to_string(self, tokens): return ''.join(tokens).replace('<', ' <')"
    assert bench.compare(only_specials) == {}


def test_a_script_runs_on_both_sides(bench, tmp_path):
    (tmp_path / "helper.py").write_text("TEXT = 'GATTACA'")
    script = tmp_path / "uses.py"
    script.write_text("from helper import TEXT\n\ndef uses(tokenizer):\n    return tokenizer._secret(TEXT)")
    old = "def _secret(self, text): return self.encode(text)"
    assert bench.compare(old, old, script=script) == {}
    change = bench.compare(old, old.replace("(text)", "(text[:2])"), script=script)["uses"]
    assert (change.kind, change.old, change.new, lines(change)) == (
        "api.script",
        "[4, 2, 5, 5, 2, 3, 2]",
        "[4, 2]",
        [3],
    )
    with pytest.raises(UsageError, match=r"uses\.py:3: uses\(\) raises on the old tokenizer: AttributeError"):
        bench.compare("pass", script=script)
    script.write_text("def uses(tokenizer):\n    tokenizer('A')")
    with pytest.raises(UsageError, match="returns None"):
        bench.compare("pass", script=script)


def test_a_property_that_fails_has_no_value(bench):
    old = bench.load(hand_written("works = 1\n@property\ndef bos_id(self): return self.sp_model.bos_id()"), 0)
    assert failing_attributes(old.side) == {"bos_id"}


def test_the_names_to_keep(bench):
    overrides = """
    _private = 1
    def decode(self, token_ids, **kwargs): return super().decode(token_ids, **kwargs).lower()
    def encode(self, text, **kwargs): return super().encode(text, **kwargs)
    """
    code = "tokenizer.start_id, tokenizer._private, tokenizer.pad_token_id, tokenizer.from_list(x), tokenizer.missing"
    old = bench.load(hand_written(CHAT + NMERS + ALLOWED + overrides, {"model.py": code}), 0)
    names = names_to_keep(Repertoire(old), Usage.of(old.side.target.whole))
    assert names.methods == ("build_chat", "build_message", "from_list", "get_command", "use")
    assert names.attributes == ("_private", "start_id")
    assert names.overrides == ("decode",)
    assert names.arguments == {"nmers": True}
    assert names.keywords == dict.fromkeys(["__call__", "encode", "tokenize"], ("allowed_special",))
    assert names.used == {"_private", "start_id", "from_list"}
