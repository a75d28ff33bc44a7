"""The merges of a byte-pair encoding, in tokenizer.json, in merges.txt or as ranks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from hubtok.errors import SpecError
from hubtok.families.merging import last_merge
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.names import BACKEND
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip, brief
from hubtok.observing.child.texts import PLACEHOLDER
from hubtok.observing.validating.files.folder import Folder
from hubtok.spec.vocabulary.found import FoundFile

_NOT_MEANT_TO_BE_MADE = re.compile(r"<.+>|\[.+]|madeupword\d+", re.DOTALL)
_MOST_EARLY_TOKENS = 0.005  # A vocabulary that was trained soundly, and then extended, has a few.


class _Merges(NamedTuple):
    file: str
    tokens: list[Any]
    """Those that should be made by merging, as text or as bytes."""
    pairs: list[tuple[Any, Any]]


@check("files.merges", "Check that the vocabulary and its merges, or its ranks, belong together and are in order.")
def merges_make_every_token(folder: Folder) -> Iterator[Fault]:
    """Some merge makes each token of a byte-pair encoding, and tokens come after their parts."""
    merges = _of_backend(folder) or _of_merges_file(folder) or _of_ranks(folder)
    if merges is None:
        raise Skip("there are no merges and no ranks")
    made_at: dict[Any, int] = {}
    for place, (left, right) in enumerate(merges.pairs):
        made_at.setdefault(left + right, place)
    if unmade := [token for token in merges.tokens if token not in made_at]:
        message = f"no merge can make {len(unmade):,} of its tokens"
        call = f"{merges.file}: {brief(min(unmade, key=len))}"
        # With no merge at all, a stock class reads a text letter by letter. Code of its own may find whole tokens.
        is_harmless = bool(merges.pairs) or has_code(folder.tree) or folder.spec is not None
        yield Fault(message, "no two parts that are merged into it", "a merge", call=call, warning=is_harmless)

    in_order = {
        left + right
        for place, (left, right) in enumerate(merges.pairs)
        if max(made_at.get(left, -1), made_at.get(right, -1)) < place
    }
    early = [token for token in made_at if token not in in_order and len(set(token)) > 1]
    if len(early) > _MOST_EARLY_TOKENS * len(made_at):
        message = f"its ranks are not the order of its merges: {len(early):,} tokens come before their parts"
        call = f"{merges.file}: {brief(min(early, key=len))}"
        yield Fault(message, "a rank below that of a part", "a rank above both", call=call, warning=True)


def _of_backend(folder: Folder) -> _Merges | None:
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        model = folder.json(BACKEND)["model"]
        if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
            return None
        if not model["merges"] and (folder.spec is not None or model.get("ignore_merges")):
            return None
        listed = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]
        pairs = [(str(left), str(right)) for left, right in listed]
        meant = {token for token in model["vocab"] if len(token) > 1 and _is_meant_to_be_made(token)}
        meant.difference_update(token["content"] for token in folder.json(BACKEND)["added_tokens"])
        if folder.built is not None:
            meant.intersection_update(folder.built.family.merged_tokens())
        if meant or pairs:
            return _Merges(BACKEND, sorted(meant), pairs)
    return None


def _of_merges_file(folder: Folder) -> _Merges | None:
    """Where a mark ends a word, a letter with that mark is a token that needs no merge."""
    if folder.spec is not None or BACKEND in folder.names or not {"vocab.json", "merges.txt"} <= set(folder.names):
        return None
    vocab = folder.json("vocab.json")
    if any(token.endswith(("</w>", "@@")) for token in vocab):
        return None
    rows = [line.split(" ") for line in folder.text("merges.txt").split("\n") if not line.startswith("#version")]
    pairs = [(row[0], row[1]) for row in rows if len(row) > 1]
    meant = {token for token in vocab if len(token) > 1 and _is_meant_to_be_made(token)}
    meant.difference_update(folder.quick_facts().added)
    return _Merges("merges.txt", sorted(meant), pairs)


def _is_meant_to_be_made(token: str) -> bool:
    return not _NOT_MEANT_TO_BE_MADE.fullmatch(token) and not PLACEHOLDER.search(token)


def _of_ranks(folder: Folder) -> _Merges | None:
    """A bundle may use such a file for another family, and has its merges in tokenizer.json if not."""
    for name in folder.names:
        with suppress(SpecError):
            if folder.spec is None and name.endswith((".tiktoken", "tiktoken.model")):
                entries = sorted(FoundFile.read(folder.path / name).file.entries)
                ranks = {entry.token: entry.id for entry in entries if isinstance(entry.token, bytes)}
                tokens = [token for token in ranks if len(token) > 1]
                return _Merges(name, tokens, [pair for token in tokens if (pair := last_merge(token, ranks))])
    return None
