"""It is written for transformers 5, which wraps a text by a pattern, and never calls the methods of 4."""

import json

from transformers import PreTrainedTokenizer


class RecentTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}
    prefix_tokens, suffix_tokens = [2, 2], [3]

    def __init__(self, vocab_file, pattern, **kwargs):
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        roles = {"bos_token": "<s>", "cls_token": "<s>", "eos_token": "</s>", "sep_token": "<end>", "gap_token": "<r>"}
        super().__init__(pad_token="<pad>", special_tokens_pattern=pattern, **roles, **kwargs)
        self.additional_special_tokens = ["a"]

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return {**self.vocab, **self.added_tokens_encoder}

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, self.gap_token_id)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]

    def _encode_plus(self, text, **kwargs):
        return super()._encode_plus(text.replace("a", "c") if isinstance(text, str) else text, **kwargs)

    def encode_plus(self, text, **kwargs):
        return {"input_ids": self.encode(text, **kwargs)}
