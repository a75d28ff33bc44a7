"""A repo or a folder as one thing: reading it, auditing it, and pushing to it."""
