"""Any tokenizer.json, as it is: its pipeline, its template and its added tokens."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from hubtok.errors import UsageError
from hubtok.families.base import Family, Pipeline
from hubtok.families.drafting import Drafter, draft_of
from hubtok.families.evidence import Evidence
from hubtok.pipeline.backend import Backend, BackendError, ids_of, read_backend
from hubtok.spec.blocks import token_key
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_VOCAB_BYTES
from hubtok.spec.model import Spec, Token, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.found import FoundFile, copy_into
from hubtok.spec.vocabulary.special import role_of
from hubtok.spec.vocabulary.table import Ordinary, Vocabulary
from hubtok.spec.wrapping import parse_wrapping

SOURCE_NAME = "source_tokenizer.json"  # tokenizer.json itself is an output of every bundle.
_SAMPLE = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {"type": "WordLevel", "unk_token": "<unk>", "vocab": {"<unk>": 0, "hello": 1, "world": 2, "!": 3}},
}


class StockKeys(Vocab):
    """Any tokenizer.json, as it is."""

    family: Literal["stock"]
    """The algorithm."""
    # The file decides these, so they are no keys.
    first_id: ClassVar[int] = 0  # type: ignore[misc]
    size: ClassVar[None] = None  # type: ignore[misc]
    placeholder: ClassVar[str] = ""  # type: ignore[misc]


class _FileToken(Token):
    """An added token of the file."""

    is_normalized: bool

    @property
    def normalized(self) -> bool:
        return self.is_normalized


class StockDrafter(Drafter):
    preference = 90

    def sample(self) -> Draft:
        draft = blank()
        draft.files[SOURCE_NAME] = json.dumps(_SAMPLE, indent=2).encode() + b"\n"
        draft.set("vocab.file", SOURCE_NAME, "a stand-in for your tokenizer.json")
        draft.add_special("<unk>", 0, "unk_token")
        draft.examples = [("hello world?", [1, 2, 0])]
        return draft

    def from_file(self, found: FoundFile) -> Draft:
        if not found.file.tokenizer:
            raise UsageError(f"{found.path}: is no tokenizer.json. Give one, or leave out --family.")
        try:
            return draft_of_backend(found.path, read_backend(json.dumps(found.file.tokenizer)))
        except BackendError as error:
            raise UsageError(f"{found.path}: {error}") from None

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        for backend in evidence.backends:
            draft = evidence.draft(blank())
            evidence.add_file(draft, SOURCE_NAME, json.dumps(backend.content, indent=2, ensure_ascii=False).encode())
            draft.comments["vocab.file"] = "the original's backend"
            # The file knows how its own tokens are matched, so what was inferred of that is dropped.
            draft.reserved_tokens = {}
            draft.added_tokens = {
                token: entry for token, entry in draft.added_tokens.items() if token not in backend.ids
            }
            for token in draft.special_tokens.keys() & backend.added_tokens.keys():
                draft.special_tokens[token] = {"id": draft.special_tokens[token]["id"]}
            yield draft


def blank() -> Draft:
    return draft_of("stock", "a tokenizer.json, as it is", "A tokenizer that runs in the tokenizers library.")


def draft_of_backend(path: Path, backend: Backend) -> Draft:
    draft = blank()
    draft.set("vocab.file", copy_into(draft, path), "it has the pipeline, the template and the added tokens")
    _guess_roles(draft, backend)
    if re.search(r"\$B:1 \S+:1", backend.wrappings.get("pair", "")):
        doubt = "Its template marks the second text of a pair as BERT's does. Some such models take no token_type_ids."
        draft.guess("config.model_input_names", ["input_ids", "token_type_ids", "attention_mask"], doubt)
    return draft


def _guess_roles(draft: Draft, backend: Backend) -> None:
    """A tokenizer.json names no role but that of the unknown token."""
    special_tokens = [token for token, entry in backend.added_tokens.items() if entry["special"]]
    if backend.unknown_token in special_tokens:
        draft.config["unk_token"] = backend.unknown_token
    for token in special_tokens:
        role = role_of(token)
        if role and role not in draft.config:
            draft.config[role] = token
            draft.guesses["config"] = "The file does not say which token has which role, so these go by their names."


class Stock(Family):
    Keys = StockKeys
    keys: StockKeys
    drafter = StockDrafter()
    optional_keys = {"single_word"}
    refused_keys = {"reserved_tokens", "decode.errors", "decode.replace", "decode.clamp"}

    backend: Backend

    @classmethod
    def completed(cls, spec: Spec, sources: Sources) -> Spec:
        """With the file's added tokens and template, so that the rest of hubtok sees a spec like any other."""
        backend = _backend_of(spec, Sources(sources.folder))  # What is wrong with the file is for `load` to say.
        if backend is None:
            sources.problems.muted_tokens.update(_named_tokens(spec))
            return spec
        special_tokens, added_tokens = dict(spec.special_tokens), dict(spec.added_tokens)
        for token, entry in backend.added_tokens.items():
            is_special = token in spec.special_tokens or (entry["special"] and token not in spec.added_tokens)
            table = special_tokens if is_special else added_tokens
            table[token] = _token_of(entry, table.get(token))
        unwritten = {key: value for key, value in backend.wrappings.items() if not spec.encode.has_written(key)}
        encode = spec.encode.model_construct(spec.encode.model_fields_set, **(dict(spec.encode) | unwritten))
        tables = {"special_tokens": special_tokens, "added_tokens": added_tokens, "encode": encode}
        return spec.model_construct(spec.model_fields_set, **(_fields_of(spec) | tables))

    def ordinary(self) -> dict[int, Ordinary] | None:
        backend = _backend_of(self.spec, self.sources)
        if backend is None:
            return None
        self.backend = backend
        tokens = self.spec.tokens
        return {index: Ordinary(token, token.encode()) for token, index in backend.ids.items() if token not in tokens}

    def complete_vocabulary(self, ordinary: dict[int, Ordinary]) -> Vocabulary:
        """An id that the file leaves out gets no placeholder."""
        ids = self.backend.ids | self.spec.declared_ids
        return Vocabulary(dict(sorted(ids.items(), key=lambda item: item[1])), ordinary)

    def check(self) -> None:
        """tokenizers gives an added token the id that it has in the model, or else the next one."""
        added_ids = [entry["id"] for entry in self.backend.added_tokens.values()]
        next_id = max(self.backend.tokenizer.get_vocab_size(with_added_tokens=False), max(added_ids, default=-1) + 1)
        for spelling, token in self.spec.tokens.items():
            key = token_key(self.spec, spelling)
            if spelling in self.backend.ids:
                wanted_id = self.backend.ids[spelling]
            elif next_id in self.vocabulary.ordinary:
                self.problems.at_key(key, f"cannot be added, since the ids of {self.keys.file} have gaps. Remove it.")
                return
            else:
                wanted_id = next_id
                next_id += 1
            if token.id != wanted_id:
                self.problems.at_key(key, f"{self.keys.file} gives {quoted(spelling)} the id {wanted_id}. Write that.")

    def gives_token_for(self, text: str) -> bool:
        """The model looks up any of its tokens."""
        return self.backend.tokenizer.model.token_to_id(text) is not None

    def pipeline(self) -> Pipeline:
        def part(name: str) -> list[dict[str, Any]]:
            component = self.backend.content.get(name)
            return [] if component is None else [component]

        written = self.spec.encode.model_dump(include={"single", "pair"}, exclude_unset=True)
        post_processor = None
        if written.items() <= self.backend.wrappings.items():
            post_processor = self.backend.content.get("post_processor")
        normalizers = self.step_normalizers() + part("normalizer")
        model = self.backend.content["model"]
        return Pipeline(normalizers, part("pre_tokenizer"), model, part("decoder"), post_processor)

    def summary(self) -> str:
        algorithm = type(self.backend.tokenizer.model).__name__
        return f"A {algorithm} model of the tokenizers library splits the text into {self.vocabulary.size:,} tokens."

    @property
    def keeps_text(self) -> None:
        return None

    def sample_text(self) -> str:
        """A model without its unknown token raises on foreign text."""
        texts = [super().sample_text(), *self.vocabulary.ids]
        return next((text for text in texts if ids_of(self.backend.tokenizer, text)), "")

    def merged_tokens(self) -> list[str]:
        """None are judged, since the file is taken as it is."""
        return []


