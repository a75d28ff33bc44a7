"""It overrides the hooks around a text, and has `re` and `logger` of its own."""

import json

import regex as re
import transformers
from transformers.utils import logging

logger = logging.get_logger(__name__)
PATTERN = re.compile(r"\p{L}{1,2}|.", re.DOTALL)

# --- the tokenizer ---


class WrappedTokenizer(transformers.PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}
    model_input_names = ["input_ids", "token_type_ids", "attention_mask"]
    PATTERN = PATTERN

    def __init__(self, vocab_file, **kwargs):
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        roles = {"unk_token": "<unk>", "pad_token": "<pad>", "cls_token": "<s>", "sep_token": "</s>"}
        super(WrappedTokenizer, self).__init__(**roles, **kwargs)  # noqa: UP008

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return {**self.vocab, **self.added_tokens_encoder}

    def prepare_for_tokenization(self, text, is_split_into_words=False, backwards=False, **kwargs):
        return text[::-1] if backwards else text, kwargs

    def _tokenize(self, text):
        return self.PATTERN.findall(text)

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)

    def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
        second = [] if token_ids_1 is None else [*token_ids_1, self.sep_token_id]
        return [self.cls_token_id, *token_ids_0, self.sep_token_id, *second]

    def create_token_type_ids_from_sequences(self, token_ids_0, token_ids_1=None):
        return [2] * (len(token_ids_0) + 2) + ([] if token_ids_1 is None else [3] * (len(token_ids_1) + 1))

    def get_special_tokens_mask(self, token_ids_0, token_ids_1=None, already_has_special_tokens=False):
        second = [] if token_ids_1 is None else [0] * len(token_ids_1) + [1]
        return [1, *[0] * len(token_ids_0), 1, *second]

    def _pad(self, encoded_inputs, **kwargs):
        padded = super()._pad(encoded_inputs, **kwargs)
        padded["position_ids"] = list(range(len(padded["input_ids"])))
        return padded
