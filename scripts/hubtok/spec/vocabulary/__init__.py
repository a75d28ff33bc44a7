"""Vocabulary files, and the complete table of ids that is made from them."""
