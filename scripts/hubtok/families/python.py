"""The maintainer's own code turns text into tokens. hubtok never runs it while rendering."""

from typing import ClassVar, Literal

from hubtok.families.base import Family, Pipeline
from hubtok.families.drafting import Drafter, draft_of
from hubtok.resources import resource
from hubtok.spec.draft import Draft
from hubtok.spec.model import Vocab
from hubtok.spec.refusals import foreign_key_message
from hubtok.spec.vocabulary.table import Ordinary, Vocabulary

_TEMPLATE_KEYS = {"single", "pair"}


class PythonKeys(Vocab):
    """The maintainer's own code, which [code] names, turns text into tokens."""

    family: Literal["python"]
    """The algorithm."""
    # The code has the vocabulary, so none of these is a key.
    file: ClassVar[None] = None  # type: ignore[misc]
    first_id: ClassVar[int] = 0  # type: ignore[misc]
    size: ClassVar[None] = None  # type: ignore[misc]
    placeholder: ClassVar[str] = ""  # type: ignore[misc]
    export: ClassVar[None] = None  # type: ignore[misc]


class PythonDrafter(Drafter):
    def sample(self) -> Draft:
        draft = draft_of("python", "the class in [code] turns text into tokens", "A tokenizer with a rule in Python.")
        draft.remote_code = "required"
        draft.set("code.file", "rule.py", "edit this")
        draft.set("code.written_for", "5", "the transformers whose base class the code expects")
        draft.set("code.files", {"vocab_file": "vocab.txt"}, "constructor argument = data file")
        draft.files["rule.py"] = (resource("templates") / "kept" / "rule.py.txt").read_bytes()
        tokens = ["<pad>", "<unk>", *"+-*/=()", *map(str, range(100))]
        draft.files["vocab.txt"] = "".join(f"{token}\n" for token in tokens).encode()
        draft.add_special("<pad>", 0, "pad_token")
        draft.add_special("<unk>", 1, "unk_token")
        draft.examples = [("12+345=x", [21, 2, 43, 14, 6, 1])]
        return draft


class Python(Family):
    Keys = PythonKeys
    optional_keys = {"single_word"}
    drafter = PythonDrafter()

    @classmethod
    def takes(cls, key: str) -> bool:
        table, _, name = key.partition(".")
        if table in ("encode", "decode", "reserved_tokens", "extras"):
            return table == "encode" and name in _TEMPLATE_KEYS
        return super().takes(key)

    def load(self) -> None:
        """Only the spec's own tokens are known without running the code."""
        spec = self.spec
        written = [f"{table}.{key}" for table in ("encode", "decode") for key in getattr(spec, table).model_fields_set]
        written += [key for key in ("reserved_tokens", "extras") if getattr(spec, key)]
        for key in sorted(written):
            if not self.takes(key):
                self.problems.at_key(key, f"{foreign_key_message('python')} Say it in the code.")
        if spec.code is None or spec.code.file is None:
            self.problems.at_key("code.file", 'is required with family "python". Name the file that has the class.')
        if spec.remote_code != "required":
            self.problems.at_key("remote_code", 'must be "required" with family "python": only the code has the ids.')
        self.vocabulary = Vocabulary(spec.declared_ids, ordinary={})

    def ordinary(self) -> dict[int, Ordinary]:
        return {}

    def pipeline(self) -> Pipeline:
        raise NotImplementedError("A bundle of the python family has no tokenizer.json.")

    def summary(self) -> str:
        return "The maintainer's own Python code turns text into tokens."

    @property
    def keeps_text(self) -> bool:
        return False


FAMILY = Python
