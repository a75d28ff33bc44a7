"""What every family provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from hubtok.families.drafting import Drafter
from hubtok.pipeline.characters import replacing_steps
from hubtok.pipeline.components import Component
from hubtok.spec.blocks import token_key
from hubtok.spec.model import TOKEN_TABLES, Spec, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.refusals import foreign_key_message
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.entries import VocabFile
from hubtok.spec.vocabulary.files import read_vocab_file
from hubtok.spec.vocabulary.table import Ordinary, Vocabulary, complete
from hubtok.steps.registry import steps_of
from hubtok.steps.sequence import normalizers_of

_OPTIONAL_KEYS = ("encode.fuse_unknown", "decode.separator")


@dataclass(frozen=True)
class Pipeline:
    """The parts of tokenizer.json that depend on the family."""

    normalizers: list[Component]
    pre_tokenizers: list[Component]
    model: Component
    decoders: list[Component]
    post_processor: Component | None = None
    """By default it is made from `encode.single` and `encode.pair`."""


class Setting(NamedTuple):
    """A keyword argument of the family's engine. The module shows it as a literal, under its comment."""

    name: str
    value: Any
    comment: str


class RuntimeGap(NamedTuple):
    """Another program that reads tokenizer.json, and why it does not work with this one."""

    runtime: str
    reason: str
    is_silent: bool
    """Whether it gives wrong results, and no error."""


NO_JAVASCRIPT = RuntimeGap(
    "@huggingface/tokenizers for JavaScript", "cannot load this tokenizer.json: it has no ByteLevel normalizer.", False
)


STREAM_NOTE = (
    "If an invalid byte directly follows a character that is made of byte tokens, the DecodeStream of tokenizers "
    'raises "Invalid prefix". Decoding all the ids at once works.'
)
"""Its ByteFallback makes U+FFFD of the whole run of bytes, and so takes back text that the stream has given."""


