"""A known cause is given only where it reproduces both answers."""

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


@pytest.mark.slow
def test_any_other_way_to_cut_a_pair_to_an_odd_length_is_a_difference(differ):
    found = differ(tiny_files(CUTS_BOTH_FROM_THE_LEFT_IF_ODD), stock_files())
    assert found["ids.truncated"].example.endswith("tok.num_special_tokens_to_add(pair=True) + 5)")


def test_an_empty_second_text_that_loses_the_special_tokens_is_a_difference_on_its_own_text(differ):
    found = differ(dna_files(pairing("a + b if b else [*a, 2]")), dna_files(pairing("a + b")), by_id=True)
    assert (found["ids.pair:own"].old, found["ids.pair:own"].new) == ("[5, 6, 2]", "[5, 6]")
    assert "stock.convention" not in found


def test_a_second_text_that_the_old_one_drops_needs_no_flag(differ):
    found = differ(dna_files(pairing("[*a, 2]")), dna_files())
    assert found["pair.dropped"].effect == "old-raises"
    assert [each.id for each in found.values() if each.changes_input] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("pass", pairing("[*a, 2]")), (pairing("[*b, 2]"), "pass"), (pairing("[*a, 2]"), pairing("[*b, 2]"))],
    ids=["the new one drops it", "the old one drops the first", "the new one drops the first"],
)
def test_any_other_lost_text_is_a_difference(differ, old, new):
    found = differ(dna_files(old), dna_files(new), by_id=True)
    assert found["ids.pair:own"].changes_input
    assert "pair.dropped" not in found
