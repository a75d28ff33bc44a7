"""A tokenizer for speech decodes by CTC: repeated ids count once, and the pad token stands between true repeats."""

import json

from hubtok.families import stock
from hubtok.families.evidence import Evidence
from hubtok.inference.adopting.trials import Examiner, Trial
from hubtok.pipeline import components as parts
from hubtok.pipeline.characters import WHITESPACE

_WORD_DELIMITER = "|"


def with_ctc_decoder(trial: Trial, evidence: Evidence, examiner: Examiner) -> Trial:
    """The same ids as `stock`, which alone can decode so; or the trial itself, if the original does not."""
    pad_token = trial.draft.config.get("pad_token")
    word_ids = trial.encode([examiner.original.sample])[0]
    if trial.family == "stock" or pad_token is None or not word_ids:
        return trial
    letter, pad = word_ids[0], trial.draft.declared_ids[pad_token]
    once, repeated, apart = examiner.original.old.side.values("decode", [[letter], [letter] * 2, [letter, pad, letter]])
    if not isinstance(once, str) or not once or (repeated, apart) != (once, once * 2):
        return trial

    decoders = [
        {"type": "CTC", "pad_token": pad_token, "word_delimiter_token": _WORD_DELIMITER, "cleanup": False},
        parts.replace_token(_WORD_DELIMITER, " "),
        parts.FUSE,
        parts.strip(WHITESPACE),
    ]
    content = json.loads(trial.backend.to_str()) | {"decoder": {"type": "Sequence", "decoders": decoders}}
    content["post_processor"] = None  # What surrounds a text is learnt later.
    # transformers 5 lists the delimiter as special, and still decodes it under skip_special_tokens.
    content["added_tokens"] = [token for token in content["added_tokens"] if token["content"] != _WORD_DELIMITER]

    draft = evidence.draft(stock.blank())
    draft.config = dict(trial.draft.config)
    draft.special_tokens = dict(trial.draft.special_tokens)
    draft.reserved_tokens = {}
    draft.remove_token(_WORD_DELIMITER)
    evidence.add_file(draft, stock.SOURCE_NAME, json.dumps(content, indent=2, ensure_ascii=False).encode())
    return examiner.trial(draft) or trial
