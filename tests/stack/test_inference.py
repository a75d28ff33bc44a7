"""Pipelines and generate."""

import re
from threading import Thread

import pytest
import torch
import transformers
from transformers import pipeline

from stack.contracts import BET, BLT, BYT5, EVO1, OF_SEQUENCES, OF_TEXT, RWKV7
from stack.kit import causal_model, encoder_model, load, only


class Script(transformers.LogitsProcessor):
    """Makes a random model say the given ids."""

    def __init__(self, ids):
        self.ids = iter(ids)

    def __call__(self, input_ids, scores):
        return torch.full_like(scores, -torch.inf).index_fill(1, torch.tensor(next(self.ids)), 0)


def saying(bundle, text):
    ids = bundle.cut(text)
    return {"logits_processor": [Script(ids)], "max_new_tokens": len(ids), "do_sample": False}


def test_the_text_generation_pipeline_from_a_folder(bundle, tokenizer, tmp_path):
    causal_model(bundle).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    generate = pipeline("text-generation", str(tmp_path), trust_remote_code=True)
    assert type(generate.tokenizer).__name__ == bundle.class_name
    prompt, answer = bundle.texts[:2]
    [result] = generate(prompt, **saying(bundle, answer))
    assert result["generated_text"] == prompt + bundle.shown(answer)


def test_the_feature_extraction_pipeline(bundle, tokenizer):
    model = encoder_model(bundle, transformers.BertModel)
    results = pipeline("feature-extraction", model, tokenizer=tokenizer)(bundle.texts, return_tensors=True)
    for result, ids in zip(results, bundle.rows(), strict=True):
        torch.testing.assert_close(result, model(torch.tensor([ids])).last_hidden_state)


def test_the_fill_mask_pipeline(bundle):
    """A tokenizer of text is given a mask token first."""
    tokenizer = load(bundle.folder, mask_token="<mask>", split_special_tokens=False)
    model = encoder_model(bundle, transformers.BertForMaskedLM)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    [target] = bundle.cut("C")
    fill = pipeline("fill-mask", model, tokenizer=tokenizer)
    [result] = fill("A<mask>G", targets=[tokenizer.convert_ids_to_tokens(target)])
    assert (result["token"], result["token_str"], result["sequence"]) == (target, "C", bundle.shown("ACG"))
    ids = [*bundle.before, *bundle.cut("A"), bundle.mask or bundle.size, *bundle.cut("G"), *bundle.after]
    scores = model(torch.tensor([ids])).logits[0, len(bundle.before) + 1].softmax(-1)
    assert result["score"] == pytest.approx(scores[target].item(), rel=1e-4)


@only(BET, BLT)
def test_gap_fill_mask_finds_no_mask_under_split_special_tokens(bundle):
    model, tokenizer = encoder_model(bundle, transformers.BertForMaskedLM), load(bundle.folder, mask_token="<mask>")
    with pytest.raises(transformers.pipelines.PipelineException, match="No mask_token"):
        pipeline("fill-mask", model, tokenizer=tokenizer)("A<mask>G")


def tagger(bundle, tokenizer, **options):
    """Every token is tagged as the start of an entity."""
    model = encoder_model(bundle, transformers.BertForTokenClassification, id2label={0: "B-X"})
    return pipeline("token-classification", model, tokenizer=tokenizer, **options)


@only(*OF_SEQUENCES)
@pytest.mark.parametrize("strategy", ["none", "simple", "first"])
def test_token_classification_tags_each_residue_or_k_mer(bundle, tokenizer, strategy):
    text = bundle.texts[0]
    pieces = re.finditer(".{6}|." if bundle.name == "dna-6mer" else ".", text)
    entities = tagger(bundle, tokenizer, aggregation_strategy=strategy)(text)
    found = [(entity["word"], entity["start"], entity["end"]) for entity in entities]
    assert found == [(bundle.shown(piece[0]), *piece.span()) for piece in pieces]


