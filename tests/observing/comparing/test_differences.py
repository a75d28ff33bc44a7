"""Each kind of difference is found, and nothing else with it."""

import json

import pytest

from observing.validating.handwritten import VOCAB, backend, hubtok, stock_files, tiny, tiny_files, write

TOKENIZE = "def _tokenize(self, text):\n    return super()._tokenize({})"
TABLE = "def make_table(self):\n    return {}"


def with_pair_reversed():
    files = stock_files()
    pair = files["tokenizer.json"]["post_processor"]["pair"]
    pair[1], pair[3] = pair[3], pair[1]
    return files


def test_a_python_class_and_its_fast_twin_differ_only_as_transformers_own_classes_do(differ):
    found = differ(tiny_files(), stock_files())
    assert [each.id for each in found.values() if each.changes_input] == []
    assert found["stock.convention"].id == "stock.convention"
    assert found["new-raises.api.encode-list"].effect == "other"


@pytest.mark.slow
def test_a_tokenizer_does_not_differ_from_itself(differ):
    assert differ(stock_files(), stock_files(), ["a line"]) == {}


def test_swapped_ids_are_shown_once_with_the_shortest_example(differ):
    swapped = VOCAB | {"<0x61>": 101, "<0x62>": 100}
    found = differ(stock_files(), stock_files(vocab=swapped))
    assert found.keys() == {"vocab.moved", "ids.text"}
    moved, text = found["vocab.moved"], found["ids.text"]
    assert (moved.count, moved.example, moved.old, moved.new) == (2, "'<0x61>'", "100", "101")
    assert (text.example, text.old, text.new) == ("tok('a', add_special_tokens=False)", "[100]", "[101]")


@pytest.mark.slow
def test_an_appended_special_token_is_no_change_of_ids(differ):
    found = differ(stock_files(), stock_files(special=["<tool>"]))
    assert {kind: each.effect for kind, each in found.items()} == dict.fromkeys(
        ["vocab.added-special", "ids.added-special"], "appended"
    )
    assert found["vocab.added-special"].ids == (259,)


@pytest.mark.parametrize(
    ("new", "effects"),
    [
        (stock_files(added=["GATT"]), {"vocab.added": "ids", "ids.text": "ids"}),
        (stock_files({"split_special_tokens": True}), {"ids.special-text": "ids"}),
        (with_pair_reversed(), {"ids.pair": "ids"}),
        (stock_files({"pad_token": "</s>"}), {"special.changed": "ids"}),
        (
            stock_files({"padding_side": "left", "truncation_side": "left", "model_max_length": 9, "sep_token": "<s>"}),
            dict.fromkeys(
                ["default.padding_side", "default.truncation_side", "default.model_max_length", "special.added"],
                "defaults",
            ),
        ),
        (stock_files({"chat_template": "a"}), {"chat.added": "chat"}),
    ],
)
def test_a_change_of_the_files_has_its_kind(differ_on_calls, new, effects):
    assert {each.kind: each.effect for each in differ_on_calls(stock_files(), new).values()} == effects


def test_type_ids_are_compared(differ_on_calls):
    new = stock_files()
    new["tokenizer.json"]["post_processor"]["pair"][3]["Sequence"]["type_id"] = 0
    assert differ_on_calls(stock_files(), new).keys() == {"ids.types:own"}


def test_a_chat_template_that_goes_or_changes(differ_on_calls):
    old = stock_files({"chat_template": "a"})
    assert differ_on_calls(old, stock_files()).keys() == {"chat.dropped"}
    assert differ_on_calls(old, stock_files({"chat_template": "b"})).keys() == {"chat.changed"}


def test_tokens_that_go_or_are_respelled(differ_on_calls):
    old = stock_files(vocab=VOCAB | {"ab": 259, "cd": 260})
    found = differ_on_calls(old, stock_files(vocab=VOCAB | {"xy": 259}))
    assert (found["vocab.respelled"].old, found["vocab.respelled"].new) == ("'ab'", "'xy'")
    assert (found["vocab.removed"].example, found["vocab.removed"].count) == ("'cd'", 1)


