"""A spec from evidence: a vocabulary file, a backend, a tokenizer's answers or its code."""
