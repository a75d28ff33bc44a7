import json
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtok.errors import UsageError
from hubtok.hub.repo.tree import Tree
from hubtok.observing.uses.old_class import old_classes
from hubtok.observing.uses.pins import pins_of
from hubtok.observing.uses.usage import Usage, read_script
from hubtok.observing.uses.use import UNKNOWN


def tree_of(files):
    return Tree.of_files({name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()})


def uses_in(files):
    return [use for use in Usage.of(tree_of(files)).uses if use.action != "load"]


def found_in(files):
    return [f"{use.place} {'.'.join(use.path)}" for use in uses_in(files)]


def names_in(code):
    return [".".join(use.path) for use in uses_in({"model.py": dedent(code)})]


@pytest.mark.parametrize(
    "code",
    [
        "def chat(self, tokenizer): tokenizer.wanted()",
        "def chat(tok): return [tok.wanted]",
        "def chat(text_tokenizer=None): text_tokenizer.wanted()",
        "def chat(t: PreTrainedTokenizer): t.wanted()",
        "def chat(t: Optional[transformers.PreTrainedTokenizerBase]): t.wanted()",
        "def chat(t: 'PreTrainedTokenizer'): t.wanted()",
        "class P:\n  def f(self): self.tokenizer.wanted()",
        "class P:\n  def __init__(self, tokenizer): self.t = tokenizer\n  def f(self): self.t.wanted()",
        "class P:\n  def __init__(self): self.tokenizer = None\n  def f(self): self.tokenizer.wanted()",
        "processor = AutoProcessor.from_pretrained(path)\nprocessor.tokenizer.wanted()",
        "t = AutoTokenizer.from_pretrained(path)\nother = t\nother.wanted()",
        "t = AutoTokenizer.from_pretrained('.')\ndef f(): t.wanted()",
        "t = AutoTokenizer.from_pretrained('org/larger-sibling', trust_remote_code=True)\nt.wanted()",
        "AutoTokenizer.from_pretrained(path).wanted()",
        "def f(tokenizer):\n  t = copy.deepcopy(tokenizer)\n  t.wanted()",
        "def f(tokenizer):\n  t = tokenizer or default()\n  t.wanted()",
        "def inner(a, b): b.wanted()\ndef middle(x): inner(1, b=x)\ndef outer(tokenizer): middle(tokenizer)",
        "class S:\n  def __init__(self, t): t.wanted()\ndef f(tokenizer): S(tokenizer)",
        "model, tokenizer = load()\ntokenizer.wanted()",
        "def f(tokenizer): return getattr(tokenizer, 'wanted', None)",
        "def f(tokenizer): return f'{tokenizer.wanted}'",
        "!pip install x\nif tokenizer.wanted:\n    print 'two'",
    ],
)
def test_the_tokenizer_is_followed(code):
    assert names_in(code) == ["wanted"]


@pytest.mark.parametrize(
    "code",
    [
        "def chat(self, model): model.get_command(); self.get_command()",
        "# tokenizer.get_command()\nhelp = 'tokenizer.get_command()'",
        "def f(image_tokenizer, speech_tokenizer): image_tokenizer.codes(); speech_tokenizer.codes()",
        "tokenizer = SentencePieceProcessor(path)\ntokenizer.get_command()",
        "tokenizer = T5Tokenizer.from_pretrained(path)\ntokenizer.get_command()",
        "tokenizer = AutoTokenizer.from_pretrained('org/text-encoder')\ntokenizer.get_command()",
        "import tiktoken\ntokenizer = tiktoken.get_encoding('gpt2')\ntokenizer.get_command()",
        "import whisper\nwhisper.tokenizer.get_command()",
        "import tokenizer\ntokenizer.get_command()",
        "def f(self): self._get_text_tokenizer().get_command(); load_tokenizer(path)",
        "def f(tokenizer: str): tokenizer.get_command()",
        "def f(tokenizer: tokenizers.Tokenizer): tokenizer.get_command()",
        "class P:\n  def __init__(self): self.tokenizer = Codec()\n  def f(self): self.tokenizer.get_command()",
        "class T(PreTrainedTokenizer):\n  def f(self): self.tokenizer.get_command()",
        "def f(tokenizer):\n  t = tokenizer\ndef g(t): t.get_command()",
        "def f(tokenizer):\n  t = tokenizer\n  for t in others: t.get_command()",
        "class A:\n  def run(s, x): x.get_command()\nclass B:\n  def run(self, x): pass\nB().run(1, tokenizer)",
    ],
)
def test_a_name_on_another_object_is_no_use(code):
    assert names_in(code) == []


