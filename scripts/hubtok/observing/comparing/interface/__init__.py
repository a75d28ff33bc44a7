"""Compares what two tokenizers offer beyond a plain call, and says which lines of a repo a change would break."""
