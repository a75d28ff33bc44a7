"""Whole specs, drawn over every family and key: each is refused with a reason, or is exact on every route."""

import os
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import tomlkit
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

import hubtok
from drawn.kit import LETTERS
from drawn.specs import DRAWN_FAMILIES, bundles
from hubtok.errors import SpecError
from reference.drawing import ARGUMENTS, id_lists, quick, texts
from reference.loading import cold, is_direct, load, load_bare, load_stock, warmed
from reference.routes import assert_decodes, assert_every_route, assert_same_call
from sources import lint, write

EXAMPLES = int(os.environ.get("HUBTOK_EXAMPLES", "12"))


def assert_exact(folder, naive, data):
    tokenizer, stock, bare = warmed(load(folder)), load_stock(folder), load_bare(folder, naive.split)
    text = st.one_of(texts(naive, any_character=False), st.text(st.sampled_from(LETTERS + "s(\u0301"), max_size=12))
    batch = data.draw(st.lists(text, min_size=6, max_size=6))
    assert_every_route(naive, tokenizer, stock, bare, batch)
    has_type_ids = any(type_id for _, type_id in naive.single)  # The accelerator leaves those to the backend.
    assert is_direct(tokenizer(batch)) or has_type_ids
    long = "".join(batch)[:150] * 40 + "".join(piece.decode(errors="ignore") for piece in naive.pieces.values())[-900:]
    assert tokenizer.encode(long, verbose=False) == naive.ids(long)
    assert_same_call(tokenizer, stock, [long], {"truncation": True, "max_length": 20})
    for inputs in ([batch[0]], [batch], [batch, batch[::-1]]):
        assert_same_call(tokenizer, stock, inputs, data.draw(ARGUMENTS))
    assert_decodes(naive, tokenizer, data.draw(st.lists(id_lists(naive), min_size=3, max_size=3)))
    assert_decodes(naive, cold(load(folder)), data.draw(st.lists(id_lists(naive), min_size=20, max_size=20)))
    if not naive.clamp:
        # A missing byte leaves half a character, which tokenizer.json alone always decodes as U+FFFD.
        wanted = replace(naive, errors="replace").decode(naive.ids(long), skip=False)
        assert bare.decode(naive.ids(long), skip_special_tokens=False) == wanted


@pytest.mark.parametrize("family", DRAWN_FAMILIES)
@pytest.mark.slow
def test_a_drawn_spec_is_refused_or_exact(family, tmp_path):
    outcomes = Counter()

    def check(bundle, data):
        folder = write(Path(tempfile.mkdtemp(dir=tmp_path)), tomlkit.dumps(bundle.spec), bundle.drawn.files)
        note(f"In {folder}")
        try:
            hubtok.render(folder)
        except SpecError as error:
            assert all(problem.endswith(".") and "not valid TOML" not in problem for problem in error.problems)
            outcomes["refused"] += 1
        else:
            assert_exact(folder, bundle.naive, data)
            outcomes["exact"] += 1

    # What is drawn changes with the version of Hypothesis. If nearly all were refused, more are drawn.
    for examples in (EXAMPLES, 4 * EXAMPLES):
        without_shrinking = settings(quick(examples), phases=[Phase.generate])  # That would render for minutes.
        outcomes.clear()
        without_shrinking(given(bundle=bundles(family), data=st.data())(check))()
        if outcomes["exact"] > EXAMPLES // 3:
            break
    assert outcomes["exact"] > EXAMPLES // 3, outcomes
    assert lint(*tmp_path.glob("*/*.py")) == ""
