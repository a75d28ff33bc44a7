"""datasets, the collators and DataLoader."""

import multiprocessing

import datasets
import pytest
import torch
import transformers
from datasets.fingerprint import Hasher

from stack.contracts import ALL, OF_SEQUENCES, OF_TEXT
from stack.kit import Collator, causal_model, encoder_model, in_new_process, load, only, seq2seq_model


def features(tokenizer, texts, **options):
    return [tokenizer(text, **options) for text in texts]


def test_map_in_two_processes_is_exact_and_its_cache_is_reused(bundle, tokenizer, tmp_path):
    datasets.Dataset.from_dict({"text": bundle.texts * 5}).save_to_disk(tmp_path)
    options = {"input_columns": "text", "batched": True, "batch_size": 3, "num_proc": 2}
    first = datasets.load_from_disk(tmp_path).map(tokenizer, **options)
    assert first.to_dict()["input_ids"] == bundle.rows() * 5

    tokenizer.batch_decode(tokenizer(bundle.texts, padding=True)["input_ids"])
    assert datasets.load_from_disk(tmp_path).map(tokenizer, **options).cache_files == first.cache_files
    assert len(first.cache_files) == 2


def test_the_fingerprint_changes_with_the_settings_and_not_with_use(bundle, tokenizer):
    before = Hasher.hash(tokenizer)
    batch = tokenizer(bundle.texts, padding=True, truncation=True, max_length=8, return_tensors="pt")
    batch.word_ids(1)
    tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)
    tokenizer(bundle.texts, padding=True, truncation=True, max_length=8, return_offsets_mapping=True)
    tokenizer(bundle.texts, text_target=bundle.texts)
    tokenizer(bundle.texts, return_offsets_mapping=True, split_special_tokens=not bundle.splits_special_tokens)
    assert Hasher.hash(tokenizer) == before
    tokenizer.add_tokens(["<new>"])
    assert Hasher.hash(tokenizer) != before


def test_the_padding_collator(bundle, tokenizer):
    batch = transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=64)(features(tokenizer, bundle.texts))
    assert set(batch) == {"input_ids", "attention_mask"}
    assert batch["input_ids"].tolist() == bundle.padded(bundle.rows(), width=64)
    assert batch["attention_mask"].tolist() == bundle.attention(bundle.rows(), width=64)


def test_the_causal_collator(bundle, tokenizer):
    batch = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)(features(tokenizer, bundle.texts))
    assert batch["input_ids"].tolist() == bundle.padded(bundle.rows())
    assert batch["labels"].tolist() == bundle.padded(bundle.rows(), -100)
    assert causal_model(bundle)(**batch).loss.isfinite()


@only(*OF_SEQUENCES)
@pytest.mark.parametrize("mask_given", [False, True])
def test_the_masking_collator_masks_all_but_the_special_tokens(bundle, tokenizer, mask_given):
    collate = transformers.DataCollatorForLanguageModeling(
        tokenizer, mlm_probability=1.0, mask_replace_prob=1.0, random_replace_prob=0.0
    )
    batch = collate(features(tokenizer, bundle.texts, return_special_tokens_mask=mask_given))
    cuts = [bundle.cut(text) for text in bundle.texts]
    masked = [[*bundle.before, *[bundle.mask] * len(cut), *bundle.after] for cut in cuts]
    labels = [[-100] * len(bundle.before) + cut + [-100] * len(bundle.after) for cut in cuts]
    assert batch["input_ids"].tolist() == bundle.padded(masked)
    assert batch["labels"].tolist() == bundle.padded(labels, -100)
    assert encoder_model(bundle, transformers.BertForMaskedLM)(**batch).loss.isfinite()


@only(*OF_TEXT)
def test_the_masking_collator_needs_a_mask_token_to_be_added(bundle, tokenizer):
    options = {"mlm_probability": 1.0, "mask_replace_prob": 1.0, "random_replace_prob": 0.0}
    with pytest.raises(ValueError, match="mask token"):
        transformers.DataCollatorForLanguageModeling(tokenizer, **options)
    tokenizer.add_special_tokens({"mask_token": "<mask>"})
    batch = transformers.DataCollatorForLanguageModeling(tokenizer, **options)(features(tokenizer, bundle.texts))
    masked = [[*bundle.before, *[bundle.size] * len(bundle.cut(text)), *bundle.after] for text in bundle.texts]
    assert batch["input_ids"].tolist() == bundle.padded(masked)


def test_the_seq2seq_collator_with_text_target(bundle, tokenizer):
    model, targets = seq2seq_model(bundle), bundle.texts[::-1]
    assert tokenizer(bundle.texts, text_target=targets)["labels"] == bundle.rows()[::-1]
    assert tokenizer(text_target=targets)["input_ids"] == bundle.rows()[::-1]
    pairs = [tokenizer(text, text_target=target) for text, target in zip(bundle.texts, targets, strict=True)]
    batch = transformers.DataCollatorForSeq2Seq(tokenizer, model)(pairs)
    assert batch["input_ids"].tolist() == bundle.padded(bundle.rows())
    assert batch["labels"].tolist() == bundle.padded(bundle.rows()[::-1], -100)
    assert model(**batch).loss.isfinite()


@pytest.mark.parametrize(
    "start", [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
)
def test_data_loader_workers_tokenize(start):
    """Spawning a worker takes seconds, so the same two serve every bundle."""
    tokenizers = {bundle.name: load(bundle.folder) for bundle in ALL}
    for bundle in ALL:
        tokenizers[bundle.name](bundle.texts)  # The workers get tokenizers that have been used.
    loader = torch.utils.data.DataLoader(
        [(bundle.name, bundle.texts) for bundle in ALL for _worker in range(2)],
        batch_size=None,
        collate_fn=Collator(tokenizers),
        num_workers=2,
        multiprocessing_context=start,
        timeout=200,
    )
    for bundle, batch in zip([bundle for bundle in ALL for _worker in range(2)], loader, strict=True):
        assert batch["input_ids"].tolist() == bundle.padded(bundle.rows()), bundle.name
        assert batch.encodings[1].ids == bundle.padded(bundle.rows())[1], bundle.name


def test_the_fingerprint_is_the_same_in_a_new_process():
    jobs = {bundle.name: {"source": bundle.folder, "texts": bundle.texts} for bundle in ALL}
    there = {name: answer["fingerprint"] for name, answer in in_new_process("reload.py", jobs).items()}
    assert there == {bundle.name: Hasher.hash(load(bundle.folder)) for bundle in ALL}
