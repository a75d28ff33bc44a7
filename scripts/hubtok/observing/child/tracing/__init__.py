"""Finds texts that take each branch of a hand-written tokenizer, and lists the branches that none takes.

A second copy of the tokenizer is loaded, whose code reports every test that it makes. Only that copy is searched.
The texts that the search finds are then given to the tokenizer as it is, like any other probe.
"""
