"""Rules that random text does not set off are found in the code, and what is not reached is listed."""

import hashlib
import json
import textwrap
from types import SimpleNamespace

import pytest

from hubtok.observing.comparing.probes import with_whitespace_inside
from inference.adopting.handwritten import MODULE, dna, dna_files, with_tokens
from observing.validating.handwritten import hubtok, stock_files, tiny_files

MOTIF = "GATTACAGGCTC"
NEVER = "__import__('zlib').crc32(text.encode(errors='ignore')) == 1234567890"
slow, exhaustive = pytest.mark.slow, pytest.mark.exhaustive


def rule(*lines, before=""):
    """The DNA tokenizer, with these lines run on `text` before it is cut."""
    body = "\n".join(["def _tokenize(self, text):", *(f"    {line}" for line in lines), "    return list(text)"])
    return f"{textwrap.dedent(before)}\n{body}"


def wrapping(statement):
    """The statement may change the ids of the two texts, `first` and `second`."""
    head = "def build_inputs_with_special_tokens(self, first, second=None):"
    return f"{head}\n    {statement}\n    return super().build_inputs_with_special_tokens(first, second)"


def decoding(statement):
    return f"def convert_tokens_to_string(self, tokens):\n    {statement}\n    return ''.join(tokens)"


def tiers(**rules_by_tier):
    marks = {"quick": (), "slow": slow, "exhaustive": exhaustive}
    return [
        pytest.param(body, id=name, marks=marks[tier])
        for tier, rules in rules_by_tier.items()
        for name, body in rules.items()
    ]


BUILT = f"'{MOTIF[::-1]}'[::-1]"
RULES = tiers(
    quick={"a literal": rule(f"text = text.replace('{MOTIF}', 'N')")},
    slow={
        "a built string": rule(f"text = text.partition({BUILT})[0]"),
        "a pattern": rule("text = re.sub('GG[AT]{7}CC(?=TTAGGA)', 'N', text)"),
        "one length, at which only lower case changes": rule("if len(text) == 777: text = text.upper()"),
        "a range of characters": rule("text = ''.join('A' if 0x20A10 <= ord(c) <= 0x20A12 else c for c in text)"),
        "a table of lengths": rule("text = text[{613: 1}.get(len(text), 0) :]"),
        "the length of a second text": wrapping("if second and len(second) == 123: first, second = second, first"),
    },
    exhaustive={
        "three conditions": rule(
            "if text.startswith('GGCCTTA') and text.endswith('TTGACCA') and len(text) > 40: text = text[7:]"
        ),
        "letters in their places": rule(
            "if len(text) > 9 and text[2] == 'N' and text[5] == 'G' and text[7:10] == 'TNC': text = ''"
        ),
        "a count": rule("if text.count('GNC') == 23: text += 'A'"),
        "a multiple": rule("if len(text) % 1013 == 0: text = text[::-1]"),
        "a quotient": rule("text = text[len(text) // 3500 :]"),
        "what a pattern forbids": rule("return re.findall('(?s)(?<!GATTNACANGG).', text)"),
        "keys that are tuples": rule(
            "text = text[self._ODD.get((text[:5], text[-6:]), 0) :]", before="_ODD = {('GANTA', 'CCNGTA'): 1}"
        ),
        "arithmetic on code points": rule("text = ''.join(chr(ord(char) & 0x1FFFF) for char in text)"),
        "the far end of a text": rule("text = text[:1500] + text[1500:].upper()"),
        "an ending in ids": wrapping("first = first[:-1] if first[-6:] == [7, 3, 7, 4, 7, 6] else first"),
        "a long second text": wrapping("second = second and second[:512]"),
    },
)


@pytest.mark.parametrize("body", RULES)
def test_a_rule_in_the_code_is_set_off(compared, body):
    result = compared(dna_files(body), dna_files())
    assert [each.id for each in result.differences if each.changes_input], result.unreached
    assert result.doubts() == []


@exhaustive
def test_a_rule_of_the_new_one_is_set_off_too(differ):
    found = differ(dna_files(), dna_files(rule(f"text = text.replace('{MOTIF[::-1]}'[::-1], 'N')")))
    assert (found["ids.text"].example, found["ids.text"].new) == (f"tok('{MOTIF}', add_special_tokens=False)", "[7]")


@pytest.mark.parametrize(
    "body",
    tiers(
        slow={"an ending": decoding("tokens = tokens[:-1] if tokens[-5:] == list('GNTNC') else tokens")},
        exhaustive={
            "one length": decoding("tokens = tokens[::-1] if len(tokens) == 333 else tokens"),
            "a long run": decoding(
                "tokens = [t for _, run in __import__('itertools').groupby(tokens) for t in list(run)[:200]]"
            ),
        },
    ),
)
def test_a_rule_in_decoding_is_set_off(differ, body):
    assert differ(dna_files(body), dna_files()).keys() == {"decode.text"}


