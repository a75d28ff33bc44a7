"""Character classes of `words`, and k-mers that spell a special token."""

import json
import re

import pytest

import hubtok
from reference.loading import load, load_bare, warmed
from sources import HEAD, UNKNOWN, problems, write

WORDS = ["a", "aa", "1", "\n", "é", "a_", "\u2003"]
TEXTS = ["a1 aa\né_٣", "a_a\u2003\n 1é", "\U0010ffffa\x00", "aa11  --"]
KMERS = f"{HEAD}[vocab]\nfamily = 'kmer'\nk = 3\nfile = 'v.txt'\n"
SPECIAL = (
    "[special_tokens]\n'<?>' = 0\n'<M>' = 1\n'<P>' = 2\n[config]\nunk_token = '<?>'\nsplit_special_tokens = true\n"
)
KMER_IDS = {"<M>": 1, "AAA": 3, "AAC": 4, "ACA": 5}
KMER_FILE = {"v.txt": "<?>\n<M>\n<P>\nAAA\nAAC\nACA\n"}


def assert_ids(folder, texts, wanted, split=False):
    hubtok.render(folder)
    assert [row.ids for row in load_bare(folder, split).encode_batch(texts)] == wanted
    assert warmed(load(folder))(texts)["input_ids"] == wanted


@pytest.mark.parametrize("pattern", [r"[\s\S]", r"a[\w\W]|[^\S\n]", r"[^\W\d]+", r"[\W_]|a+", r"(?:[\S\n]+ )+|1"])
def test_a_class_with_a_negated_set_is_no_lookaround(tmp_path, pattern):
    def ids(text):
        pieces = re.split(f"({pattern})", text)
        is_match = [number % 2 == 1 for number in range(len(pieces))]
        known = {word: number for number, word in enumerate(WORDS, 1)}
        return [known.get(piece, 0) if found else 0 for piece, found in zip(pieces, is_match, strict=True) if piece]

    symbols = json.dumps(WORDS)
    spec = f"{HEAD}[vocab]\nfamily = 'words'\nsymbols = {symbols}\nfirst_id = 1\npattern = '{pattern}'\n{UNKNOWN}"
    assert_ids(write(tmp_path, spec), TEXTS, list(map(ids, TEXTS)))


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_a_window_that_spells_a_special_kmer_gets_its_id(tmp_path, stride):
    texts = ["<M>", "A<M>AAC", "AA<M><P>ACA", "AAC<M<M>" * 200]
    wanted = [[KMER_IDS.get(text[at : at + 3], 0) for at in range(0, len(text) - 2, stride)] for text in texts]
    spec = f"{KMERS}stride = {stride}\nleftover = 'drop'\nspecial_kmers = ['<M>']\n{SPECIAL}"
    assert_ids(write(tmp_path, spec, KMER_FILE), texts, wanted, split=True)
    assert load(tmp_path).decode([3, 1], skip_special_tokens=True) == "AAA"


@pytest.mark.parametrize(("token", "reason"), [("AAA", "is not both"), ("<X>", "is not both"), ("<?>", "symbol too")])
def test_a_special_kmer_is_a_special_token_of_the_file(tmp_path, token, reason):
    (problem,) = problems(tmp_path, f"{KMERS}special_kmers = ['{token}']\n{SPECIAL}", KMER_FILE)
    assert reason in problem


@pytest.mark.parametrize("family", ["family = 'alphabet'", "family = 'words'\nsplit = 'longest'"])
def test_a_replacement_may_be_a_special_character(tmp_path, family):
    tokens = UNKNOWN.replace("[config]", "'|' = 3\n[config]")
    spec = f"{HEAD}[vocab]\n{family}\nsymbols = 'AB'\nfirst_id = 1\n{tokens}[encode]\nreplace = {{ ' ' = '|' }}\n"
    assert_ids(write(tmp_path, spec), ["A B|A?"], [[1, 3, 2, 3, 1, 0]])


def test_a_replacement_may_be_a_special_character_of_the_file(tmp_path):
    tokens = UNKNOWN.replace("[config]", "'|' = 3\n[config]")
    spec = f"{HEAD}[vocab]\nfamily = 'alphabet'\nfile = 'v'\n{tokens}[encode]\nreplace = {{ ' ' = '|' }}\n"
    assert_ids(write(tmp_path, spec, {"v": "<unk>\nA\nB\n|\n"}), ["A B|A?"], [[1, 3, 2, 3, 1, 0]])
