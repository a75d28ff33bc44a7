"""Rules that random text does not set off are found in the code, and what is not reached is listed."""

import hashlib
import json
import textwrap

import pytest

from inference.adopting.handwritten import MODULE, dna, dna_files
from observing.validating.handwritten import hubtok, tiny_files

MOTIF = "GATTACAGGCTC"
NEVER = "__import__('zlib').crc32(text.encode(errors='ignore')) == 1234567890"
slow = pytest.mark.slow


def rule(*lines, before=""):
    """The DNA tokenizer, with these lines run on `text` before it is cut."""
    body = "\n".join(["def _tokenize(self, text):", *(f"    {line}" for line in lines), "    return list(text)"])
    return f"{textwrap.dedent(before)}\n{body}"


RULES = [
    pytest.param(rule(f"text = text.replace('{MOTIF}', 'N')"), id="a literal"),
    pytest.param(rule("text = text.replace('CTCGGACATTAG'[::-1] + 'AC' * 3, 'N')"), id="a built string"),
    pytest.param(rule("if len(text) == 777: text = text[1:]"), id="one length"),
    pytest.param(rule("text = re.sub('GG[AT]{7}CC(?=TTAGGA)', 'N', text)"), id="a pattern", marks=slow),
    pytest.param(
        rule(
            "text = self._ODD.sub('N', text)", before="_ODD = re.compile('|'.join(c * 3 + 'GATTACAGG' for c in 'CT'))"
        ),
        id="a built pattern",
        marks=slow,
    ),
    pytest.param(
        rule("if text.startswith('GGCCTTA') and text.endswith('TTGACCA') and len(text) > 40: text = text[7:]"),
        id="three conditions",
        marks=slow,
    ),
    pytest.param(
        rule("if len(text) > 9 and text[2] == 'N' and text[5] == 'G' and text[7:10] == 'TNC': text = ''"),
        id="letters in their places",
        marks=slow,
    ),
    pytest.param(rule("if text.count('GNC') == 23: text += 'A'"), id="a count", marks=slow),
    pytest.param(
        rule("text = self._NAMES.get(text, text)", before="_NAMES = {'N'.join('GATTACA'): 'A'}"),
        id="a table",
        marks=slow,
    ),
    pytest.param(
        rule("text = ''.join('A' if 0x20A10 <= ord(char) <= 0x20A12 else char for char in text)"),
        id="a range of characters",
        marks=slow,
    ),
    pytest.param(
        """
        def build_inputs_with_special_tokens(self, first, second=None):
            ids = super().build_inputs_with_special_tokens(first, second)
            return ids[:-1] if first[-6:] == [7, 3, 7, 4, 7, 6] else ids
        """,
        id="an ending in ids",
        marks=slow,
    ),
    pytest.param(
        """
        def build_inputs_with_special_tokens(self, first, second=None):
            if second is not None and len(second) == 123:
                first, second = second, first
            return super().build_inputs_with_special_tokens(first, second)
        """,
        id="the length of a second text",
        marks=slow,
    ),
]


@pytest.mark.parametrize("body", RULES)
def test_a_rule_in_the_code_is_set_off(compared, body):
    result = compared(dna_files(body), dna_files())
    assert [each.id for each in result.differences if each.changes_input], result.unreached
    assert result.doubts() == []


@slow
def test_a_rule_of_the_new_one_is_set_off_too(differ):
    found = differ(dna_files(), dna_files(rule(f"text = text.replace('{MOTIF[::-1]}'[::-1], 'N')")))
    assert (found["ids.text"].example, found["ids.text"].new) == (f"tok('{MOTIF}', add_special_tokens=False)", "[7]")


@slow
def test_a_rule_in_decoding_is_set_off(differ):
    body = "def convert_tokens_to_string(self, tokens):\n    return ''.join(tokens).replace('GAT' * 3 + 'NC', '*')"
    assert differ(dna_files(body), dna_files()).keys() == {"decode.text"}


@slow
def test_an_example_of_the_readme_is_a_probe(differ):
    """Nothing in the code tells which text has this checksum."""
    body = rule("text = text[1:] if __import__('hashlib').md5(text.encode()).hexdigest() == self._SUM else text")
    digest = hashlib.md5(MOTIF.encode()).hexdigest()
    readme = {"README.md": f'```python\ntokenizer("{MOTIF}")\n```\n'}
    found = differ(dna_files(f"_SUM = '{digest}'\n{body}", files=readme), dna_files())
    assert found["ids.text"].typical[0] == f"tok('{MOTIF}', add_special_tokens=False)"


