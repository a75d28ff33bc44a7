"""The sections of a generated module that load, save and behave alike on every version of transformers.

Most define a mixin. `hubtok.rendering.duties` chooses those that a tokenizer's settings can reach.
"""
