"""Loading through AutoTokenizer, with the bundle's code and without."""

import json
import logging
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import PreTrainedTokenizerFast

from reference.contracts import BUNDLES, NAMES
from reference.drawing import quick, texts
from reference.routes import assert_every_route

OPTIONAL = [name for name in NAMES if 'remote_code = "optional"' in (BUNDLES / name / "hubtok.toml").read_text("utf-8")]
TEXT = "ACGTACGG C[C@H](Cl)Br the work"
TURNS = [{"role": "user", "content": "hi"}]


def is_stock(tokenizer):
    return type(tokenizer) is PreTrainedTokenizerFast


def test_the_class_gives_the_contracts_ids(bundle, auto):
    tokenizer = auto(bundle.folder, trust_remote_code=True)
    assert type(tokenizer).__name__ == type(bundle.tokenizer).__name__

    @quick(4)
    @given(st.lists(texts(bundle.naive), min_size=2, max_size=4))
    def agree(batch):
        assert_every_route(bundle.naive, tokenizer, bundle.stock, bundle.bare, batch)

    agree()


@pytest.mark.slow
@pytest.mark.parametrize("model_type", [None, "bert", "llama"])
@pytest.mark.parametrize("name", OPTIONAL)
def test_optional_code_is_run_only_with_the_flag(name, model_type, loaded, auto, tmp_path):
    folder = shutil.copytree(BUNDLES / name, tmp_path / f"{name}-{model_type}")
    if model_type:
        (folder / "config.json").write_text(json.dumps({"model_type": model_type}))
    stock, own = auto(folder), auto(folder, trust_remote_code=True)
    assert (is_stock(stock), is_stock(own)) == (True, False)
    assert stock.encode(TEXT) == own.encode(TEXT) == loaded(name).naive.ids(TEXT)


def test_optional_code_loads_with_no_warning_of_another_class(auto, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    assert not is_stock(auto(BUNDLES / "smiles", trust_remote_code=True))
    assert "tokenizer class" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("saver_is_stock", [False, True])
@pytest.mark.parametrize("name", OPTIONAL)
def test_a_save_by_either_class_loads_both_ways(name, saver_is_stock, loaded, auto, tmp_path):
    saved = tmp_path / f"saved-{name}-{saver_is_stock}"
    auto(BUNDLES / name, trust_remote_code=not saver_is_stock).save_pretrained(saved)
    assert is_stock(auto(saved))
    if saver_is_stock:  # It keeps auto_map and copies no module, so the flag needs the module put beside it.
        for module in (BUNDLES / name).glob("*.py"):
            shutil.copy(module, saved)
    assert auto(saved).encode(TEXT) == auto(saved, trust_remote_code=True).encode(TEXT) == loaded(name).naive.ids(TEXT)


@pytest.mark.parametrize("how", ["loaded", "saved", "constructed"])
def test_named_tokens_and_named_templates(how, auto, tmp_path):
    tokenizer = auto(BUNDLES / "sentencepiece-bpe", trust_remote_code=True)
    if how == "saved":
        tokenizer.save_pretrained(tmp_path / "named")
        tokenizer = auto(tmp_path / "named", trust_remote_code=True)
    if how == "constructed":
        tokenizer = type(tokenizer)(BUNDLES / "sentencepiece-bpe/tokenizer.json")
    assert (tokenizer.image_token, tokenizer.image_token_id, len(tokenizer)) == ("<image>", 800, 801)
    assert set(tokenizer.chat_template) == {"default", "tool_use"}
    assert tokenizer.decode([800, 269], skip_special_tokens=True) == "the"
    assert tokenizer.apply_chat_template(TURNS, tokenize=False) == "<s>user: hi</s>"
    with_tools = tokenizer.apply_chat_template(TURNS, tools=[{"name": "f"}], tokenize=False)
    assert with_tools == '<s>tools: [{"name": "f"}]</s>user: hi</s>'
