"""A tokenizer that transformers 4 and 5 run differently is compared as its model was trained."""

import json

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import hubtok
from inference.adopting.handwritten import MODULE, dna
from observing.validating.handwritten import stock_files, tiny, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("all_probes")]

NO_INPUT_NAMES = MODULE.replace('    model_input_names = ["input_ids", "attention_mask"]\n', "")


def cuts_digits(folder, class_name):
    """By its file, " 00" is a space and two digits. GPT-2's own pattern would let the space and a digit merge."""
    tokens = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet()), "\u01200"]
    backend = Tokenizer(models.BPE({token: number for number, token in enumerate(tokens)}, [("\u0120", "0")]))
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(["<|endoftext|>"])
    config = dict.fromkeys(["bos_token", "eos_token", "unk_token"], "<|endoftext|>")
    config |= {"tokenizer_class": class_name, "model_input_names": ["input_ids", "attention_mask"]}
    return write(folder, {"tokenizer.json": json.loads(backend.to_str()), "tokenizer_config.json": config})


def test_a_class_that_ignores_its_file_on_5_is_compared_on_4(tmp_path, monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "few")
    old, new = cuts_digits(tmp_path / "old", "GPT2Tokenizer"), cuts_digits(tmp_path / "new", "PreTrainedTokenizerFast")
    result = hubtok.diff(old, new)
    assert (result.transformers, result.new_transformers) == ("4.57.6", "4.57.6")
    assert any("disagrees with its own tokenizer.json" in note for note in result.notes)
    (on_5,) = [each for each in result.differences if each.id == "ids.text:own"]
    assert on_5.example.endswith(f"# on transformers {result.versions[-1]}")


@pytest.mark.exhaustive
def test_type_ids_that_only_4_gives_are_not_lost(tmp_path):
    result = hubtok.diff(tiny(tmp_path / "old", module=NO_INPUT_NAMES), dna(tmp_path / "new"))
    assert result.transformers == "4.57.6"
    assert "ids.fields" in [each.id for each in result.differences]
    assert any("does not do the same on transformers 4.57.6 and 5" in note for note in result.notes)


@pytest.mark.exhaustive
def test_the_version_that_the_repo_names_is_taken(tmp_path):
    old = tiny(tmp_path / "old", module=NO_INPUT_NAMES, files={"config.json": {"transformers_version": "5.1.0"}})
    result = hubtok.diff(old, old)
    assert result.transformers.startswith("5.")
    assert (result.same, len(result.versions)) == (True, 2)
    assert any("config.json names transformers '5.1.0'" in note for note in result.notes)


@pytest.mark.exhaustive
def test_a_start_token_that_only_4_adds_is_not_lost(tmp_path):
    files = stock_files({"tokenizer_class": "LlamaTokenizerFast", "add_bos_token": True, "legacy": False})
    files["tokenizer.json"]["post_processor"] = None
    without = files | {"tokenizer_config.json": files["tokenizer_config.json"] | {"add_bos_token": False}}
    result = hubtok.diff(write(tmp_path / "old", files), write(tmp_path / "new", without))
    (wrapped,) = [each for each in result.differences if each.id == "ids.wrapped:own"]
    assert (result.transformers, wrapped.old, wrapped.new) == ("4.57.6", "[1]", "[]")


@pytest.mark.exhaustive
def test_a_bundle_is_also_tried_on_the_only_version_that_the_old_one_loads_on(tmp_path, monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "few")
    old = dna(tmp_path / "old", "from transformers import TFPreTrainedModel as _Model")
    module = '"""To change it, run `hubtok render`."""\n' + MODULE
    new = tiny(tmp_path / "new", "from transformers import TokenizersBackend as _Backend", module=module)
    result = hubtok.diff(old, new)
    (failure,) = [each for each in result.differences if each.changes_input]
    assert (result.transformers, failure.kind) == ("4.57.6", "load.new")
    assert failure.example.endswith("# on transformers 4.57.6")