@pytest.mark.exhaustive
def test_a_placeholder_may_become_a_special_token(differ):
    hidden = "\ndef _convert_id_to_token(self, index):\n    return self.spellings.get(index, '') * (index != 259)"
    old = tiny_files(TABLE.format("{**super().make_table(), '<unused259>': 259}") + hidden)
    new = tiny_files(TABLE.format("{**super().make_table(), '<tool>': 259}"), config={"mask_token": "<tool>"})
    assert differ(old, new).keys() == {"vocab.added-special", "ids.added-special", "special.added"}


@pytest.mark.slow
def test_a_difference_in_decoding_alone(differ):
    new = tiny_files(
        "def convert_tokens_to_string(self, tokens):\n    return self.to_bytes(tokens).decode(errors='ignore')"
    )
    (difference,) = differ(tiny_files(), new).values()
    assert (difference.kind, difference.effect) == ("decode.text", "decoding")
    assert (difference.example, difference.old, difference.new) == ("tok.decode([131])", "'\ufffd'", "''")


@pytest.mark.slow
def test_a_side_that_raises_is_a_difference(differ):
    raising = tiny_files(TOKENIZE.format("text if 'z' not in text else None"))
    (difference,) = differ(raising, tiny_files()).values()
    assert (difference.kind, difference.effect) == ("old-raises.ids.text", "old-raises")
    assert (difference.example, difference.new) == ("tok('z', add_special_tokens=False)", "[125]")
    (difference,) = differ(tiny_files(), raising).values()
    assert (difference.kind, difference.effect) == ("new-raises.ids.text", "ids")


def test_a_side_that_does_not_load_proves_nothing(differ):
    (difference,) = differ(tiny_files("1 / 0"), tiny_files()).values()
    assert (difference.kind, difference.effect) == ("load.old", "ids")
    assert "ZeroDivisionError" in difference.old


@pytest.mark.exhaustive
def test_one_rare_character_is_found(differ):
    (difference,) = differ(tiny_files(), tiny_files(TOKENIZE.format("text.replace('\\u212a', 'K')"))).values()
    assert difference.example == "tok('\u212a', add_special_tokens=False)"


@pytest.mark.slow
def test_the_corpus_finds_what_probes_do_not(differ):
    new = tiny_files(TOKENIZE.format("text.replace('zebra', 'horse')"))
    (difference,) = differ(tiny_files(), new, ["a cat", "two zebras graze here", "one zebra runs", "a dog"]).values()
    assert difference.count == 2
    assert difference.example == "tok('zebra', add_special_tokens=False)  # part of corpus line 3"


@pytest.mark.slow
def test_the_command_exits_1_with_json_alone_on_stdout(tmp_path):
    old = write(tmp_path / "old", stock_files())
    new = write(tmp_path / "new", stock_files() | {"tokenizer.json": backend(special=["[bold]"])})
    (tmp_path / "corpus.txt").write_bytes(b"\xef\xbb\xbfone\r\n\r\ntwo\r\n")
    code, out, _ = hubtok("diff", old, new, "--corpus", tmp_path / "corpus.txt", "--json")
    data = json.loads(out)
    assert (code, data["same"], data["corpus_lines"]) == (1, False, 2)
    assert (data["differences"][0]["example"], data["differences"][0]["ids"]) == ("'[bold]'", [259])


@pytest.mark.exhaustive
def test_a_side_that_ends_its_process_is_a_difference(tmp_path):
    code, out, _ = hubtok("diff", tiny(tmp_path / "old"), tiny(tmp_path / "new", TOKENIZE.format("os._exit(5)")))
    assert code == 1
    assert out.startswith("load.new")
    assert "exit status 5" in out