def test_arguments_are_the_literals_given():
    code = """
        role = "user"
        grown = []
        grown.append(1)
        tokenizer.build(query, [("a", b"b")], role=role, history=grown, allowed=set(), **more)
        tokenizer("text", *rest, 3)
        tokenizer.inner.table["key"]
        tokenizer.k = 3
        isinstance(tokenizer, module.Old)
    """
    uses = [(use.action, use.path, use.arguments, use.keywords) for use in uses_in({"a.py": dedent(code)})]
    assert uses == [
        ("call", ("build",), (UNKNOWN, [("a", b"b")]), {"role": "user", "history": UNKNOWN, "allowed": set()}),
        ("call", ("__call__",), ("text",), {}),
        ("read", ("inner", "table"), (), {}),
        ("set", ("k",), (3,), {}),
        ("isinstance", ("Old",), (), {}),
    ]


README = """\
# Model

tokenizer.in_prose()

```python
t = AutoTokenizer.from_pretrained("org/model", nmers=3)
model = AutoModel.from_pretrained("org/model")
```

<details>
```Python title="second"
<your text here>
t.first([
    "a",
])
```
</details>

1. Then:

   ```
   t.second()
   >>> t.third()
   t.printed
   ```

```bash
tokenizer.in_shell()
```
"""


@pytest.mark.parametrize("saved", [README.encode(), README.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_readmes_code_has_the_lines_of_the_file(saved):
    assert found_in({"README.md": saved}) == ["README.md:13 first", "README.md:22 second", "README.md:23 third"]
    assert Usage.of(tree_of({"README.md": saved})).uses[0].keywords == {"nmers": 3}


def test_a_notebooks_cells_share_their_names():
    cells = [
        {"cell_type": "markdown", "source": ["tokenizer.in_prose()"]},
        {"cell_type": "code", "source": ["%%time\n", "t = AutoTokenizer.from_pretrained(path)"]},
        {"cell_type": "code", "source": "x = 1\nt.wanted()"},
    ]
    files = {"demo.ipynb": json.dumps({"cells": cells}), "broken.ipynb": "[1", ".venv/a.py": "tokenizer.hidden"}
    assert found_in(files) == ["demo.ipynb, cell 3, line 2 wanted"]


def test_the_tokenizer_is_followed_into_another_file():
    files = {"model.py": "def chat(tokenizer): make_context(tokenizer)", "utils.py": "def make_context(t):\n  t.eod_id"}
    assert found_in(files) == ["utils.py:2 eod_id"]


def test_the_tokenizers_own_helpers_are_no_users_unless_the_model_is_among_them():
    code = "class T(PreTrainedTokenizerFast): pass\ndef convert(original_tokenizer): original_tokenizer.vocab_file"
    assert found_in({"tokenization_t.py": code, "modeling_t.py": code}) == ["modeling_t.py:2 vocab_file"]


PIECES = [
    "tokenizer",
    ".",
    "a",
    "(",
    ")",
    "[",
    "]",
    "=",
    ":",
    "\n",
    "  ",
    "'",
    "1e999",
    "...",
    "def ",
    "```",
    "\0",
    ",",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "lambda ", "class ", ">>> ", "{", "}", "*", "\r"]), max_size=25).map("".join))
def test_any_text_is_read_and_every_place_is_a_line_that_names_the_use(text):
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for use in uses_in({"a.py": text, "README.md": text, "a.ipynb": text}):
        assert use.name == "__call__" or use.name in lines[use.place.line - 1]


