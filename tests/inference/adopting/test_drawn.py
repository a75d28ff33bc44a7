"""Drawn specs of every family, written by hand and adopted. Each gets through, and fresh texts get equal ids."""

import os
import tempfile
from pathlib import Path

import pytest
import tomlkit
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

import hubtok
import sources
from drawn.kit import LETTERS
from drawn.specs import bundles
from hubtok.errors import SpecError
from hubtok.spec.vocabulary.spelling import spell
from observing.validating.handwritten import write
from reference import naive as reference
from reference.drawing import quick, texts
from reference.loading import load

pytestmark = pytest.mark.exhaustive

FAMILIES = ["alphabet", "bytes", "kmer", "words", "greedy", "bpe", "sentencepiece"]
EXAMPLES = int(os.environ.get("HUBTOK_EXAMPLES", "1"))
AUTO_MAP = {"AutoTokenizer": ["tokenization_drawn.DrawnTokenizer", None]}


def renderable_bundles(family, root):
    """The last that are drawn, since Hypothesis starts with the simplest."""
    drawn = []

    @settings(quick(3 * EXAMPLES + 8), phases=[Phase.generate])
    @given(bundles(family))
    def collect(bundle):
        drawn.append(bundle)

    collect()
    found = []
    while drawn and len(found) < EXAMPLES:
        bundle = drawn.pop()
        spellings = spellings_of(bundle)
        if len(set(spellings.values())) < len(spellings):
            continue  # No get_vocab can give one spelling two ids.
        folder = Path(tempfile.mkdtemp(prefix="spec_", dir=root))
        try:
            hubtok.render(sources.write(folder, tomlkit.dumps(bundle.spec), bundle.drawn.files))
        except SpecError:
            continue
        found.append((bundle, folder))
    return found


def spellings_of(bundle):
    """As such tokenizers spell them: as the model's pieces, as text, or else in GPT-2's way."""
    naive, arguments = bundle.naive, bundle.drawn.rule.arguments
    if "model" in arguments:
        library = SentencePieceProcessor(model_proto=arguments["model"])
        spellings = {number: library.id_to_piece(number - arguments["first_id"]) for number in naive.pieces}
    else:
        try:
            spellings = {number: piece.decode() for number, piece in naive.pieces.items()}
        except UnicodeDecodeError:
            spellings = {number: spell(piece) for number, piece in naive.pieces.items()}
    return spellings | {number: token for token, number in (naive.special | naive.added | naive.reserved).items()}


def original_files(bundle):
    naive, drawn = bundle.naive, bundle.drawn
    rules = {"cut": drawn.rule, "cut_later": drawn.later_rule}
    cuts = {key: (rule.name, rule.with_unknown(naive.special.get("<unk>"))) for key, rule in rules.items() if rule}
    fields = {key: value for key, value in vars(naive).items() if not callable(value) and key not in cuts}
    return {
        **drawn.files,
        "tokenization_drawn.py": Path(__file__).with_name("naive_module.py").read_text(),
        "naive.py": Path(reference.__file__).read_text("utf-8"),
        "rules.txt": repr({"cuts": cuts, "naive": fields, "spellings": spellings_of(bundle)}),
        "tokenizer_config.json": {**bundle.spec["config"], "auto_map": AUTO_MAP, "files": list(drawn.files)},
    }


def assert_equal_on_fresh_texts(folder, naive):
    tokenizer = load(folder)
    text = st.one_of(texts(naive, any_character=False), st.text(st.sampled_from(LETTERS), max_size=12))

    @settings(quick(300))
    @given(text, text.filter(bool))
    def check(first, second):
        assert tokenizer(first, verbose=False)["input_ids"] == naive.ids(first)
        assert tokenizer(first, second, verbose=False)["input_ids"] == naive.ids(first, second)

    check()


@pytest.mark.parametrize("family", FAMILIES)
def test_it_gets_a_family_and_equal_ids(family, tmp_path):
    """The naive reference has the branches of every family, so most are never reached."""
    drawn = renderable_bundles(family, tmp_path)
    assert drawn
    for bundle, folder in drawn:
        original = write(folder / "original", original_files(bundle))
        result = hubtok.adopt(original, folder / "adopted", allow="unreached")
        assert result.ok, result
        assert result.family != "python" or result.passed_over, result
        assert_equal_on_fresh_texts(result.folder, bundle.naive)
