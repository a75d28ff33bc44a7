"""Worked examples for the card and the docstring, from running the rendered tokenizer.json."""

from dataclasses import dataclass

from hubtok.families.base import Family


@dataclass(frozen=True)
class Worked:
    text: str
    ids: list[int]
    tokens: list[str]


def worked_examples(family: Family, tokenizer_json: str) -> list[Worked]:
    """The spec's examples as written, since checking them is `validate`'s job; or else one sample."""
    spellings = {token_id: token for token, token_id in family.vocabulary.ids.items()}
    cases = [(example.text, example.ids) for example in family.spec.examples]
    if not cases:
        cases = [_sample(family, tokenizer_json)]
    return [Worked(text, ids, [spellings.get(token_id, "?") for token_id in ids]) for text, ids in cases]


def _sample(family: Family, tokenizer_json: str) -> tuple[str, list[int]]:
    from tokenizers import Tokenizer

    text = family.sample_text()
    backend = Tokenizer.from_str(tokenizer_json)
    backend.encode_special_tokens = family.spec.config.split_special_tokens
    return text, backend.encode(text).ids
