"""Each bundle's contract as a naive tokenizer, written from the models' own definitions and not from the specs."""

import ast
import os
from functools import cache, partial
from itertools import product
from pathlib import Path

from reference.naive import (
    Naive,
    by_bytes,
    by_kmers,
    by_letters,
    by_longest,
    by_pattern,
    by_sentencepiece,
    by_windows,
    pieces_to_text,
)

# The variable names a folder with the same bundles in another form.
BUNDLES = Path(os.environ.get("HUBTOK_BUNDLES") or Path(__file__).resolve().parents[2] / "bundles")
NAMES = ["bet", "blt", "evo1", "rwkv7", "rinalmo", "esm2", "byt5", "dna-6mer"]
NAMES += ["smiles", "dna-6mer-overlap", "sentencepiece-bpe"]
SECOND_IS_TYPE_1 = (("A", 0), ("B", 1))


def plain(*pieces):
    return tuple((piece, 0) for piece in pieces)


def of_bytes(first_id, size, **options):
    return Naive(by_bytes(first_id), {first_id + byte: bytes([byte]) for byte in range(256)}, size, **options)


def numbered(tokens, first_id=0):
    return {token: index for index, token in enumerate(tokens, first_id)}


def as_pieces(ids):
    return {index: token.encode() for token, index in ids.items()}


@cache
def world_vocabulary():
    ids = {}
    for line in (BUNDLES / "rwkv7/rwkv_vocab_v20230424.txt").read_bytes().decode().split("\n")[:-1]:
        token = ast.literal_eval(line[line.index(" ") + 1 : line.rindex(" ")])
        ids[token if isinstance(token, bytes) else token.encode()] = int(line.split(" ")[0])
    return ids


def bet():
    return of_bytes(0, 259, special=numbered(["<pad>", "<bos>", "<eos>"], 256), split=True, surrogates="replace")


def blt():
    special, pair = numbered(["<boe>", "<s>", "</s>", "<bpe>"]), (*plain(1, "A", 2), (1, 1), ("B", 1), (2, 1))
    lenient = {"surrogates": "ignore", "errors": "ignore", "skip": True}
    return of_bytes(4, 260, special=special, single=plain(1, "A", 2), pair=pair, split=True, **lenient)


def evo1():
    return of_bytes(0, 512, special={"\x01": 1}, pair=SECOND_IS_TYPE_1, clamp=(32, 255))


def rwkv7():
    ids = world_vocabulary()
    pieces = {index: token for token, index in ids.items()}
    return Naive(by_longest(ids), pieces, 65536, special={"<|endoftext|>": 0}, pair=SECOND_IS_TYPE_1)


def rinalmo():
    ids, special = numbered("ACGTIRYKMSWBDHVN-", 5), numbered(["<cls>", "<pad>", "<eos>", "<unk>", "<mask>"])
    wrapped = {"single": plain(0, "A", 2), "pair": plain(0, "A", 2, 0, "B", 2)}
    changes = {"case": "upper", "replace": {"U": "T"}, "surrogates": "replace"}
    return Naive(by_letters(ids, 3), as_pieces(ids), 22, special, **wrapped, **changes)


def esm2():
    ids = numbered("LAGVSERTIDPKQNFYMHWCXBUZO.-", 4)
    special = {**numbered(["<cls>", "<pad>", "<eos>", "<unk>"]), "<mask>": 32}
    wrapped = {"single": plain(0, "A", 2), "pair": plain(0, "A", 2, "B", 2)}
    options = {"whitespace": "gap", "separator": " ", "surrogates": "replace"}
    return Naive(by_letters(ids, 3, fuse=True), as_pieces(ids), 33, special, {"<null_1>": 31}, **wrapped, **options)


def byt5():
    first = numbered(["<pad>", "</s>", "<unk>"])
    special = {**first, **numbered((f"<extra_id_{n}>" for n in range(125)), 259)}
    wrapped = {"single": plain("A", 1), "pair": plain("A", 1, "B", 1)}
    return of_bytes(3, 384, special=special, lstrip=set(first), rstrip=set(first), errors="ignore", **wrapped)


def dna_6mer():
    ids = numbered([*map("".join, product("ATCG", repeat=6)), *"ATCGN"], 4)
    special = {**numbered(["<unk>", "<pad>", "<mask>", "<cls>"]), "<eos>": 4105, "<bos>": 4106}
    wrapped = {"single": plain(3, "A"), "pair": plain(3, "A", "B")}
    return Naive(by_kmers(ids, 6, 0, restart=True), as_pieces(ids), 4107, special, **wrapped)


BERT_TOKENS = numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])
BERT_WRAPPING = {"single": plain(2, "A", 3), "pair": (*plain(2, "A", 3), ("B", 1), (3, 1))}


def smiles():
    ids = numbered((BUNDLES / "smiles/atoms.txt").read_text().split()[5:], 5)
    atom = r"\[[^\]]+]|Br|B|Cl|C|N|O|S|P|F|I|b|c|n|o|s|p|%\d\d|\d|\(|\)|=|#|-|\+|\\|/|:|~|@|\*|\.|>"
    cut = by_pattern(ids, f"(?a){atom}", 1, drop=False)
    return Naive(cut, as_pieces(ids), 5 + len(ids), dict(BERT_TOKENS), **BERT_WRAPPING)


def dna_6mer_overlap():
    ids = numbered(map("".join, product("ACGT", repeat=6)), 5)
    options = {"case": "upper", "separator": " ", **BERT_WRAPPING}
    return Naive(by_windows(ids, 6, 1, 1), as_pieces(ids), 4101, dict(BERT_TOKENS), **options)


def sentencepiece_bpe():
    from sentencepiece import SentencePieceProcessor

    model = (BUNDLES / "sentencepiece-bpe/tokenizer.model").read_bytes()
    library = SentencePieceProcessor(model_proto=model)
    pieces = {index: bytes([index - 4]) for index in range(4, 260)}
    pieces |= {index: library.id_to_piece(index).replace("\u2581", " ").encode() for index in range(260, 800)}
    options = {"single": plain(1, "A"), "pair": plain(1, "A", 1, "B"), "to_text": partial(pieces_to_text, leading="^ ")}
    special = {**numbered(["<unk>", "<s>", "</s>", "<pad>"]), "<image>": 800}
    return Naive(by_sentencepiece(model, 0, 0), pieces, 801, special, **options)


def contract(name):
    """A new one each time, so that a test may add tokens to it."""
    return globals()[name.replace("-", "_")]()
