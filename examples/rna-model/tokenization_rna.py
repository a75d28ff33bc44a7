"""A hand-written tokenizer for RNA, of the kind that many model repos have. It was written for transformers 4."""

import json

from transformers import PreTrainedTokenizer


class RnaTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}
    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, vocab_file, **kwargs):
        with open(vocab_file, encoding="utf-8") as file:
            self.ids = json.load(file)
        self.tokens = {index: token for token, index in self.ids.items()}
        super().__init__(**kwargs)

    @property
    def vocab_size(self):
        return len(self.ids)

    def get_vocab(self):
        return dict(self.ids)

    def _tokenize(self, text):
        return list(text.upper().replace("T", "U"))

    def _convert_token_to_id(self, token):
        return self.ids.get(token, self.ids["<unk>"])

    def _convert_id_to_token(self, index):
        return self.tokens[index]

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)

    def mask_base(self, sequence: str, position: int) -> list[int]:
        """The ids of a sequence, with one base hidden."""
        ids = self.encode(sequence)
        ids[position] = self.mask_token_id
        return ids
