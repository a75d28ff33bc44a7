"""A later hubtok vouches for this release's modules by their hashes, and for nothing that was slipped into one."""

import hashlib
import sys

import pytest

from hub.pushing.kit import EXTRAS, contents, forged, write_bundle
from hubtok import __version__, audit, render
from hubtok.hub.auditing.releases import releases, this_release
from hubtok.hub.auditing.vouching import is_vouched_for
from hubtok.rendering.parts import MARKER
from kept import kit
from observing.validating.handwritten import write

MODULE = "tokenization_dna.py"
SETTING = "SKIP_SPECIAL_TOKENS: bool = False"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return contents(write_bundle(tmp_path_factory.mktemp("dna"), {"extras.py": EXTRAS}, top='extras = "extras.py"'))


@pytest.fixture
def later_release(monkeypatch):
    for module in ("hubtok.hub.auditing.rerender", "hubtok.commands.audit"):
        monkeypatch.setattr(sys.modules[module], "__version__", "99.0.0")


@pytest.fixture
def audited(files, tmp_path, later_release):
    """The module's status to a later hubtok, once a text in it is replaced."""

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
    ("old", "new"), [("It uses no network", "It is offline"), (SETTING, f"{SETTING}\nOLD: list[int] = [1, -2]")]
)
def test_other_words_and_literals_are_vouched_for(audited, old, new):
    assert audited(old, new) == "vouched"
    assert audited(old, new, generator="0.1.0") == audited(old, new, generator="99.0.0") == "differs"


@pytest.mark.parametrize("generator", [__version__, pytest.param("50.0.0", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SETTING, "EXPORT: str | None = print()"),
        (SETTING, 'EXPORT: str | None = "../x.json"'),
        ('{"tokenizer_file": "tokenizer.json"}', '{"tokenizer_file": "tokenizer.json", "vocab_file": "../x.json"}'),
        (SETTING, "EXPORT: print() = None"),
        ("WARM_UP: int =", 'FILES: dict[str, str] = {"tokenizer_file": "tokenizer.json"}\nWARM_UP: int ='),
        ("WARM_UP: int =", "print()\nWARM_UP: int ="),
        (SETTING, f"{SETTING}; print()"),
        (SETTING, f"{SETTING}\nlen: int = 0"),
        (SETTING, f'{SETTING}\nf"{{print()}}"'),
        (SETTING, f"{SETTING}\nimport this"),
        (SETTING, f"{SETTING}\nfrom .json import loads"),
        (SETTING, f"{SETTING}\rprint()"),
        ("import json\n", "import pickle as json\n"),
        ("from __future__ import annotations", ""),
        ('"""DnaTokenizer', '# coding: utf-7\n"""DnaTokenizer'),
        ("# --- engine: alphabet ---", "# --- engine: alphabet ---\nprint()"),
        ("# --- core: loading ---", "# --- core: loading ---\nprint()"),
        ("# --- core: loading ---", "# --- core: \rprint()#loading ---"),
        ("# --- core: loading ---", "# --- more ---\nprint()\n# --- core: loading ---"),
        ("# --- core: loading ---", "# --- settings ---\nprint()\n# --- core: loading ---"),
        ("# --- core: loading ---", "# --- core: more ---\nprint()\n# --- core: loading ---"),
        ("_CHARACTERS_PER_CALL = 100", "_CHARACTERS_PER_CALL = 101"),
        ("# --- own code ---", "# --- own code ---\nprint()"),
        ("# --- the class ---", "# --- the class ---\n    print()"),
        ("return 2\n\n\n# ---", "return print()\n\n\n# ---"),
        ("class DnaTokenizer(", "@print\nclass DnaTokenizer("),
        ("class DnaTokenizer(", "class OtherTokenizer("),
        ("    _Loading,\n)", "    _Loading,\n    print(),\n)"),
        ("    _Loading,\n)", "    _Loading,\n    metaclass=print,\n)"),
        ('):\n    """Each of', '):\n    print()\n    """Each of'),
    ],
)
def test_logic_in_any_part_is_not(audited, old, new, generator):
    assert audited(old, new, generator) == "differs"


LETTERS = 'family = "alphabet"\nsymbols = "abc"\nfirst_id = 1'
UNKNOWN = '[special_tokens]\n"<unk>" = 0\n[config]\nunk_token = "<unk>"\n'
FORMS = {
    "the core and kept code": ("accelerate = false\n", {"keys": 'keep = ["vocab"]', "rest": UNKNOWN, "vocab": LETTERS}),
    "the accelerator too": ("", {"keys": 'keep = ["vocab"]', "rest": UNKNOWN, "vocab": LETTERS}),
    "kept code alone": ("", {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_each_part_of_each_form_is_vouched_for_and_kept_code_is_the_maintainers(tmp_path, later_release, form):
    top, parts = FORMS[form]
    spec = kit.sources(tmp_path, kit.rule("pairs"), **parts) / "hubtok.toml"
    spec.write_text(top + spec.read_text("utf-8"), "utf-8")
    render(tmp_path)
    module = tmp_path / "tokenization_kept.py"
    source = module.read_text("utf-8").replace("uses no network", "is offline")
    module.write_text(source, "utf-8")

    result, sha256 = audit(tmp_path), hashlib.sha256((tmp_path / "kept.py").read_bytes()).hexdigest()
    assert result.outputs[module.name] == "vouched"
    assert (result.kept_code.source, result.kept_code.sha256) == (kit.rule("pairs"), sha256)
    assert [(problem.kind, problem.file) for problem in result.problems] == [("extras", "kept.py")]
    assert audit(tmp_path, accept_extras=sha256).ok

    published = source.encode()
    for marker in MARKER.finditer(source):
        changed = source.replace(marker[0], f"{marker[0]}\nprint()")
        assert not is_vouched_for(changed.encode(), published), marker[0]
