"""The version of the package, and of the generator."""

__version__ = "0.1.0"