class Family(ABC):
    """One spec's algorithm: its vocabulary, the same algorithm as a Rust pipeline, and its engine's settings."""

    Keys: ClassVar[type[Vocab]]
    """The model of its [vocab] table. The `family` in it is the family's name."""
    optional_keys: ClassVar[set[str]] = set()
    """Which of "encode.fuse_unknown", "decode.separator" and "single_word" it takes. It refuses the others."""
    refused_keys: ClassVar[set[str]] = set()
    """Keys outside [vocab] that other families take, and it does not."""
    drafter: ClassVar[Drafter]
    engine: ClassVar[str | None] = None
    """The name of its engine, whose file `engine_file` gives. Without one, the backend takes every call."""
    reads_sentencepiece: ClassVar[bool] = False

    keys: Vocab
    """The spec's [vocab]. A family narrows this type to its `Keys`."""
    vocabulary: Vocabulary
    """Set by `load`, unless that finds a problem first."""

    def __init__(self, spec: Spec, sources: Sources) -> None:
        self.spec = spec
        self.keys = spec.vocab
        self.sources = sources
        self.problems = sources.problems
        self.steps = steps_of(spec.encode)
        self.leading_steps, self.changes = self.steps.divided(for_engine=self.has_usable_engine)
        self.least_size = 0

    @property
    def has_usable_engine(self) -> bool:
        return self.engine is not None and self.steps.suit_engines

    @property
    def is_accelerated(self) -> bool:
        """Whether the module has the accelerator."""
        return self.spec.accelerate and self.has_usable_engine

    @classmethod
    def takes(cls, key: str) -> bool:
        """Whether a key such as "vocab.size" applies to the family."""
        table, _, name = key.partition(".")
        if table == "vocab":
            return name in cls.Keys.model_fields
        if name == "single_word":
            return table != "reserved_tokens" and "single_word" in cls.optional_keys
        if key in _OPTIONAL_KEYS:
            return key in cls.optional_keys
        return key not in cls.refused_keys

    @classmethod
    def completed(cls, spec: Spec, sources: Sources) -> Spec:
        """The spec with what its files add to it, if they can."""
        return spec

    def load(self) -> None:
        """Read the vocabulary and check it. What is wrong is left in `problems`."""
        self._refuse_foreign_keys()
        ordinary = self.ordinary()
        if ordinary is None:
            return
        vocabulary = self.complete_vocabulary(ordinary)
        if vocabulary is None:
            return
        self.vocabulary = vocabulary
        self.check()
        self._check_inserted_tokens()
        has_placeholders = len(vocabulary.ordinary.keys() | self.spec.declared_ids.values()) < vocabulary.size
        if "placeholder" in self.keys.model_fields_set and not has_placeholders:
            self.problems.warn_at_key("vocab.placeholder", "has no effect, since every id has a token. Remove it.")
        if self.spec.encode.surrogates == "unknown" and not self._has_lasting_unknown_character():
            message = 'needs a character that always gives the unknown token, and this has none. Choose "fffd".'
            self.problems.at_key("encode.surrogates", message)

    def complete_vocabulary(self, ordinary: dict[int, Ordinary]) -> Vocabulary | None:
        """With the spec's own tokens, and placeholders for the ids that no token has."""
        return complete(self.spec, ordinary, self.problems, self.least_size)

    def _has_lasting_unknown_character(self) -> bool:
        char = self.unknown_character
        return char is not None and not any(step.may_replace(char) for step in self.leading_steps)

    def _check_inserted_tokens(self) -> None:
        """Special and added tokens are found before the steps, so a step cannot make one."""
        for text in self.steps.inserted_texts():
            if text in self.spec.tokens and not self.gives_token_for(text):
                finding = f"inserts {quoted(text)} as ordinary text, since special and added tokens are found earlier"
                report = self.problems.at_key if self.spec.encode.steps else self.problems.refuse_if_new
                report(self.key_of_step("replace"), f"{finding}. Insert an ordinary token.")

    def gives_token_for(self, text: str) -> bool:
        """Whether a special or added token's text gets that token's id, if a step inserts it."""
        return self.spec.tokens[text].id in self.vocabulary.ordinary

    def _refuse_foreign_keys(self) -> None:
        """Those of [vocab] are refused by the family's `Keys`."""
        defaults = Spec.model_construct()  # type: ignore[call-arg]
        for key in (*_OPTIONAL_KEYS, *sorted(self.refused_keys)):
            if attrgetter(key)(self.spec) != attrgetter(key)(defaults) and not self.takes(key):
                self.problems.at_key(key, foreign_key_message(self.keys.family))
        for table in TOKEN_TABLES:
            for spelling, token in getattr(self.spec, table).items():
                if token.single_word and not self.takes(f"{table}.single_word"):
                    message = f"single_word {foreign_key_message(self.keys.family)}"
                    self.problems.at_key(token_key(self.spec, spelling), message)

    def key_of_step(self, shorthand: str) -> str:
        """Where the spec asks for a step that has this key of [encode] as its shorthand."""
        if self.spec.encode.steps is None:
            return f"encode.{shorthand}"
        return "encode.steps"

    def read_file(self) -> VocabFile | None:
        """`vocab.file`, with its ids counted from `vocab.first_id` if it has none of its own."""
        keys = self.keys
        if keys.file is None:
            self.problems.at_key("vocab.file", f'is required with family "{keys.family}". Name the vocabulary.')
            return None
        file = read_vocab_file(self.sources, keys.file)
        if file is None:
            return None
        if file.sentencepiece and not self.reads_sentencepiece:
            self.problems.at_key("vocab.family", f'{file.name} is a SentencePiece model. Write "sentencepiece".')
            return None
        if keys.first_id and file.has_ids:
            self.problems.at_key("vocab.first_id", f"{file.name} gives the ids itself. Remove this key.")
        elif keys.first_id:
            file.entries = [entry._replace(id=entry.id + keys.first_id) for entry in file.entries]
            file.empty_ids = [token_id + keys.first_id for token_id in file.empty_ids]
        self.least_size = max(file.empty_ids, default=-1) + 1
        return file

    @abstractmethod
    def ordinary(self) -> dict[int, Ordinary] | None:
        """The tokens that the algorithm produces, by id; None if a problem leaves them unknown."""

    def check(self) -> None:  # noqa: B027
        """Refuse what the complete vocabulary shows cannot be made exact."""

    @abstractmethod
    def pipeline(self) -> Pipeline: ...

    def step_normalizers(self) -> list[Component]:
        """The JSON of `[encode] steps`."""
        return normalizers_of(self.leading_steps, identity=str) + replacing_steps(self.changes)

    @abstractmethod
    def summary(self) -> str:
        """One sentence, with no text of the user's in it, for the module and the card."""

    def engine_file(self) -> str | None:
        """The file in templates/engines, without .py. A family may have several, each for what some specs reach."""
        return self.engine

    def engine_settings(self) -> list[Setting]:
        """The keyword arguments of the engine."""
        return []

    def change_settings(self, changes: dict[str, str], *, ascii_only: bool) -> list[Setting]:
        """The two settings of an engine that changes characters before it cuts a text."""
        ascii_only = ascii_only or self.steps.unicode_form is not None
        table = {char: outcome for char, outcome in changes.items() if char.isascii() or not ascii_only}
        return [
            Setting("changes", table, "What characters become before a text is split into tokens."),
            Setting("ascii_only", ascii_only, "Whether text outside ASCII is left to the backend."),
        ]

    @property
    def unknown_character(self) -> str | None:
        """A character that encodes as the unknown token, if the family has one."""
        return None

    @property
    def keeps_text(self) -> bool | None:
        """Whether decoding undoes the cutting of any text. None if that depends on what only a run can show."""
        return False

    def sample_text(self) -> str:
        """A text to show on the card, if the spec has no examples."""
        return "Hello!"

    def merged_tokens(self) -> list[str]:
        """The tokens that merges are meant to make, if the family has merges."""
        return [token.spelling for token in self.vocabulary.ordinary.values()]

    def runtime_gaps(self) -> list[RuntimeGap]:
        return []

    def cause_of_gaps(self) -> str:
        """The line of the spec that they come from."""
        return f'vocab.family = "{self.keys.family}"'

    def notes(self) -> list[str]:
        """What else a user must know, as sentences for the card."""
        losses = self.steps.losses()
        if not losses:
            return []
        return [f"Decoding does not give back {', nor '.join(losses)}."]
