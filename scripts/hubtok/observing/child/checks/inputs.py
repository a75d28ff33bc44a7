"""The kinds of input that a call takes."""

from ..faults import Fault, Raised, Skip, brief, expect
from ..subject import Subject, contains, fields_of
from ..texts import GROUPS
from .registry import check

LEAVE_CALLS = "Override _tokenize and the two lookups, and leave __call__ and the _encode_plus methods to transformers."


def _refuses_on_purpose(subject: Subject) -> bool:
    """Whether every fault so far is a plain ValueError, from a tokenizer that does encode text of its own."""
    errors = [getattr(fault, "error", None) for fault in subject.faults]
    if not errors or any(type(error) is not ValueError for error in errors):
        return False
    try:
        return bool(subject.sample)
    except Skip:
        return False


@check("input.single", "Give every character an id, or the unknown token's, and return one int a token.", of_files=True)
def takes_text(subject: Subject) -> None:
    """One text gives integer ids and fields of one length: plain, outside ASCII, with NUL, or with edge spaces."""
    for topic, texts in GROUPS.items():
        subject.each(topic, texts, subject.ids)
        if topic == "plain text" and not any(map(subject.encodes, texts)) and not _refuses_on_purpose(subject):
            return
    subject.each("a special token's text", subject.special_texts, subject.ids, whole=True)
    if _refuses_on_purpose(subject):
        first = subject.faults[0]
        message = "a text with a character outside its vocabulary raises ValueError"
        fix = "If that is meant, say so on the card. If not, give such characters the unknown token."
        subject.faults[:] = [Fault(message, first.got, "the unknown token", call=first.call, warning=True, fix=fix)]
    if not subject.faults and not any(map(subject.bare, filter(subject.is_ordinary, subject.texts))):
        fix = "On transformers 5 a fast class with its own __init__ loses the pipeline of tokenizer.json: remove it."
        call = "tok('a', add_special_tokens=False)"
        raise Fault(
            "no text gives any token", "[]", "one id or more", call=call, fix=fix if subject.tok.is_fast else ""
        )


@check("input.empty", "Treat an empty text as no tokens; do not read the first item of an empty list.")
def takes_empty_text(subject: Subject) -> None:
    """An empty text is accepted, alone and in a batch."""
    texts = ["", subject.short]
    with subject.case("an empty text"):
        wanted = [subject.ids(text) for text in texts]
        subject.need("batch", [subject.short, subject.long])
        expect(subject.ask("batch", texts), wanted, "an empty text changes in a batch")


@check("input.batch", LEAVE_CALLS)
def takes_batches(subject: Subject) -> None:
    """A list of texts gives a row for each."""
    with subject.case("a batch"):
        for texts in ([subject.short], [subject.short, subject.long]):
            for name, rows in subject.tok(texts).items():
                if len(rows) != len(texts) or not all(isinstance(row, list) for row in rows):
                    raise Fault(f"{name} does not have a row for each text", brief(rows), f"{len(texts)} lists")


@check("input.pair", f"Keep both texts in build_inputs_with_special_tokens. {LEAVE_CALLS}")
def takes_pairs(subject: Subject) -> None:
    """A pair holds the ids of both texts, in order, alone and in a batch."""
    first, second = subject.short, subject.long[len(subject.short) :]
    with subject.case("a pair"):
        subject.need("text", second)
        a, b = subject.bare(first), subject.bare(second)
        ids = subject.ask("pair", [first, second])
        expect(subject.ask("bare-pair", [first, second]), a + b, "a pair is not its two texts")
        start = contains(ids, a)
        if start is None or contains(ids[start + len(a) :], b) is None:
            wanted = f"{a} and then {b}, with any special tokens"
            raise Fault("a pair loses a text", brief(ids), wanted, call=f"tok({first!r}, {second!r})")
        expect(subject.ask("pairs-as-columns", [first, second]), [ids, ids], "a pair changes in a batch")


@check("input.words", LEAVE_CALLS)
def takes_words(subject: Subject) -> None:
    """Pre-split words give the ids of each word, in order."""
    words = [subject.short.strip(), subject.long[len(subject.short) :].split()[0]]

    def ids(given: list[str]) -> list[int]:
        return fields_of(subject.tok(given, is_split_into_words=True, add_special_tokens=False))["input_ids"]

    try:
        together = ids(words)
    except Raised as fault:
        if "add_prefix_space" in fault.got:
            raise Skip("it takes pre-split words only with add_prefix_space=True") from None
        fault.message = "a list of pre-split words raises"
        raise
    if not together:
        raise Fault("pre-split words give no ids", "[]", "the ids of each word")
    wanted = ids(words[:1]) + ids(words[1:])
    expect(ids(words), wanted, "pre-split words are not the ids of each word")
