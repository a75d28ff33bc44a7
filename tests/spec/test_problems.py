"""A bad spec gets every problem at once, each with its key."""

import json
import re
import tomllib

import jsonschema
import pytest

from hubtok.families import FamilySpec, load_spec
from hubtok.rendering import build
from hubtok.rendering.trial import backend_of_sources
from reference.contracts import BUNDLES, NAMES
from sources import BYTES, HEAD, ROOT, SINGLE_BYTES, UNKNOWN, as_ranks, cli, problems, write

ALPHABET = HEAD + '[vocab]\nfamily = "alphabet"\nfirst_id = 1\n'
WORDS = HEAD + "[vocab]\nfamily = 'words'\nsymbols = ['a', 'bb']\nfirst_id = 1\n"
KMER = HEAD + '[vocab]\nfamily = "kmer"\nfirst_id = 1\nsymbols = "ACGT"\n'
BPE = HEAD + '[vocab]\nfamily = "bpe"\nfile = "ranks"\n'

CASES = [
    (BYTES + "first-id = 1", "vocab.first-id: unknown key. The nearest known key is `first_id`."),
    (BYTES + "[config]\ncase = 'upper'", "config.case: unknown key. The nearest known key is `case` under [encode]."),
    (BYTES + "extras = 'x.py'", "vocab.extras: unknown key. The nearest known key is `extras` above the first table."),
    (BYTES + "[special_tokens]\n'<a>' = {id = 300, strip = true}", 'special_tokens."<a>".strip: unknown key'),
    (HEAD, "vocab: is required"),
    (HEAD + "vocab = 3", "vocab: must be a table, not 3."),
    (BYTES.replace("bytes", "unigram"), "vocab.family: must be 'bytes', 'alphabet', 'greedy', 'kmer'"),
    (BYTES.replace("bytes", "unigram"), "', not 'unigram'."),
    (BYTES.replace('"bytes"', "7"), "', not 7."),
    (HEAD + "[vocab]\nsize = 3", "vocab.family: is required"),
    (BYTES + "file = 'v.json'", 'vocab.file: does not apply to family "bytes"'),
    (BYTES + "[decode]\nseparator = ' '", 'decode.separator: does not apply to family "bytes"'),
    (KMER + "k = 2\nspelling = 'char'\n" + UNKNOWN, 'vocab.spelling: does not apply to family "kmer"'),
    (BYTES.replace("= 1", "= 2") + "future = 1", "format: 2 is newer than this hubtok reads (1). Upgrade hubtok."),
    (BYTES + "first_id = '4'\n[special_tokens]\n'<a>' = 0", "vocab.first_id: must be a valid integer, not '4'."),
    (BYTES + "first_id", "not valid TOML"),
    (BYTES + 'pattern = "\\p{L}"', "A backslash needs 'single quotes'."),
    (KMER + "k = 0\n" + UNKNOWN, "vocab.k: must be greater than or equal to 1, not 0."),
    (
        BYTES + "[special_tokens]\n'<a>' = -1\n[config]\npad_token = '<a>'",
        'special_tokens."<a>": must be greater than or equal to 0, not -1.',
    ),
    (BYTES + "[special_tokens]\n'<a>' = 300\n'<b>' = 300", "special_tokens.\"<b>\": id 300 already belongs to '<a>'"),
    (BYTES + "[special_tokens]\n'<a>' = 65", "special_tokens.\"<a>\": id 65 already belongs to '<0x41>'"),
    (BYTES + "[special_tokens]\n'<a>' = 300\n[added_tokens]\n'<a>' = 301", "is in added_tokens too"),
    (BYTES + "[special_tokens]\n'' = 300", 'special_tokens."": a token has 1 to 1,024 bytes'),
    (BYTES + f"[special_tokens]\n'{'é' * 513}' = 300", "a token has 1 to 1,024 bytes"),
    (BYTES + "[special_tokens]\n'<0x41>' = 65", "is spelled like the ordinary token 65, b'A'"),
    (BYTES + "spelling = 'decimal'\n[special_tokens]\n'7' = 300", "is spelled like the ordinary token 7"),
    (BYTES + "spelling = 'char'\n[special_tokens]\n'é' = 233", "is spelled like the ordinary token 233"),
    (BYTES + "[special_tokens]\n'§' = 300", "'§' would be taken for an ordinary token"),
    (BYTES + "size = 300\nplaceholder = '{char}'", "vocab.placeholder: 'Ā' would be taken for an ordinary token"),
    (BYTES + "size = 300\nplaceholder = 'x'", "vocab.placeholder: needs {id} or {char}"),
    (BYTES + "first_id = 9\nspelling = 'decimal'\nplaceholder = '{id}'", "ids 0 and 9 would both be spelled '0'"),
    (BYTES + "size = 255", "vocab.size: is too small: the last id is 255. Make it 256 or more."),
    (BYTES + "size = 2000001", "vocab.size: must be less than or equal to 2000000"),
    (BYTES + "first_id = 1999999", "vocab.first_id: the last id would be past the limit of 2,000,000 ids"),
    (BYTES + "k = 3", 'vocab.k: does not apply to family "bytes"'),
    (BYTES + "[special_tokens]\n'<pad>' = 300\n[config]\npad_token = '<PAD>'", "config.pad_token: '<PAD>' is not in"),
    (BYTES + "[encode]\nsingle = '<s> $A'", "encode.single: '<s>' is not in [special_tokens] or [added_tokens]"),
    (BYTES + "[encode]\npair = '$A'", "encode.pair: must hold $A and then $B, once"),
    (BYTES + "[encode]\nreplace = {ab = 'c'}", 'encode.replace."ab": a key is one character'),
    (BYTES + "[decode]\nclamp = [9, 3]", "decode.clamp: is [low, high]"),
    (BYTES + "[decode]\nclamp = [0, 256]", "decode.clamp: reaches past the last id, 255"),
    (
        BYTES + "[config]\nmodel_input_names = ['attention_mask']",
        'config.model_input_names: must start with "input_ids"',
    ),
    (BYTES + "[hub]\nrepo_id = 'a--b/c'", "hub.repo_id: must be org/name"),
    (BYTES + "[hub]\nlicense = 'other'", "needs hub.license_name and hub.license_link"),
    (BYTES + "[[examples]]\ntext = 'a'", "examples[0].ids: is required"),
    (BYTES.replace("SampleTokenizer", "Sample"), 'class_name: must contain "Tokenizer"'),
    (BYTES.replace("SampleTokenizer", "MyTokenizerFast"), 'class_name: must not end in "Fast"'),
    (BYTES.replace("SampleTokenizer", "EsmTokenizer"), "class_name: transformers has a EsmTokenizer"),
    (BYTES.replace("SampleTokenizer", "My-Tokenizer"), "class_name: must be a Python name"),
    ("module = 'json'\n" + BYTES, "module: would hide Python's own json"),
    ("module = '../x'\n" + BYTES, "module: must be a Python name"),
    ("extras = '../x.py'\n" + BYTES, "extras: '../x.py' leads outside the folder"),
    ("extras = '/etc/hostname'\n" + BYTES, "extras: '/etc/hostname' leads outside the folder"),
    ("extras = 'link.py'\n" + BYTES, "extras: 'link.py' leads outside the folder"),
    ("extras = 'none.py'\n" + BYTES, "extras: 'none.py' is not a file in the bundle's folder"),
    (BYTES + "export = 'Tokenizer.json'", "vocab.export: 'Tokenizer.json' is the name of another file"),
    (BYTES + "export = '../v.json'", "vocab.export: must be a plain file name"),
    (ALPHABET + "file = 'v.json'\nexport = 'v.json'\n" + UNKNOWN, "vocab.export: 'v.json' is the name of another file"),
    (ALPHABET + "symbols = 'AC'", "config.unk_token: is required, for text outside the vocabulary"),
    (ALPHABET + UNKNOWN, "vocab.symbols: an alphabet needs either this key or vocab.file"),
    (ALPHABET + "symbols = 'ACA'\n" + UNKNOWN, "vocab.symbols: 'A' is there twice"),
    (ALPHABET + "symbols = ['A', 'CG']\n" + UNKNOWN, "vocab.symbols: 'CG' is not one character"),
    (ALPHABET + "symbols = 'A '\n" + UNKNOWN + "[encode]\nwhitespace = 'drop'", "would drop the symbol ' '"),
    (KMER + UNKNOWN, "vocab.k: is required"),
    (KMER + "k = 20\n" + UNKNOWN, "vocab.k: 4^20 k-mers are past the limit of 2,000,000 ids"),
    (KMER + "k = 2\nsingles = 'A'\nleftover = 'unknown'\n" + UNKNOWN, "vocab.singles: would never be produced"),
    (KMER + "k = 3\nstride = 1\nleftover = 'unknown'\n" + UNKNOWN, 'vocab.leftover: is always "drop"'),
    (KMER + "k = 3\nstride = 1\nsingles = 'N'\n" + UNKNOWN, "would never be produced with a stride other than k"),
    (WORDS + "pattern = '(a+)+b'\n" + UNKNOWN, "vocab.pattern: can take exponential time"),
    (WORDS + "pattern = '(?:ab|\\w\\w){1,40}!'\n" + UNKNOWN, "vocab.pattern: can take exponential time"),
    (WORDS.replace("bb", " ") + "pattern = 'a'\n" + UNKNOWN, "vocab.pattern: does not match the word ' '"),
    (KMER + "k = 3\nspecial_kmers = ['<unk>']\n" + UNKNOWN, "vocab.special_kmers: has no effect without vocab.file"),
    (WORDS + "pattern = 'a*'\n" + UNKNOWN, "vocab.pattern: can match empty text"),
    (WORDS + "pattern = '(a)\\1'\n" + UNKNOWN, "vocab.pattern: refers back to a group"),
    (WORDS + "pattern = '\\ba'\n" + UNKNOWN, "vocab.pattern: looks at the text around a match"),
    (WORDS + "pattern = '\\p{L}'\n" + UNKNOWN, "vocab.pattern: is not a valid regex of Python's"),
    (WORDS + "pattern = 'a'\n" + UNKNOWN + "[encode]\nfuse_unknown = true", "encode.fuse_unknown: cannot be exact"),
    (WORDS + UNKNOWN + "[encode]\nwhitespace = 'drop'", "encode.whitespace: would make one word of every text"),
    (BPE + "pattern = '(?:\\p{L}+ ?)+!'", "vocab.pattern: can take exponential time"),
    (BYTES + "[special_tokens]\n'<x>' = { id = 300, count = 2 }", "a block needs {n} in its name"),
    ("remote_code = 'none'\n" + BYTES + "[decode]\nclamp = [1, 2]", "decode.clamp"),
    (HEAD + "[vocab]\nfamily = 'greedy'", "vocab.file: is required"),
    (BPE, "vocab.pattern: is required"),
    (BPE + "pattern = '(a'", "vocab.pattern: is not a valid regex"),
    (BPE + "pattern = '\\w+'", "vocab.pattern: \\w means something else in tokenizers"),
    (BPE + "pattern = '\\S+'\n[special_tokens]\nEND = 257", "'END' can be one piece of the pattern"),
    ("#" * 2**20 + "\n" + BYTES, "is over the limit of 1 MB"),
]


