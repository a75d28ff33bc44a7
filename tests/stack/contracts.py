"""What the tests need to know of each bundle. Expected ids come from its naive reference."""

from dataclasses import dataclass

from reference.contracts import BUNDLES, contract

PROSE = ["Hello, world!", "héllo 日本語 😀", "a", "The quick brown fox\njumps over 12 lazy dogs."]
RNA = ["ACGUACGUAC", "acgu-nacguacgu", "G", "GGGAAACCCUUUGGGAAACCCUUU"]
PROTEINS = ["MKTAYIAKQR", "MVLSPADKTNVKAA", "G", "MEEPQSDPSVEPPLSQETFSDLWK"]
DNA = ["ACGTACGTACGTTTGACCAT", "ACNGTACGTAC", "G", "GATTACA" * 9]


@dataclass
class Bundle:
    name: str
    class_name: str
    texts: list[str]  # Of different lengths, and with no unknown token.
    pad: int
    eos: int | None
    mask: int | None = None
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    side: str = "right"

    def __post_init__(self):
        self.folder, self.reference = BUNDLES / self.name, contract(self.name)
        self.size, self.splits_special_tokens = self.reference.size, self.reference.split

    def cut(self, text):
        """The ids of a text, with nothing around them."""
        return self.reference.bare(text)

    def ids(self, text):
        return self.reference.ids(text)

    def shown(self, text):
        """What a text's ids decode to."""
        return self.reference.decode(self.cut(text), skip=True)

    def rows(self):
        return [self.ids(text) for text in self.texts]

    def padded(self, rows, value=None, *, side=None, width=None):
        fills = [[self.pad if value is None else value] * ((width or max(map(len, rows))) - len(row)) for row in rows]
        left = (side or self.side) == "left"
        return [fill + row if left else row + fill for fill, row in zip(fills, rows, strict=True)]

    def attention(self, rows, **options):
        return self.padded([[1] * len(row) for row in rows], 0, **options)


BET = Bundle("bet", "BETByteTokenizer", PROSE, pad=256, eos=258, side="left")
BLT = Bundle("blt", "BLTTokenizer", PROSE, pad=0, eos=2, before=(1,), after=(2,))
EVO1 = Bundle("evo1", "ByteTokenizer", PROSE, pad=1, eos=None)
BYT5 = Bundle("byt5", "ByT5ByteTokenizer", PROSE, pad=0, eos=1, after=(1,))
RWKV7 = Bundle("rwkv7", "Rwkv7Tokenizer", PROSE, pad=0, eos=0, side="left")
RINALMO = Bundle("rinalmo", "RiNALMoTokenizer", RNA, pad=1, eos=2, mask=4, before=(0,), after=(2,))
ESM2 = Bundle("esm2", "Esm2ProteinTokenizer", PROTEINS, pad=1, eos=2, mask=32, before=(0,), after=(2,))
DNA_6MER = Bundle("dna-6mer", "Dna6merTokenizer", DNA, pad=1, eos=4105, mask=2, before=(3,))

OF_TEXT = [RWKV7, BET, BLT, EVO1, BYT5]
OF_SEQUENCES = [RINALMO, ESM2, DNA_6MER]
ALL = OF_TEXT + OF_SEQUENCES
