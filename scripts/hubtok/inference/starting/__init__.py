"""The first sources of a new bundle."""