@slow
def test_a_rule_in_a_data_file_is_set_off(differ):
    """The code neither holds the motif nor shows that it looks for one."""
    body = rule("text = ''.join(str.split(text, open(os.path.join(self.name_or_path, 'motif.txt')).read()))")
    body = body.replace("str.split", "getattr(str, 'split')")
    found = differ(dna_files(body, files={"motif.txt": MOTIF}), dna_files(), by_id=True)
    assert found["ids.text:own"].example == f"tok('{MOTIF}', add_special_tokens=False)"


@slow
def test_a_rule_in_a_tokenizer_json_is_set_off(differ):
    old = stock_files()
    old["tokenizer.json"]["normalizer"] = {"type": "Replace", "pattern": {"Regex": "zq{7}x"}, "content": "z"}
    assert differ(old, stock_files())["ids.text"].example == "tok('zqqqqqqqx', add_special_tokens=False)"


PADS_AN_IMAGE = """
def tokenize(self, text, **kwargs):
    tokens = super().tokenize(text, **kwargs)
    return re.sub('(?<=<img>).+(?=</img>)', lambda found: found[0] + ' [PAD]' * 8, ' '.join(tokens)).split()
"""


@slow
def test_a_rule_between_two_special_tokens_is_set_off(differ):
    module = MODULE.replace('*"ACGTN"]', '*"ACGTN", "<img>", "</img>"]')
    options = {"module": module, "config": {"additional_special_tokens": ["<img>", "</img>"]}}
    plain = "def tokenize(self, text, **kwargs):\n    return ' '.join(super().tokenize(text, **kwargs)).split()"
    found = differ(tiny_files(PADS_AN_IMAGE, **options), tiny_files(plain, **options), by_id=True)
    assert found["ids.special-text:own"].example == "tok('<img></img>', add_special_tokens=False)"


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


@slow
def test_a_rule_between_two_tags_is_set_off(compared):
    result = compared(tiny_files(KMERS_BETWEEN_TAGS, module=TAGGED), tiny_files(SPLITS_AT_TAGS, module=TAGGED))
    assert any("<seq>" in each.example for each in result.differences if each.id == "ids.text:own")


@slow
def test_ordinary_tokens_that_no_text_gives_are_listed(compared):
    files = tiny_files(SPLITS_AT_TAGS, module=TAGGED)
    result = compared(files, files)
    assert (result.same, result.unproduced) == (True, ("AC", "GT"))
    assert result.doubts() == ["No text was encoded to 2 of its ordinary tokens, such as 'AC', 'GT'."]


def test_a_token_with_whitespace_at_an_end_gets_a_word_on_that_side():
    texts = with_whitespace_inside(SimpleNamespace(sample="AC"), [" G", "G\n", "\t\t", "G T", ""])
    assert texts == ["AC G", "G\nAC", "AC\t\tAC"]


HAS_A_HELPER_WITH_SPECIAL_TOKENS = """
_helper = __import__("types").SimpleNamespace(special_tokens={"stop": 8}, tokens_with_special_tokens=TOKENS)
"""


def test_a_token_that_only_its_own_code_calls_special_is_not_listed(compared):
    files = dna_files(HAS_A_HELPER_WITH_SPECIAL_TOKENS, module=with_tokens("stop", "AC"))
    assert compared(files, files).unproduced == ("AC",)


@exhaustive
def test_a_token_whose_text_becomes_another_token_is_not_listed(compared):
    files = dna_files(rule("text = text.replace('N', 'A')"))
    assert compared(files, files).unproduced == ()


BRANCHES = f"""
_lower = False
_exceptions = ()

def _tokenize(self, text, strand="+", **options):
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
    try:  # changes
        text = dict(a='')[str(__import__('zlib').crc32(b'a' + text.encode(errors='ignore')))]
    except KeyError:
        pass
    if options.get("strand") == "-":
        text = text[::-1]
    if text in self._exceptions:
        text = ""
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
        if number > start and ("if " in line or line.endswith("# changes"))
    }
    assert listed == wanted
    assert {each.file for each in result.unreached} == {"tokenization_tiny.py"}
    assert len(result.doubts()) == 6


TAKES_THE_HIGHEST_ID = """
def _tokenize(self, text):
    tokens, start = [], 0
    while start < len(text):
        best = self._convert_token_to_id(text[start])
        for end in range(start + 2, min(start + 3, len(text) + 1)):
            if text[start:end] in TOKENS:
                found = TOKENS.index(text[start:end])
                if found > best:
                    best = found
        tokens.append(TOKENS[best])
        start += 1 if best == 1 else len(TOKENS[best])
    return tokens
