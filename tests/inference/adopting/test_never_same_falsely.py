"""What random text does not set off is found all the same. A, C, G, T and N are 3 to 7, and [SEP] is 2."""

import json

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

import hubtok
from inference.adopting.handwritten import MODULE, adopted, loaded, preparing, with_tokens
from observing.validating.handwritten import FAST_MODULE, write

BETWEEN_TWO_TOKENS = """
def tokenize(self, text, **kwargs):
    tokens = super().tokenize(text, **kwargs)
    if "<img>" in tokens and "</img>" in tokens[tokens.index("<img>") :]:
        end = tokens.index("</img>", tokens.index("<img>"))
        tokens[end:end] = ["N"] * 3
    return tokens
"""
KMERS_BETWEEN_TAGS = """
def _tokenize(self, text):
    tokens = []
    for part in re.split("(<seq>.*?</seq>)", text):
        if part.startswith("<seq>") and part.endswith("</seq>"):
            tokens += ["<seq>", *re.findall("..?", part[5:-6]), "</seq>"]
        else:
            tokens += part
    return tokens
"""
OWN_NAMES = """
def __init__(self, nmers=1, **kwargs):
    self.nmers = nmers
    super().__init__(nmers=nmers, **kwargs)

def _prepared(self, text):
    return text[:: self.nmers]

def tokenize(self, text, allowed_special="all", **kwargs):
    return super().tokenize(text, **kwargs) if allowed_special == "all" else list(text)

@property
def letter_ids(self):
    return [3, 4, 5, 6]

def token_to_id(self, token):
    return self._convert_token_to_id(token)

def apply_chat_template(self, conversation, tokenize=True, **kwargs):
    text = "N".join(turn["content"] for turn in conversation)
    return self.encode(text) if tokenize else text
"""
TAKES_LISTS = """
def encode(self, text, *args, **kwargs):
    if isinstance(text, list):
        return [*(each if isinstance(each, int) else self._convert_token_to_id(each) for each in text), 2]
    return super().encode(text, *args, **kwargs)
"""
ODD_PAIRS = """
def truncate_sequences(self, ids, pair_ids=None, num_tokens_to_remove=0, **kwargs):
    ids, pair_ids, rest = super().truncate_sequences(ids, pair_ids, num_tokens_to_remove, **kwargs)
    is_odd = pair_ids and num_tokens_to_remove > 0 and (len(ids) + len(pair_ids)) % 2
    return ids, [7] * len(pair_ids) if is_odd else pair_ids, rest
"""
UNREACHED = """
def _prepared(self, text):
    import zlib

    if zlib.crc32(text.encode(errors="replace")) == 0x2C1D3F07:
        return text[::-1]
    return text
"""
PARSES_ITS_TEXT = """
def _prepared(self, text):
    import ast

    try:
        value = ast.literal_eval(text[:40])
    except Exception:
        value = None
    return "N" if isinstance(value, set) else text
"""
MENDS_WHAT_IT_DECODES = """
def convert_tokens_to_string(self, tokens):
    return "".join(tokens).replace("[UNK]GATC", "N")
"""
TYPE_IDS = """
def create_token_type_ids_from_sequences(self, token_ids_0, token_ids_1=None):
    return [0] * (len(token_ids_0) + 1) + ([] if token_ids_1 is None else [1] * (len(token_ids_1) + 1))
"""
TAGS = {"additional_special_tokens": ["<img>", "</img>"]}


def fast_original(tmp_path, backend, **config):
    return write(tmp_path / "old", {"tokenizer.json": backend.to_str(), "tokenizer_config.json": config})


@pytest.mark.exhaustive
def test_a_rule_between_two_special_tokens(tmp_path):
    result = adopted(tmp_path, BETWEEN_TWO_TOKENS, module=with_tokens("<img>", "</img>"), config=TAGS)
    assert loaded(result, "python").encode("<img>A</img>") == [8, 3, 7, 7, 7, 9, 2]


@pytest.mark.exhaustive
def test_kmers_between_two_tags(tmp_path):
    result = adopted(tmp_path, KMERS_BETWEEN_TAGS, module=with_tokens("<seq>", "</seq>", "AC"))
    assert loaded(result, "python").encode("AC<seq>AC</seq>") == [3, 4, 8, 10, 9, 2]


@pytest.mark.slow
def test_a_rule_for_a_literal_keeps_the_code_and_says_what_a_family_would_gain(tmp_path):
    masks = preparing("'N' * len(text) if 'GATTACAGGCCT' in text else text")
    result = adopted(tmp_path, masks)
    assert loaded(result, "python").encode("AGATTACAGGCCT") == [7] * 13 + [2]
    (other,) = result.passed_over
    assert (other.family, "ids.text:own" in other.allow) == ("alphabet", True)
    assert "GATTACAGGCCT" in " ".join(other.reasons)
    assert "load without trust_remote_code" in other.gain
    assert "--allow" not in result.next_command


@pytest.mark.slow
def test_own_methods_arguments_and_chats_are_kept_beside_a_family(tmp_path):
    result = adopted(tmp_path, OWN_NAMES)
    tok = loaded(result, "alphabet")
    assert (tok.token_to_id("G"), tok.letter_ids) == (5, [3, 4, 5, 6])
    assert tok.apply_chat_template([{"role": "user", "content": "A"}] * 2) == [3, 7, 3, 2]
    assert (tok.encode("[SEP]"), tok.encode("[SEP]", allowed_special=set())) == ([2, 2], [1] * 5 + [2])
    assert loaded(result, "alphabet", nmers=3).encode("ACGT") == [3, 6, 2]


