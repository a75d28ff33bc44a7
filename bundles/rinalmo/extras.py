from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


class RiNALMoExtras:
    """The original's arguments, in their order. A `vocab_file` with other tokens or ids replaces the vocabulary."""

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
        usual = ["<cls>", "<pad>", "<eos>", "<unk>", "<mask>", *"ACGTIRYKMSWBDHVN-"]
        vocab = json.loads(Path(vocab_file).read_bytes()) if vocab_file else None
        if vocab not in (None, {token: i for i, token in enumerate(usual)}, self._tokenizer.get_vocab(False)):
            if not isinstance(vocab, dict) or set(vocab.values()) != set(range(len(vocab))) or "<unk>" not in vocab:
                raise ValueError(f"{vocab_file} must map tokens, <unk> among them, to the ids from 0 up, with no gap.")
            kwargs.update(tokenizer_object=self._backend_for(vocab), added_tokens_decoder={})
            super().__init__(**kwargs)

    def _backend_for(self: Any, vocab: dict[str, int]) -> Tokenizer:
        content = json.loads(self._tokenizer.to_str())
        content["model"]["vocab"] = vocab
        upper = {char: char.upper().replace("U", "T") for char in map(chr, range(0x20000))}
        changes = [(old, new) for old, new in upper.items() if new != old and (len(new) > 1 or {old, new} & set(vocab))]
        steps = [{"type": "Replace", "pattern": {"String": old}, "content": new} for old, new in changes]
        content["normalizer"] = {"type": "Sequence", "normalizers": steps}
        ids = Tokenizer.from_str(json.dumps(content)).get_vocab()
        for name, token in content["post_processor"]["special_tokens"].items():
            token["ids"] = [ids[name]]
        return Tokenizer.from_str(json.dumps(content))
