"""SentencePiece BPE models that no trainer writes, but people do: each is refused, or has the library's ids."""

import io
import os
import random
from itertools import product

import pytest
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizers.decoders import DecodeStream
from transformers.utils.sentencepiece_model_pb2_new import ModelProto

import hubtok
from drawn.sentencepiece import trained
from hubtok.errors import SpecError
from reference.loading import load, load_bare, warmed
from sources import HEAD, UNKNOWN, problems, write

EXAMPLES = int(os.environ.get("HUBTOK_EXAMPLES", "40"))
LETTERS = "abcde"
SPEC = f"{HEAD}[vocab]\nfamily = 'sentencepiece'\nfile = 'm'\n{UNKNOWN}"


def model_of(ranks, user_pieces=(), byte_fallback=True):
    model = ModelProto()
    model.trainer_spec.model_type = model.trainer_spec.BPE
    model.trainer_spec.byte_fallback = byte_fallback
    model.normalizer_spec.add_dummy_prefix = False
    model.normalizer_spec.remove_extra_whitespaces = False
    model.pieces.add(piece="<unk>", score=0, type=ModelProto.SentencePiece.UNKNOWN)
    for byte in range(256 * byte_fallback):
        model.pieces.add(piece=f"<0x{byte:02X}>", type=ModelProto.SentencePiece.BYTE)
    for piece, rank in (ranks | dict.fromkeys(LETTERS + "k", 100)).items():
        model.pieces.add(piece=piece, score=-rank)
    for piece in user_pieces:
        model.pieces.add(piece=piece, type=ModelProto.SentencePiece.USER_DEFINED)
    return model.SerializeToString()


def assert_ids_of_the_library(folder, ranks, user_pieces=(), byte_fallback=True, more_texts=()):
    model = model_of(ranks, user_pieces, byte_fallback)
    hubtok.render(write(folder, SPEC, {"m": model}))
    draw = random.Random(0)
    atoms = [*ranks, *LETTERS, *user_pieces, *more_texts]
    texts = atoms + ["".join(draw.choices(atoms, k=count)) for count in (3, 12) for _ in range(400)]
    wanted = SentencePieceProcessor(model_proto=model).encode(texts)
    assert [row.ids for row in load_bare(folder, split=False).encode_batch(texts)] == wanted
    tokenizer = warmed(load(folder))
    assert tokenizer(texts)["input_ids"] == wanted
    plain = [number for number, text in enumerate(texts) if not any(piece in text for piece in user_pieces)]
    assert tokenizer([texts[number] for number in plain])["input_ids"] == [wanted[number] for number in plain]


@pytest.mark.parametrize(
    "ranks",
    [{"ab": 1, "cd": 1, "ad": 1, "abcd": 2}, {"bc": 1, "ab": 1}, {"cd": 2, "ab": 2, "abc": 1}],
    ids=["never the same token", "the same token", "the same token, through a better merge"],
)
def test_equal_scores_are_exact_if_one_of_the_pieces_is_always_on_the_left(tmp_path, ranks):
    assert_ids_of_the_library(tmp_path, ranks)


@pytest.mark.parametrize("ranks", [{"ab": 1, "ba": 1}, {"ab": 1, "bc": 1, "ca": 1}])
def test_equal_scores_are_refused_if_each_piece_may_be_to_the_left_of_another(tmp_path, ranks):
    (problem,) = problems(tmp_path, SPEC, {"m": model_of(ranks)})
    assert "vocab.ties: cannot be exact" in problem


@pytest.mark.parametrize("byte_fallback", [True, False])
def test_a_piece_that_no_merge_gives_is_not_found_beside_a_user_defined_one(tmp_path, byte_fallback):
    ranks = {"bc": 1, "ab": 2, "cd": 3, "abcd": 4, "eabcd": 5, "eeabcd": 6, "xyab": 7}
    assert_ids_of_the_library(tmp_path, ranks, ["<u>", "dd"], byte_fallback)


def test_a_piece_of_unknown_characters_beside_a_user_defined_one_is_refused(tmp_path):
    (problem,) = problems(tmp_path, SPEC, {"m": model_of({"xyz": 1}, ["<u>"], byte_fallback=False)})
    assert "'xyz', none of whose characters is a piece" in problem


def test_the_spelling_of_a_byte_is_text_although_pieces_span_each_place_in_it(tmp_path):
    ranks = dict.fromkeys("<0x41>", 100) | {f"{pair}e": 1 for pair in ("<0", "0x", "x4", "41", "1>")}
    assert_ids_of_the_library(tmp_path, ranks, ["<u>"], more_texts=["<0x41>"])
    text = "k" * 4000 + "<0x41>"
    assert load(tmp_path).encode(text) == SentencePieceProcessor(model_proto=model_of(ranks, ["<u>"])).encode(text)


@pytest.mark.parametrize("user_pieces", [[], ["<u>"]])
def test_a_piece_for_nul_is_never_given_and_still_decodes(tmp_path, user_pieces):
    ranks = {"\0": 1, "ab": 2}
    assert_ids_of_the_library(tmp_path, ranks, user_pieces, more_texts=["<0x+0>", "<0x00>"])
    nul, ab = 257, 258
    for tokenizer in (warmed(load(tmp_path)), load_bare(tmp_path, split=False)):
        assert tokenizer.decode([ab, nul, ab]) == "ab\0ab"


