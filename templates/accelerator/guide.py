"""All from here to the last class only saves time. `accelerate = false` in hubtok.toml leaves it out.

It overrides `__call__`, `encode`, `pad` and decoding. Each takes the "direct path" if it can, and else hands the call
to the core above. `tokenizer(texts, padding=True)` goes through these sections:

    tables    Are there tables that still match the backend?
    options   The arguments are read. Pairs, offsets and other rare ones are declined.
    encoder   Added tokens are found, and the engine (the class `_Engine`) gives the ids of the rest.
    batch     The rows are truncated, put into the template, and padded.
    runs      Each field of the result is built, as lists or as a matrix.
"""


class _Declined(Exception):
    """The direct path does not take this call. The message completes "since ..."."""
