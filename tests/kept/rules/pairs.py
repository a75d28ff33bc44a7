"""A plain rule: two letters at a time. It leaves all that it can to its base class."""

import json

from transformers import AddedToken, PreTrainedTokenizer


class PairsTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}

    def __init__(self, vocab_file, width=2, do_lower_case=False, **kwargs):
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        self.tokens = {index: token for token, index in self.vocab.items()}
        self.width = width
        self.do_lower_case = do_lower_case
        mask = AddedToken("<mask>", lstrip=True, special=True, normalized=False)
        super().__init__(unk_token="<unk>", pad_token="<pad>", mask_token=mask, **kwargs)
        self.add_tokens([AddedToken("cab", single_word=True), AddedToken("<r>", rstrip=True), "<r>a"])

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return {**self.vocab, **self.added_tokens_encoder}

    def _tokenize(self, text):
        return [text[start : start + self.width] for start in range(0, len(text), self.width)]

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, self.vocab["<unk>"])

    def _convert_id_to_token(self, index):
        return self.tokens[index]
