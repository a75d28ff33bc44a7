import pytest

from hubtok.observing.comparing.ties import TieJudge

TOKENS = {1: "w", 2: "ww", 3: "x", 4: "www"}


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ([3, 1, 2], [3, 2, 1], True),
        ([[3], [1, 2]], [[3], [2, 1]], True),
        ([[3], [1, 2]], [[1], [2, 1]], False),
        ([1, 3], [3, 1], False),
        ([2, 2], [1, 4], False),
        ([1, 2, 9], [2, 1, 9], False),
    ],
)
def test_a_tie_is_the_same_text_from_the_same_pieces(before, after, wanted):
    assert TieJudge(TOKENS, {}).is_tie(before, after) == wanted


@pytest.mark.parametrize(("score_of_www", "wanted"), [(-3.0, True), (-3.0000005, True), (-3.001, False)])
def test_other_pieces_tie_if_their_scores_add_up_to_the_same(score_of_www, wanted):
    judge = TieJudge(TOKENS, {"w": -1.0, "ww": -2.0, "x": -1.0, "www": score_of_www})
    assert judge.is_tie([2, 2], [1, 4]) == wanted
    assert not judge.is_tie([1], [3])
