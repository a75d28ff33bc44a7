"""transformers' own TokenizerTesterMixin, taken from the source distribution of the installed version."""

import importlib
import sys
import tarfile
import unittest
from typing import NamedTuple

import transformers
from filelock import FileLock

from stack.kit import run

PACKAGE = "transformers_tests"
MODULES = ("test_tokenization_common.py", "test_tokenizers_backend_mixin.py", "test_sentencepiece_backend_mixin.py")
SAMPLE = "fixtures/sample_text.txt"  # The archive lacks it. The mixin reads it when it starts, and no test uses it.


class Outcome(NamedTuple):
    passed: set[str]
    failed: dict[str, str]  # name: traceback
    skipped: set[str]


def import_suite(folder):
    """Download the suite into `folder`, unless it is there, and import it."""
    with FileLock(f"{folder}.lock"):
        if not (folder / PACKAGE / SAMPLE).exists():
            _download(folder)
    sys.path.insert(0, str(folder))
    return importlib.import_module(f"{PACKAGE}.test_tokenization_common")


def _download(folder):
    package, version = folder / PACKAGE, transformers.__version__
    options = ["--no-deps", "--no-binary", "transformers", "--dest", folder]
    run(sys.executable, "-m", "pip", "download", *options, f"transformers=={version}")
    (package / SAMPLE).parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(folder / f"transformers-{version}.tar.gz") as archive:
        for name in MODULES:
            (package / name).write_bytes(archive.extractfile(f"transformers-{version}/tests/{name}").read())
    (package / SAMPLE).write_text("")


def run_suite(suite, tokenizer_class, folder, names=None):
    """Run the named tests, or all of them, on a class and a bundle's files."""

    class Case(suite.TokenizerTesterMixin, unittest.TestCase):
        from_pretrained_id = str(folder)
        from_pretrained_kwargs = {"trust_remote_code": True}

    Case.tokenizer_class = tokenizer_class
    names = unittest.TestLoader().getTestCaseNames(Case) if names is None else names
    result = unittest.TestResult()
    unittest.TestSuite(map(Case, names)).run(result)
    failed = {_name(test): trace for test, trace in result.failures + result.errors}
    assert result.testsRun == len(names), failed
    skipped = {_name(test) for test, _ in result.skipped}
    return Outcome(set(names) - set(failed) - skipped, failed, skipped)


def _name(test):
    return getattr(test, "test_case", test).id().rpartition(".")[2]
