"""Compares the bundles with their peers. scripts/bench.py runs it in an environment that has them."""
