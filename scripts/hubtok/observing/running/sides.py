"""A tokenizer that is loaded in a process of its own, on a version of transformers where it works."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from packaging.version import Version

from hubtok.errors import ServiceError, UsageError
from hubtok.files import SPEC_NAME
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.targets import Target
from hubtok.hub.repo.tree import Tree
from hubtok.observing.child.texts import PLAIN
from hubtok.observing.running.environments import OLDEST, OLDEST_FOR_ORIGINALS, parse_versions
from hubtok.observing.running.process import DEFAULT_TIMEOUT, Probe, Stopped, check_timeout, tidy
from hubtok.observing.running.requirements import python_to_run
from hubtok.observing.running.staging import staged

# 4.33 is the last release whose constructor does not ask for the vocabulary, which much older code has not set by then.
OLDER_VERSIONS = ("4.57.6", "4.46.3", "4.33.3")

# An environment gets those of these that are installed here and that the code imports. By module, their packages.
_USUAL_PACKAGES = {"sentencepiece": ["sentencepiece", "protobuf"], "tiktoken": ["tiktoken"], "regex": ["regex"]}
_MISSING_MODULE = re.compile(r"No module named '(?!transformers)(\w+)'|not found in your environment: (\w+)")
_NO_CLASS = f'transformers 4 needs "tokenizer_class" in {TOKENIZER_CONFIG}. Add that key, with the name of the class'
_SHARE_BEFORE_AN_ANSWER = 1 / 10  # Of the timeout.

Answer = dict[str, Any]
"""It has either "value" or "raises"."""


class Unusable(Exception):
    """A tokenizer did not load, or its process stopped."""

    def __init__(self, side: "Side", call: str, reason: str, *, hung: bool = False, ended: bool = False) -> None:
        self.side = side
        self.call = call
        self.hung = hung
        self.ended = ended
        """Whether its process ended by itself."""
        self.reason = tidy(reason)
        if self.missing_module:
            self.reason += f". Add --with {self.missing_module}, or the name of the package that has it"
        super().__init__(f"{side.target.name}: {call}: {self.reason}")

    @property
    def missing_module(self) -> str | None:
        missing = _MISSING_MODULE.search(self.reason)
        name = missing and (missing[1] or missing[2])
        return None if name in sys.stdlib_module_names else name


@dataclass(frozen=True)
class Setup:
    """Where tokenizers run. With no `version`, that is the installed transformers."""

    version: str | None = None
    packages: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT

    @staticmethod
    def of(transformers: str | None, packages: str | Iterable[str], timeout: float = DEFAULT_TIMEOUT) -> "Setup":
        check_timeout(timeout)
        versions = parse_versions(transformers or (), OLDEST_FOR_ORIGINALS)
        if transformers is not None and len(versions) != 1:
            raise UsageError(f"--transformers is {transformers!r}. Give one version, like 4.57.6 or latest.")
        names = (packages,) if isinstance(packages, str) else tuple(packages)
        return Setup(next(iter(versions), None), names, timeout)

    def for_new_side(self) -> "Setup":
        """A release that is too old for bundles is for the old side alone. The new one gets the installed release."""
        if self.version not in (None, "latest") and Version(self.version or "") < OLDEST:
            return replace(self, version=None)
        return self


@dataclass
class Learned:
    """What has been found out about a tokenizer, and holds in each process that it runs in."""

    notes: list[str] = field(default_factory=list)
    """Why it runs on this version of transformers."""
    other_major: "Side | None" = None
    """The same tokenizer on the other major version, if it loads on both."""
    exploration: Answer | None = None
    """What the search for its branches gave."""


@dataclass
class Side:
    """One tokenizer. Each request has the whole timeout, since a corpus may be of any length."""

    target: Target
    probe: Probe
    folder: Path
    version: str | None = None
    must_encode: bool = True
    """Whether a tokenizer that raises on every text counts as not loaded. It would differ in nothing that counts."""
    learned: Learned = field(default_factory=Learned)
    is_stock_class: bool = False

    def __post_init__(self) -> None:
        """Loading starts at once, so that two sides load at the same time. `_load` awaits the answers."""
        self.probe.send("open", folder=str(self.folder), facts={"trust": has_code(Tree.of_folder(self.folder))})
        self.probe.send("check", check_id="load.auto")

    @cached_property
    def _loading(self) -> dict[str, Any] | Unusable:
        try:
            return self._load()
        except Unusable as error:
            return error

    def load(self) -> dict[str, Any]:
        """What the tokenizer declares. Raises Unusable. Only the first call does any work."""
        if isinstance(self._loading, Unusable):
            raise self._loading
        return self._loading

    def _load(self) -> dict[str, Any]:
        with self._watch():
            self.version = self.probe.versions["transformers"]
            self.probe.receive()  # The folder is open.
            answer = self.probe.receive()
        if not answer["loaded"]:
            fault = answer["faults"][0]
            raise Unusable(self, fault["call"], _NO_CLASS if self._lacks_class_name() else fault["got"])
        self.is_stock_class = answer["stock"]
        declared: dict[str, Any] = self.value("describe", "tok.get_vocab()")
        tokens = [token for token in declared["vocab"] if token not in declared["special"]]
        answers = self.observe("wrapped", [*tokens[:: len(tokens) // 20 + 1], *PLAIN])
        if self.must_encode and all("raises" in each for each in answers):
            raise Unusable(self, "tok(text), for any text", answers[0]["raises"])
        self.probe.send("close_network")
        self.receive()
        return declared

    def _lacks_class_name(self) -> bool:
        tree = Tree.of_folder(self.folder)
        is_named = "tokenizer_class" in tree.loose_table(TOKENIZER_CONFIG) or MODEL_CONFIG in tree
        return str(self.version).startswith("4.") and has_code(tree) and not is_named

    def failure(self) -> Unusable | None:
        """Why it does not work. A class whose own way to cut text is bypassed does not, although it gives ids."""
        try:
            if self.load()["bypassed"]:
                return Unusable(self, "tok(text)", "its _tokenize is never called")
        except Unusable as error:
            return error
        return None

    def again(self, stack: ExitStack) -> "Side":
        """The same tokenizer, in a new process."""
        probe = stack.enter_context(Probe(self.probe.python, self.probe.timeout))
        return Side(self.target, probe, self.folder, learned=self.learned)

    def receive(self) -> Any:
        with self._watch():
            return self.probe.receive()

    def observe(self, name: str, inputs: list[Any]) -> list[Answer]:
        """Its answer for each input, on the call of that name in the table of calls."""
        if not inputs:
            return []
        self.start_observing(name, inputs)
        return self.observed(name, inputs)

    def start_observing(self, name: str, inputs: list[Any]) -> None:
        self.probe.send("observe", name=name, inputs=inputs, seconds=self.probe.timeout * _SHARE_BEFORE_AN_ANSWER)

    def observed(self, name: str, inputs: list[Any]) -> list[Answer]:
        """A slow tokenizer answers in parts, so that it is timed out only for a single input that takes too long."""
        answers: list[Answer] = self.receive()
        while len(answers) < len(inputs):
            self.start_observing(name, inputs[len(answers) :])
            answers += self.receive()
        return answers

    def values(self, name: str, inputs: list[Any]) -> list[Any]:
        """None stands for an input that raises."""
        return [answer.get("value") for answer in self.observe(name, inputs)]

    def run(self, function: str, call: str, /, **given: Any) -> Answer:
        """Call MODULE.NAME(subject, **given) of the child's package. `call` names it if it never returns."""
        self.probe.send("run", function=function, call=call, given=given)
        answer: Answer = self.receive()
        return answer

    def value(self, operation: str, call: str, **arguments: Any) -> Any:
        """The result of an operation that must not raise. `call` names it if it does."""
        self.probe.send(operation, **arguments)
        answer = self.receive()
        if "raises" in answer:
            raise Unusable(self, call, answer["raises"])
        return answer["value"]

    @contextmanager
    def _watch(self) -> Iterator[None]:
        self.probe.remaining = self.probe.timeout
        try:
            yield
        except Stopped as stop:
            raise Unusable(self, stop.call, stop.reason, hung=stop.hung, ended=not stop.hung) from None


