"""A key that does nothing is refused or named by `render`."""

import hashlib
import json

import pytest

import hubtok
from hubtok.errors import SpecError
from hubtok.families import FAMILIES
from hubtok.inference.starting.drafts import of_family
from hubtok.rendering import build
from reference.loading import load_bare
from sources import BYTES, HEAD, UNKNOWN, cli, write

ALPHABET = f"{HEAD}[vocab]\nfamily = 'alphabet'\nsymbols = 'AB'\nfirst_id = 1\n"
WORDS = ALPHABET.replace("alphabet", "words") + UNKNOWN
MISTAKES = {
    "vocab.spelling": f"{ALPHABET}spelling = 'hex'\n{UNKNOWN}",
    "encode.replace": f"{ALPHABET}{UNKNOWN}[encode]\nreplace = {{ N = '<unk>' }}",
    "hub.license": f"{ALPHABET}{UNKNOWN}[hub]\nlicense = 'apache2'",
}
UNUSUAL_VALUES = {
    "vocab": {"first_id": 300, "size": 2000, "placeholder": "<u{id}>", "export": "out.json", "symbols": "XYZ"},
    "encode": {"steps": ["strip"], "unicode": "NFC", "case": "lower", "fuse_unknown": True, "surrogates": "ignore"},
    "decode": {"errors": "ignore", "separator": "-", "replace": {"a": "b"}, "clamp": [1, 2]},
    "config": {"split_special_tokens": True, "padding_side": "left"},
    "code": {"keep": ["x"], "packages": ["regex"], "arguments": {"a": 1}, "written_for": "4.33"},
}


@pytest.mark.parametrize("key", MISTAKES)
def test_a_mistake_is_refused_unless_that_very_spec_was_rendered_before(tmp_path, key):
    hubtok.render(write(tmp_path, ALPHABET + UNKNOWN))
    with pytest.raises(SpecError, match=f"hubtok.toml: {key}: "):
        hubtok.render(write(tmp_path, MISTAKES[key]))

    lock = json.loads((tmp_path / "hubtok.lock").read_bytes())
    lock["files"]["hubtok.toml"]["sha256"] = hashlib.sha256(MISTAKES[key].encode()).hexdigest()
    (tmp_path / "hubtok.lock").write_text(json.dumps(lock))
    for _ in range(2):
        (warning,) = hubtok.render(tmp_path).warnings
        assert f"hubtok.toml: {key}: " in warning
    assert load_bare(tmp_path, split=False).encode("BA").ids == [2, 1]


@pytest.mark.parametrize(
    ("spec", "keys"),
    [
        (f"{ALPHABET}{UNKNOWN}[decode]\nerrors = 'ignore'", ["decode.errors"]),
        (f"{ALPHABET}placeholder = '<{{id}}>'\n{UNKNOWN}", ["vocab.placeholder"]),
        (f"{ALPHABET}placeholder = '<{{id}}>'\nsize = 4\n{UNKNOWN}", []),
        (WORDS, ["decode.separator"]),
        (f"{WORDS}[decode]\nseparator = ''", []),
        (f"{BYTES}[hub]\nlicense = 'openmdw-1.1'", []),
    ],
)
def test_render_warns_of_what_is_most_likely_not_meant(tmp_path, spec, keys):
    assert [warning.split(": ")[1] for warning in hubtok.render(write(tmp_path, spec)).warnings] == keys


@pytest.mark.slow
def test_the_command_prints_a_warning_and_exits_0(tmp_path):
    result = cli("render", write(tmp_path, WORDS))
    assert result.returncode == 0
    assert 'decode.separator: is missing, so decoded words run together. Write separator = " "' in result.stdout


def outcome(folder, draft):
    try:
        built = build(write(folder, draft.text(), draft.files))
    except SpecError:
        return "refused"
    return [file.data for file in built.files.values() if file.role == "output"], built.family.problems.warnings


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_a_shared_key_is_refused_or_named_or_changes_an_output(tmp_path, family):
    plain = of_family(family)
    plain.examples = []
    usual = outcome(tmp_path, plain)
    assert usual != "refused"
    for table, values in UNUSUAL_VALUES.items():
        for key, value in values.items():
            draft = plain.copy()
            draft.set(f"{table}.{key}", value)
            assert outcome(tmp_path, draft) != usual, key