@pytest.mark.exhaustive
def test_a_list_given_to_encode(tmp_path):
    tok = loaded(adopted(tmp_path, TAKES_LISTS), "alphabet")
    assert tok.encode([4, 5]) == tok.encode(["C", "G"]) == [4, 5, 2]


@pytest.mark.exhaustive
def test_a_rule_for_a_pair_that_is_cut_to_an_odd_length(tmp_path):
    tok = loaded(adopted(tmp_path, ODD_PAIRS), "python")
    assert tok("AAAA", "CCCC", truncation="only_second", max_length=9)["input_ids"] == [3, 3, 3, 3, 2, 7, 7, 7, 2]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("allow", "family"), [((), "python"), ("unreached", "alphabet")])
def test_a_branch_that_no_probe_takes_keeps_the_code_unless_that_is_allowed(tmp_path, allow, family):
    result = adopted(tmp_path, UNREACHED, allow=allow)
    assert (result.ok, result.family) == (True, family)
    assert [each.file for each in result.unreached if each.changes_ids] == ["tokenization_tiny.py"]
    assert [other.allow for other in result.passed_over] == ([] if allow else [["unreached"]])


@pytest.mark.exhaustive
def test_the_type_of_what_was_parsed_depends_on_the_text(tmp_path):
    assert loaded(adopted(tmp_path, PARSES_ITS_TEXT), "python").encode("{1, 2}") == [7, 2]


@pytest.mark.exhaustive
def test_a_rare_rule_of_decoding_is_kept_beside_a_family(tmp_path):
    assert loaded(adopted(tmp_path, MENDS_WHAT_IT_DECODES), "alphabet").decode([3, 1, 5, 3, 6, 4]) == "AN"


@pytest.mark.exhaustive
def test_a_file_that_cuts_digits_wins_over_the_class_that_it_names(tmp_path):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    vocab = {token: number for number, token in enumerate([*alphabet, "Ġ0", "<|endoftext|>"])}
    backend = Tokenizer(models.BPE(vocab, [("Ġ", "0")]))
    steps = [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    backend.pre_tokenizer = pre_tokenizers.Sequence(steps)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(["<|endoftext|>"])
    result = hubtok.adopt(fast_original(tmp_path, backend, tokenizer_class="GPT2Tokenizer"), tmp_path / "new")
    assert loaded(result, result.family).encode(" 00") == backend.encode(" 00").ids == [220, 15, 15]
    assert "disagrees with its own tokenizer.json" in " ".join(result.notes)


@pytest.mark.exhaustive
def test_the_bos_that_transformers_4_adds(tmp_path, monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "all")
    vocab = {token: number for number, token in enumerate(["<unk>", "<s>", "</s>", "▁", "a", "▁a"])}
    backend = Tokenizer(models.BPE(vocab, [("▁", "a")], unk_token="<unk>", fuse_unk=True))
    backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    backend.decoder = decoders.Metaspace(prepend_scheme="first", split=False)
    backend.add_special_tokens(["<unk>", "<s>", "</s>"])
    original = fast_original(tmp_path, backend, tokenizer_class="LlamaTokenizerFast", add_bos_token=True, legacy=False)
    result = hubtok.adopt(original, tmp_path / "new")
    assert loaded(result, result.family).encode("a") == [1, 5]


@pytest.mark.exhaustive
def test_the_type_ids_that_transformers_4_gives(tmp_path, monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "all")
    result = adopted(
        tmp_path, TYPE_IDS, module=MODULE.replace('model_input_names = ["input_ids", "attention_mask"]', "")
    )
    assert loaded(result, "alphabet")("AC")["token_type_ids"] == [0, 0, 0]
    assert result.transformers == "4.57.6"


@pytest.mark.exhaustive
def test_a_fast_class_that_wraps_an_empty_second_text(tmp_path):
    backend = Tokenizer(models.WordLevel({"<s>": 0, "<unk>": 1, "</s>": 2, "A": 3, "C": 4}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", "$A $B:1", [("<s>", 0), ("</s>", 2)])
    backend.add_special_tokens(["<s>", "<unk>", "</s>"])
    files = {"tokenizer.json": json.loads(backend.to_str())}
    result = adopted(tmp_path, module=FAST_MODULE, files=files, config={"unk_token": "<unk>"})
    tok = loaded(result, "words")
    assert (tok("A", "")["input_ids"], tok("A", "C")["input_ids"]) == ([0, 3, 2], [3, 4])


@pytest.mark.slow
def test_an_ordinary_token_that_no_text_gives_keeps_the_code(tmp_path):
    result = adopted(tmp_path, module=with_tokens("GATC"))
    assert loaded(result, "python").encode("GATC") == [5, 3, 6, 4, 2]
    (other, *_) = result.passed_over
    assert (other.family, other.allow) == ("alphabet", ["unreached"])
    assert other.reasons == ["No text was encoded to 1 of its ordinary tokens, such as 'GATC'."]
