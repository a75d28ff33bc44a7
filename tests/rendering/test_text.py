"""A user's text stays text in every file and on the terminal; extras and chat templates arrive whole."""

import ast
import doctest
import json
import sys

import pytest
import tomlkit
import yaml
from markdown_it import MarkdownIt

import hubtok
from reference.contracts import BUNDLES, NAMES
from reference.loading import class_in, load
from reference.versions import MASKS_ASSISTANT_RIGHTLY
from sources import BYTES, HEAD, cli, lint, problems, write

NASTY = 'a"b\'c\\d\ne"""f{{ 7*7 }}{% x %}[bold]`|<script>\x1b[2J\u2028😀\nimport evil\n'


def test_hostile_tokens_and_descriptions(tmp_path):
    spec = {
        "format": 1,
        "class_name": "SampleTokenizer",
        "vocab": {"family": "alphabet", "symbols": '"\\\n`', "first_id": 1, "size": 7, "placeholder": NASTY + "{id}"},
        "special_tokens": {NASTY: 0},
        "config": {"unk_token": NASTY},
        "decode": {"separator": NASTY},
        "hub": {"description": NASTY, "tags": [NASTY], "differences": ["# " + NASTY], "model_credit": "1. " + NASTY},
        "examples": [{"text": NASTY + '"', "ids": [0, 1]}, {"text": '"""', "ids": [1, 1, 1]}],
    }
    hubtok.render(write(tmp_path, tomlkit.dumps(spec).replace("\\e", "\\u001b")))
    tokenizer = load(tmp_path)
    assert (tokenizer.unk_token, tokenizer.encode(NASTY + '"')) == (NASTY, [0, 1])
    assert tokenizer.decode([1, 6, 2]) == f'"{NASTY}\\'
    assert lint(tmp_path) == ""
    assert not any(line.strip().startswith("import evil") for line in (tmp_path / "tokenization_sample.py").open())
    _, metadata, body = (tmp_path / "README.md").read_text("utf-8").split("---\n", 2)
    assert yaml.safe_load(metadata)["tags"][-1] == NASTY
    page = MarkdownIt().enable("table").render(body)
    assert "<script>" not in page
    assert "\x1b" not in page
    assert page.count("{{ 7*7 }}{% x %}[bold]`|&lt;script&gt;") == 7
    assert (page.count("<h1>"), page.count("<ol"), page.count("<td>")) == (1, 0, 9)


def test_an_error_shows_hostile_text_as_text(tmp_path):
    result = cli("render", write(tmp_path, BYTES + '[config]\npad_token = "[bold]\\u001b[2J"\n'))
    assert (result.returncode, "\x1b" in result.stderr) == (2, False)
    assert "'[bold]\\x1b[2J' is not in [special_tokens]" in result.stderr


@pytest.mark.parametrize("name", NAMES)
def test_the_docstrings_examples_are_true(name):
    cls = class_in(BUNDLES / name)
    test = doctest.DocTestParser().get_doctest(cls.__doc__, vars(sys.modules[cls.__module__]).copy(), name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted > 1) == (0, True)


def test_extras_are_inlined_word_for_word(tmp_path):
    mixin = (
        'class Mine:\n    # {{ spec }}\n    def root(self) -> float:\n        return math.sqrt(np.size("{% x %}"))\n'
    )
    extras = '"""Mine."""\r\n\r\nimport math\r\n\r\nimport numpy as np\r\n\r\n\r\n' + mixin.replace("\n", "\r\n")
    hubtok.render(write(tmp_path, HEAD + 'extras = "extras.py"\n[vocab]\nfamily = "bytes"\n', {"extras.py": extras}))
    assert mixin in (tmp_path / "tokenization_sample.py").read_text("utf-8")
    assert (load(tmp_path).root(), lint(tmp_path / "tokenization_sample.py")) == (1.0, "")


