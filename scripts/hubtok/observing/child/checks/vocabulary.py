"""Tokens and their ids."""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from typing import Any

from ..behaviour import ROLES
from ..faults import Fault, Skip, attempt, brief, expect
from ..subject import Subject
from ..texts import NO_SUCH_TOKEN
from .registry import check


@check("vocab.one-to-one", "Build get_vocab and both lookups from one table, and put the added tokens in get_vocab.")
def is_one_to_one(subject: Subject) -> None:
    """Tokens are strings, no two share an id, and both lookups agree with `get_vocab`, added tokens included."""
    tok, vocab, call = subject.tok, subject.vocab, "tok.get_vocab()"
    for token, number in vocab.items():
        if not isinstance(token, str) or not isinstance(number, int):
            raise Fault("the vocabulary is not strings and integers", brief({token: number}), "{str: int}", call=call)
    owners: dict[int, str] = {}
    for token, number in sorted(vocab.items(), key=itemgetter(1)):
        if owners.setdefault(number, token) != token:
            raise Fault("two tokens share an id", f"{owners[number]!r} and {token!r}: {number}", "one", call=call)

    def looks_up(method: str, table: dict[Any, Any]) -> None:
        with subject.case(method):
            found = attempt(f"tok.{method}(the whole vocabulary)", lambda: getattr(tok.raw, method)(list(table)))
            for (key, wanted), got in zip(table.items(), found):
                if got != wanted:
                    expect(got, wanted, f"{method} disagrees with get_vocab", call=f"tok.{method}({key!r})")

    looks_up("convert_tokens_to_ids", {token: number for number, token in owners.items()})
    looks_up("convert_ids_to_tokens", {number: token for number, token in owners.items() if number >= 0})
    for token, number in tok.get_added_vocab().items():
        expect(vocab.get(token), number, "get_vocab lacks an added token", call=f"{call}.get({token!r})")


def _ids_in_use(subject: Subject) -> list[tuple[int, str]]:
    """The extreme ids of the vocabulary, of the roles and of some texts, each with the call that gives it."""
    vocab = {token: number for token, number in subject.vocab.items() if isinstance(number, int)}
    found = [(getattr(subject.tok, f"{role}_id"), f"tok.{role}_id") for role in ROLES]
    for token in (min(vocab, key=vocab.__getitem__), max(vocab, key=vocab.__getitem__)) if vocab else ():
        found.append((vocab[token], f"tok.get_vocab()[{token!r}]"))
    for text in sorted(subject.texts, key=len):
        found += [(number, f"tok({brief(text)})") for number in subject.ids(text)]
    return [(number, call) for number, call in found if number is not None]


@check(
    "vocab.range", "Number tokens from 0 without holes, and give every role a token of the vocabulary.", of_files=True
)
def ids_are_in_range(subject: Subject) -> None:
    """Every id is 0 or more and below `len(tok)`, and loading makes up no id for an added or special token."""
    tok, size = subject.tok, len(subject.tok.raw)
    with subject.case("looking up an added token"):
        for token, number in subject.facts.added.items():
            expect(
                tok.convert_tokens_to_ids(token), number, "an added token does not get the id that the files give it"
            )
    for number, call in _ids_in_use(subject):
        if not 0 <= number < size:
            message = "an id is negative" if number < 0 else "an id is at or past len(tok)"
            subject.faults.append(Fault(message, str(number), f"0 to {size - 1}", call=call))
    for role in ROLES:
        token, number = getattr(tok, role), getattr(tok, f"{role}_id")
        if token is not None and number is None:
            subject.faults.append(Fault(f"{role} has no id", "None", f"the id of {token!r}", call=f"tok.{role}_id"))
        elif token is not None and number >= tok.vocab_size and str(token) not in subject.facts.added:
            message = f"{role} {str(token)!r} is not in the vocabulary, so its id may be outside the embedding"
            wanted = f"an id below vocab_size, {tok.vocab_size}"
            fault = Fault(message, str(number), wanted, call=f"tok.{role}_id", warning=True)
            subject.faults += [fault] if subject.facts.model_size is None else []


@check("vocab.fits-model", "Remove the token, or resize the embedding and raise vocab_size.", of_files=True)
def ids_fit_the_model(subject: Subject) -> None:
    """The ids that only the code knows of are below the `vocab_size` of `config.json` too."""
    size = subject.facts.model_size
    if size is None:
        raise Skip("there is no config.json with a vocab_size")
    number, call = max(_ids_in_use(subject), key=lambda item: item[0])
    if number >= size and number > subject.facts.highest_declared_id:
        raise Fault("an id is outside the model's embedding", str(number), f"an id below {size}", call=call)


