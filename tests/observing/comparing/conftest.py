from itertools import count

import pytest

from hubtok.hub.repo.targets import open_target
from hubtok.observing.comparing.sides import compare
from hubtok.observing.running.process import Probe
from hubtok.observing.running.sides import Side
from hubtok.progress import silent
from observing.validating.handwritten import write


@pytest.fixture
def all_probes(monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "all")


@pytest.fixture(scope="session")
def compared(tmp_path_factory):
    """The Diff of two sets of files. Two processes serve all the tests."""
    root, numbers = tmp_path_factory.mktemp("tokenizers"), count()
    with Probe() as first, Probe() as second:

        def side(files, probe):
            folder = write(root / f"tiny{next(numbers)}", files)
            with open_target(folder) as target:
                return Side(target, probe, folder)

        def compared(old, new, corpus=(), allow=()):
            return compare(side(old, first), side(new, second), [list(enumerate(corpus, 1))], silent, allow)

        yield compared


@pytest.fixture(scope="session")
def differ(compared):
    """Their differences, by kind or by id. Those in the classes' own methods and attributes are left out."""

    def differ(old, new, corpus=(), by_id=False, allow=()):
        differences = compared(old, new, corpus, allow).differences
        differences = [each for each in differences if each.kind not in ("api.method", "api.attribute")]
        return {difference.id if by_id else difference.kind: difference for difference in reversed(differences)}

    return differ
