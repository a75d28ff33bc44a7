from functools import partial

import pytest

from fakehub import FakeHub
from push.kit import Loaders, run_cli, write_bundle


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are recorded and not slept."""
    seconds = []
    monkeypatch.setattr("hubtok.hub.sleep", seconds.append)
    return seconds


@pytest.fixture
def loaders(monkeypatch):
    return Loaders().install(monkeypatch.setattr)


@pytest.fixture
def bundle(tmp_path):
    return write_bundle(tmp_path / "dna")


@pytest.fixture
def cli(monkeypatch, capsys):
    return partial(run_cli, monkeypatch, capsys)