@pytest.mark.parametrize(("spec", "problem"), CASES, ids=[problem[:50] for _, problem in CASES])
def test_a_problem_names_its_key_and_the_fix(tmp_path, spec, problem):
    (tmp_path / "outside.py").write_text("class A: pass")
    folder = write(tmp_path / "bundle", "", {"v.json": '["A"]', "ranks": as_ranks([*SINGLE_BYTES, b"xyz"])})
    (folder / "link.py").symlink_to(tmp_path / "outside.py")
    (found,) = problems(folder, spec)
    assert found.startswith("hubtok.toml: ")
    assert problem in found


@pytest.mark.slow
def test_every_problem_is_listed_at_once(tmp_path):
    spec = HEAD.replace("SampleTokenizer", "Sample") + (
        '[vocab]\nfamily = "greedy"\nfile = "v.txt"\nsise = 300\n'
        '[special_tokens]\n"<a>" = 900\n"<b>" = 900\n"<c>" = -4\n'
        '[config]\npad_token = "<d>"\npadding_side = "up"\n[encode]\nsingle = "<e> $A"\n[[examples]]\ntext = 3\n'
    )
    result = cli("render", write(tmp_path, spec, {"v.txt": "a\nb\n"}))
    places = re.findall(r"^error: .*?(?:toml: ([^:]+)|(v\.txt)):", result.stderr, re.MULTILINE)
    assert result.returncode == 2
    assert {key or file for key, file in places} == {
        *("class_name", "vocab.sise", 'special_tokens."<b>"', 'special_tokens."<c>"', "config.pad_token"),
        *("config.padding_side", "encode.single", "examples[0].text", "examples[0].ids", "v.txt"),
    }


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace('"alphabet"', '"Alphabet"').replace('"upper"', '"UPPER"').rstrip().encode(),
    ],
)
def test_a_spec_as_people_save_it(tmp_path, saved):
    text = (BUNDLES / "rinalmo/hubtok.toml").read_text("utf-8")
    assert load_spec(write(tmp_path, saved(text))) == load_spec(BUNDLES / "rinalmo")


