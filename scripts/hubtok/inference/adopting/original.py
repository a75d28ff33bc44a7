"""The tokenizer that is being adopted, and what the user asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hubtok.errors import UsageError
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.inference.code.detaching import Detached, Origins, detach
from hubtok.inference.code.packages import requirements
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.interface.keeping import Names, names_to_keep
from hubtok.observing.comparing.kinds import parse_allowances
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Setup, Side, Unusable
from hubtok.observing.uses.usage import Usage

_OTHER_REFUSALS_OF_PUSH = ("remote-code", "dropped", "overwrite", "checkpoints")


@dataclass(frozen=True)
class Wishes:
    """The flags that shape the bundle."""

    allow: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    accelerate: bool = True
    keep_rule: bool = False

    @staticmethod
    def of(
        allow: str | Iterable[str],
        keep: str | Iterable[str],
        drop: str | Iterable[str],
        accelerate: bool,
        keep_rule: bool,
    ) -> "Wishes":
        """From the flags as a user gives them. Raises UsageError."""
        kinds = tuple(map(str.lower, _names_in(allow)))
        parse_allowances(kind for kind in kinds if kind not in _OTHER_REFUSALS_OF_PUSH)
        wishes = Wishes(kinds, _names_in(keep), _names_in(drop), accelerate, keep_rule)
        for name in set(wishes.keep).intersection(wishes.drop):
            raise UsageError(f"{name} is given to both --keep and --drop. Leave out one.")
        return wishes


def _names_in(given: str | Iterable[str]) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given)
    return tuple(text.replace(",", " ").split())


@dataclass
class Original:
    """Each answer is asked for once, and only if it is needed."""

    side: Side
    setup: Setup
    usage: Usage
    wishes: Wishes

    @cached_property
    def description(self) -> Description:
        return Description.of(self.side)

    @cached_property
    def repertoire(self) -> Repertoire:
        return Repertoire(self.description)

    @cached_property
    def names(self) -> Names:
        return names_to_keep(self.repertoire, self.usage)

    @cached_property
    def origins(self) -> Origins:
        call = "loading it a second time"
        answer = self.side.run("origins.origins", call)
        if "raises" in answer:
            raise Unusable(self.side, call, answer["raises"])
        return Origins(**answer["value"])

    @cached_property
    def code(self) -> Detached:
        """Raises NoSource."""
        return detach(
            self.side.target.tree,
            self.origins,
            self.side.version or "",
            is_fast=self.description.is_fast,
            keep=[*self.names.attributes, *self.wishes.keep],
            drop=self.wishes.drop,
        )

    @cached_property
    def packages(self) -> list[str]:
        """Those that its kept code needs."""
        tree = self.side.target.tree
        text = "\n".join(map(tree.text, tokenizer_modules(tree)))
        return requirements(self.code, self.origins, self.setup.packages, text)

    def check_wishes(self) -> None:
        """Raises UsageError for a name or a rule that the original does not have."""
        if self.wishes.keep_rule and self.description.is_fast:
            name = self.description.class_name
            raise UsageError(f"--keep-rule: {name} is a fast class, whose backend makes the ids. Leave out the flag.")
        if not self.wishes.keep and not self.wishes.drop:
            return
        keywords = [keyword for own in self.names.keywords.values() for keyword in own]
        known = {*self.origins.names, *self.names.arguments, *keywords}
        for flag, names in (("--keep", self.wishes.keep), ("--drop", self.wishes.drop)):
            for name in set(names) - known:
                own = ", ".join(sorted({*self.description.attributes, *self.names.arguments, *keywords})) or "none"
                raise UsageError(f"{flag}: {self.description.class_name} has no {name!r}. Its own names are: {own}.")
