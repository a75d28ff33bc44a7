from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


class RiNALMoExtras:
    """Keeps the arguments of RiNALMo's hand-written tokenizer, in their order.

    With RiNALMo's usual vocab.json, tokenizer.json is used as it is. Any other `vocab_file` replaces its vocabulary.
    """

    def __init__(
        self: Any,
        vocab_file: str | None = None,
        cls_token: Any = "<cls>",
        pad_token: Any = "<pad>",
        eos_token: Any = "<eos>",
        unk_token: Any = "<unk>",
        mask_token: Any = "<mask>",
        **kwargs: Any,
    ) -> None:
        kwargs.update(cls_token=cls_token, pad_token=pad_token, eos_token=eos_token)
        kwargs.update(unk_token=unk_token, mask_token=mask_token)
        super().__init__(**kwargs)
        if not vocab_file:
            return
        vocab = json.loads(Path(vocab_file).read_bytes())
        if self._is_known_vocabulary(vocab):
            return
        if not isinstance(vocab, dict) or set(vocab.values()) != set(range(len(vocab))) or "<unk>" not in vocab:
            raise ValueError(f"{vocab_file} must map tokens, <unk> among them, to the ids from 0 up, with no gap.")
        # Start again with the new backend, and without the special tokens' old ids.
        kwargs.update(tokenizer_object=self._backend_for(vocab), added_tokens_decoder={})
        super().__init__(**kwargs)

    def _is_known_vocabulary(self: Any, vocab: Any) -> bool:
        """Whether it is RiNALMo's usual one, or the one that tokenizer.json already has."""
        usual_tokens = ["<cls>", "<pad>", "<eos>", "<unk>", "<mask>", *"ACGTIRYKMSWBDHVN-"]
        usual_vocab = {token: token_id for token_id, token in enumerate(usual_tokens)}
        return vocab in (None, usual_vocab, self._tokenizer.get_vocab(with_added_tokens=False))

    def _backend_for(self: Any, vocab: dict[str, int]) -> Tokenizer:
        """This backend with another vocabulary. The normalizer and the template's ids depend on that."""
        content = json.loads(self._tokenizer.to_str())
        content["model"]["vocab"] = vocab

        # Letters go to upper case, and U to T. A change matters only if it involves a token or changes the length.
        # tokenizers has no normalizer for upper case, so each is a step. No character past U+1FFFF has a case.
        upper = {char: char.upper().replace("U", "T") for char in map(chr, range(0x20000))}
        changes = [(old, new) for old, new in upper.items() if new != old and (len(new) > 1 or {old, new} & set(vocab))]
        steps = [{"type": "Replace", "pattern": {"String": old}, "content": new} for old, new in changes]
        content["normalizer"] = {"type": "Sequence", "normalizers": steps}

        ids = Tokenizer.from_str(json.dumps(content)).get_vocab()
        for name, token in content["post_processor"]["special_tokens"].items():
            token["ids"] = [ids[name]]
        return Tokenizer.from_str(json.dumps(content))