"""
PAIRS_OF_BASES = [first + second for first in "ACGT" for second in "ACGT"]


@pytest.mark.parametrize(
    ("more_tokens", "is_a_doubt"),
    [
        pytest.param([], False, id="each token follows its prefixes"),
        pytest.param(["NNNNN", "NNNN"], True, id="one does not", marks=slow),
    ],
)
def test_the_vocabulary_decides_a_comparison_of_a_token_with_its_prefix(compared, more_tokens, is_a_doubt):
    files = dna_files(TAKES_THE_HIGHEST_ID, module=with_tokens(*PAIRS_OF_BASES, *more_tokens))
    unreached = compared(files, files).unreached
    assert [each.changes_ids for each in unreached if each.code == "found > best"] == [is_a_doubt]


GIVES_UP_ON_A_WORD = f"""
_bytes = dict.fromkeys(bytes([byte]) for byte in range(256))

def _tokenize(self, text):
    is_bad = False
    for byte in text.encode(errors="ignore"):
        if bytes([byte]) not in self._bytes:
            is_bad = True
    if {NEVER}:
        text = ""
    return ["N"] if is_bad else list(text)
"""


def test_a_way_out_for_a_byte_that_is_no_token_leaves_no_doubt(compared):
    result = compared(dna_files(GIVES_UP_ON_A_WORD), dna_files())
    assert "is_bad" in [each.code for each in result.unreached]
    assert [each.code for each in result.unreached if each.changes_ids] == [NEVER]


def padding(statement):
    head = "def _pad(self, encoded, max_length=None, padding_strategy=None, **options):"
    return f"{head}\n    {statement}\n    return super()._pad(encoded, max_length, padding_strategy, **options)"


def test_one_text_is_padded_to_the_longest_too(compared):
    """transformers gives `_pad` that strategy for no batch."""
    body = padding("if padding_strategy.value == 'longest': encoded['input_ids'].append(7)")
    result = compared(dna_files(body), dna_files())
    assert [each.kind for each in result.differences if each.changes_input][:1] == ["ids.padded"]
    assert result.doubts() == []


def test_asking_an_encoding_for_a_field_leaves_no_doubt(compared):
    result = compared(dna_files(padding("if 'position_ids' in encoded: encoded['position_ids'] = []")), dna_files())
    assert [each.changes_ids for each in result.unreached if "position_ids" in each.code] == [False]


@pytest.mark.parametrize(
    "body",
    tiers(
        slow={
            "in a table that is made of the text": rule(
                "if 'position_ids' in dict.fromkeys([hex(len(text))]): text = ''"
            ),
            "that only some texts have": padding("if 'rare' in encoded: encoded['input_ids'] = []"),
        }
    ),
)
def test_asking_for_another_key_leaves_a_doubt(compared, body):
    assert len(compared(dna_files(body), dna_files()).doubts()) == 1


@pytest.mark.parametrize(
    "body",
    tiers(
        slow={
            "one call among many": rule("self._calls += 1", "if self._calls == 30: text += 'A'", before="_calls = 0")
        },
        exhaustive={
            "a counter": rule(
                "if next(self._calls) > 10**9: text = ''", before="_calls = __import__('itertools').count()"
            ),
            "a draw": rule("import random", "if random.random() < 1e-12: text = ''"),
        },
    ),
)
def test_a_branch_that_depends_on_earlier_calls_or_on_chance_could_change_ids(compared, body):
    assert len(compared(dna_files(body), dna_files()).doubts()) == 1


@exhaustive
def test_a_text_that_never_ends_is_no_probe(compared):
    result = compared(dna_files(rule("while len(text) == 4321: pass")), dna_files())
    assert not any(each.kind == "load.old" for each in result.differences)
    assert "len(text) == 4321" in result.doubts()[0]


@exhaustive
def test_the_command_lists_them_and_exits_0(tmp_path):
    old = dna(tmp_path / "old", rule(f"if {NEVER}: text = ''"))
    code, out, _ = hubtok("diff", old, dna(tmp_path / "new"), "--json")
    (branch,) = [each for each in json.loads(out)["unreached"] if each["changes_ids"]]
    assert (code, branch["file"], branch["code"]) == (0, "tokenization_tiny.py", NEVER)
    assert NEVER in (old / branch["file"]).read_text().split("\n")[branch["line"] - 1]
