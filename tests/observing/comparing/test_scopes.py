"""Scopes and --allow, and what a comparison of short texts alone would miss or drown."""

import gzip
import json

import pytest

import hubtok
from hubtok.errors import UsageError
from inference.adopting.handwritten import dna, dna_files, preparing
from observing.validating.handwritten import hubtok as cli
from observing.validating.handwritten import tiny_files

NO_JUNK = preparing("re.sub('[^ACGTN]', '', text)")
NO_JUNK_OR_REPEAT = preparing("re.sub('[^ACGTN]', '', text).replace('CAG' * 9, 'N')")
AS_BYTES = """
def get_vocab(self):
    return {token if number < 3 else bytes([number - 3]): number for token, number in self.table.items()}
"""


@pytest.mark.slow
def test_text_that_the_old_one_cannot_encode_is_foreign(differ):
    found = differ(dna_files(), dna_files(NO_JUNK), by_id=True)
    assert {each.scope for each in found.values()} == {"foreign"}


@pytest.mark.slow
def test_its_own_text_is_told_from_that(differ):
    found = differ(dna_files(), dna_files(preparing("text.upper().replace('NN', 'N')")), by_id=True)
    assert found["ids.text:own"].example == "tok('NN', add_special_tokens=False)"
    assert "ids.text:foreign" in found


@pytest.mark.exhaustive
def test_a_token_that_swallows_a_line_end_is_found(differ):
    body = "def tokenize(self, text, **kwargs):\n    return super().tokenize(text.replace('\\n[SEP]', '[SEP]'))"
    assert "ids.special-text" in differ(dna_files(body), dna_files())


@pytest.mark.slow
def test_a_corpus_line_is_not_hidden_by_junk(differ):
    corpus = ["ACGT", "CAG" * 9, "TT" + "CAG" * 10]
    found = differ(dna_files(), dna_files(NO_JUNK_OR_REPEAT), corpus, by_id=True)
    assert found["ids.text:corpus"].count == 2
    assert "ids.text:foreign" in found


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("allow", "allowed_scopes"), [("ids.text:foreign", {"foreign"}), ("ids.text", {"corpus", "foreign"})]
)
def test_an_id_allows_one_scope_and_a_kind_all(differ, allow, allowed_scopes):
    found = differ(dna_files(), dna_files(NO_JUNK), ["AC-GT"], by_id=True, allow=(allow,))
    assert {each.scope for each in found.values() if each.allowed} == allowed_scopes


@pytest.mark.parametrize(("allow", "words"), [("ids.txt", "Did you mean ids.text"), ("ids.text:mine", "no scope")])
def test_an_id_that_cannot_be_is_refused(tmp_path, allow, words):
    with pytest.raises(UsageError, match=words):
        hubtok.diff(tmp_path, tmp_path, allow=allow)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("vocab_size = 5", "api.size"),
        ("all_special_ids = [0]", "api.size"),
        ("def __init__(self, strand='+', **kwargs):\n    super().__init__(**kwargs)", "api.argument"),
    ],
)
def test_the_interface_is_compared(differ, body, kind):
    assert differ(dna_files(body), dna_files())[kind].effect == "other"


@pytest.mark.slow
def test_the_same_bytes_under_another_spelling_are_one_harmless_line(differ):
    found = differ(tiny_files(AS_BYTES), tiny_files())
    assert (found["vocab.spelling"].count, found["vocab.spelling"].effect) == (256, "other")
    assert not any(each.changes_input for each in found.values())


@pytest.mark.exhaustive
def test_a_cut_at_some_length_is_found(differ, all_probes):
    found = differ(dna_files(preparing("text[:50_000]")), dna_files(), by_id=True)
    assert found["ids.text:own"].example.endswith("# 50,001 characters")


@pytest.mark.exhaustive
def test_the_command_reads_a_corpus_and_exits_0_if_all_is_allowed(tmp_path):
    (tmp_path / "reads.fa.gz").write_bytes(gzip.compress(b">read 1\nAC\nGT\n", mtime=0))
    folders = dna(tmp_path / "old"), dna(tmp_path / "new", NO_JUNK)
    allow = "ids.text:foreign,ids.special-text:foreign,api.method"
    code, out, _ = cli("diff", *folders, "--corpus", tmp_path / "reads.fa.gz", "--allow", allow, "--json")
    assert (code, json.loads(out)["same"], json.loads(out)["corpus_lines"]) == (0, False, 1)


@pytest.mark.slow
def test_recent_characters_are_a_kind_of_their_own_and_hide_nothing(differ):
    """U+1DF9 is of Unicode 10, and `tokenizers` does not know that it goes before an acute accent."""
    body = """
def _tokenize(self, text):
    from {module} import {name}
    return super()._tokenize({normalized})
"""
    old = body.format(module="unicodedata", name="normalize", normalized="normalize('NFC', text)")
    new = body.format(module="tokenizers.normalizers", name="NFC", normalized="NFC().normalize_str(text)")
    found = differ(tiny_files(old), tiny_files(new), ["x\u0301\u1df9"], by_id=True)
    assert found["ids.unicode:corpus"].changes_input
    assert not {"ids.text:own", "ids.text:corpus"} & found.keys()
    found = differ(
        tiny_files(old), tiny_files(new.replace("(text))", "(text).upper())")), ["x\u0301\u1df9"], by_id=True
    )
    assert "ids.text:corpus" in found
