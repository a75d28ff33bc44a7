"""The subprocess side of `validate`, `diff` and `show`: the only code that imports transformers or runs a tokenizer.

This package is copied beside each run and executed by any Python from 3.9 with transformers from 4.46, or from 4.26
for the old side of a comparison. So it imports nothing from hubtok, and imports transformers only inside functions:
hubtok reads the list of checks from it.
"""