TAGGED = MODULE.replace('*"ACGTN"]', '*"ACGTN", "<seq>", "</seq>", "AC", "GT"]')
SPLITS_AT_TAGS = "def _tokenize(self, text):\n    return re.findall(r'</?seq>|(?s:.)', text)"
KMERS_BETWEEN_TAGS = """
def _tokenize(self, text):
    tokens, size = [], 1
    while text:
        tag = re.match('</?seq>', text)
        tokens.append(tag[0] if tag else text[:size])
        size = {'<seq>': 2, '</seq>': 1}.get(tokens[-1], size)
        text = text[len(tokens[-1]) :]
    return tokens
"""


def test_a_rule_between_two_tags_is_set_off(compared):
    result = compared(tiny_files(KMERS_BETWEEN_TAGS, module=TAGGED), tiny_files(SPLITS_AT_TAGS, module=TAGGED))
    assert any("<seq>" in each.example for each in result.differences if each.id == "ids.text:own")


def test_ordinary_tokens_that_no_text_gives_are_listed(compared):
    files = tiny_files(SPLITS_AT_TAGS, module=TAGGED)
    result = compared(files, files)
    assert (result.same, result.unproduced) == (True, ("AC", "GT"))
    assert result.doubts() == ["No text was encoded to 2 of its ordinary tokens, such as 'AC', 'GT'."]


@slow
def test_a_token_whose_text_becomes_another_token_is_not_listed(compared):
    files = dna_files(rule("text = text.replace('N', 'A')"))
    assert compared(files, files).unproduced == ()


BRANCHES = f"""
_lower = False

def _tokenize(self, text, strand="+"):
    if {NEVER}:  # changes
        text = text[1:]
    is_odd = False
    if {NEVER}:  # changes
        is_odd = True
    if is_odd:  # changes
        text = ""
    if {NEVER}:
        raise ValueError("no such gene")
    if {NEVER}:
        print("a rare gene")
    try:
        if {NEVER}:  # changes
            raise LookupError
    except LookupError:  # changes
        text = "N"
    if self._lower:
        text = text.lower()
    if strand == "-":
        text = text[::-1]
    if isinstance(text, bytes):
        text = text.decode()
    return [char for char in text if char]

def convert_tokens_to_string(self, tokens):
    text = "".join(tokens)
    return text.lower() if {NEVER} else text
"""


def test_each_branch_that_was_not_taken_is_listed_with_whether_it_could_change_ids(compared):
    files = dna_files(BRANCHES)
    lines = files["tokenization_tiny.py"].split("\n")
    result = compared(files, dna_files())
    assert not any(each.changes_input for each in result.differences)
    start = lines.index("class TinyTokenizer(Dna):")
    listed = {each.line: each.changes_ids for each in result.unreached if each.line > start}
    wanted = {
        number: line.endswith("# changes")
        for number, line in enumerate(lines, 1)
        if number > start and ("if " in line or "except " in line)
    }
    assert listed == wanted
    assert {each.file for each in result.unreached} == {"tokenization_tiny.py"}
    assert len(result.doubts()) == 5


@slow
@pytest.mark.parametrize(
    "body",
    [
        rule("self._calls += 1", "if self._calls > 10**9: text = ''", before="_calls = 0"),
        rule("import random", "if random.random() < 1e-12: text = ''"),
    ],
    ids=["a counter", "a draw"],
)
def test_a_branch_that_depends_on_earlier_calls_or_on_chance_could_change_ids(compared, body):
    assert len(compared(dna_files(body), dna_files()).doubts()) == 1


@slow
def test_a_text_that_never_ends_is_no_probe(compared):
    result = compared(dna_files(rule("while len(text) == 4321: pass")), dna_files())
    assert not any(each.kind == "load.old" for each in result.differences)
    assert "len(text) == 4321" in result.doubts()[0]


@slow
def test_the_command_lists_them_and_exits_0(tmp_path):
    old = dna(tmp_path / "old", rule(f"if {NEVER}: text = ''"))
    code, out, _ = hubtok("diff", old, dna(tmp_path / "new"), "--json")
    (branch,) = [each for each in json.loads(out)["unreached"] if each["changes_ids"]]
    assert (code, branch["file"], branch["code"]) == (0, "tokenization_tiny.py", NEVER)
    assert NEVER in (old / branch["file"]).read_text().split("\n")[branch["line"] - 1]
