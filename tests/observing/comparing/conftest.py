from itertools import count

import pytest

from hubtok.hub.repo.targets import Target
from hubtok.observing.comparing import probes
from hubtok.observing.comparing.sides import compare
from hubtok.observing.running.process import Probe
from hubtok.observing.running.sides import Side
from observing.validating.handwritten import write


@pytest.fixture(autouse=True)
def fewer_probes(request, monkeypatch):
    """`differ` runs dozens of comparisons. The other slow tests have the texts of a million characters."""
    if "differ" in request.fixturenames or not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("HUBTOK_PROBES", "all")
        monkeypatch.setattr(probes, "LONG_TEXTS", (10_000,))
        monkeypatch.setattr(probes, "SEQUENCE_LETTERS", 30_000)


@pytest.fixture(scope="module")
def differ(tmp_path_factory):
    """Compares two sets of files. Two processes serve all the tests."""
    root, numbers = tmp_path_factory.mktemp("tokenizers"), count()
    with Probe() as first, Probe() as second:

        def differ(old, new, corpus=(), by_id=False, allow=()):
            folders = [write(root / f"tiny{next(numbers)}", files) for files in (old, new)]
            sides = [Side(Target(f.name, f, ()), probe, f) for f, probe in zip(folders, (first, second), strict=True)]
            result = compare(*sides, [list(enumerate(corpus, 1))], lambda text: None, allow)
            return {
                difference.id if by_id else difference.kind: difference for difference in reversed(result.differences)
            }

        yield differ
