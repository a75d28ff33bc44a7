"""Bundles as each release rendered them: they open, give the same answers, and can be replaced."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hubtok
from fakehub import FakeHub
from hub.pushing.kit import contents
from reference.drawing import ARGUMENTS, TRICKY, quick
from reference.loading import cold, load, warmed
from reference.routes import outcome

RELEASED = sorted(Path(__file__).parent.glob("*.*.*/*"))


def released(release="", quick=(), slow=None):
    """The bundles of a release, or of all. Those that are named neither quick nor slow are for the longest run."""

    def marked(path):
        name = f"{path.parent.name}-{path.name}"
        mark = pytest.mark.slow if slow is None or name in slow else pytest.mark.exhaustive
        return pytest.param(path, id=name, marks=() if name in quick else mark)

    return pytest.mark.parametrize("old", [marked(path) for path in RELEASED if release in path.parent.name])


def rendered_again(old, tmp_path):
    folder = Path(shutil.copytree(old, tmp_path / old.name))
    assert "hubtok.toml" not in hubtok.render(folder).written
    return folder


def texts_for(tokenizer):
    tokens = [tokenizer.decode([token_id], skip_special_tokens=False) for token_id in range(len(tokenizer))]
    fragments = st.one_of(st.sampled_from(tokens), st.sampled_from([*TRICKY, *tokenizer.all_special_tokens, "\ud800"]))
    return st.lists(fragments, max_size=8).map("".join)


@released(quick=["0.2.0-alphabet"])
def test_it_renders_without_force_to_the_same_ids_and_attributes(old, tmp_path):
    before, after = load(old), warmed(load(rendered_again(old, tmp_path)))
    assert {name for name in dir(before) if not name.startswith("_")} <= set(dir(after))
    assert before.get_vocab() == after.get_vocab()

    @quick(40)
    @given(texts_for(before), texts_for(before))
    def agree(text, pair):
        for texts in ([text], [text, pair]):
            assert outcome(lambda texts: dict(after(*texts)), texts) == outcome(
                lambda texts: dict(before(*texts)), texts
            )

    agree()


@pytest.mark.filterwarnings("ignore:This class decodes the new token")
@released("0.2.0", slow=["0.2.0-bytes", "0.2.0-alphabet", "0.2.0-sentencepiece"])
def test_the_core_and_the_accelerator_answer_as_its_class_does(old, tmp_path):
    folder = rendered_again(old, tmp_path)
    before, *afters = load(old), cold(load(folder)), warmed(load(folder))
    for each in (before, *afters):
        each.add_tokens(["<é>", "<x y>"])
    before.encode("A " * 30_000, verbose=False)  # From then on, it too takes its direct path.
    ids = st.lists(st.one_of(st.integers(-1, len(before) + 1), st.integers(len(before) - 6, len(before))), max_size=10)

    @quick(60)
    @given(st.lists(texts_for(before), min_size=1, max_size=3), ARGUMENTS, ids, st.booleans())
    def agree(texts, arguments, row, skip):
        tokens = [token for token in before.convert_ids_to_tokens([i for i in row if i >= 0]) if token]
        calls = [
            lambda tokenizer: tokenizer(texts, **arguments),
            lambda tokenizer: tokenizer(texts[0], **arguments),
            lambda tokenizer: tokenizer(texts[0], "", **arguments),
            lambda tokenizer: tokenizer.tokenize(texts[0]),
            lambda tokenizer: tokenizer.decode(row, skip_special_tokens=skip),
            lambda tokenizer: tokenizer.convert_tokens_to_string(tokens),
            lambda tokenizer: tokenizer.convert_tokens_to_string(["Zzyzx", *before.tokenize("the ACGT"), "é z"]),
            lambda tokenizer: tokenizer.build_inputs_with_special_tokens(row, row[:1]),
        ]
        for call in calls:
            assert [outcome(call, after) for after in afters] == [outcome(call, before)] * 2

    agree()


@released("0.1.0", quick=["0.1.0-bet"])
def test_a_module_of_the_first_release_is_of_another_version_to_audit(old):
    kinds = {problem.kind for problem in hubtok.audit(old).problems}
    assert kinds - {"extras"} == {"other-version"}


@released("0.2.0", quick=["0.2.0-alphabet", "0.2.0-sentencepiece"])
def test_audit_vouches_for_its_module(old):
    result = hubtok.audit(old)
    (module,) = old.glob("tokenization_*.py")
    assert result.outputs.pop(module.name) == "vouched"
    assert set(result.outputs.values()) == {"exact"}
    assert [problem.kind for problem in result.problems] == ["extras"] * (old / "extras.py").exists()


@released(slow=["0.2.0-sentencepiece"])
def test_it_pushes_over_its_published_self_with_no_flag(old, tmp_path, monkeypatch):
    with FakeHub() as hub:
        hub.activate(monkeypatch, tmp_path / "home")
        hub.seed("org/name", contents(old))
        (pushed,) = hubtok.push(rendered_again(old, tmp_path), repo_id="org/name").repos
        assert (pushed.status, pushed.reasons) == ("pushed", [])