@only(*OF_TEXT)
def test_token_classification_points_into_the_text(bundle, tokenizer):
    text = "Hello wörld"
    spans = [(entity["start"], entity["end"]) for entity in tagger(bundle, tokenizer)(text)]
    if bundle is RWKV7:
        assert [index for start, end in spans for index in bundle.cut(text[start:end])] == bundle.cut(text)
    else:
        assert spans == [(at, at + 1) for at, char in enumerate(text) for _ in char.encode()]
    words = tagger(bundle, tokenizer, aggregation_strategy="first")(text)
    assert " ".join(word["word"] for word in words).split() == ["Hello", "wörld"]


def test_word_ids(bundle, tokenizer):
    text = bundle.texts[1]
    if bundle in (BET, BYT5, EVO1):
        words = [n for n, word in enumerate(re.findall(r"\s*\S+", text)) for _ in word.encode()]
    else:
        words = list(range(len(bundle.cut(text))))
    assert tokenizer(text).word_ids() == [None] * len(bundle.before) + words + [None] * len(bundle.after)
    given = [n for n, word in enumerate(bundle.texts) for _ in bundle.cut(word)]
    assert tokenizer(bundle.texts, is_split_into_words=True, add_special_tokens=False).word_ids() == given


@only(BLT)
def test_gap_offsets_do_not_count_ignored_surrogates(bundle, tokenizer):
    offsets = tokenizer("a\ud800b", add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    assert offsets == [(0, 1), (1, 2)]


def test_a_left_padded_batch_generates_what_each_text_does_alone(bundle, tokenizer):
    model = causal_model(bundle).double()
    options = {"max_new_tokens": 4, "min_new_tokens": 4, "do_sample": False}
    batch = tokenizer(bundle.texts, padding=True, padding_side="left", return_tensors="pt")
    alone = [model.generate(torch.tensor([ids]), **options)[0].tolist() for ids in bundle.rows()]
    assert model.generate(**batch, **options).tolist() == bundle.padded(alone, side="left")


def until(stop, bundle, tokenizer, text):
    """The ids that generate gives with this stop string, from a model that would say all of `text`."""
    prompt = tokenizer("x", return_tensors="pt")
    output = causal_model(bundle).generate(**prompt, stop_strings=stop, tokenizer=tokenizer, **saying(bundle, text))
    return output[0, prompt["input_ids"].shape[1] :].tolist()


@only(*OF_TEXT)
def test_stop_strings_in_ascii(bundle, tokenizer):
    """A is byte 65, so it must not be taken for the stop string "65"."""
    assert until(["65", "the end"], bundle, tokenizer, "A é the end of it") == bundle.cut("A é the end")


@only(BET, RWKV7)
def test_stop_strings_outside_ascii(bundle, tokenizer):
    assert until("。", bundle, tokenizer, "日本。 And more") == bundle.cut("日本。")


@only(BLT, BYT5, EVO1)
def test_gap_stop_strings_outside_ascii_are_missed(bundle, tokenizer):
    assert until(["。", "more"], bundle, tokenizer, "日本。 And more text") == bundle.cut("日本。 And more")


@only(EVO1)
def test_gap_a_line_break_is_no_stop_string_where_decoding_clips_it(bundle, tokenizer):
    assert until(["\n", "b"], bundle, tokenizer, "a\nbc") == bundle.cut("a\nb")


@only(BET, BLT, BYT5, RWKV7)
def test_a_line_break_as_a_stop_string(bundle, tokenizer):
    assert until("\n", bundle, tokenizer, "a\nbc") == bundle.cut("a\n")


@only(*OF_SEQUENCES)
def test_gap_stop_strings_raise_without_lower_case_letters(bundle, tokenizer):
    with pytest.raises(ValueError, match="substring not found"):
        until("A", bundle, tokenizer, "CAG")


def test_streaming_never_shows_half_a_character(bundle, tokenizer):
    text = "héllo 日本語の文 😀🦀 𠮷野家 fin" if bundle in OF_TEXT else bundle.texts[0]
    streamer = transformers.TextIteratorStreamer(tokenizer, skip_prompt=True, timeout=60)
    options = {**tokenizer(bundle.texts[2], return_tensors="pt"), "streamer": streamer, **saying(bundle, text)}
    thread = Thread(target=causal_model(bundle).generate, kwargs=options)
    thread.start()
    pieces = [piece for piece in streamer if piece]
    thread.join()
    assert "".join(pieces) == bundle.shown(text)
    assert len(pieces) > 3 or bundle in OF_SEQUENCES
