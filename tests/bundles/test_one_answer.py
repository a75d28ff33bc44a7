"""Calls that have given another answer in one class, or on one route, than in the others."""

import os
import signal
import sys
import threading
import warnings
from copy import deepcopy

import pytest
import tokenizers
from tokenizers import decoders, normalizers

from reference.loading import class_in, is_direct, load, load_stock, warmed


def ids_on_every_route(tokenizer, text, folder):
    tokenizer.save_pretrained(folder)
    with_offsets = tokenizer(text, return_offsets_mapping=True)["input_ids"]
    return [warmed(tokenizer).encode(text), with_offsets, load(folder).encode(text), load_stock(folder).encode(text)]


def test_a_special_token_that_is_added_again(loaded, tmp_path):
    tokenizer = deepcopy(loaded("bet").tokenizer)
    tokenizer.add_tokens(["<eos>"])
    assert ids_on_every_route(tokenizer, "A<eos>", tmp_path) == [list(b"A<eos>")] * 4


def test_tokens_added_through_the_stock_class_stay_apart(bundle):
    stock, tokenizer = load_stock(bundle.folder), deepcopy(bundle.tokenizer)
    first = len(stock)
    for each in (stock, tokenizer):
        each.add_tokens(["<human>", "<mouse>"])
    texts = ["<human>", "<mouse>", "mkvlaag", "<zebra>", "A7"]
    rows = stock(texts, add_special_tokens=False)["input_ids"]
    assert rows == tokenizer(texts, add_special_tokens=False)["input_ids"]
    assert rows[:2] == [[first], [first + 1]]


def test_tokens_keep_their_space_after_a_string_that_is_no_token(loaded):
    pieces = loaded("sentencepiece-bpe")
    strings = ["▁the", "Zzyzx", "▁", "▁text", "Zzyzx", "s"]
    for each in (load_stock(pieces.folder), pieces.tokenizer):
        assert each.convert_tokens_to_string(strings) == "theZzyzx  textZzyzxs"


def test_the_stock_class_on_proteins(loaded):
    stock = load_stock(loaded("esm2").folder)
    stock.add_tokens(["<human>", "<mouse>"])
    assert stock(["<human>M", "mkvlaag"])["input_ids"] == [[0, 33, 20, 2], [0, 3, 2]]


@pytest.mark.skipif(not hasattr(decoders, "DecodeStream"), reason="tokenizers 0.20 has no DecodeStream")
@pytest.mark.parametrize(("name", "first_id"), [("bet", 0), ("blt", 4), ("byt5", 3), ("evo1", 0), ("rwkv7", 1)])
@pytest.mark.slow
def test_a_stream_goes_on_after_an_invalid_byte(loaded, name, first_id):
    stream, backend = decoders.DecodeStream(skip_special_tokens=False), loaded(name).bare
    data = b"Hi \xe4 and more words " + "中文 <0x41> ".encode() * 300
    chunks = [stream.step(backend, byte + first_id) or "" for byte in data]
    assert "".join(chunks) == data.decode(errors="replace")
    assert max(map(len, chunks)) <= 2


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_answers_that_was_forked_during_a_call_of_the_backend(loaded):
    tokenizer = deepcopy(loaded("bet").tokenizer)
    has_started, may_end = threading.Event(), threading.Event()

    def hold(*args, **kwargs):
        has_started.set()
        may_end.wait()

    thread = threading.Thread(target=tokenizer._call_backend, args=(hold,))
    thread.start()
    has_started.wait()
    child = os.fork()
    if child == 0:
        signal.alarm(20)
        os._exit(tokenizer(["a"], is_split_into_words=True)["input_ids"][0])
    may_end.set()
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 97


def test_an_end_token_with_a_colon(loaded):
    tokenizer = deepcopy(loaded("bet").tokenizer)
    tokenizer.add_special_tokens({"eos_token": "<|end:text|>"})
    tokenizer.add_eos_token = True
    assert tokenizer.encode("a") == tokenizer("a", return_offsets_mapping=True)["input_ids"] == [97, 259]


