"""When the direct path may be taken.

Its tables are built for a call of WARM_UP characters, which pays for them, or once the backend has served four times
as many. So a short job never waits for them, and no job takes over a quarter longer than the backend would.
Whenever the backend may have changed, they are dropped and the count starts again. If its pipeline is then no longer
the one that CHECKSUM describes, the backend keeps all calls. Added tokens and the template may be anything.
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from logging import getLogger
from typing import Any
from zlib import crc32

from tokenizers import Tokenizer

from templates.accelerator.guide import _Declined
from templates.core.added_tokens import _AddedTokens
from templates.stand_ins import CHECKSUM, ENGINE_SETTINGS, WARM_UP, _Engine

# Fixed costs, counted in characters: of one call of the backend, and of putting one added token into the tables.
_CHARACTERS_PER_CALL = 100
_CHARACTERS_PER_ADDED_TOKEN = 40

# After one of these the core is tried: the call is wrong, or a later library lacks something. Others are raised.
_ERRORS_OF_A_LIBRARY = (AttributeError, ImportError, LookupError, NotImplementedError, TypeError, ValueError)

_LOG = getLogger("hubtok")


class _Tables:
    """The encoders and decoders for one state of the backend."""

    def __init__(self, backend: Tokenizer, next_id: int, is_as_rendered: bool) -> None:
        self.backend = backend
        self.next_id = next_id
        self.is_as_rendered = is_as_rendered
        self.normalizer_is_long = len(_state_of(backend.normalizer)) > 50_000
        self.outlines = {job: self.outline(job) for job in ("encoding", "decoding")}
        self.built: dict[tuple[str, bool], Any] = {}  # By job, and by whether special tokens are split or skipped.

    def outline(self, job: str) -> tuple[Any, ...]:
        """What can be seen of the backend in microseconds, and so on every call. `str` prints the start of a part.

        It misses an edit inside the model. That is noticed because `backend_tokenizer` was read.
        """
        backend = self.backend
        vocabulary = backend.get_vocab_size(False), backend.id_to_token(self.next_id)
        if job == "decoding":
            return vocabulary, _state_of(backend.decoder, briefly=True)
        normalizer = _state_of(backend.normalizer, briefly=self.normalizer_is_long)
        return vocabulary, normalizer, _state_of(backend.pre_tokenizer, briefly=True), _state_of(backend.post_processor)


class _AcceleratorState:
    """The direct path's state."""

    def __init__(self) -> None:
        self.warm_up = WARM_UP
        self.characters_served = 0
        self.tables: _Tables | None = None
        self.engine: Any = None  # It outlives the tables, since it knows only what CHECKSUM covers.
        self.has_failed = False

    def start_over(self) -> None:
        self.characters_served = 0
        self.tables = None


class _Accelerated(_AddedTokens):
    @property
    def _accelerator(self) -> _AcceleratorState:
        return self.cache.get("accelerator") or self.cache.setdefault("accelerator", _AcceleratorState())

    @property
    def backend_tokenizer(self) -> Tokenizer:
        self._accelerator.start_over()  # Whoever asks for the backend may edit any part of it.
        return self._tokenizer

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        with self._backend_lock():
            self._accelerator.start_over()
            return super().add_tokens(new_tokens, special_tokens)

    def _table(self, job: str, flag: bool, characters: int, build: Callable[[Any, bool], Any]) -> Any:
        """The encoder or decoder for a call of that size. `build` makes it of the engine and `flag`."""
        accelerator = self._accelerator
        tables = accelerator.tables
        if tables and (tables.backend is not self._tokenizer or tables.outline(job) != tables.outlines[job]):
            accelerator.start_over()
        elif tables and (built := tables.built.get((job, flag))):
            return built
        warm_up = accelerator.warm_up + _CHARACTERS_PER_ADDED_TOKEN * len(self._literal_tokens().texts)
        is_paid_for = characters + accelerator.characters_served // 4 >= warm_up
        if accelerator.tables is None and not is_paid_for:  # Encoding and decoding share most of the cost.
            accelerator.characters_served += _CHARACTERS_PER_CALL + characters
            raise _Declined("too little text has come yet to pay for the tables")
        with self._backend_lock():
            if accelerator.tables is None:
                self.cache.pop("literal tokens", None)  # An edit may have made a known token an added one.
                model_json = _state_of(self._tokenizer.model)
                is_as_rendered = _checksum(self._tokenizer, model_json) == CHECKSUM
                if is_as_rendered and accelerator.engine is None:
                    accelerator.engine = _Engine(self._tokenizer, model_json, **ENGINE_SETTINGS)
                accelerator.tables = _Tables(self._tokenizer, self._literal_tokens().next_id, is_as_rendered)
            tables = accelerator.tables
            if not tables.is_as_rendered:
                raise _Declined("the backend is not the one that this file was generated for")
            tables.built[job, flag] = build(accelerator.engine, flag)
        return tables.built[job, flag]

    def _direct_or_core(
        self, direct: Callable[..., Any], core: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        """The direct path's result, or else the core's."""
        if self._accelerator.has_failed:
            return core(*args, **kwargs)
        try:
            return direct(*args, **kwargs)
        except _Declined as reason:
            _LOG.debug("%s leaves a call to the backend, since %s.", type(self).__name__, reason)
            failure = None
        except _ERRORS_OF_A_LIBRARY as error:
            failure = error
        result = core(*args, **kwargs)  # If the call is wrong, this raises the usual error.
        if failure is not None:
            self._accelerator.has_failed = True
            warnings.warn(
                f"The direct path of {type(self).__name__} failed ({failure!r}). It goes on as a stock tokenizer, "
                "with the same ids, but slower.",
                RuntimeWarning,
                stacklevel=3,
            )
        return result


def _state_of(part: Any, briefly: bool = False) -> Any:
    """A part of the backend as JSON, or `briefly` as tokenizers prints it."""
    if part is None:
        return b"null"
    try:
        return str(part) if briefly else part.__getstate__()
    except Exception as error:
        if type(error) is not Exception:
            raise
        return b'"written in Python"'  # tokenizers cannot describe such a part, and raises a plain Exception.


def _checksum(backend: Tokenizer, model_json: bytes) -> int:
    """It leaves out what differs between versions of tokenizers: options that are off, and floats."""

    def without_unset(table: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in table.items() if value is not None and value is not False}

    # A vocabulary and its merges come last in a model, and are always written alike. Parsing them would take long.
    model, _, vocabulary = model_json.partition(b',"vocab":{')
    if vocabulary:
        model += b"}"
    states = [_state_of(backend.normalizer), _state_of(backend.pre_tokenizer), _state_of(backend.decoder), model]
    parts = [json.loads(state, object_hook=without_unset, parse_float=lambda digits: 0) for state in states]
    return crc32(vocabulary, crc32(json.dumps(parts, sort_keys=True).encode()))
