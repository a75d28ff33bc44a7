"""`[encode] steps`, against the same steps written plainly in Python."""

import re
import tempfile
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import tomlkit
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hubtok
from drawn.kit import LETTERS
from drawn.specs import DRAWN_FAMILIES, bundles
from hubtok.errors import SpecError
from hubtok.rendering import build
from hubtok.rendering.trial import backend_of_sources
from hubtok.steps.registry import STEPS, read_step
from hubtok.steps.shorthand import encode_keys
from reference.drawing import quick, texts
from reference.loading import load, warmed
from sources import BYTES, HEAD, UNKNOWN, problems, write

NAMES = ["nfc", "nfkc", "nfd", "nfkd", "strip-accents", "lower", "upper", "strip", "drop-whitespace"]
PATTERNS = [r"\s+", r"[^A-Za-z]", r"A{2,}", r"^.", r"(?<=a)c|\d", r"(?i)s$", r"\bA"]
CHARACTERS = st.sampled_from(LETTERS + "AAaa  \t\x1c\xa0\u0301ÉİΣﬁ①1ः")
SHORT_TEXTS = st.text(CHARACTERS, max_size=2)
STEP_LISTS = st.lists(
    st.one_of(
        st.sampled_from(NAMES),
        st.fixed_dictionaries({"replace": SHORT_TEXTS.filter(bool), "with": SHORT_TEXTS}),
        st.fixed_dictionaries({"pattern": st.sampled_from(PATTERNS), "with": st.sampled_from(["", " ", "N", "$1"])}),
    ),
    min_size=1,
    max_size=5,
)
DNA = f"{HEAD}[vocab]\nfamily = 'alphabet'\nsymbols = 'ACGT'\nfirst_id = 1\n{UNKNOWN}"


def naive_step(step, text):
    match step:
        case "nfc" | "nfkc" | "nfd" | "nfkd":
            return unicodedata.normalize(step.upper(), text)
        case "strip-accents":
            return "".join(char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char) != "Mn")
        case "lower" | "upper":
            return "".join(getattr(char, step)() for char in text)
        case "strip":
            return text.strip()
        case "drop-whitespace":
            return "".join(text.split())
        case {"replace": old, "with": new}:
            return text.replace(old, new)
    return re.sub(step["pattern"], lambda _: step["with"], text)


def naive_steps(steps, text):
    for step in steps:
        text = naive_step(step, text)
    return text


def with_steps(spec, steps):
    return f"{spec}\n{tomlkit.dumps({'encode': {'steps': steps}})}"


def test_the_reference_has_every_step():
    assert set(STEPS) == {*NAMES, "replace", "pattern"}


def test_steps_in_any_order_give_the_text_that_python_does(tmp_path):
    @quick(60)
    @given(STEP_LISTS.filter(lambda steps: "upper" not in steps), st.lists(st.text(CHARACTERS), min_size=8))
    def check(steps, samples):
        backend = backend_of_sources(write(tmp_path, with_steps(BYTES, steps)))
        for text in samples:
            assert backend.encode(text).ids == list(naive_steps(steps, text).encode())

    check()


@pytest.mark.slow
@pytest.mark.parametrize("family", DRAWN_FAMILIES)
def test_drawn_steps_before_a_drawn_vocabulary(tmp_path, family):
    outcomes = Counter()

    @settings(quick(30), phases=[Phase.generate])
    @given(bundles(family), STEP_LISTS, st.data())
    def check(bundle, steps, data):
        encode = {key: bundle.spec["encode"][key] for key in ("single", "pair", "fuse_unknown")}
        spec = tomlkit.dumps(bundle.spec | {"encode": encode | {"steps": steps}})
        try:
            backend = backend_of_sources(write(Path(tempfile.mkdtemp(dir=tmp_path)), spec, bundle.drawn.files))
        except SpecError:
            outcomes["refused"] += 1
            return
        keeps_gaps = encode["fuse_unknown"] and steps[-1] == "drop-whitespace"

        def after_steps(cut):
            if keeps_gaps:
                return lambda text: [index for word in naive_steps(steps[:-1], text).split() for index in cut(word)]
            return lambda text: cut(naive_steps(steps, text))

        old = bundle.naive
        cuts = {"cut": after_steps(old.cut), "cut_later": after_steps(old.cut_later or old.cut)}
        naive = replace(old, unicode=None, case="keep", replace={}, whitespace="keep", **cuts)
        for text in data.draw(st.lists(texts(naive, any_character=False) | st.text(CHARACTERS), min_size=8)):
            assert backend.encode(text).ids == naive.ids(text)
        outcomes["exact"] += 1

    check()
    assert outcomes["exact"] >= 8, outcomes


