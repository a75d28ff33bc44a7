"""A known cause is given only where it reproduces both answers."""

import json

import pytest

from inference.adopting.handwritten import dna_files
from observing.validating.handwritten import stock_files, tiny_files

CUTS_BOTH_FROM_THE_LEFT_IF_ODD = """
def truncate_sequences(self, ids, pair_ids=None, num_tokens_to_remove=0, **options):
    kept, kept_of_pair, rest = super().truncate_sequences(ids, pair_ids, num_tokens_to_remove, **options)
    if pair_ids and options.get("truncation_strategy") != "only_first" and len(kept) + len(kept_of_pair) == 5:
        return kept[::-1], kept_of_pair, rest
    return kept, kept_of_pair, rest
"""


def pairing(expression):
    """A method that gives the expression for a pair, whose texts' ids are `a` and `b`."""
    wrapped = "super().build_inputs_with_special_tokens"
    head = "def build_inputs_with_special_tokens(self, a, b=None):"
    return f"{head}\n    return {wrapped}(a) if b is None else {expression}"


def test_any_other_way_to_cut_a_pair_to_an_odd_length_is_a_difference(differ_on_calls):
    found = differ_on_calls(tiny_files(CUTS_BOTH_FROM_THE_LEFT_IF_ODD), stock_files())
    assert found["ids.truncated:own"].example.endswith("tok.num_special_tokens_to_add(pair=True) + 5)")


def test_a_fast_class_that_wraps_a_text_with_an_empty_second_one_differs_on_its_own_text(differ_on_calls):
    bare_pairs = stock_files()
    template = bare_pairs["tokenizer.json"]["post_processor"]
    template["pair"] = [piece for piece in template["pair"] if "Sequence" in piece]
    found = differ_on_calls(bare_pairs, tiny_files(pairing("a + b")))
    assert found["ids.pair:own"].example.endswith(", '')")
    assert found["ids.pair:own"].old == str([1, *json.loads(found["ids.pair:own"].new), 2])


def test_a_second_text_that_the_old_one_drops_needs_no_flag(differ_on_calls):
    found = differ_on_calls(dna_files(pairing("[*a, 2]")), dna_files())
    assert found["pair.dropped"].effect == "old-raises"
    assert [each.id for each in found.values() if each.changes_input] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("pass", pairing("[*a, 2]"), id="the new one drops it"),
        pytest.param(pairing("[*b, 2]"), "pass", id="the old one drops the first"),
        pytest.param(pairing("[*a, 2]"), pairing("[*b, 2]"), id="the new one drops the first"),
        pytest.param(pairing("[*a, 2] if len(b) > 8 else [*a, 2, *b, 2]"), "pass", id="only a long one is dropped"),
    ],
)
def test_any_other_lost_text_is_a_difference(differ_on_calls, old, new):
    assert differ_on_calls(dna_files(old), dna_files(new))["ids.pair:own"].changes_input
