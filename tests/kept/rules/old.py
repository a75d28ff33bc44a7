"""It loads only up to transformers 4.33: it calls the base's constructor first, and has read-only roles."""

import json
import threading

from transformers import PreTrainedTokenizer


class OldTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}

    def __init__(self, vocab_file, **kwargs):
        super().__init__(unk_token="<unk>", eos_token="<end>", padding_side="left", **kwargs)
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        self.lock = threading.Lock()
        self.cut = lambda text: list(text)

    @property
    def pad_token(self):
        return "<pad>"

    @property
    def pad_token_id(self):
        return 0

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return {**self.vocab, **self.added_tokens_encoder}

    def _tokenize(self, text):
        with self.lock:
            return self.cut(text)

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]

    def convert_ids_to_tokens(self, ids, skip_special_tokens=False):
        shown = [index for index in ids if not (skip_special_tokens and index in self.all_special_ids)]
        return [self.added_tokens_decoder.get(index) or self._convert_id_to_token(index) for index in shown]

    def _pad(
        self,
        encoded_inputs,
        max_length=None,
        padding_strategy=None,
        pad_to_multiple_of=None,
        return_attention_mask=None,
    ):
        return super()._pad(
            encoded_inputs,
            max_length,
            padding_strategy,
            pad_to_multiple_of,
            return_attention_mask=return_attention_mask,
        )

    def build_turns(self, *turns):
        rows = [[self.eos_token_id, *self.encode(turn)] for turn in turns]
        return self.batch_encode_plus(rows, is_split_into_words=True, padding=True)["input_ids"]
