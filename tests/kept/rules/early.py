"""It loads on transformers 4.47 to 4.57. It sets roles before the base's constructor, and reads the base's insides."""

import json

from transformers import PreTrainedTokenizer


class Upper(PreTrainedTokenizer):
    """A second tokenizer, which has none of the first one's tokens."""

    def get_vocab(self):
        return {}

    def _tokenize(self, text):
        return list(text.upper())


class EarlyTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}
    unk_token = "<unk>"

    def __init__(self, vocab_file, added_tokens_decoder, **kwargs):
        assert vocab_file.endswith(self.vocab_files_names["vocab_file"])
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        self.bos_token = "<s>"
        self.bos_token_id = 2
        self.backend = Upper()
        self._sep_token = 3
        super().__init__(unk_token="<unk>", pad_token="<pad>", added_tokens_decoder=added_tokens_decoder, **kwargs)
        self.eos_token_id = 3

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return {**self.vocab, **self.added_tokens_encoder}

    def _tokenize(self, text):
        return [letter.lower() for letter in self.backend.tokenize(text)]

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, self.unk_token_id)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]

    def _encode_plus(self, *args, **kwargs):
        encoded = super()._encode_plus(*args, **kwargs)
        encoded["roles"] = [self.bos_token_id, self._sep_token, str(self._special_tokens_map["eos_token"])]
        return encoded

    def _batch_encode_plus(self, **kwargs):
        return super()._batch_encode_plus(
            **{**kwargs, "batch_text_or_text_pairs": kwargs["batch_text_or_text_pairs"][::-1]}
        )

    def _decode(self, **kwargs):
        return super()._decode(**{**kwargs, "token_ids": kwargs["token_ids"][::-1]})
