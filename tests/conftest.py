import pytest


@pytest.fixture(autouse=True, scope="session")
def few_probes():
    """A test that needs the whole budget of probes sets this to "all" itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HUBTOK_PROBES", "few")
        yield
