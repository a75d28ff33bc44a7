"""Copies of the tokenizer: on disk, in memory and in another process."""

from __future__ import annotations

import copy
import json
import pickle
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..behaviour import behaviour_of, expect_same, ids_of
from ..faults import Fault, Skip, attempt
from ..subject import Subject
from ..worker import Worker
from .registry import check

NO_LIVE_MEMBERS = "Keep locks, files, lambdas and generators out of the instance, or drop them in __getstate__."


def expect_like_original(subject: Subject, tok: Any, message: str, how: str) -> None:
    got = attempt(how, lambda: behaviour_of(tok, subject.texts))
    expect_same(got, behaviour_of(subject.tok.raw, subject.texts), message, how)


def _truncation_in(folder: Path) -> Any:
    path = folder / "tokenizer.json"
    return json.loads(path.read_bytes()).get("truncation") if path.is_file() else None


@check("save.reload", "Write every file in save_vocabulary, and pass each constructor argument to super() just once.")
def saves_and_reloads(subject: Subject) -> None:
    """A saved copy loads and behaves the same, and so does a saved copy of that."""
    tok, how = subject.tok, "tok.save_pretrained(saved); tok = AutoTokenizer.from_pretrained(saved)"
    subject.ids(subject.short)
    if not subject.stock:
        with suppress(Fault):  # truncate.sides reports it
            tok(subject.long, truncation=True, max_length=7)
    for time in ("", " a second time"):
        folder, found = subject.new_folder(), len(subject.faults)
        with subject.case(f"saving and reloading{time}"):
            attempt("tok.save_pretrained(saved)", partial(tok.raw.save_pretrained, str(folder)))
            tok = subject.load(folder, "saved")
            expect_like_original(subject, tok.raw, f"it behaves differently once saved and reloaded{time}", how)
            subject.saved = subject.saved or folder
        if len(subject.faults) > found:
            return
    subject.spare = tok
    if subject.saved and (got := _truncation_in(subject.saved)) and not _truncation_in(subject.folder):
        call = "tok(text, truncation=True, max_length=7); tok.save_pretrained(saved)"
        fix = "Call backend_tokenizer.no_truncation() and no_padding() before saving."
        raise Fault(
            "the last call's truncation is saved in tokenizer.json", str(got), "null", call=call, warning=True, fix=fix
        )


@check("copy.pickle", NO_LIVE_MEMBERS)
def pickles(subject: Subject) -> None:
    """A pickled copy behaves the same."""
    how = "tok = pickle.loads(pickle.dumps(tok))"
    with subject.case("pickling"):
        twin = attempt(how, lambda: pickle.loads(pickle.dumps(subject.tok.raw)))
        expect_like_original(subject, twin, "a pickled copy behaves differently", how)


@check("copy.deep", NO_LIVE_MEMBERS)
def copies_deeply(subject: Subject) -> None:
    """A deep copy behaves the same, and a token added to it stays out of the original."""
    how = "tok = copy.deepcopy(tok)"
    with subject.case("a deep copy"):
        twin = attempt(how, lambda: copy.deepcopy(subject.tok.raw))
        expect_like_original(subject, twin, "a deep copy behaves differently", how)
        before = behaviour_of(subject.tok.raw, ["<new_d>"])
        subject.need_to_work("adding a token", lambda: twin.add_tokens(["<new_d>"]))
        how = "copy.deepcopy(tok).add_tokens('<new_d>')"
        expect_same(behaviour_of(subject.tok.raw, ["<new_d>"]), before, "a deep copy shares state", how)


def start_worker(subject: Subject) -> Worker:
    try:
        pickled = pickle.dumps(subject.tok.raw)
    except Exception:
        raise Skip("it cannot be pickled") from None
    subject.worker = Worker(pickled, subject.texts)
    return subject.worker


@check("copy.spawn", "Keep all state in the instance, none in globals set at load, and never number tokens from a set.")
def works_in_a_spawned_process(subject: Subject) -> None:
    """It behaves the same in a spawned process, as a data loader's workers use it."""
    worker = subject.worker or start_worker(subject)
    how = "send tok to multiprocessing.get_context('spawn').Process"
    got = attempt(how, worker.behaviour)
    if isinstance(got, str):
        raise Fault("it does not arrive in a spawned process", got, "no exception")
    expect_same(got, behaviour_of(subject.tok.raw, subject.texts), "it behaves differently in a spawned process", how)


@check("agree.stock", 'Let no code change ids, or set remote_code = "required".')
def agrees_without_its_code(subject: Subject) -> None:
    """Where the code is optional, loading without it gives the same ids, and so does a copy that either class saved."""
    if not subject.facts.code_is_optional:
        raise Skip("its code is not optional")
    wanted = ids_of(subject.tok.raw, subject.texts)

    def expect_same_ids(folder: Path, name: str) -> Any:
        tok = subject.load(folder, name, trust_remote_code=None).raw
        how = f"tok = AutoTokenizer.from_pretrained({name})"
        got = attempt(how, lambda: ids_of(tok, subject.texts))
        expect_same(got, wanted, "it gives other ids without trust_remote_code", how)
        return tok

    with subject.case("loading without trust_remote_code"):
        stock = expect_same_ids(subject.folder, "folder")
        folder = subject.new_folder()
        attempt("tok.save_pretrained(saved_by_stock)", partial(stock.save_pretrained, str(folder)))
        expect_same_ids(folder, "saved_by_stock")
        if subject.saved:
            expect_same_ids(subject.saved, "saved")
