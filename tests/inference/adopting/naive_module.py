"""The module of a drawn original: a plain slow tokenizer over the naive reference, which is copied beside it."""

import ast
from pathlib import Path
from types import SimpleNamespace

from tokenizers import normalizers
from transformers import AddedToken, PreTrainedTokenizer

from .naive import Naive, by_bytes

REFERENCE = by_bytes.__globals__
# A spec's NFC and NFKC are those of `tokenizers`, whose Unicode is older than Python's.
REFERENCE["unicodedata"] = SimpleNamespace(
    normalize=lambda form, text: getattr(normalizers, form)().normalize_str(text)
)


class DrawnTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "rules.txt"}

    def __init__(self, vocab_file, **kwargs):
        rules = ast.literal_eval(Path(vocab_file).read_text("utf-8"))
        cuts = {key: REFERENCE[name](**arguments) for key, (name, arguments) in rules["cuts"].items()}
        self._naive = Naive(**cuts, **rules["naive"])
        self._engine = getattr(self._naive.cut, "__self__", None)
        self._spellings = rules["spellings"]
        self._ids = {token: number for number, token in self._spellings.items()}
        self._added_tokens_decoder = {
            number: AddedToken(token, special=token in self._naive.special, normalized=False)
            for token, number in (self._naive.special | self._naive.added).items()
        }
        super().__init__(**kwargs)

    @property
    def vocab_size(self):
        return len(self._ids)

    def get_vocab(self):
        return dict(self._ids)

    def tokenize(self, text, **kwargs):
        return [self._spellings[number] for number in self._naive.bare(text)]

    def _convert_token_to_id(self, token):
        return self._ids.get(token)

    def _convert_id_to_token(self, index):
        return self._spellings.get(index, "")

    def _decode(self, token_ids, skip_special_tokens=False, **kwargs):
        return self._naive.decode(token_ids, skip_special_tokens)

    def _typed(self, first, second):
        texts = {"A": first, "B": second}
        template = self._naive.single if second is None else self._naive.pair
        return [(number, type_id) for piece, type_id in template for number in texts.get(piece, [piece])]

    def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
        return [number for number, _ in self._typed(token_ids_0, token_ids_1)]

    def create_token_type_ids_from_sequences(self, token_ids_0, token_ids_1=None):
        return [type_id for _, type_id in self._typed(token_ids_0, token_ids_1)]
