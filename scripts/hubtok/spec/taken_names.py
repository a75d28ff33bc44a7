"""Class names that transformers has in one of the supported versions. The list is pinned, so that a spec that
renders today renders whichever transformers is installed; `hubtok validate` compares with the installed one."""

from pathlib import Path


def is_transformers_class(name: str) -> bool:
    return name in Path(__file__).with_name("transformers_classes.txt").read_text("ascii").split()
