"""The switches that a Python class may have."""

from .calls.call import SWITCHES

__all__ = ["SWITCHES"]
