"""Trainer, chat templates and TRL."""

import math
import shutil

import datasets
import pytest
import transformers
import trl

from stack.contracts import ALL, EVO1
from stack.kit import causal_model, copy_of, in_new_process, load, only

STEPS = {"max_steps": 3, "per_device_train_batch_size": 2, "use_cpu": True, "report_to": [], "disable_tqdm": True}
TEMPLATE = (
    "{% for m in messages %}{{ '<|' + m.role + '|>' }}"
    "{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<|end|>{% endgeneration %}"
    "{% else %}{{ m.content }}<|end|>{% endif %}{% endfor %}"
)
MARKS = ["<|user|>", "<|assistant|>", "<|end|>"]


def test_trainer_trains_and_its_checkpoint_stands_alone(tmp_path):
    jobs = {}
    for bundle in ALL:
        original = copy_of(bundle, tmp_path / "originals")
        tokenizer, model = load(original), causal_model(bundle)
        before = model.lm_head.weight.clone()
        trainer = transformers.Trainer(
            model,
            transformers.TrainingArguments(tmp_path / bundle.name, save_steps=3, **STEPS),
            data_collator=transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False),
            train_dataset=[tokenizer(text) for text in bundle.texts],
            processing_class=tokenizer,
        )
        assert 0 < trainer.train().training_loss < math.inf, bundle.name
        assert not model.lm_head.weight.equal(before), bundle.name
        jobs[bundle.name] = {"source": tmp_path / bundle.name / "checkpoint-3", "texts": bundle.texts}

    shutil.rmtree(tmp_path / "originals")
    answers = in_new_process("reload.py", jobs, HF_HOME=tmp_path / "empty", HF_HUB_OFFLINE=1)
    found = {name: (answer["class"], answer["ids"]) for name, answer in answers.items()}
    assert found == {bundle.name: (bundle.class_name, bundle.padded(bundle.rows())) for bundle in ALL}


@pytest.fixture
def chatting(bundle, tokenizer):
    """The tokenizer with a chat template. Under split_special_tokens, special marks would be read as text."""
    tokenizer.add_tokens(MARKS, special_tokens=not bundle.splits_special_tokens)
    tokenizer.chat_template = TEMPLATE
    return tokenizer


def conversation(bundle, turns):
    """The messages, their ids, and which of those are the assistant's."""
    messages, ids, mask = [], [], []
    for turn, text in enumerate(bundle.texts[:turns]):
        answers = turn % 2
        said = [*bundle.cut(text), bundle.size + 2]
        messages.append({"role": "assistant" if answers else "user", "content": text})
        ids += [bundle.size + answers, *said]
        mask += [0] + [answers] * len(said)
    return messages, ids, mask


def test_assistant_masks(bundle, chatting):
    chats, rows, masks = zip(conversation(bundle, 4), conversation(bundle, 2), strict=True)
    options = {"return_assistant_tokens_mask": True, "return_dict": True}
    one = chatting.apply_chat_template(chats[0], **options)
    assert (one["input_ids"], one["assistant_masks"]) == (rows[0], masks[0])
    batch = chatting.apply_chat_template(list(chats), padding=True, return_tensors="pt", **options)
    assert batch["input_ids"].tolist() == bundle.padded(rows)
    assert batch["assistant_masks"].tolist() == bundle.padded(masks, 0)


def test_an_assistant_mask_covers_all_of_a_last_character(bundle, tokenizer):
    tokenizer.chat_template = "{% generation %}{{ messages[0].content }}{% endgeneration %}"
    messages = [{"role": "assistant", "content": bundle.texts[1]}]
    result = tokenizer.apply_chat_template(messages, return_assistant_tokens_mask=True, return_dict=True)
    assert result["assistant_masks"] == [1] * len(bundle.cut(bundle.texts[1]))


@only(*(bundle for bundle in ALL if bundle.splits_special_tokens))
def test_a_templates_special_tokens_are_text_unless_splitting_is_turned_off(bundle):
    messages, options = [{"role": "user", "content": "hi"}], {"return_dict": False}
    template = "{{ messages[0].content + eos_token }}"
    tokenizer = load(bundle.folder, chat_template=template)
    assert tokenizer.apply_chat_template(messages, **options) == bundle.cut("hi" + tokenizer.eos_token)
    tokenizer = load(bundle.folder, chat_template=template, split_special_tokens=False)
    assert tokenizer.apply_chat_template(messages, **options) == [*bundle.cut("hi"), bundle.eos]


def fine_tune(bundle, tokenizer, columns, folder, **options):
    """Train with SFTTrainer, and return the batch that it makes of the first example."""
    model = causal_model(bundle)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    settings = trl.SFTConfig(folder, bf16=False, save_strategy="no", gradient_checkpointing=False, **STEPS, **options)
    data = datasets.Dataset.from_dict(columns)
    trainer = trl.SFTTrainer(model, settings, train_dataset=data, processing_class=tokenizer)
    assert 0 < trainer.train().training_loss < math.inf
    return {name: rows[0].tolist() for name, rows in trainer.data_collator([trainer.train_dataset[0]]).items()}


def test_sft_learns_from_the_assistant_only(bundle, chatting, tmp_path):
    messages, ids, mask = conversation(bundle, 4)
    batch = fine_tune(bundle, chatting, {"messages": [messages] * 2}, tmp_path, assistant_only_loss=True)
    assert batch["input_ids"] == ids
    assert batch["labels"] == [index if learned else -100 for index, learned in zip(ids, mask, strict=True)]


@only(*(bundle for bundle in ALL if bundle is not EVO1))
def test_sft_on_plain_text_appends_the_spelling_of_eos(bundle, tokenizer, tmp_path):
    batch = fine_tune(bundle, tokenizer, {"text": bundle.texts}, tmp_path)
    ending = bundle.cut(tokenizer.eos_token) if bundle.splits_special_tokens else [bundle.eos]
    assert batch["input_ids"] == [*bundle.before, *bundle.cut(bundle.texts[0]), *ending, *bundle.after]


@only(*(bundle for bundle in ALL if bundle.splits_special_tokens))
def test_sft_on_plain_text_gets_a_real_eos_with_splitting_turned_off(bundle, tmp_path):
    batch = fine_tune(bundle, load(bundle.folder, split_special_tokens=False), {"text": bundle.texts}, tmp_path)
    assert batch["input_ids"] == [*bundle.before, *bundle.cut(bundle.texts[0]), bundle.eos, *bundle.after]


@only(EVO1)
def test_sft_on_plain_text_needs_an_eos(bundle, tokenizer, tmp_path):
    with pytest.raises(TypeError):
        fine_tune(bundle, tokenizer, {"text": bundle.texts}, tmp_path)
    tokenizer.add_special_tokens({"eos_token": "<eos>"})
    batch = fine_tune(bundle, tokenizer, {"text": bundle.texts}, tmp_path)
    assert batch["input_ids"] == [*bundle.cut(bundle.texts[0]), bundle.size]
