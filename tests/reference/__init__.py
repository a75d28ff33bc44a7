"""Naive tokenizers and comparisons that the tests share. They import nothing from hubtok, and run on Python 3.9."""

import pytest

pytest.register_assert_rewrite("reference.routes")