@pytest.mark.slow
def test_a_role_that_is_given_as_text_says_what_to_pass(loaded):
    with pytest.raises(ValueError, match="Pass eos_token='ĊĊ'"):
        load(loaded("rwkv7").folder, eos_token="\n\n")
    tokenizer = load(loaded("rwkv7").folder, eos_token="ĊĊ")
    assert (tokenizer.eos_token_id, len(tokenizer)) == (261, 65536)
    with pytest.raises(ValueError, match="Pass eos_token='ĊĊ'"):
        tokenizer.eos_token = "\n\n"
    with pytest.raises(ValueError, match="stands for other bytes"):
        tokenizer.add_special_tokens({"additional_special_tokens": ["§"]})
    with pytest.warns(UserWarning, match="decodes it as"):
        tokenizer.add_tokens(["Öl"])
    assert tokenizer.decode(tokenizer.encode("Öl§")) == "Öl§"


def test_encodings_add_up_and_a_list_is_tokenized_as_by_the_stock_class(bundle):
    tokenizer = bundle.tokenizer
    encodings = tokenizer(["AC"]).encodings + tokenizer(["GT"]).encodings
    assert [encoding.ids for encoding in encodings] == [bundle.naive.ids("AC"), bundle.naive.ids("GT")]
    assert tokenizer.tokenize(["A", "C"]) == bundle.stock.tokenize(["A", "C"])


def test_a_third_argument_reaches_a_subclass_that_overrides_decode(loaded):
    class Loud(type(loaded("bet").tokenizer)):
        def decode(self, *args, **kwargs):
            return super().decode(*args, **kwargs).upper()

    assert Loud.from_pretrained(loaded("bet").folder).batch_decode([list(b"a .")], False, True) == ["A."]
    assert loaded("blt").tokenizer.batch_decode([[101, 36, 50]], False, True) == ["a."]


def test_a_normalizer_in_python_leaves_decoding_as_it_was(loaded):
    class Nothing:
        def normalize(self, text):
            pass

    tokenizer = load(loaded("evo1").folder)
    tokenizer.backend_tokenizer.normalizer = normalizers.Normalizer.custom(Nothing())
    assert tokenizer.decode([65, 10]) == "A "


class Lacking:
    """A backend of a later tokenizers, which has lost one thing that the direct path uses."""

    def __init__(self, backend, name):
        vars(self).update(backend=backend, name=name)

    def __getattr__(self, name):
        if name == self.name:
            raise AttributeError(name)
        return getattr(self.backend, name)

    def __setattr__(self, name, value):
        setattr(self.backend, name, value)


def gone(*args, **kwargs):
    raise AttributeError("this is gone")


