"""A toy model: it guesses that a hidden base is the commonest of the others. Run it with `python predict.py`."""

from collections import Counter
from pathlib import Path

from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(Path(__file__).parent, trust_remote_code=True)
ids = tokenizer.mask_base("GGAUGC", 2)
((guess, _),) = Counter(ids).most_common(1)
print(ids, "->", tokenizer.decode([guess]))