def require_runnable(target: Target, trust_remote_code: bool) -> None:
    if not target.may_run(trust_remote_code):
        if target.code_from:
            fix = "Read it there; then add --trust-remote-code."
            raise UsageError(f"{target.name}: its auto_map names the code of {target.code_from}. {fix}")
        fix = f"Read it, or run `hubtok audit {target.name}`; then add --trust-remote-code."
        raise UsageError(f"{target.name}: its tokenizer is the repo's own code. {fix}")
    if SPEC_NAME in target.files and TOKENIZER_CONFIG not in target.files:
        raise UsageError(f"{target.name}: the bundle is not rendered. Run `hubtok render` on it first.")


def open_side(stack: ExitStack, target: Target, setup: Setup, say: Callable[[str], None] | None = None) -> Side:
    """Start its process. `stack` ends that."""
    packages = set(setup.packages)
    if setup.version or packages:
        packages.update(_usual_packages(target.tree))
    python = python_to_run(target.tree, setup.version, packages, say)
    folder = stack.enter_context(staged(target))
    return Side(target, stack.enter_context(Probe(python, setup.timeout)), folder)


def working_side(stack: ExitStack, side: Side, setup: Setup, say: Callable[[str], None]) -> Side:
    """`side`; or, if that does not work and no version was asked for, the same on an older one where it does.

    If it works on none, the result is the first, whose error is its own. Only a missing package is told instead.
    """
    failure = first_failure = side.failure()
    if failure is None or failure.hung or setup.version or not has_code(side.target.tree):
        return side
    for version in OLDER_VERSIONS:
        if failure.missing_module and not (first_failure and first_failure.ended):
            return failure.side
        say(f"{side.target.name} does not work on transformers {failure.side.version}. Trying {version}")
        try:
            older = open_side(stack, side.target, Setup(version, setup.packages, setup.timeout), say)
            failure = older.failure()
        except ServiceError as error:
            say(str(error))
            break
        if failure is None:
            return older
        say(f"On transformers {version}: {failure.reason}")
    return side


def _usual_packages(tree: Tree) -> list[str]:
    code = "\n".join(map(tree.text, tokenizer_modules(tree)))
    imported = [module for module in _USUAL_PACKAGES if re.search(rf"(?m)^\s*(import|from) {module}\b", code)]
    if "sentencepiece" not in imported and any(name.endswith(".model") for name in tree.names):
        imported.append("sentencepiece")  # A base class of transformers 4, such as LlamaTokenizer, imports it.
    return [package for module in imported if find_spec(module) for package in _USUAL_PACKAGES[module]]
