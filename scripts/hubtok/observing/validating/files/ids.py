"""The ids that the files declare."""

from collections.abc import Iterator
from typing import Any

from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.observing.child.behaviour import ROLES
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip, brief
from hubtok.observing.validating.files.folder import Folder

ADDED, ROLE_MAP = "added_tokens.json", "special_tokens_map.json"


@check("files.ids", "Delete the file that is left over from another tokenizer, or correct its ids.")
def files_agree_on_ids(folder: Folder) -> Iterator[Fault]:
    """The config, `tokenizer.json`, the vocabulary and leftover files agree on ids and on special tokens."""
    if not any(folder.tables.values()) and ROLE_MAP not in folder.names:
        raise Skip("no file gives tokens ids")
    overruled = "added_tokens_decoder" in folder.json(TOKENIZER_CONFIG)  # transformers then reads neither leftover
    ids: dict[str, tuple[int, str]] = {}
    tokens: dict[int, tuple[str, str]] = {}
    for place, rows in folder.tables.items():
        faults = []
        for token, number in rows:
            (known_id, id_place), (known_token, token_place) = (
                ids.get(token, (number, "")),
                tokens.get(number, ("", "")),
            )
            if known_id != number:
                faults.append((f"{id_place} and {place} give a token two ids", f"{known_id}, as in {id_place}"))
            elif token_place and known_token != token:
                message = f"{token_place} and {place} give an id" if token_place != place else f"{place} gives an id"
                faults.append((f"{message} to two tokens", f"an id that {brief(known_token)} does not have"))
            elif place == ADDED and not id_place and folder.tables[BACKEND]:
                faults.append((f"{place} has a token that {BACKEND} lacks", "no such token"))
            if faults:
                (message, wanted), call = faults[0], f"{place}: {brief(token)}"
                yield Fault(message, str(number), wanted, call=call, warning=place == ADDED and overruled)
                break
            ids.setdefault(token, (number, place))
            tokens.setdefault(number, (token, place))
    for role in ROLES:
        ours, theirs = _spelling(folder.json(TOKENIZER_CONFIG).get(role)), _spelling(folder.json(ROLE_MAP).get(role))
        if ours is not None and theirs is not None and ours != theirs:
            message, call = f"{ROLE_MAP} and {TOKENIZER_CONFIG} disagree on {role}", f"{ROLE_MAP}: {role}"
            yield Fault(message, brief(theirs), brief(ours), call=call, warning=overruled)


def _spelling(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


@check("files.fit-model", "Remove the token, or resize the model's embedding and raise vocab_size.")
def ids_fit_the_model(folder: Folder) -> Iterator[Fault]:
    """Every id in the files is below the `vocab_size` of the `config.json` beside them."""
    if (size := folder.model_size) is None:
        raise Skip(f"there is no {MODEL_CONFIG} with a vocab_size")
    if folder.highest_declared_id < 0:
        raise Skip("no file gives tokens ids")
    outside = [
        (number, token, place) for place, rows in folder.tables.items() for token, number in rows if number >= size
    ]
    if outside:
        number, token, place = min(outside)
        wanted = f"an id below {size}, the vocab_size of {MODEL_CONFIG}"
        yield Fault("an id is outside the model's embedding", str(number), wanted, call=f"{place}: {brief(token)}")
