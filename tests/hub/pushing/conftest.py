from functools import partial

import pytest

from fakehub import FakeHub
from hub.pushing.kit import Loaders, run_cli, write_bundle
from hubtok.rendering import build

BUILDS = {}


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are recorded and not slept."""
    seconds = []
    monkeypatch.setattr("hubtok.hub.repo.hub.sleep", seconds.append)
    return seconds


@pytest.fixture(autouse=True)
def remembered_builds(monkeypatch):
    """Hundreds of these tests render the same few specs, and rendering is a pure function of a folder's files."""

    def remembered(folder):
        key = frozenset((path.name, path.read_bytes()) for path in folder.rglob("*") if path.is_file())
        if key not in BUILDS:
            BUILDS[key] = build(folder)
        return BUILDS[key]

    monkeypatch.setattr("hubtok.rendering.folder.build", remembered)
    monkeypatch.setattr("hubtok.hub.auditing.rerender.build", remembered)


@pytest.fixture
def loaders(monkeypatch):
    return Loaders().install(monkeypatch.setattr)


@pytest.fixture
def bundle(tmp_path):
    return write_bundle(tmp_path / "dna")


@pytest.fixture
def cli(monkeypatch, capsys):
    return partial(run_cli, monkeypatch, capsys)
