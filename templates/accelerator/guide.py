"""All from here to the last class only saves time. `accelerate = false` in hubtok.toml leaves it out.

The backend builds offsets and a string for every token, which most calls never look at. The "direct path" makes only
the ids, with tables: for bytes or letters, a text is one `bytes.translate`. It overrides `__call__`, `encode`, `pad`
and decoding, and hands what it does not take to the core above. The logger "hubtok" says why, at level DEBUG.

    tables     Builds the tables when they pay, and drops them when the backend is edited.
    options    Reads a call's arguments. Pairs, offsets and other rare ones are declined.
    runs       Builds one field of a result, as lists or as a matrix.
    encoder    Finds added tokens in a text, and asks the engine for the ids of the rest.
    batch      `__call__` and `encode`: joins the four above, and truncates and pads.
    padding    `pad`. It needs no tables, so it is taken from the first call on.
    decoder    `decode`. The sections after it make it faster, or add a rule.
    engine     Text to ids, for this kind of vocabulary. It ends with the class `_Engine`.
"""


class _Declined(Exception):
    """The direct path does not take this call. The message says why, for the log."""
