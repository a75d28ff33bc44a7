"""The results as a table and a chart, and their place in the docs."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from benchmark.timing import Row

_CHARTED = ["the original", "stock", "tokenizers 1.0", "tokenizers 1.0, stripped", "pyrwkv"]
_COLOURS = ["#8a8a8a", "#3b78c2", "#d9822b", "#8c4a12", "#4a9a5b"]


def figure(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def table(rows: list[Row]) -> str:
    """A line for each workload and peer, and a column for each bundle. A missed target is in bold."""
    bundles = list(dict.fromkeys(row.bundle for row in rows))
    lines = [["Workload", "Against", "Target", *bundles], ["---"] * 3 + ["--:"] * len(bundles)]
    for key in sorted(dict.fromkeys((row.workload, row.against) for row in rows), key=lambda key: _order(rows, key)):
        own = {row.bundle: row for row in rows if (row.workload, row.against) == key}
        limits = {row.limit for row in own.values() if row.limit}
        target = "1, or 50 ms more" if key[0].startswith("load") else "".join(f"{limit:.3g}" for limit in limits)
        lines.append([*key, target, *(_cell(own.get(bundle), has_target=bool(limits)) for bundle in bundles)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _order(rows: list[Row], key: tuple[str, str]) -> int:
    """Where the row comes among its own bundle's, so that one bundle's rows stand beside their like."""
    first = next(row for row in rows if (row.workload, row.against) == key)
    own = [row for row in rows if row.bundle == first.bundle]
    shared = [row.workload for row in rows if row.bundle == rows[0].bundle]
    return max((shared.index(row.workload) for row in own[: own.index(first) + 1] if row.workload in shared), default=0)


def _cell(row: Row | None, *, has_target: bool) -> str:
    if row is None:
        return ""
    text = figure(row.ratio)
    return f"**{text}**" if row.missed else f"({text})" if has_target and not row.limit else text


def setting() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("transformers", "tokenizers", "numpy", "torch", "pyrwkv-tokenizer")
    )
    machine = f"{found[1] if found else platform.processor()}, {os.cpu_count()} cores, {platform.system()}"
    return f"{machine}; Python {platform.python_version()}, {libraries}."


def draw(rows: list[Row], path: Path) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hubtok", "font.size": 9})
    charted = [row for row in rows if row.workload == "lists" and row.against in _CHARTED]
    bundles = list(dict.fromkeys(row.bundle for row in charted))
    chart = Figure(figsize=(9, 3.6), layout="constrained")
    axes = chart.subplots()
    for n, (peer, colour) in enumerate(zip(_CHARTED, _COLOURS, strict=True)):
        own = [row for row in charted if row.against == peer]
        places, speeds = [bundles.index(row.bundle) + (n - 1.6) * 0.18 for row in own], [1 / row.ratio for row in own]
        bars = axes.bar(places, [speed - 1 for speed in speeds], 0.17, bottom=1, color=colour, label=peer)
        axes.bar_label(bars, [f"{speed:.0f}" if speed >= 10 else f"{speed:.1f}" for speed in speeds], fontsize=7)
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set(yscale="log", ylabel="times as fast as the peer", title="Encoding 1,000 texts to lists, on one thread")
    axes.margins(y=0.15)
    axes.set_xticks(range(len(bundles)), bundles)
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(loc="outside lower center", ncols=5, frameon=False)
    chart.savefig(path, metadata={"Date": None})


def write(rows: list[Row], page: Path) -> None:
    draw(rows, page.with_suffix(".svg"))
    start, _, rest = page.read_text("utf-8").partition("<!-- results -->\n")
    results = f"<!-- results -->\n{setting()}\n\n{table(rows)}\n"
    page.write_text(start + results + rest[rest.index("<!-- end of results -->") :], "utf-8")