@pytest.mark.parametrize("lost", ["normalizer", "model", "Tokenizer"])
def test_it_goes_on_as_a_stock_tokenizer_with_one_warning(loaded, lost, monkeypatch):
    bundle = loaded("rinalmo")
    tokenizer = warmed(load(bundle.folder))
    texts = ["ACGTACGT", "AC"]
    if hasattr(tokenizers, lost):
        monkeypatch.setattr(sys.modules[type(tokenizer).__module__], lost, gone)
    else:
        tokenizer._tokenizer = Lacking(tokenizer._tokenizer, lost)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [tokenizer(texts, verbose=False) for _ in range(2)]
        decoded = tokenizer.decode(bundle.naive.bare("ACGTAC"))
    assert [result["input_ids"] for result in results] == [list(map(bundle.naive.ids, texts))] * 2
    assert (is_direct(results[1]), decoded) == (False, bundle.naive.decode(bundle.naive.bare("ACGTAC")))
    assert sum("goes on as a stock tokenizer" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize("order", [("add_bos_token", "add_eos_token"), ("add_eos_token", "add_bos_token")])
def test_one_token_as_both_bos_and_eos(loaded, order):
    tokenizer = deepcopy(loaded("bet").tokenizer)
    tokenizer.add_bos_token = tokenizer.add_eos_token = False
    tokenizer.bos_token = "<eos>"
    for name in order:
        setattr(tokenizer, name, True)
    assert tokenizer.encode("a", "b") == [258, 97, 258, 258, 98, 258]
    setattr(tokenizer, order[0], False)
    only_one = {"add_bos_token": [258, 97, 258, 98], "add_eos_token": [97, 258, 98, 258]}
    assert tokenizer.encode("a", "b") == only_one[order[1]]


@pytest.mark.slow
def test_a_refused_token_gets_no_role(loaded):
    tokenizer = deepcopy(loaded("rwkv7").tokenizer)
    roles = dict(tokenizer.special_tokens_map)
    with pytest.raises(ValueError, match="stands for other bytes"):
        tokenizer.add_special_tokens({"mask_token": "<mask>", "pad_token": "§"})
    assert tokenizer.special_tokens_map == roles
    with pytest.raises(ValueError, match="stands for other bytes"):
        tokenizer.add_special_tokens({"mask_token": "<mask>", "additional_special_tokens": ["§"]})
    assert tokenizer.special_tokens_map == roles


def test_what_a_signal_handler_raises_reaches_the_caller(loaded, monkeypatch):
    tokenizer = warmed(load(loaded("bet").folder))
    assert is_direct(tokenizer("a"))

    def time_out(*_):
        raise TimeoutError

    earlier_handler = signal.signal(signal.SIGUSR1, time_out)
    try:
        with monkeypatch.context() as patch, pytest.raises(TimeoutError):
            patch.setattr(tokenizer._accelerator.engine, "encode", lambda _: signal.raise_signal(signal.SIGUSR1))
            tokenizer(["a"] * 1000)
    finally:
        signal.signal(signal.SIGUSR1, earlier_handler)
    assert is_direct(tokenizer("a"))


def test_the_accelerator_starts_when_enough_text_has_come_and_again_after_an_edit(loaded):
    tokenizer = load(loaded("rinalmo").folder)
    for edit in (lambda: None, lambda: tokenizer.add_tokens(["<x>"]), lambda: tokenizer.backend_tokenizer):
        edit()
        routes = [is_direct(tokenizer(text, verbose=False)) for text in ("A", "A" * 30_000, "A")]
        assert routes == [False, True, True]


def test_a_saved_copy_has_the_source_vocabulary(loaded, tmp_path):
    folder = loaded("sentencepiece-bpe").folder
    (source,) = folder.glob("*.model")
    load(folder).save_pretrained(tmp_path / "first")
    for saved in ("first", "second"):
        class_in(folder).from_pretrained(tmp_path / "first").save_pretrained(tmp_path / saved)
        assert (tmp_path / saved / source.name).read_bytes() == source.read_bytes()
        assert "copied_file" not in (tmp_path / saved / "tokenizer_config.json").read_text("utf-8")


def test_the_source_vocabulary_is_not_saved_through_a_link(loaded, tmp_path):
    bundle, shared = loaded("sentencepiece-bpe"), tmp_path / "blob"
    shared.write_bytes(b"another revision")
    (tmp_path / "tokenizer.model").symlink_to(shared)
    bundle.tokenizer.save_pretrained(tmp_path)
    assert shared.read_bytes() == b"another revision"
    assert (tmp_path / "tokenizer.model").read_bytes() == (bundle.folder / "tokenizer.model").read_bytes()


def test_a_role_given_as_text_behind_a_dummy_space(loaded):
    tokenizer = deepcopy(loaded("sentencepiece-bpe").tokenizer)
    with pytest.raises(ValueError, match="Pass eos_token='<0x0A>'"):
        tokenizer.eos_token = "\n"


@pytest.mark.slow
def test_a_first_short_row_is_decoded_alike_before_and_after_the_tables(loaded):
    bundle = loaded("rwkv7")
    tokenizer = load(bundle.folder)
    with pytest.warns(UserWarning, match="decodes it as"):
        tokenizer.add_tokens(["Ã©Ã©"])
    hello, end_of_text, half_a_character, placeholder = 33155, 0, 229, 65535
    assert tokenizer.decode([hello, end_of_text]) == "Hello<|endoftext|>"
    assert tokenizer.decode([hello, end_of_text], skip_special_tokens=True) == "Hello"
    assert tokenizer.decode([half_a_character, hello]) == "\ufffdHello"
    assert tokenizer._accelerator.tables is None
    for row, text in (([placeholder], ""), ([65536], "Ã©Ã©"), ([-100], "")):
        assert deepcopy(tokenizer).decode(row) == text