@pytest.mark.slow
@pytest.mark.parametrize(("model_type", "removes_extra"), [("bpe", True), ("unigram", False)])
def test_user_defined_whitespace_is_kept_from_the_character_map(tmp_path, model_type, removes_extra):
    pieces = "\t,\n,\n\n" if removes_extra else "\t,\n,\n\n,▁▁"
    model = trained(model_type=model_type, remove_extra_whitespaces=removes_extra, user_defined_symbols=pieces)
    spec = SPEC.replace("[special_tokens]\n", "ties = 'any'\n[special_tokens]\n'<s>' = 1\n'</s>' = 2\n")
    hubtok.render(write(tmp_path, spec, {"m": model}))
    atoms = ["\t", "\n", "\r", " ", "▁", "e", "\u0301", "\0", "3", "ﬁ"]
    texts = ["".join(chosen) for chosen in product(atoms, repeat=4)]
    library = SentencePieceProcessor(model_proto=model)
    normalizer = load_bare(tmp_path, split=False).normalizer
    assert [normalizer.normalize_str(text) for text in texts] == [library.normalize(text) for text in texts]
    if model_type == "bpe":
        assert warmed(load(tmp_path))(texts)["input_ids"] == library.encode(texts)


@pytest.mark.slow
def test_drawn_scores_are_refused_or_exact(tmp_path):
    exact = 0
    for seed in range(EXAMPLES):
        draw = random.Random(seed)
        ranks = {}
        for _ in range(8):
            ranks["".join(draw.choices([*LETTERS * 2, *ranks], k=draw.choice([2, 2, 2, 3])))] = draw.randrange(4)
        try:
            assert_ids_of_the_library(tmp_path / str(seed), ranks, user_pieces=["<u>"] * (seed % 2))
        except SpecError:
            continue
        exact += 1
    assert exact > EXAMPLES // 5


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
def test_a_model_of_capitals_has_none_of_the_characters_of_its_special_tokens(tmp_path, model_type):
    draw, model = random.Random(0), io.BytesIO()
    lines = [" ".join("".join(draw.choices("ABCDE", k=4)) for _ in range(6)) for _ in range(100)]
    options = {"model_type": model_type, "vocab_size": 30, "minloglevel": 2, "num_threads": 1}
    options["normalization_rule_name"] = "identity"
    SentencePieceTrainer.train(sentence_iterator=iter(lines), model_writer=model, **options)
    (tmp_path / "m").write_bytes(model.getvalue())
    hubtok.render(hubtok.new(tmp_path / "b", vocab=tmp_path / "m").folder)
    texts = ["AB <unk> C", "<s>", "A</s>B", "x<s>\ue002", "ABCD EA"]
    wanted = SentencePieceProcessor(model_proto=model.getvalue()).encode(texts)
    assert warmed(load(tmp_path / "b"))(texts, split_special_tokens=True)["input_ids"] == wanted


def test_a_model_like_llamas_starts_without_a_pre_tokenizer_and_under_its_usual_name(tmp_path):
    options = {"byte_fallback": True, "normalization_rule_name": "identity", "remove_extra_whitespaces": False}
    model = trained(model_type="bpe", **options)
    (tmp_path / "m").write_bytes(model)
    hubtok.render(hubtok.new(tmp_path / "b", vocab=tmp_path / "m").folder)
    backend, text = load_bare(tmp_path / "b", split=False), "  the work  of é <0x41>"
    assert backend.pre_tokenizer is None
    assert backend.encode(text).ids == SentencePieceProcessor(model_proto=model).encode(text)
    assert (tmp_path / "b/tokenizer.model").read_bytes() == model
    load(tmp_path / "b").save_pretrained(tmp_path / "saved")
    assert (tmp_path / "saved/tokenizer.model").read_bytes() == model


def test_a_model_under_another_name_is_warned_of(tmp_path):
    (warning,) = hubtok.render(write(tmp_path, SPEC, {"m": model_of({})})).warnings
    assert 'vocab.file: llama.cpp takes the scores only from "tokenizer.model"' in warning


def test_the_card_says_that_a_stream_stops_at_an_invalid_byte_after_a_character_of_bytes(tmp_path):
    hubtok.render(write(tmp_path, SPEC, {"m": model_of({})}))
    ids = [*(byte + 1 for byte in (0xC3, 0xA9, 0xE4)), 257]  # The last is the piece "a".
    backend, stream = load_bare(tmp_path, split=False), DecodeStream(skip_special_tokens=False)
    assert [stream.step(backend, token_id) for token_id in ids[:3]] == [None, "é", None]
    with pytest.raises(Exception, match="Invalid prefix"):
        stream.step(backend, ids[3])
    assert "Invalid prefix" in (tmp_path / "README.md").read_text("utf-8")
    assert load(tmp_path).decode(ids) == "é\ufffda"
