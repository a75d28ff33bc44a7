"""What the probes reach of a hand-written tokenizer: the branches of its code, and the tokens of its vocabulary."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hubtok.hub.repo.names import BACKEND
from hubtok.hub.repo.selection import tokenizer_files, tokenizer_modules
from hubtok.hub.repo.tree import TooLarge
from hubtok.observing.child.texts import PLACEHOLDER
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.dictionary import is_marker
from hubtok.observing.comparing.differences import Unreached
from hubtok.observing.comparing.pairing import Pairing
from hubtok.observing.comparing.probes import spread
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.budget import Budget
from hubtok.observing.running.origins import is_generated, is_hand_written
from hubtok.observing.running.process import tidy
from hubtok.observing.running.sides import Side
from hubtok.spec.vocabulary.entries import Refused
from hubtok.spec.vocabulary.pieces import Kind
from hubtok.spec.vocabulary.sentencepiece import looks_like_sentencepiece, read_sentencepiece

_BYTE = re.compile(r"<0x[0-9A-Fa-f]{2}>")


@dataclass
class Exploration:
    words: list[str] = field(default_factory=list)
    """The strings that the running tokenizer holds, and texts that its patterns match."""
    witnesses: dict[str, list[Any]] = field(default_factory=dict)
    """For each call, the inputs that take a branch which few others take."""
    unreached: tuple[Unreached, ...] = ()


def explore(side: Side, repertoire: Repertoire, texts: list[str], words: list[str], budget: Budget) -> Exploration:
    """Search a hand-written tokenizer for inputs that take each of its branches. That is done once for each."""
    tree = side.target.tree
    if not is_hand_written(tree):
        return Exploration()
    if side.learned.exploration is None:
        side.learned.exploration = side.run(
            "tracing.search.explore",
            "tok(text), with its code traced",
            texts=list(dict.fromkeys([repertoire.sample, *texts])),
            steps=budget.steps,
            seconds=side.probe.timeout / 4,
            letters=repertoire.letters,
            words=[*words, *spread(repertoire.plain_words), *spread(repertoire.old.special)],
            glue=repertoire.glue,
        )
    answer = side.learned.exploration
    if "raises" in answer:
        reason = f"could not be traced ({tidy(answer['raises'])}), so any branch could change ids"
        file = next(iter(tokenizer_modules(tree)), "its module")
        return Exploration(unreached=(Unreached(file, 1, "the module", reason, changes_ids=True),))
    found = answer["value"]
    branches = sorted((Unreached(**each) for each in found["unreached"]), key=lambda each: (each.file, each.line))
    return Exploration(found["words"], found["witnesses"], tuple(branches))


def unproduced_tokens(pairing: Pairing) -> tuple[str, ...]:
    """The old one's ordinary tokens that no text gave, although nothing that is known keeps a text from giving them.

    Some rule of its code may be for those. There is no such doubt if the new one has kept that code.
    """
    old, new_tree = pairing.old, pairing.new.side.target.tree
    if not is_hand_written(old.side.target.tree) or (is_generated(new_tree) and BACKEND not in new_tree):
        return ()
    declared = {*old.special, *old.added, *_called_special(old.side)}
    ids = [number for number, token in old.tokens.items() if number not in pairing.produced and token not in declared]
    ids = [number for number in sorted(ids) if number >= 0 and not _is_not_for_text(old.tokens[number])]
    if ids:
        subwords = _subword_ids(pairing.new) | _trained_piece_ids(old)
        ids = [number for number in ids if number not in subwords and number not in pairing.repertoire.unknown_ids]
    texts = old.side.values("decode", [[number] for number in ids])
    whole = {number: text for number, text in zip(ids, texts, strict=True) if _is_whole_text(text)}
    whole = _within_one_word(whole, pairing.new)
    rows = pairing.repertoire.encode(list(whole.values()))
    is_other_token = [len(row or ()) == 1 and pairing.repertoire.is_clean(row) for row in rows]  # As U may become T.
    return tuple(old.tokens[number] for number, is_other in zip(whole, is_other_token, strict=True) if not is_other)


def _called_special(side: Side) -> list[str]:
    """The tokens that its own code calls special, if that code was explored."""
    exploration = side.learned.exploration or {}
    return list(exploration.get("value", {}).get("called_special", ()))


def _is_not_for_text(token: str) -> bool:
    return is_marker(token) or bool(PLACEHOLDER.search(token) or _BYTE.fullmatch(token))


def _is_whole_text(decoded: Any) -> bool:
    """A part of a character is none, and neither is a lone surrogate."""
    return isinstance(decoded, str) and decoded != "" and not re.search("[\ufffd\ud800-\udfff]", decoded)


def _within_one_word(texts: dict[int, str], tokenizer: Description) -> dict[int, str]:
    """A longest match gives each token for its own text, unless that spans words or is longer than a word may be."""
    model = tokenizer.side.target.tree.loose_table(BACKEND).get("model") if texts else None
    if not isinstance(model, dict) or (model.get("type"), model.get("continuing_subword_prefix")) != ("WordPiece", ""):
        return texts
    longest = model.get("max_input_chars_per_word", math.inf)
    return {number: text for number, text in texts.items() if " " not in text[1:] and len(text.encode()) <= longest}


def _trained_piece_ids(tokenizer: Description) -> set[int]:
    """The normal pieces of its SentencePiece model. No merge forms one if better merges take its characters first."""
    tree = tokenizer.side.target.tree
    pieces: set[str] = set()
    for name in tokenizer_files(tree):
        with suppress(OSError, TooLarge, Refused):
            data = tree.read(name)
            model = read_sentencepiece(name, data).sentencepiece if looks_like_sentencepiece(data) else None
            if model is not None and model.algorithm == "bpe":
                pieces.update(model.spellings(Kind.NORMAL))
    return {number for token, number in tokenizer.vocab.items() if token in pieces}


def _subword_ids(tokenizer: Description) -> set[int]:
    """The ids that its tokenizer.json forms by merging or scoring. Every such model has some that no text reaches."""
    model = tokenizer.side.target.tree.loose_table(BACKEND).get("model")
    if not isinstance(model, dict):
        return set()
    prefix = model.get("continuing_subword_prefix")  # An alphabet's file names one too, but has no token with it.
    has_continuations = prefix and any(token.startswith(prefix) and token != prefix for token in tokenizer.vocab)
    if model.get("type") == "Unigram" or has_continuations or model.get("end_of_word_suffix"):
        return set(tokenizer.tokens)
    merges = model.get("merges") or ()
    merged = {"".join(merge.split(" ") if isinstance(merge, str) else merge) for merge in merges}
    return {number for token, number in tokenizer.vocab.items() if merged and (token in merged or len(token) == 1)}
