"""From a repo's modules to one kept file. Whatever is kept is run here, and must answer as the modules do."""

import importlib
import re
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent, indent
from types import ModuleType

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtok.hub.repo.tree import Tree
from hubtok.inference.code.detaching import NoSource, Origins, detach
from hubtok.inference.code.packages import requirements
from reference.drawing import quick

ORIGINS = Origins(
    classes=[["transformers_modules.tokenizer.0123abcd.tokenization_x", "X"]],
    names=[],
    properties=[],
    base_names=["_tokenize", "_convert_token_to_id", "_convert_id_to_token"],
    transformers=str(Path(find_spec("transformers").origin).parent),
    search_path=sys.path,
    imported=[],
    added_tokens=[],
    keyword_defaults={},
    files={},
    arguments={},
    objects=[],
)


def detached(main, origins=ORIGINS, options=None, **others):
    modules = {"tokenization_x": main, **others}
    files = {f"{name.replace('__', '/')}.py": dedent(text).lstrip("\n").encode() for name, text in modules.items()}
    return detach(Tree.of_files(files), origins, "5.0.0", **options or {})


def run(code):
    assert code.obstacles == []
    module = ModuleType("kept")
    exec(code.source, vars(module))
    return module


def with_method(head, expression):
    return f"{dedent(head)}\nclass X:\n    def answer(self):\n        return {expression}\n"


def test_a_function_that_is_found_through_globals_stays():
    main = with_method("def rule_a():\n    return 7", 'globals()["rule_" + "a"]()')
    assert run(detached(main)).X().answer() == 7


def test_lines_comments_and_licence_stay_and_plumbing_goes():
    code = detached('''
        #!/usr/bin/env python
        # -*- coding: utf-8 -*-
        # Copyright 2024 The authors. MIT.
        """Moves."""
        import json, re
        import shutil
        from typing import List, Optional

        FILES = {"vocab_file": "vocab.json"}
        # A square, such as e4.
        SQUARE = re.compile( '[a-h][1-8]' )  # é


        class X:
            """Cuts moves."""

            vocab_files_names = FILES

            # The rule.
            def _tokenize(self, text) -> List[str]:
                return self._squares(text)

            # Saves.
            @classmethod
            def save_vocabulary(cls, folder: Optional[str]):
                cls._write(folder)

            def _write(self, folder):
                shutil.copy(json.dumps(FILES), folder)

            def _squares(self, text):
                return SQUARE.findall(text)


        X.register_for_auto_class("AutoTokenizer")
        if __name__ == "__main__":
            SQUARE = None
    ''')
    assert code.source == dedent('''\
        # Copyright 2024 The authors. MIT.
        """Moves."""

        from __future__ import annotations

        import re
        from typing import List


        # A square, such as e4.
        SQUARE = re.compile( '[a-h][1-8]' )  # é


        class X:
            """Cuts moves."""

            # The rule.
            def _tokenize(self, text) -> List[str]:
                return self._squares(text)

            def _squares(self, text):
                return SQUARE.findall(text)
    ''')


@pytest.mark.parametrize(
    ("head", "expression"),
    [
        ("from .helpers import double", "double(2)"),
        ("from .helpers import double as twice", "twice(2)"),
        ("from .helpers import *", "double(2)"),
        ("from . import helpers", "helpers.double(2)"),
        ("from . import helpers as h", "int(f'{h.double(2)}')"),
        ("import helpers", "helpers.double(2)"),
        ("try:\n    from .helpers import double\nexcept ImportError:\n    from helpers import double", "double(2)"),
        ("try:\n    from .absent import double\nexcept ImportError:\n    double = lambda n: n + n", "double(2)"),
        ("def late():\n    from .helpers import double\n    return double(2)", "late()"),
        ("def late():\n    if True: from .helpers import double\n    return double(2)", "late()"),
        ("from .sub.inner import four", "four()"),
        ("from .helpers import double\nFACTOR = 'é'", "len('é' + FACTOR) + double(1)"),
        ("from .helpers import double as other\ndef double(n):\n    return other(n) * 2", "double(1)"),
        ("from .helpers import Base\nclass Base(Base):\n    extra = 2", "Base.factor + Base().extra"),
        ("from .helpers import double\nimport math as operator", "int(operator.sqrt(double(8)))"),
        ("from . import helpers\nhelpers.FACTOR = 4", "helpers.double(1)"),
    ],
)
def test_the_repos_other_files_are_merged_in(head, expression):
    helpers = """
        # Licence of the helpers.
        import operator
        import torch

        FACTOR = 2

        def double(number):
            return operator.mul(number, FACTOR)

        def shadowed(FACTOR):
            return torch.ones(FACTOR)

        class Base:
            factor = FACTOR
    """
    inner = "from ..helpers import double\ndef four():\n    return double(2)"
    code = detached(with_method(head, expression), helpers=helpers, sub__inner=inner)
    assert run(code).X().answer() == 4
    assert ("# Licence of the helpers." in code.source) == ("absent" not in head)
    assert code.required_modules == set()


