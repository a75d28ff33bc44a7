"""Specs that declare thousands of special and added tokens."""

import cProfile
import pstats
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hubtok
from reference.drawing import quick
from reference.loading import class_in, is_direct, load, load_stock, warmed
from sources import BYTES, write


def rendered(folder, special, added=0, accelerate="true"):
    tables = f'[special_tokens]\n"<audio_{{n}}>" = {{ id = 256, count = {special} }}\n'
    if added:
        tables += f'[added_tokens]\n"[é{{n}}]" = {{ id = {256 + special}, count = {added} }}\n'
    hubtok.render(write(folder, f"accelerate = {accelerate}\n{BYTES}{tables}"))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("how", [load, lambda folder: class_in(folder)()], ids=["loaded", "constructed"])
def test_loading_asks_the_backend_for_all_its_tokens_only_a_few_times(tmp_path, how):
    folder = rendered(tmp_path, special=6561)
    with cProfile.Profile() as profile:
        tokenizer = how(folder)
    calls = pstats.Stats(profile).get_stats_profile().func_profiles
    counts = [int(call.ncalls) for name, call in calls.items() if "get_added_tokens_decoder" in name]
    assert 0 < sum(counts) < 20
    assert tokenizer.encode("a<audio_6560>") == [97, 6816]


@pytest.mark.slow
@pytest.mark.parametrize("accelerate", ["true", "false"])
@quick(3)
@given(special=st.integers(1000, 7000), added=st.integers(1, 3000), seed=st.integers(0, 99))
@pytest.mark.filterwarnings("ignore:This class decodes the new token")
def test_each_is_found_and_decoded(tmp_path, accelerate, special, added, seed):
    folder = rendered(Path(tempfile.mkdtemp(dir=tmp_path)), special, added, accelerate)
    tokenizer, draw = warmed(load(folder)), random.Random(seed)
    tokens = [*(f"<audio_{n}>" for n in range(special)), *(f"[é{n}]" for n in range(added))]
    numbers = [0, len(tokens) - 1, *draw.sample(range(len(tokens)), 50)]
    almost = f"<audio_{special}>"
    text = almost.join(tokens[number] for number in numbers)
    ids = [token_id for number in numbers for token_id in (*almost.encode(), 256 + number)][len(almost) :]

    result = tokenizer(text)
    assert is_direct(result) == (accelerate == "true")
    assert result["input_ids"] == load_stock(folder).encode(text) == ids
    assert tokenizer.decode(ids) == text
    without_special = almost.join(tokens[number] if number >= special else "" for number in numbers)
    assert tokenizer.decode(ids, skip_special_tokens=True) == without_special
