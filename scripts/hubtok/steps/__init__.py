"""What happens to text before it is split into tokens: `[encode] steps`.

A step is one file here, with a subclass of `Step` that has a `key`. Nothing else needs to name it.
"""
