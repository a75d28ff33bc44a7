"""What people change in a tokenizer before they fine-tune."""

import json

import pytest
import torch
import transformers
from tokenizers import AddedToken, Tokenizer, normalizers, processors

from stack.contracts import ALL, BLT, ESM2
from stack.kit import causal_model, copy_of, load, only


def and_reloaded(tokenizer, folder):
    tokenizer.save_pretrained(folder)
    reloaded = load(folder)
    assert type(reloaded).__name__ == type(tokenizer).__name__
    return tokenizer, reloaded


def used(bundle):
    """A tokenizer whose direct path has built its tables, which a change must then replace."""
    tokenizer = load(bundle.folder)
    tokenizer.batch_decode(tokenizer(bundle.texts, padding=True)["input_ids"], skip_special_tokens=True)
    return tokenizer


@only(*(bundle for bundle in ALL if bundle.eos is not None))
def test_padding_with_eos(bundle, tmp_path):
    tokenizer = used(bundle)
    tokenizer.pad_token = tokenizer.eos_token
    for each in (*and_reloaded(tokenizer, tmp_path), load(bundle.folder, pad_token=tokenizer.eos_token)):
        batch = each(bundle.texts, padding=True)
        assert batch["input_ids"] == bundle.padded(bundle.rows(), bundle.eos)
        assert batch["attention_mask"] == bundle.attention(bundle.rows())
        assert len(each) == bundle.size


@pytest.mark.parametrize("way", ["afterwards", "as arguments"])
def test_new_tokens_and_settings_reach_the_model_and_survive_saving(bundle, way, tmp_path):
    side = "left" if bundle.side == "right" else "right"
    if way == "afterwards":
        tokenizer = used(bundle)
        assert tokenizer.add_special_tokens({"pad_token": "[PAD]"}) == 1
        assert tokenizer.add_special_tokens({"additional_special_tokens": ["<tool>"]}, False) == 1
        tokenizer.padding_side, tokenizer.model_max_length = side, 9
    else:
        options = {"pad_token": "[PAD]", "additional_special_tokens": ["<tool>"]}
        tokenizer = load(bundle.folder, padding_side=side, model_max_length=9, **options)
    assert tokenizer.add_tokens(["<gene>", "ünï"]) == 2
    pad, tool, gene, accented = range(bundle.size, bundle.size + 4)
    model = causal_model(bundle)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.save_pretrained(tmp_path)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)

    short, long = bundle.texts[2:]
    room = 9 - len(bundle.before + bundle.after)
    cuts = [[gene, *bundle.cut(short), accented], bundle.cut(long)[:room]]
    rows = [[*bundle.before, *cut, *bundle.after] for cut in cuts]
    for each in and_reloaded(tokenizer, tmp_path):
        batch = each([f"<gene>{short}ünï", long], padding="max_length", truncation=True, return_tensors="pt")
        assert batch["input_ids"].tolist() == bundle.padded(rows, pad, side=side, width=9)
        with torch.no_grad():
            assert model(**batch).logits.shape == (2, 9, bundle.size + 4)
        space = " " * (bundle is ESM2)
        assert each.decode([pad, gene, tool], skip_special_tokens=False) == space.join(["[PAD]", "<gene>", "<tool>"])
        assert each.decode([pad, gene, tool, accented], skip_special_tokens=True) == f"<gene>{space}ünï"


def assert_gives(tokenizer, texts, rows):
    """The direct path, its lazy Encodings and the backend all give these ids."""
    batch = tokenizer(texts)
    assert batch["input_ids"] == rows
    assert [encoding.ids for encoding in batch.encodings] == rows
    assert [tokenizer.encode(text) for text in texts] == rows
    assert [encoding.ids for encoding in tokenizer.backend_tokenizer.encode_batch(texts)] == rows


def test_a_new_post_processor_appends_eos(bundle, tmp_path):
    tokenizer = used(bundle)
    last = bundle.pad if bundle.eos is None else bundle.eos
    name = tokenizer.convert_ids_to_tokens(last)
    template = processors.TemplateProcessing(["$A", name], ["$A", name, "$B:1"], [(name, last)])
    tokenizer.backend_tokenizer.post_processor = template
    for each in and_reloaded(tokenizer, tmp_path):
        assert_gives(each, bundle.texts, [[*bundle.cut(text), last] for text in bundle.texts])
        assert each(bundle.texts[3], truncation=True, max_length=4)["input_ids"] == [
            *bundle.cut(bundle.texts[3])[:3],
            last,
        ]


