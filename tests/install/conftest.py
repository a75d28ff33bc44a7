import pytest

from fakehub import FakeHub


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        yield hub