def test_generated_data_is_no_obstacle():
    assert names_in(f"x = {'1 + ' * 900}1\ntokenizer.wanted()") == ["wanted"]


@pytest.mark.parametrize(
    ("name", "text", "fits"),
    [
        ("requirements.txt", "torch\ntransformers==4.30.2", False),
        ("requirements.txt", "torch\r\nTransformers[torch] >= 4.27, < 4.40  # old", False),
        ("requirements.txt", "torch\ntransformers~=4.30.0", False),
        ("requirements.txt", "torch\ntransformers<4.46", False),
        ("requirements.txt", "torch\ntransformers~=4.30", True),
        ("requirements.txt", "torch\ntransformers>=4.27", True),
        ("requirements.txt", "torch\ntransformers>4.50.1,<4.51", True),
        ("requirements.txt", "torch\ntransformers==4.46.*", True),
        ("environment.yml", "dependencies:\n  - transformers=4.30", False),
        ("pyproject.toml", '[project]\ndependencies = ["transformers<=4.33.3"]', False),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntransformers = "4.33.3"', False),
        ("README.md", "```\npip install protobuf transformers==4.30.2 torch>=2.0", False),
        ("README.md", "pip install torch \\\n  'transformers==4.30.2'", False),
        ("README.md", "Needs:\n- transformers==4.57.6", True),
    ],
)
def test_a_pin_is_found_with_its_line(name, text, fits):
    from packaging.version import Version

    (pin,) = pins_of(tree_of({name: text}))
    assert (str(pin.place), pin.allows_at_least(Version("4.46"))) == (f"{name}:2", fits)


def test_what_pins_nothing():
    files = {
        "requirements.txt": "sentence-transformers==2.2.2\n# transformers==4.1\ntransformers_stream_generator==0.0.4",
        "README.md": "It was trained with transformers==4.30.2, and runs on any.",
        "eval/requirements.txt": "transformers==4.1",
        "config.json": '{"transformers_version": "4.30.2"}',
    }
    assert list(pins_of(tree_of(files))) == []


OLD = """
from transformers import PreTrainedTokenizer
class Base(PreTrainedTokenizer):
    def __init__(self, vocab_file, upper=False, k=1, pad_token=None, **kwargs):
        self.mode = kwargs.pop("mode", "a")
class Old(Base):
    def _tokenize(self, text):
        return self.init_kwargs["late"]
"""
CONFIG = {"upper": True, "k": 1, "mode": "b", "late": 2, "unread": 3, "pad_token": "<pad>", "vocab_file": "x"}


def test_the_keys_that_an_imported_class_reads():
    files = {"tokenization_old.py": OLD, "tokenizer_config.json": json.dumps(CONFIG)}
    assert old_classes(tree_of(files)) == []
    (old,) = old_classes(tree_of(files | {"processing.py": "import os\nfrom .tokenization_old import Old"}))
    assert (old.name, old.file, str(old.place)) == ("Old", "tokenization_old.py", "processing.py:2")
    assert old.keys == {"upper": True, "mode": "b", "late": 2}


def test_a_class_of_transformers_that_a_processor_names():
    processor = 'class P(ProcessorMixin):\n    tokenizer_class = ("BertTokenizer", "BertTokenizerFast")'
    (old,) = old_classes(tree_of({"p.py": processor, "tokenizer_config.json": '{"tokenizer_class": "BertTokenizer"}'}))
    assert (old.name, old.file, str(old.place)) == ("BertTokenizer", None, "p.py:2")


@pytest.mark.parametrize(
    ("code", "message"),
    [(None, "No such file"), ("x = 1\ndef uses(", r"uses\.py:2: "), ("def use(t): pass", "has no `def uses")],
)
def test_a_bad_script_is_refused_by_name(tmp_path, code, message):
    if code:
        (tmp_path / "uses.py").write_text(code)
    with pytest.raises(UsageError, match=message):
        read_script(tmp_path / "uses.py")