def _backend_of(spec: Spec, sources: Sources) -> Backend | None:
    name = spec.vocab.file
    if name is None:
        sources.problems.at_key("vocab.file", 'is required with family "stock". Name a copy of the tokenizer.json.')
        return None
    text = sources.text(name, "vocab.file", MAX_VOCAB_BYTES)
    if text is None:
        return None
    try:
        return read_backend(text)
    except BackendError as error:
        sources.problems.in_file(name, "", str(error))
        return None


def _named_tokens(spec: Spec) -> list[str]:
    pieces = parse_wrapping(f"{spec.encode.single} {spec.encode.pair}", spec.tokens)
    return [*spec.config.roles().values(), *spec.config.extra_special_tokens.values(), *(name for name, _ in pieces)]


def _token_of(entry: dict[str, Any], in_spec: Token | None) -> Token:
    """What the spec says of a token goes before what the file says."""
    values = {key: entry[key] for key in ("id", "lstrip", "rstrip", "single_word")}
    if in_spec is not None:
        values |= in_spec.model_dump(include=set(values), exclude_unset=True)
    return _FileToken(**values, is_normalized=entry["normalized"])


def _fields_of(spec: Spec) -> dict[str, Any]:
    """Without the cached properties, which `model_copy` would keep."""
    return {name: getattr(spec, name) for name in type(spec).model_fields}


FAMILY = Stock
