from itertools import count

import pytest

from hubtok.hub.repo.targets import open_target
from hubtok.observing.comparing.behaviour import start_comparison
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.sides import compare
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.budget import FEW
from hubtok.observing.running.process import Probe
from hubtok.observing.running.sides import Side
from hubtok.progress import silent
from observing.validating.handwritten import write


@pytest.fixture
def all_probes(monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "all")


@pytest.fixture(scope="session")
def sides_of(tmp_path_factory):
    """Loads two sets of files. Two processes serve all the tests."""
    root, numbers = tmp_path_factory.mktemp("tokenizers"), count()
    with Probe() as first, Probe() as second:

        def side(files, probe):
            folder = write(root / f"tiny{next(numbers)}", files)
            with open_target(folder) as target:
                return Side(target, probe, folder)

        yield lambda old, new: (side(old, first), side(new, second))


@pytest.fixture(scope="session")
def compared(sides_of):
    """The Diff of two sets of files."""

    def compared(old, new, corpus=(), allow=()):
        return compare(*sides_of(old, new), [list(enumerate(corpus, 1))], silent, allow)

    return compared


@pytest.fixture(scope="session")
def differ_on_calls(sides_of):
    """The differences by id that every call shows on a few texts. That takes a tenth of a whole comparison."""

    def differ_on_calls(old, new):
        tally = Tally()
        comparison = start_comparison(*map(Description.of, sides_of(old, new)), tally, FEW)
        comparison.by_every_call(["hi", "GATTACA", "CCGGTTAAN", "GATTACA[SEP]", "</s>"])
        return {difference.id: difference for difference in tally.differences()}

    return differ_on_calls


@pytest.fixture(scope="session")
def differ(compared):
    """Their differences, by kind or by id. Those in the classes' own methods and attributes are left out."""

    def differ(old, new, corpus=(), by_id=False, allow=()):
        differences = compared(old, new, corpus, allow).differences
        differences = [each for each in differences if each.kind not in ("api.method", "api.attribute")]
        return {difference.id if by_id else difference.kind: difference for difference in reversed(differences)}

    return differ