def test_a_change_through_a_backend_kept_from_earlier_is_noticed(bundle, tokenizer):
    backend = tokenizer.backend_tokenizer
    assert tokenizer(bundle.texts)["input_ids"] == bundle.rows()
    backend.post_processor = processors.TemplateProcessing("$A x", special_tokens=[("x", 7)])
    assert tokenizer(bundle.texts)["input_ids"] == [[*bundle.cut(text), 7] for text in bundle.texts]
    backend.normalizer = normalizers.Sequence([normalizers.Replace("#", "A"), *filter(None, [backend.normalizer])])
    assert tokenizer("#")["input_ids"] == [*bundle.cut("A"), 7]
    backend.add_tokens(["ACCA"])
    assert tokenizer("ACCA")["input_ids"] == [bundle.size, 7]


def swap_two_ids(bundle, parts):
    (a,), (c,) = bundle.cut("A"), bundle.cut("C")
    vocab = parts["model"]["vocab"]
    parts["model"]["vocab"] = {token: {a: c, c: a}.get(index, index) for token, index in vocab.items()}
    return "A", bundle.ids("C")


def add_a_rule(bundle, parts):
    rule = {"type": "Replace", "pattern": {"String": "A"}, "content": "CC"}
    parts["normalizer"] = {"type": "Sequence", "normalizers": [rule, *filter(None, [parts["normalizer"]])]}
    return "AG", bundle.ids("CCG")


def drop_the_template(bundle, parts):
    parts["post_processor"]["single"] = [{"Sequence": {"id": "A", "type_id": 0}}]
    return "AG", bundle.cut("AG")


def add_a_token(bundle, parts):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    parts["added_tokens"].append({"id": bundle.size, "content": "<x>", **flags})
    return "A<x>", [*bundle.before, *bundle.cut("A"), bundle.size, *bundle.after]


@pytest.mark.parametrize("edit", [swap_two_ids, add_a_rule, drop_the_template, add_a_token])
def test_a_tokenizer_json_edited_by_hand_is_obeyed(bundle, edit, tmp_path):
    path = copy_of(bundle, tmp_path) / "tokenizer.json"
    parts = json.loads(path.read_bytes())
    text, ids = edit(bundle, parts)
    path.write_text(json.dumps(parts))
    tokenizer, backend = load(path.parent), Tokenizer.from_file(str(path))
    assert_gives(tokenizer, [text], [ids])
    assert tokenizer.decode(ids, skip_special_tokens=True) == backend.decode(ids)


@only(BLT)
@pytest.mark.parametrize("kept", [False, True], ids=["read again", "gap: kept from before the last call"])
def test_changes_that_keep_the_backends_sizes(bundle, kept):
    """They are noticed only on the call after backend_tokenizer was read."""

    def changed(change, text):
        tokenizer = load(bundle.folder, split_special_tokens=False)
        backend = tokenizer.backend_tokenizer
        tokenizer("A" * 200_000, verbose=False)  # This builds the accelerator's tables.
        assert tokenizer(text)["input_ids"] == bundle.reference.ids(text, split=False)
        change(backend if kept else tokenizer.backend_tokenizer)
        return tokenizer(text)["input_ids"]

    parts = json.loads((bundle.folder / "tokenizer.json").read_bytes())
    text, swapped = swap_two_ids(bundle, parts)
    model = Tokenizer.from_str(json.dumps(parts)).model
    assert changed(lambda backend: setattr(backend, "model", model), text) == (bundle.ids(text) if kept else swapped)
    stripping = AddedToken("<bpe>", lstrip=True, special=True, normalized=False)
    ids = changed(lambda backend: backend.add_special_tokens([stripping]), " <bpe>")
    assert ids == [1, *bundle.cut(" " * kept), 3, 2]


@only(BLT)
def test_add_tokens_leaves_out_the_spelling_of_other_bytes_and_never_normalizes(bundle, tokenizer):
    assert tokenizer.add_tokens(["65", AddedToken("a b", normalized=True)]) == 1
    assert not tokenizer.added_tokens_decoder[bundle.size].normalized
    assert tokenizer("65a b")["input_ids"] == [1, *bundle.cut("65"), bundle.size, 2]