@pytest.mark.parametrize(
    "filling",
    [
        "TABLE['a'] = 1",
        "TABLE.update(a=1)",
        "for number, letter in enumerate('a', 1):\n    TABLE[letter] = number",
        "def fill():\n    TABLE['a'] = 1\nfill()",
        "def fill(table):\n    table['a'] = 1\nfill(TABLE)",
        "def fill():\n    global TABLE\n    TABLE = {'a': 1}\nfill()",
        "TABLE |= {'a': 1}",
        "if True:\n    TABLE = {'a': 1}",
    ],
)
def test_what_fills_a_table_is_kept(filling):
    code = detached(with_method(f"TABLE = {{}}\nOTHER = []\nOTHER.append(1)\n{filling}\nprint(TABLE)", "TABLE"))
    assert run(code).X().answer() == {"a": 1}
    assert "OTHER" not in code.source
    assert "print" not in code.source


def test_a_method_that_is_looked_up_by_a_built_name_is_kept():
    source = with_method("", "getattr(self, '_parse_' + 'int')()") + "    def _parse_int(self):\n        return 4\n"
    assert run(detached(source)).X().answer() == 4


def test_keep_and_drop_overrule_but_what_is_reached_stays():
    members = ["def _private(self): pass", "def unused(self): pass", "def used(self): return 4"]
    source = with_method("", "self.used()") + indent("\n".join(members), "    ")
    code = detached(source, options={"keep": ["_private"], "drop": ["unused", "used"]})
    assert set(re.findall(r"def (\w+)", code.source)) == {"answer", "_private", "used"}


def test_a_file_that_is_named_like_a_package_does_not_hide_it():
    code = detached(with_method("from tokenizers import Regex", "Regex.__name__"), tokenizers="Regex = int")
    assert run(code).X().answer() == "Regex"


def test_a_class_of_plumbing_alone_stays_a_class():
    assert run(detached("class X:\n    def save_pretrained(self):\n        pass\n")).X()


def test_a_private_helper_of_transformers_is_taken_with_its_licence():
    head = "from transformers.tokenization_python import _is_punctuation\nfrom transformers.utils import logging"
    code = detached(with_method(head, "logging and [_is_punctuation(char) for char in 'a,']"))
    assert "import _is_punctuation" not in code.source
    assert "Licensed under the Apache License" in code.source
    assert "from transformers.utils import logging" in code.source
    assert run(code).X().answer() == [False, True]


def test_a_stock_class_that_is_extended_is_taken_along(tmp_path):
    stock = ["transformers.models.esm.tokenization_esm", "EsmTokenizer"]
    main = "import transformers\nclass X(transformers.EsmTokenizer):\n    pass"
    code = detached(main, replace(ORIGINS, classes=[*ORIGINS.classes, stock]))
    assert "def save_vocabulary" not in code.source
    (tmp_path / "vocab.txt").write_text("<cls>\n<pad>\n<eos>\n<unk>\nA\nC\n<mask>")
    kept = run(code).X
    assert kept.__mro__[1].__module__ == "kept"
    assert kept(str(tmp_path / "vocab.txt")).encode("CA") == [0, 5, 4, 2]


def test_a_stock_class_that_is_only_held_stays_an_import():
    head = "from transformers.models.esm.tokenization_esm import EsmTokenizer"
    assert "from transformers import EsmTokenizer\n" in detached(with_method(head, "EsmTokenizer")).source