def test_another_familys_key_may_stand_at_its_default(tmp_path):
    plain = BPE + "pattern = '.'\n"
    defaults = "first_id = 0\nspelling = 'HEX'\n[encode]\nfuse_unknown = false\n[decode]\nseparator = ''\n"
    files = {"ranks": as_ranks(SINGLE_BYTES)}
    wanted = build(write(tmp_path, plain, files)).files["tokenizer.json"]
    assert build(write(tmp_path, plain + defaults, files)).files["tokenizer.json"] == wanted


def test_only_three_keys_are_required(tmp_path):
    assert set(build(write(tmp_path, BYTES)).files) == {
        *("hubtok.toml", "README.md", "tokenization_sample.py", "tokenizer.json", "tokenizer_config.json")
    }


@pytest.mark.slow
def test_the_schema_accepts_the_bundles_and_refuses_a_typo():
    schema = json.loads(cli("schema").stdout)
    for name in NAMES:
        jsonschema.validate(tomllib.loads((BUNDLES / name / "hubtok.toml").read_text("utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError, match="sise"):
        jsonschema.validate(tomllib.loads(BYTES + "sise = 3"), schema)


def test_every_key_has_a_description():
    schema = FamilySpec.model_json_schema()
    keys = [item for table in [schema, *schema["$defs"].values()] for item in table.get("properties", {}).items()]
    assert len(keys) > 80
    assert [name for name, key in keys if "description" not in key and "$ref" not in key] == []


def test_the_manuals_first_spec_gives_its_example(tmp_path):
    spec, *others = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/spec.md").read_text("utf-8"), re.DOTALL)
    (example,) = load_spec(write(tmp_path, spec)).examples
    assert backend_of_sources(tmp_path).encode(example.text).ids == example.ids
    (steps,) = [block for block in others if "steps = " in block]
    normalizer = backend_of_sources(write(tmp_path, BYTES + steps)).normalizer
    assert normalizer.normalize_str(" Café  au--lait") == "cafe au-lait"


@pytest.mark.parametrize(("keys", "fix"), [("", 'split = "before-space"'), ("split = 'before-space'", "unk_token")])
def test_a_longest_word_needs_words_and_an_unknown_token(tmp_path, keys, fix):
    spec = f"{HEAD}[vocab]\nfamily = 'greedy'\nfile = 'v'\nlongest_word = 9\n{keys}"
    (problem,) = problems(tmp_path, spec, {"v": as_ranks(SINGLE_BYTES)})
    assert "vocab.longest_word: needs" in problem
    assert fix in problem
