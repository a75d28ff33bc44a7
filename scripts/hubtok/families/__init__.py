"""The families of tokenizers. Each is one module here and one template in templates/families."""

from hubtok.families.alphabet import Alphabet
from hubtok.families.base import Family
from hubtok.families.bpe import Bpe
from hubtok.families.bytes import Bytes
from hubtok.families.greedy import Greedy
from hubtok.families.kmer import Kmer

FAMILIES: dict[str, type[Family]] = {"bytes": Bytes, "alphabet": Alphabet, "greedy": Greedy, "kmer": Kmer, "bpe": Bpe}
