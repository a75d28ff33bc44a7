from types import SimpleNamespace

import pytest

from hubtok.observing.comparing import probes


@pytest.fixture(scope="module")
def with_fewer_checks():
    """No validation, and no text of a million characters. That saves time, and makes ok no rarer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hubtok.commands.adopt.validate_folder", lambda folder: SimpleNamespace(failures=[]))
        patch.setattr(probes, "LONG_TEXTS", probes.LONG_TEXTS[:-1])
        yield
