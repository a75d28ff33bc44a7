"""Finds the families by their files, and reads a spec whose [vocab] has the keys of one of them."""

import operator
import pkgutil
from functools import reduce
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, ValidationInfo, create_model, model_validator

from hubtok.families.base import Family
from hubtok.spec.loading import read_spec_as
from hubtok.spec.model import Encode, Spec, lower_case
from hubtok.spec.refusals import foreign_key_message
from hubtok.spec.sources import Sources
from hubtok.steps.registry import WrittenSteps


def _find_families() -> dict[str, type[Family]]:
    """A family is the `FAMILY` of a file here, or of the family.py in a folder here."""
    families: list[type[Family]] = []
    for file in pkgutil.iter_modules([str(Path(__file__).parent)], "hubtok.families."):
        module = import_module(f"{file.name}.family" if file.ispkg else file.name)
        if hasattr(module, "FAMILY"):
            families.append(module.FAMILY)
    families.sort(key=lambda family: family.drafter.preference)
    return {get_args(family.Keys.model_fields["family"].annotation)[0]: family for family in families}


FAMILIES = _find_families()
_FAMILIES_THAT_IGNORED_SPELLING = ("alphabet", "greedy", "kmer", "words", "bpe", "sentencepiece")


class _TolerantSpec(Spec):
    @model_validator(mode="before")
    @classmethod
    def _tidy_vocab(cls, content: Any, info: ValidationInfo) -> Any:
        """The family's name may have any letter case. Up to 0.2.0, any family took the default `spelling`."""
        if not isinstance(content, dict) or not isinstance(content.get("vocab"), dict):
            return content
        vocab = dict(content["vocab"])
        if "family" in vocab:
            vocab["family"] = lower_case(vocab["family"])
        if lower_case(vocab.get("spelling")) == "hex" and vocab.get("family") in _FAMILIES_THAT_IGNORED_SPELLING:
            del vocab["spelling"]
            if info.context is not None:
                info.context.refuse_if_new("vocab.spelling", foreign_key_message(vocab["family"]))
        return {**content, "vocab": vocab}


_AnyKeys: Any = reduce(operator.or_, [family.Keys for family in FAMILIES.values()])

_Encode = create_model(
    "Encode",
    __base__=Encode,
    __doc__=Encode.__doc__,
    steps=(WrittenSteps | None, Field(None, description=Encode.model_fields["steps"].description)),
)

FamilySpec: type[Spec] = create_model(
    "Spec",
    __base__=_TolerantSpec,
    __doc__="A hubtok spec.",
    vocab=(_AnyKeys, Field(discriminator="family", description="The algorithm, and its ordinary tokens.")),
    encode=(_Encode, _Encode()),
)


def read_spec(sources: Sources) -> Spec:
    """The spec, with its problems left in `sources.problems`. Raises only if there is too little to go on with."""
    return read_spec_as(FamilySpec, sources, _completed)


def _completed(spec: Spec, sources: Sources) -> Spec:
    return FAMILIES[spec.vocab.family].completed(spec, sources)


def load_spec(folder: str | PathLike[str]) -> Spec:
    """The folder's spec. The files that it names need not be there."""
    sources = Sources(Path(folder))
    spec = read_spec(sources)
    sources.problems.raise_any()
    return spec