def test_a_fast_class_gets_the_plain_fast_base():
    stock = ["transformers.models.llama.tokenization_llama", "LlamaTokenizer"]
    main = "from transformers import LlamaTokenizer\nclass X(LlamaTokenizer):\n    pass"
    code = detached(main, replace(ORIGINS, classes=[*ORIGINS.classes, stock]), {"is_fast": True})
    assert "class X(PreTrainedTokenizerFast):" in code.source


def test_an_import_of_transformers_inside_a_function_stays_there():
    lazy = "    def model(self):\n        from transformers import AutoModel\n        return AutoModel\n"
    assert detached(f"class X:\n{lazy}").source.endswith(f"annotations\n\n\nclass X:\n{lazy}")


def test_packages_are_those_that_kept_lines_need():
    main = """
        import torch
        import yaml
        import sentencepiece as spm
        import tiktoken
        from typing import Self

        class X:
            def pieces(self: Self) -> torch.Tensor:
                return spm, yaml

            def plot(self):
                import matplotlib, regex

            def save_pretrained(self):
                return tiktoken
    """
    code = detached(main)
    assert "import Self" not in code.source
    origins = replace(ORIGINS, imported=["regex", "torch"])
    given = ["SentencePiece>=0.2", "tiktoken", "unidic-lite"]
    assert requirements(code, origins, given, main) == ["SentencePiece>=0.2", "regex", "unidic-lite"]


def test_the_line_that_stands_in_the_way_is_named():
    code = detached(with_method("from . import helpers", "vars(helpers)"), helpers="")
    assert [each.partition(": it")[0] for each in code.obstacles] == ["tokenization_x.py:4: return vars(helpers)"]


@pytest.mark.parametrize(
    ("body", "given", "is_kept"),
    [
        ("return cls(k=3)", {"arguments": {"k": 3}}, False),
        ("return super().from_pretrained(folder)", {}, False),
        ("return cls(object())", {"objects": ["model"]}, True),
        ("return cls(read(folder))", {"arguments": {"vocab": list(range(5000))}}, True),
        ("made = cls(); made.k = 3; return made", {}, True),
    ],
)
def test_from_pretrained_is_kept_if_a_spec_cannot_say_what_it_does(body, given, is_kept):
    main = f"class X:\n    @classmethod\n    def from_pretrained(cls, folder):\n        {body}"
    code = detached(main, replace(ORIGINS, **given))
    assert (code.has_loader, body in code.source) == (is_kept, is_kept)


def test_syntax_that_python_3_9_lacks_is_told():
    (note,) = detached("class X:\n    def kind(self):\n        match self:\n            case _: pass").notes
    assert "Python 3.9" in note


def test_a_class_that_is_built_at_run_time_has_no_source():
    with pytest.raises(NoSource):
        detached("globals()['X'] = type('X', (), {})")


def test_a_file_with_crlf_and_a_bom_reads_like_a_clean_one():
    text = with_method("# Licence\nWORD = 'é'", "WORD")
    saved = Tree.of_files({"tokenization_x.py": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert detach(saved, ORIGINS, "5.0.0").source == detached(text).source


NAMES = st.sampled_from("abc")
SHAPES = st.sampled_from(
    [
        "{0} = {1} + {2} * 2",
        "{0} += {1}",
        "{0} = (lambda {1}: {1} * 3 + {2})({0})",
        "{0} = sum({1} + {2} for {1} in ({0}, {1}))",
        "def f_{0}({1}={2}):\n    return {1} + {0}\n{2} = f_{0}()",
        "def g_{0}():\n    global {1}\n    {1} = {0} + 1\ng_{0}()",
    ]
)
PROGRAMS = st.lists(st.builds(str.format, SHAPES, NAMES, NAMES, NAMES), max_size=6).map("\n".join)


@quick(60)
@given(PROGRAMS, PROGRAMS, NAMES, NAMES)
def test_merged_modules_that_share_names_compute_what_python_does(tmp_path_factory, first, second, taken, returned):
    helpers = f"a, b, c = 2, 3, 5\n{first}\n"
    main = with_method(f"from .helpers import {taken} as start\na, b, c = start, 7, 11\n{second}", returned)
    package = tmp_path_factory.mktemp("package")
    (package / "helpers.py").write_text(helpers)
    (package / "tokenization_x.py").write_text(main)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        wanted = importlib.import_module(f"{package.name}.tokenization_x").X().answer()
    assert run(detached(main, helpers=helpers)).X().answer() == wanted