@pytest.mark.parametrize(
    ("extras", "problem"),
    [
        ("class A:\n  def f(self: pass", "line 2: not valid Python 3.9"),
        ("class A:\n  def f(self):\n    match 1:\n      case 1: pass", "not valid Python 3.9"),
        ("", "line 1: the file must end with one class"),
        ("class A(dict): pass", "line 1: the file must end with one class that has no base class"),
        ("print(1)\nclass A: pass", "line 1: only imports may come before"),
        ("class A:\n  def f(self):\n    import torch", "line 3: torch may not be installed"),
        ("from . import other\nclass A: pass", "line 1: . may not be installed"),
        ("from os import *\nclass A: pass", "line 1: a * import"),
        ("from numpy import array\nclass A: pass", "line 1: the module has `array` from array"),
        ('class A:\n  """\n  from here import this\n  """', "line 3: transformers 4.46 takes this line for an import"),
        ("class _Tables: pass", "line 1: the generated module has its own `_Tables`"),
        ("class SampleTokenizer: pass", "the generated module has its own `SampleTokenizer`"),
        ("class Tokenizer: pass", "the generated module has its own `Tokenizer`"),
    ],
)
def test_bad_extras(tmp_path, extras, problem):
    (found,) = problems(tmp_path, HEAD + 'extras = "x.py"\n[vocab]\nfamily = "bytes"\n', {"x.py": extras})
    assert found.startswith("x.py: ")
    assert problem in found


def test_extras_are_never_run_by_render(tmp_path):
    extras = f"import os\n\n\nclass A:\n    os.mkdir({str(tmp_path / 'ran')!r})\n"
    hubtok.render(write(tmp_path, HEAD + 'extras = "x.py"\n[vocab]\nfamily = "bytes"\n', {"x.py": extras}))
    assert not (tmp_path / "ran").exists()
    assert ast.parse((tmp_path / "tokenization_sample.py").read_text())


CHAT = "{% for m in messages %}{% generation %}{{ m.content }}{% endgeneration %}{{ eos_token }}\n{% endfor %}"
CHATTY = BYTES + '[special_tokens]\n"<eos>" = 256\n[config]\neos_token = "<eos>"\n'


def chat_bundle(folder, where):
    inline = f"chat_template = {json.dumps(CHAT)}\n" * (where == "inline")
    hubtok.render(
        write(folder, CHATTY + inline, {"chat_template.jinja": CHAT.replace("\n", "\r\n")} if where == "file" else {})
    )
    return folder


@pytest.mark.parametrize("where", ["inline", "file"])
def test_a_chat_template(tmp_path, where):
    chat_bundle(tmp_path, where)
    assert json.loads((tmp_path / "tokenizer_config.json").read_bytes())["chat_template"] == CHAT
    load(tmp_path).save_pretrained(tmp_path / "saved")
    assert json.loads((tmp_path / "saved/tokenizer_config.json").read_bytes())["chat_template"] == CHAT  # for 4.46
    for tokenizer in (load(tmp_path), class_in(tmp_path)()):
        result = tokenizer.apply_chat_template([{"content": "hé"}], return_dict=True, return_assistant_tokens_mask=True)
        assert result["input_ids"] == [104, 195, 169, 256, 10]
        if MASKS_ASSISTANT_RIGHTLY:
            assert result["assistant_masks"] == [1, 1, 1, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["inline", "file"])
def test_a_chat_template_works_on_every_version(tmp_path, where):
    result = cli(
        "validate", chat_bundle(tmp_path, where), "--transformers", "all", "--strict", "--ignore", "use.assistant-mask"
    )
    assert result.returncode == 0, result.stdout
    assert "use.chat" not in result.stdout


@pytest.mark.parametrize(
    ("inline", "file", "problem"),
    [
        ("{{ a }}", "{{ b }}", "hubtok.toml: config.chat_template: chat_template.jinja holds one too"),
        ("{% for %}", None, "hubtok.toml: config.chat_template, line 1: not valid Jinja"),
        (None, "\n{{ a", "chat_template.jinja: line 2: not valid Jinja"),
        (None, "\ufeff{{ a }}", "chat_template.jinja: line 1: transformers reads this file itself"),
    ],
)
def test_bad_chat_templates(tmp_path, inline, file, problem):
    spec = CHATTY + (f'chat_template = "{inline}"\n' if inline else "")
    (found,) = problems(tmp_path, spec, {"chat_template.jinja": file} if file else {})
    assert found.startswith(problem)
