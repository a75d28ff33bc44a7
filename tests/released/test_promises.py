"""Bundles as each release rendered them: they open, give the same ids, keep their interface, and can be replaced."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given

import hubtok
from fakehub import FakeHub
from hub.pushing.kit import contents
from reference.contracts import contract
from reference.drawing import quick, texts
from reference.loading import load

RELEASED = sorted(Path(__file__).parent.glob("*.*.*/*"))
released = pytest.mark.parametrize("old", RELEASED, ids=lambda path: f"{path.parent.name}-{path.name}")


def rendered_again(old, tmp_path):
    folder = Path(shutil.copytree(old, tmp_path / old.name))
    assert "hubtok.toml" not in hubtok.render(folder).written
    return folder


@released
def test_it_renders_without_force_to_the_same_ids_and_attributes(old, tmp_path):
    before, after = load(old), load(rendered_again(old, tmp_path))
    assert {name for name in dir(before) if not name.startswith("_")} <= set(dir(after))
    assert before.get_vocab() == after.get_vocab()

    @quick(150)
    @given(texts(contract(old.name)), texts(contract(old.name)))
    def agree(text, pair):
        assert dict(after(text, pair)) == dict(before(text, pair))
        assert after.decode(after.encode(text)) == before.decode(before.encode(text))

    agree()


@released
def test_its_module_is_of_another_version_to_audit(old):
    kinds = {problem.kind for problem in hubtok.audit(old).problems}
    assert kinds - {"extras"} == {"other-version"}


@pytest.mark.slow
@released
def test_it_pushes_over_its_published_self_with_no_flag(old, tmp_path, monkeypatch):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        hub.seed("org/name", contents(old))
        (outcome,) = hubtok.push(rendered_again(old, tmp_path), repo_id="org/name").repos
        assert (outcome.status, outcome.reasons) == ("pushed", [])