@check("vocab.unknown", "Return unk_token_id, which may be None, from _convert_token_to_id for an unknown token.")
def looks_up_unknown_spellings(subject: Subject) -> None:
    """A string that is no token looks up as `unk_token_id`, and never as a real token."""
    wanted = subject.tok.unk_token_id
    with subject.case("looking up an unknown token"):
        got = subject.tok.convert_tokens_to_ids(NO_SUCH_TOKEN)
        if got is not None:
            expect(got, wanted, "an unknown token gets the id of a real one")


@check("vocab.added", "Put added_tokens_encoder in get_vocab, and leave __len__ and tokenize to transformers.")
def added_tokens_get_fresh_ids(subject: Subject) -> None:
    """Added tokens get fresh ids, are found in text and decoded, and leave other ids as they were."""
    text, taken = subject.long, set(subject.vocab.values())
    before, tok = subject.bare(text), subject.take_spare()
    first, second, special = tokens = ["<new_a>", "<new_b>", "<new_c>"]
    with subject.case("adding tokens"):
        tok.add_tokens([first])
        tok.add_tokens([second])
        tok.add_tokens([special], special_tokens=True)
        how = f"tok.add_tokens({first!r}); tok.add_tokens({second!r}); tok.add_tokens({special!r}, special_tokens=True)"
        ids = tok.convert_tokens_to_ids(tokens)
        with subject.case("adding tokens"):
            if len(set(ids) - taken - {None}) < len(tokens):
                call = f"{how}; tok.convert_tokens_to_ids({tokens})"
                raise Fault("added tokens do not get fresh ids", brief(ids), "three ids that no token had", call=call)
            expect(
                len(tok.raw) > max(ids),
                True,
                "len(tok) does not cover added tokens",
                call=f"{how}; len(tok) > {max(ids)}",
            )
        got = tok(text, add_special_tokens=False)["input_ids"]
        expect(got, before, "adding tokens changes other ids", call=f"{how}; tok({text!r}, add_special_tokens=False)")
        if tok.is_fast or not tok.split_special_tokens:
            got, call = tok(first, add_special_tokens=False)["input_ids"], f"tok.add_tokens({first!r}); tok({first!r})"
            expect(got, ids[:1], "an added token is not found in text", call=call)
        if not subject.faults:
            got, call = tok.decode(ids[:1]).strip(), f"tok.add_tokens({first!r}); tok.decode({ids[:1]})"
            expect(got.lower(), first, "an added token is not decoded", call=call)
        if not subject.faults:
            tok.add_special_tokens({"additional_special_tokens": [special]})
            got = tok.decode(ids[2:], skip_special_tokens=True).strip()
            adding = f"tok.add_special_tokens({{'additional_special_tokens': [{special!r}]}})"
            call = f"{adding}; tok.decode({ids[2:]}, skip_special_tokens=True)"
            fix = "Drop all_special_ids in decode, and not a fixed list of ids."
            expect(got, "", "a special token that the user adds survives skip_special_tokens", call=call, fix=fix)


@check("vocab.roles", "Pass each role on to super().__init__, with a default, and define no property of its name.")
def takes_roles(subject: Subject) -> None:
    """A role such as `pad_token` can be assigned, and can be given to `from_pretrained`."""
    known = [str(token) for token in subject.tok.all_special_tokens if subject.vocab.get(str(token), -1) >= 0]
    if not known:
        raise Skip("there are no special tokens")
    roles = [role for role in ("pad_token", "eos_token", "bos_token", "unk_token") if getattr(subject.tok, role)]
    token = next((each for each in reversed(known) if each != str(subject.tok.pad_token)), known[0])
    tok = None
    with subject.case("giving a role to from_pretrained"):
        given = {role: str(getattr(subject.tok, role)) for role in roles} | {"pad_token": token}
        tok = subject.load(None, "folder", **given)
        expect(str(tok.pad_token), token, "a role that is given to from_pretrained is ignored")
    tok = tok or subject.load()
    for role in dict.fromkeys(["pad_token", *roles]):
        with subject.case("assigning a role"):
            call = f"tok.{role} = {token!r}"
            attempt(call, partial(setattr, tok.raw, role, token))
            got = getattr(tok, f"{role}_id")
            expect(got, subject.vocab[token], "an assigned role keeps its old id", call=f"{call}; tok.{role}_id")