def test_the_four_keys_are_short_for_steps(tmp_path):
    shorthand = "[encode]\nunicode = 'NFKC'\ncase = 'upper'\nreplace = { U = 'T' }\nwhitespace = 'drop'\n"
    steps = ["NFKC", "upper", {"replace": "U", "with": "T"}, "drop-whitespace"]
    short, long = build(write(tmp_path / "a", DNA + shorthand)), build(write(tmp_path / "b", with_steps(DNA, steps)))
    assert short.files["tokenizer.json"] == long.files["tokenizer.json"]
    assert long.family.is_accelerated
    assert encode_keys(list(map(read_step, steps))) == tomlkit.parse(shorthand)["encode"]


@pytest.mark.parametrize(
    ("steps", "ids"),
    [
        (["upper", {"replace": "AC", "with": "G"}, "strip"], [3, 0, 3, 0, 4]),
        ([{"replace": "AC", "with": "G"}, "upper", "strip"], [1, 2, 0, 3, 0, 4]),
    ],
)
def test_a_step_that_no_engine_follows_goes_to_the_backend(tmp_path, steps, ids):
    hubtok.render(write(tmp_path, with_steps(DNA, steps)))
    assert not build(tmp_path).family.is_accelerated
    assert warmed(load(tmp_path))([" ac AC <unk> t\n"] * 3)["input_ids"] == [ids] * 3


def test_upper_case_costs_a_pass_only_for_letters_that_matter(tmp_path):
    backend = backend_of_sources(write(tmp_path, with_steps(DNA, ["upper", "strip"])))
    assert backend.to_str().count('"Replace"') < 120


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["strip", "lowercase"], "encode.steps[1]: is no step. Choose one of nfc, nfkc, nfd, nfkd, strip-accents"),
        (["replace"], "encode.steps[0]: is a table."),
        ([3], "encode.steps[0]: must be a name"),
        ("lower", "encode.steps: must be a valid list"),
        ([{"replace": "a"}], "encode.steps[0]: must have exactly two strings."),
        ([{"replace": "a", "pattern": "a", "with": ""}], "must have exactly two strings."),
        ([{"replace": "", "with": "a"}], "has 1 to 64 characters"),
        ([{"replace": "a", "with": "a" * 65}], "at most 64 characters"),
        ([{"replace": "a", "with": "a" * 64}] * 9, "encode.steps: make over 1,024 characters of one 'a'"),
        ([{"pattern": "a*", "with": ""}], "the pattern can match empty text"),
        ([{"pattern": "(a+)+b", "with": ""}], "exponential"),
        ([{"pattern": "(", "with": ""}], "is not a valid regex"),
        ([{"pattern": "(a)", "with": r"\1"}], "cannot insert a group"),
        (["strip"] * 257, "at most 256 items"),
        ([{"replace": "N", "with": "<unk>"}], "encode.steps: inserts '<unk>' as ordinary text"),
    ],
)
def test_a_bad_step_is_refused_at_its_place(tmp_path, steps, message):
    (problem,) = problems(tmp_path, with_steps(DNA, steps))
    assert message in problem


@pytest.mark.parametrize("key", ["unicode = 'NFC'", "case = 'keep'", "replace = { a = 'b' }", "whitespace = 'drop'"])
def test_the_shorthand_is_refused_beside_steps(tmp_path, key):
    (problem,) = problems(tmp_path, f"{DNA}[encode]\nsteps = ['strip']\n{key}\n")
    assert f"encode.{key.split()[0]}: is short for a step" in problem


def test_a_surrogate_cannot_be_unknown_if_a_step_drops_what_is_foreign(tmp_path):
    spec = f"{DNA}[encode]\nsurrogates = 'unknown'\nsteps = [{{ pattern = '[^ACGT]', with = '' }}]\n"
    (problem,) = problems(tmp_path, spec)
    assert "encode.surrogates: needs a character" in problem
