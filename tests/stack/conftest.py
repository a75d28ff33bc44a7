"""Every test here runs against a loopback Hub, with a cache of its own and no telemetry."""

import os
import tempfile
from contextlib import ExitStack

import pytest

from fakehub import FakeHub
from stack.contracts import ALL, Bundle

HUB = pytest.StashKey[FakeHub]()


def pytest_configure(config):
    """The libraries read these variables when imported, which is before any fixture runs."""
    resources = ExitStack()
    config.add_cleanup(resources.close)
    hub = config.stash[HUB] = resources.enter_context(FakeHub())
    home = resources.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    for name in ("HF_HUB_CACHE", "HF_MODULES_CACHE", "HF_DATASETS_CACHE", "HF_TOKEN_PATH", "HF_HUB_OFFLINE"):
        os.environ.pop(name, None)
    os.environ.pop("HUGGING_FACE_HUB_TOKEN", None)
    os.environ.update(hub.environment(home, token=None), HF_HUB_DISABLE_TELEMETRY="1", DO_NOT_TRACK="1")
    os.environ.update(OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="", HF_HUB_DISABLE_PROGRESS_BARS="1")
    os.environ.update(HF_DATASETS_DISABLE_PROGRESS_BARS="1")


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.name != "test_upstream.py")


def pytest_make_parametrize_id(val):
    return val.name if isinstance(val, Bundle) else None


@pytest.fixture(scope="session")
def hub(pytestconfig):
    return pytestconfig.stash[HUB]


@pytest.fixture(params=ALL)
def bundle(request):
    return request.param


@pytest.fixture
def tokenizer(bundle):
    from stack.kit import load

    return load(bundle.folder)
