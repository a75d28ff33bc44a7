"""The ways in which AutoTokenizer is pointed at a bundle."""

import json
import shutil

import pytest
from transformers import PreTrainedTokenizerFast

from stack.contracts import ALL
from stack.kit import copy_of, in_new_process, load


def files(bundle, prefix=""):
    return {prefix + path.name: path.read_bytes() for path in bundle.folder.iterdir() if path.is_file()}


def module_of(bundle):
    return next(bundle.folder.glob("tokenization_*.py"))


def assert_is(tokenizer, bundle):
    assert type(tokenizer).__name__ == bundle.class_name
    assert tokenizer(bundle.texts, padding=True)["input_ids"] == bundle.padded(bundle.rows())


def test_use_fast_false(bundle):
    assert_is(load(bundle.folder, use_fast=False), bundle)


def test_gap_a_subfolder_needs_the_module_at_the_root(bundle, hub):
    """transformers does not pass `subfolder` on when it looks for remote code."""
    repo, module = f"org/nested-{bundle.name}", module_of(bundle)
    hub.seed(repo, files(bundle, "tokenizer/"))
    with pytest.raises(OSError, match=f"does not appear to have a file named {module.name}"):
        load(repo, subfolder="tokenizer")
    stock = PreTrainedTokenizerFast.from_pretrained(repo, subfolder="tokenizer")
    assert stock(bundle.texts)["input_ids"] == bundle.rows()
    hub.seed(repo, {module.name: module.read_bytes()})
    assert_is(load(repo, subfolder="tokenizer"), bundle)


def test_a_local_subfolder_with_the_module_at_the_root(bundle, tmp_path):
    copy_of(bundle, tmp_path)
    shutil.copy(module_of(bundle), tmp_path)
    assert_is(load(tmp_path, subfolder=bundle.name), bundle)


def test_a_revision(bundle, hub):
    repo = f"org/revised-{bundle.name}"
    first = hub.seed(repo, files(bundle))
    config = json.loads((bundle.folder / "tokenizer_config.json").read_bytes()) | {"model_max_length": 77}
    module = module_of(bundle)
    code = module.read_bytes() + f"\n{bundle.class_name}.revised = True\n".encode()
    hub.seed(repo, {"tokenizer_config.json": json.dumps(config), module.name: code})
    old, new = load(repo, revision=first), load(repo, revision="main")
    assert_is(old, bundle)
    assert (new.model_max_length, new.revised) == (77, True)
    assert old.model_max_length != 77 and not hasattr(old, "revised")


def test_a_repo_with_dots_and_hyphens_loads_and_then_loads_offline(hub, tmp_path):
    jobs = {}
    for bundle in ALL:
        repo = f"my-org/7b-{bundle.name}-v1.5"
        hub.seed(repo, files(bundle))
        assert_is(load(repo), bundle)
        jobs[bundle.name] = {"source": repo, "texts": bundle.texts}
    requests = len(hub.log)
    answers = in_new_process("reload.py", jobs, HF_HUB_OFFLINE=1, HF_MODULES_CACHE=tmp_path)
    found = {name: (answer["class"], answer["ids"]) for name, answer in answers.items()}
    assert found == {bundle.name: (bundle.class_name, bundle.padded(bundle.rows())) for bundle in ALL}
    assert len(hub.log) == requests


@pytest.mark.parametrize("model_type", ["llama", "esm", "t5", "never-heard-of"])
def test_beside_a_config_json(bundle, model_type, tmp_path):
    folder = copy_of(bundle, tmp_path)
    (folder / "config.json").write_text(json.dumps({"model_type": model_type, "vocab_size": bundle.size}))
    assert_is(load(folder), bundle)


def test_all_bundles_in_one_process_from_folders_of_one_name(tmp_path):
    folders = [copy_of(bundle, tmp_path / bundle.name).rename(tmp_path / bundle.name / "tokenizer") for bundle in ALL]
    for tokenizer, bundle in zip(list(map(load, folders)), ALL, strict=True):
        assert_is(tokenizer, bundle)
