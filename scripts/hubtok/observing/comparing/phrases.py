"""Texts that cleaning code looks for, and that random texts never hold."""

_WEB = [
    "https://example.org/a/b.html?c=1&d=2#e",
    "www.example.org",
    "name@example.org",
    "@name #topic",
    "&amp; &lt; &quot; &#39; &nbsp;",
    "<p>a<br>b</p><!-- c -->",
    "a%20b",
    "**a** `b` [c](d)",
    ":) ;-) <3 :smile:",
]
_NUMBERS = ["1,000,000", "-0.25", "1e-5", "007", "$12.50 or 50%", "2001-02-03 04:05:06", "+1 555-010-0199", "192.0.2.1"]
_PROSE = [
    "I can't, won't and cannot; they're gonna say we've, I'm, he'd, she'll",
    "\u201ca\u201d \u2018b\u2019 ``c'' \xabd\xbb",
    "a... b -- c \u2014 d?!",
    "Dr. A. B., e.g. U.S.A.",
    "hyphen-\nated",
    "the the a an of and",
    "camelCase HTTPServer snake_case",
    "if a:\n    b  \n\n\n\tc  # d\r\n",
]
_ENCODINGS = [
    "caf\xc3\xa9 it\xe2\u20ac\u2122s",  # UTF-8 that was read as Windows-1252.
    "a\\nb\\u00e9\\x41",
    "\x1b[31ma\x1b[0m",
    "\u1112\u1161\u11ab",  # The parts of a Hangul syllable.
    "\u039f\u0394\u039f\u03a3",  # In lower case, the last letter has a form of its own.
]
_MOLECULES = [
    "C[C@@H](N)C(=O)O",
    "c1cc[nH]c1",
    "C%10CC%10",
    "[13CH3:1]Br",
    "F/C=C\\Cl",
    "CC.O |f:0.1|",
    "[C][=C][Ring1]",
]
_OTHERS_TOKENS = [
    *(f"<{name}>" for name in ("s", "/s", "bos", "eos", "cls", "sep", "pad", "unk", "mask", "image", "extra_id_0")),
    *(f"[{name}]" for name in ("BOS", "EOS", "CLS", "SEP", "PAD", "UNK", "MASK")),
    *("<|endoftext|>", "<|im_start|>", "<0x41>", "##a", "a</w>", "a@@ b"),
]

PHRASES = [*_WEB, *_NUMBERS, *_PROSE, *_ENCODINGS, *_MOLECULES, *_OTHERS_TOKENS]
