"""From ids back to text."""

from __future__ import annotations

from ..faults import Fault, Skip, brief, expect
from ..subject import Subject
from ..texts import EDGE_SPACES, PLACEHOLDER
from .registry import check


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _decoded(subject: Subject, ids: list[int]) -> str:
    text = subject.tok.decode(ids)
    if not isinstance(text, str):
        raise Fault("decode does not return a string", brief(text), "a string")
    return text


def _around(subject: Subject) -> tuple[list[int], list[int]]:
    """Ordinary ids to put on either side of the id under test."""
    ids = subject.bare(subject.short)
    subject.need("decode", ids + ids)
    return ids, ids


@check("decode.round-trip", "Make convert_tokens_to_string undo _tokenize: join bytes first, and add or strip nothing.")
def round_trips(subject: Subject) -> None:
    """Decoding gives the text back if the tokenizer is lossless, and never adds what it cannot encode."""
    if subject.facts.clamps:
        raise Skip("the spec clamps ids, which is lossy on purpose")
    unknown, special = subject.tok.unk_token_id, set(subject.tok.all_special_ids)
    texts = list(filter(subject.is_ordinary, subject.texts))

    def there_and_back(text: str) -> tuple[list[int], str, str]:
        ids = subject.bare(text)
        return ids, _decoded(subject, ids), f"tok.decode(tok.encode({brief(text)}, add_special_tokens=False))"

    def adds_nothing_unknown(text: str) -> None:
        ids, back, call = there_and_back(text)
        if back != text and unknown not in ids and "\ufffd" not in back and unknown in subject.bare(back):
            message = "decoded text holds characters that encode as the unknown token"
            fix = "Join tokens with nothing between them, or make encoding drop what joins them."
            raise Fault(message, brief(back), f"text that encodes to {brief(ids)}", call=call, fix=fix)

    def comes_back(text: str) -> None:
        ids, back, call = there_and_back(text)
        if back == text:
            return
        if subject.facts.lossless or (text.isprintable() and not special & set(ids) and subject.bare(back) != ids):
            expect(back, text, "decoding gives another text", call=call)
        if text in EDGE_SPACES and back == text.strip():
            expect(back, text, "spaces at the edges are lost", call=call, warning=True)

    if not subject.facts.decodes_for_reading:
        subject.each("decode", texts, adds_nothing_unknown)
    if subject.faults or subject.facts.lossless is False:
        return
    if subject.facts.lossless or all(text in texts and there_and_back(text)[1] == text for text in ("é", "a b", "A")):
        subject.each("decode", texts, comes_back)
    elif "Hello, World!" in texts and there_and_back("Hello, World!")[1] == "Hello, World!":
        subject.each("decode", [text for text in texts if not text.isascii()], comes_back)


@check("decode.partial", 'Decode bytes with errors="replace": a model that streams text stops inside characters.')
def decodes_half_a_character(subject: Subject) -> None:
    """Ids that end or start inside a character decode, and the text around them survives."""
    split = [ids for ids in map(subject.bare, filter(subject.encodes, "é中😀")) if len(ids) > 1]
    if not split:
        raise Skip("no character was split into several tokens")
    before, after = _around(subject)
    around = _squeezed(_decoded(subject, before))
    with subject.case("decoding half a character"):
        for ids in split:
            for part in (ids[:1], ids[1:], ids[:-1]):
                _decoded(subject, part)
            text = _squeezed(_decoded(subject, before + ids[:1] + after))
            if not (text.startswith(around) and text.endswith(around)):
                wanted = f"text that starts and ends with {around!r}"
                raise Fault("half a character spoils the text around it", brief(text), wanted, warning=True)


@check("decode.unused", "Drop ids that have no text before decoding: models emit padded rows, and labels hold -100.")
def decodes_unused_ids(subject: Subject) -> None:
    """An id outside the vocabulary decodes to nothing or the unknown token, and a placeholder to nothing."""
    before, after = _around(subject)
    unknown = subject.tok.unk_token_id
    allowed = [_decoded(subject, before + after)]
    with subject.case("decoding the unknown token"):
        allowed += [] if unknown is None else [_decoded(subject, [*before, unknown, *after])]

    def vanishes(unused: int, message: str) -> None:
        text = _decoded(subject, [*before, unused, *after])
        if _squeezed(text) not in map(_squeezed, allowed):
            raise Fault(message, brief(text), " or ".join(map(brief, dict.fromkeys(allowed))))

    with subject.case("decoding an id past the vocabulary"):
        vanishes(max(len(subject.tok.raw), *subject.vocab.values()) + 7, "an id past the vocabulary decodes to text")
    with subject.case("decoding -100", warning=True):
        vanishes(-100, "-100 decodes to text")
    if not subject.stock and not subject.facts.clamps:
        added = subject.tok.get_added_vocab()
        spelled = [(number, token) for token, number in subject.vocab.items() if PLACEHOLDER.search(str(token))]
        with subject.case("decoding a placeholder", warning=True):
            for number, token in sorted(spelled, reverse=True)[:32]:
                unreachable = (
                    token not in (*added, *subject.facts.reserved)
                    and subject.encodes(token)
                    and number not in subject.bare(token)
                )
                if unreachable and _decoded(subject, [number]) == token:
                    raise Fault("a placeholder, which no text encodes to, leaks into decoded text", brief(token), "''")


@check("decode.special", "Accept skip_special_tokens in decode, and drop all_special_ids when it is true.")
def skips_special_tokens(subject: Subject) -> None:
    """`skip_special_tokens` drops each special token and nothing else, in `decode` and `batch_decode`."""
    special = [number for number in subject.tok.all_special_ids if number is not None and number >= 0]
    if not special:
        raise Skip("there are no special tokens")
    before, after = _around(subject)
    tok = subject.tok
    with subject.case("skip_special_tokens"):
        plain = _decoded(subject, before + after)
        wanted = tok.decode(before + after, skip_special_tokens=True)
        if not set(special) & set(before):
            expect(wanted, plain, "skip_special_tokens changes ordinary text")
        for number in dict.fromkeys([*special[:8], *special[-8:]]):
            got = tok.decode([number, *before, *after], skip_special_tokens=True)
            expect(got, wanted, "skip_special_tokens leaves a trace of a special token")
        rows = [[special[0], *before, *after], before + after]
        expect(tok.batch_decode(rows, skip_special_tokens=True), [wanted, wanted], "batch_decode differs from decode")


@check(
    "decode.own-special", "Leave tokenize to transformers, which cuts special tokens out of a text before _tokenize."
)
def reads_its_special_tokens(subject: Subject) -> None:
    """A special token's text encodes as that token, unless `split_special_tokens` says that it is text."""
    tok = subject.tok
    if tok.split_special_tokens:
        raise Skip("split_special_tokens is set")
    for token in tok.all_special_tokens[:8]:
        number = subject.vocab.get(str(token))
        if number is not None and subject.encodes(str(token)) and number not in (ids := subject.bare(str(token))):
            message = "a special token is spelled out in ordinary tokens, and so survives skip_special_tokens"
            raise Fault(message, brief(ids), f"[{number}]")
