"""The runtime for a maintainer's own tokenizer class. Each file is a section of a generated module."""
