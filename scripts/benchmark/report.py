"""The results as tables, and their place in the docs."""

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path

from benchmark.rows import Row

_LIBRARIES = ["transformers", "tokenizers", "numpy", "tiktoken", "sentencepiece", "pyrwkv_tokenizer", "gigatoken"]
_LIBRARIES += ["fastokens"]


def _figure(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def line(row: Row) -> str:
    figures = f"{row.ours:.4g} / {row.theirs:.4g} {row.unit} = {_figure(row.ratio)}"
    return f"{row.bundle}: {row.workload} against {row.against}: {figures}{' MISSED' * row.missed}"


def table(rows: list[Row], *, marks_misses: bool) -> str:
    """A line for each bundle, and a column for each workload and peer. A cell is ours over theirs."""
    has_one_peer = len({row.against for row in rows}) == 1
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        column = row.workload if has_one_peer else ", ".join(filter(None, [row.workload, row.against]))
        cells.setdefault(row.bundle, {})[column] = _figure(row.ratio) + " MISSED" * (marks_misses and row.missed)
    columns = list(dict.fromkeys(column for found in cells.values() for column in found))
    lines = [["Bundle", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[bundle, *(found.get(column, "") for column in columns)] for bundle, found in cells.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def machine(python: Path) -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    places = list(map(str, python.parents[1].glob("lib/*/site-packages")))
    versions = [f"{name} {found.version}" for name in _LIBRARIES for found in distributions(name=name, path=places)]
    return f"{model[0]}, {os.cpu_count()} cores, Linux; Python {platform.python_version()}, {', '.join(versions)}."


def write(rows: dict[str, list[Row]], machine: str, page: Path) -> None:
    """Each group's table goes between its two marks. The page does not compare releases."""
    blocks = {"machine": machine}
    for name, found in rows.items():
        blocks[name] = table([row for row in found if row.against != "before"], marks_misses=False)
    text = page.read_text("utf-8")
    for name, block in blocks.items():
        head, mark, rest = text.partition(f"<!-- {name} -->\n")
        text = f"{head}{mark}{block}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text, "utf-8")
