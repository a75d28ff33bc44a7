"""The version of the package, and of the generator."""

__version__ = "0.3.0"
