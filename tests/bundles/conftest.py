"""These tests run on every supported transformers and on Python 3.9, so they do not import hubtok."""

from copy import deepcopy
from functools import cache
from types import SimpleNamespace

import pytest
from transformers import AutoTokenizer

from reference.contracts import BUNDLES, NAMES, contract
from reference.loading import cold, load, load_bare, load_stock, warmed


@cache
def _loaded(name):
    folder, naive = BUNDLES / name, contract(name)
    tokenizers = {
        "tokenizer": warmed(load(folder)),
        "core": cold(load(folder)),
        "stock": load_stock(folder),
        "bare": load_bare(folder, naive.split),
    }
    return SimpleNamespace(name=name, folder=folder, naive=naive, **tokenizers)


@pytest.fixture(scope="session")
def loaded():
    """A bundle by name. It is shared, so a test leaves it as it was."""
    return _loaded


@pytest.fixture(scope="session", params=NAMES)
def each_bundle(request):
    """For what every bundle is checked for on every run."""
    return _loaded(request.param)


def _by_how_often(name):
    marks = {"rinalmo": (), "blt": pytest.mark.slow, "sentencepiece-bpe": pytest.mark.slow}
    return pytest.param(name, marks=marks.get(name, pytest.mark.exhaustive))


@pytest.fixture(scope="session", params=list(map(_by_how_often, NAMES)))
def bundle(request):
    """For what all modules share. One bundle is enough for a quick run."""
    return _loaded(request.param)


@pytest.fixture(scope="session")
def auto(tmp_path_factory):
    """`AutoTokenizer.from_pretrained`, with its copies of modules kept out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path_factory.mktemp("modules")))
        yield AutoTokenizer.from_pretrained


@pytest.fixture
def own(bundle):
    """A tokenizer that has been used, and its contract, for a test to change."""
    tokenizer = warmed(deepcopy(bundle.tokenizer))
    tokenizer.decode(tokenizer("A")["input_ids"])
    return tokenizer, contract(bundle.name)
