"""The original's special and added tokens, as it really treats them. What it declares is only where this starts."""

from itertools import product

from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.special import looks_special, role_of


def declared_tokens(original: Repertoire) -> Draft:
    """A draft with nothing but those tokens, and their roles."""
    old = original.old
    draft = Draft()
    roles = {role: old.tokens[token_id] for role, (_, token_id) in old.roles.items() if _is_id(original, token_id)}
    for token_id in original.unknown_ids:
        if _is_id(original, token_id) and (role_of(old.tokens[token_id]) == "unk_token" or "unk_token" not in roles):
            roles["unk_token"] = old.tokens[token_id]
    named = {name: token for name, (token, token_id) in old.named.items() if _is_id(original, token_id)}
    needed = {*roles.values(), *named.values()}
    needed |= set(_tokens_around_texts(original)).difference(_added_and_matched(original))
    special = _with_ids(original, [*old.special, *needed])
    added = _with_ids(original, [token for token in _added_by_choice(original) if token not in special])
    matched = _matched_in_text(original, special | added)

    splits_special_tokens = bool(special) and all(len(token) == 1 for token in matched.intersection(special))
    if splits_special_tokens and any(len(token) > 1 for token in special):
        draft.set("config.split_special_tokens", True, "a special token's spelling in a text is ordinary text")
    for token, token_id in (special | added).items():
        if token in special and (token in matched or token in needed or splits_special_tokens):
            draft.special_tokens[token] = {"id": token_id}
        elif token in matched:
            draft.added_tokens[token] = {"id": token_id}
        else:
            draft.reserved_tokens[token] = {"id": token_id}
    for word, whitespace in product((original.sample.strip(), ""), " \n"):
        _note_swallowed_spaces(original, draft, matched, word, whitespace)
    draft.config = roles | draft.config
    if named:
        draft.config["extra_special_tokens"] = named
    return draft


def _is_id(original: Repertoire, token_id: object) -> bool:
    return isinstance(token_id, int) and token_id >= 0 and bool(original.old.tokens.get(token_id))


def _with_ids(original: Repertoire, tokens: list[str]) -> dict[str, int]:
    ids = {token: original.old.vocab.get(token, -1) for token in tokens if token}
    return dict(sorted((item for item in ids.items() if item[1] >= 0), key=lambda item: item[1]))


def _tokens_around_texts(original: Repertoire) -> list[str]:
    side, word = original.old.side, original.sample
    (own_ids,) = original.encode([word])
    rows = [*side.values("wrapped", [word]), *side.values("pair", [[word, word]])]
    ids = {token_id for row in rows for token_id in row or ()}.difference(own_ids or ())
    return [original.old.tokens[token_id] for token_id in ids if _is_id(original, token_id)]


def _added_by_choice(original: Repertoire) -> list[str]:
    """Some tokenizers add their whole vocabulary, to have transformers find it in a text."""
    added = [token for token in original.old.added if token not in original.old.special]
    if len(added) > (len(original.old.vocab) - len(original.old.special)) * 0.9:
        return list(filter(looks_special, added))
    return added


def _added_and_matched(original: Repertoire) -> set[str]:
    return _matched_in_text(original, _with_ids(original, _added_by_choice(original)))


def _matched_in_text(original: Repertoire, tokens: dict[str, int]) -> set[str]:
    """The tokens that are found in a text, even right after a word."""
    word = original.sample
    alone = original.encode(list(tokens))
    after_word = original.encode([word + token for token in tokens])
    after_stranger = original.encode([f"\u2603{token}" for token in tokens])
    doubled = dict(zip(tokens, original.encode([token * 2 for token in tokens]), strict=True))
    matched = set()
    for (token, token_id), ids, *in_context in zip(tokens.items(), alone, after_word, after_stranger, strict=True):
        if (original.unknown_ids - {token_id}).intersection(doubled[token] or ()):
            continue  # It is found only where a window or a piece happens to be its spelling.
        ends = [row[-2:] for row in in_context if row]
        if token_id in original.unknown_ids and ends[-1:] == [[token_id]]:
            continue  # It is one unknown with the stranger, so its spelling was not found.
        if ids and token_id in ids and len(ids) <= 2 and any(token_id in end for end in ends):
            matched.add(token)
    return matched


def _note_swallowed_spaces(original: Repertoire, draft: Draft, matched: set[str], word: str, whitespace: str) -> None:
    """Where spaces count at the ends of a text or beside some tokens, but not beside others."""
    bare, space_after, space_before = original.encode([word, word + whitespace, whitespace + word])
    shapes = {"lstrip": (space_after, "{word}{space}{token}"), "rstrip": (space_before, "{token}{space}{word}")}
    entries = {token: entry for token, entry in (draft.special_tokens | draft.added_tokens).items() if token in matched}
    for side, (with_space, shape) in shapes.items():
        tight, spaced = (
            original.encode([shape.format(word=word, space=space, token=token) for token in entries])
            for space in ("", whitespace)
        )
        if with_space == bare and tight == spaced:
            continue
        for entry, one, other in zip(entries.values(), tight, spaced, strict=True):
            if one is not None and one == other:
                entry[side] = True
