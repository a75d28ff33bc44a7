"""A later hubtok vouches for this release's modules by their hashes, and for nothing that was slipped into one."""

import pytest

from hub.pushing.kit import EXTRAS, contents, forged, write_bundle
from hubtok import __version__, audit
from hubtok.hub.auditing.releases import releases, this_release
from observing.validating.handwritten import write

MODULE = "tokenization_dna.py"
EXPORT = "EXPORT: str | None = None"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return contents(write_bundle(tmp_path_factory.mktemp("dna"), {"extras.py": EXTRAS}, top='extras = "extras.py"'))


@pytest.fixture
def audited(files, tmp_path, monkeypatch):
    """The module's status to a later hubtok, once a text in it is replaced."""
    for module in ("rerender", "command"):
        monkeypatch.setattr(f"hubtok.hub.auditing.{module}.__version__", "99.0.0")

    def status(old, new, generator=__version__):
        assert old.encode() in files[MODULE]
        source = files[MODULE].replace(old.encode(), new.encode(), 1)
        result = audit(write(tmp_path, forged(files, {MODULE: source}, generator=generator)))
        assert ({problem.kind for problem in result.problems} == {"extras"}) == (result.outputs[MODULE] == "vouched")
        return result.outputs[MODULE]

    return status


def test_this_versions_hashes_are_recorded():
    assert releases()[__version__] == this_release(), (
        "Raise the version, and run python -m hubtok.hub.auditing.releases"
    )


@pytest.mark.parametrize(
    ("old", "new"), [("It uses no network", "It is offline"), (EXPORT, f"{EXPORT}\nOLD: list[int] = [1, -2]")]
)
def test_other_words_and_literals_are_vouched_for(audited, old, new):
    assert audited(old, new) == "vouched"
    assert audited(old, new, generator="0.1.0") == audited(old, new, generator="99.0.0") == "differs"


@pytest.mark.parametrize("generator", [__version__, "50.0.0"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (EXPORT, "EXPORT: str | None = print()"),
        (EXPORT, 'EXPORT: str | None = "../x.json"'),
        (EXPORT, "EXPORT: print() = None"),
        (EXPORT, f"{EXPORT}; print()"),
        (EXPORT, f"{EXPORT}\nlen: int = 0"),
        (EXPORT, f'{EXPORT}\nf"{{print()}}"'),
        (EXPORT, f"{EXPORT}\nimport this"),
        (EXPORT, f"{EXPORT}\nfrom .json import loads"),
        (EXPORT, f"{EXPORT}\rprint()"),
        ("import json\n", "import pickle as json\n"),
        ("from __future__ import annotations", ""),
        ('"""DnaTokenizer', '# coding: utf-7\n"""DnaTokenizer'),
        ("# --- engine: alphabet ---", "# --- engine: alphabet ---\nprint()"),
        ("_GAP_BYTE = 255", "_GAP_BYTE = 254"),
        ("# --- runtime ---", "# --- runtime ---\nprint()"),
        ("# --- this tokenizer ---", "# --- this tokenizer ---\nprint()"),
        ("# --- this tokenizer ---", "# --- this tokenizer ---\n    print()"),
        ("return 2\n\n\nclass Dna", "return print()\n\n\nclass Dna"),
        ("class DnaTokenizer(", "@print\nclass DnaTokenizer("),
        ('_Tokenizer):\n    """Each', '_Tokenizer):\n    print()\n    """Each'),
    ],
)
def test_logic_in_any_part_is_not(audited, old, new, generator):
    assert audited(old, new, generator) == "differs"
