"""A target's files, each read once."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from hubtok.errors import SpecError
from hubtok.families import load_spec
from hubtok.hub.repo.auto_map import has_code, tokenizer_entry
from hubtok.hub.repo.folders import is_bundle
from hubtok.hub.repo.model_config import vocab_size
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.targets import Target
from hubtok.observing.child.subject import Facts
from hubtok.rendering import Build, build
from hubtok.rendering.tokenizer_json import STOCK_CLASS
from hubtok.spec.model import Spec

BACKEND_ADDED = f"{BACKEND}'s added_tokens"


class Folder:
    """`extra_packages` says that the environments get packages that hubtok's own may lack."""

    def __init__(self, target: Target, *, extra_packages: bool = False) -> None:
        self.target = target
        self.path = target.folder
        self.extra_packages = extra_packages
        self.tree = target.tree
        self.names = tokenizer_files(self.tree)
        self._json: dict[str, dict[str, Any]] = {}

    def json(self, name: str) -> dict[str, Any]:
        if name not in self._json:
            self._json[name] = self.tree.loose_table(name)
        return self._json[name]

    def text(self, name: str) -> str:
        return self.tree.text(name).replace("\r\n", "\n")

    @cached_property
    def spec(self) -> Spec | None:
        """A bundle's spec. A bad one is the user's to mend in a folder, and a finding in someone's repo."""
        if not is_bundle(self.path):
            return None
        try:
            return load_spec(self.path)
        except SpecError:
            if self.target.repo_id is None:
                raise
            return None

    @cached_property
    def built(self) -> Build | None:
        """What a bundle's spec renders, if it does. The check bundle.fresh says why not."""
        with suppress(SpecError):
            if self.spec:
                return build(self.path)
        return None

    @cached_property
    def references(self) -> list[str]:
        """The "module.Class" entries of auto_map, slow and then fast."""
        names = [name for name in _items(tokenizer_entry(self.tree)) if isinstance(name, str)]
        return [name.removeprefix(f"{self.target.repo_id}--") for name in names]

    @cached_property
    def sources(self) -> set[str | None]:
        """The data files of the spec and of its kept code. transformers does not read those."""
        if self.spec is None:
            return set()
        return {self.spec.vocab.file, *(self.spec.code.files.values() if self.spec.code else ())}

    @cached_property
    def model_size(self) -> int | None:
        return vocab_size(self.json(MODEL_CONFIG))

    @cached_property
    def tables(self) -> dict[str, list[tuple[str, int]]]:
        """Each place that gives tokens ids, with its tokens and their ids."""
        backend_vocab = self._backend_vocab()
        added_tokens = [token for token in _items(self.json(BACKEND).get("added_tokens")) if isinstance(token, dict)]
        tables = {
            BACKEND: backend_vocab,
            BACKEND_ADDED: [(token.get("content"), token.get("id")) for token in added_tokens],
            TOKENIZER_CONFIG: [
                (token.get("content"), int(number))
                for number, token in _pairs(self.json(TOKENIZER_CONFIG).get("added_tokens_decoder"))
                if isinstance(token, dict) and number.isdecimal() and len(number) < 20
            ],
            **self._vocabularies(dict(backend_vocab)),
            "added_tokens.json": _pairs(self.json("added_tokens.json")),
        }
        return {
            place: [(token, number) for token, number in rows if type(token) is str and type(number) is int]
            for place, rows in tables.items()
        }

    def _backend_vocab(self) -> list[tuple[Any, Any]]:
        vocab = dict(_pairs(self.json(BACKEND).get("model"))).get("vocab")
        if not isinstance(vocab, list):
            return _pairs(vocab)
        # Unigram lists each token with its score.
        ids = {row[0]: at for at, row in enumerate(vocab) if _items(row) and type(row[0]) is str}
        return _pairs(ids)

    def _vocabularies(self, backend: dict[str, Any]) -> dict[str, list[tuple[Any, Any]]]:
        """Vocabulary files whose ids are certain: a spec or a module may number its own files as it likes."""
        found = {
            name: _pairs(self.json(name))
            for name in self.names
            if name.endswith("vocab.json") and name not in self.sources and not name.startswith(("target_", "tgt_"))
        }
        if "vocab.txt" in self.names and not self.spec:
            lines = self.text("vocab.txt").removesuffix("\n").split("\n")
            while lines and not lines[-1].strip():
                lines.pop()
            if not has_code(self.tree) or 2 * sum(line in backend for line in lines) > len(lines):
                found["vocab.txt"] = _pairs({line: number for number, line in enumerate(lines)})
        return found

    @cached_property
    def highest_declared_id(self) -> int:
        return max((number for rows in self.tables.values() for _, number in rows), default=-1)

    def facts(self) -> Facts:
        """What the checks that run the tokenizer need to know."""
        return replace(self.quick_facts(), lossless=self.is_lossless)

    @property
    def is_lossless(self) -> bool | None:
        """None unless a spec settles it. This renders the spec, which takes seconds for a large vocabulary."""
        if self.spec is None:
            return None
        if _loses_text(self.spec) or self.built is None:
            return False
        return self.built.family.keeps_text

    def quick_facts(self) -> Facts:
        """All of `facts` but `lossless`."""
        facts = Facts(has_code(self.tree), model_size=self.model_size, highest_declared_id=self.highest_declared_id)
        if self.references:
            facts.class_name = self.references[-1].rpartition(".")[2]
        places = [BACKEND_ADDED, TOKENIZER_CONFIG]
        if "added_tokens_decoder" not in self.json(TOKENIZER_CONFIG):
            places.insert(0, "added_tokens.json")  # Only then does transformers read that older file.
        facts.added = dict(row for place in places for row in self.tables[place])
        facts.code_is_optional = facts.trust and self.json(TOKENIZER_CONFIG).get("tokenizer_class") == STOCK_CLASS
        if spec := self.spec:
            facts.bundle = True
            facts.clamps = spec.decode.clamp is not None
            facts.decodes_for_reading = bool(spec.decode.separator or spec.decode.replace)
            facts.examples = [(example.text, example.ids) for example in spec.examples]
            facts.reserved = list(spec.reserved_tokens)
        return facts


def _loses_text(spec: Spec) -> bool:
    changes_decoded_text = spec.decode.clamp or spec.decode.replace or spec.config.clean_up_tokenization_spaces
    return bool(spec.encode.changes_text or changes_decoded_text)


def _pairs(table: Any) -> list[tuple[Any, Any]]:
    """Those of a JSON object. A value of another type has none."""
    if isinstance(table, dict):
        return list(table.items())
    return []


def _items(array: Any) -> list[Any]:
    """Those of a JSON array. A value of another type has none."""
    if isinstance(array, list):
        return array
    return []
