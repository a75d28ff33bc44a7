"""The benchmark: installs the peers and renders the large bundles into .envs, then measures. See `--help`."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmark import preparing, report
from benchmark.groups import GROUPS, Setup, originals
from benchmark.rows import Row


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make bench BENCH=", description="Time each bundle beside its peers.")
    parser.add_argument("--groups", nargs="*", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--bundles", nargs="+", choices=preparing.TEXT_OF, default=list(preparing.TEXT_OF))
    parser.add_argument(
        "--against",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("ORIGINAL", "BUNDLE"),
        help="a hand-written tokenizer, whose code is run, and the bundle that replaces it; may be repeated",
    )
    parser.add_argument("--before", type=Path, metavar="CHECKOUT", help="an earlier release, for the group `calls`")
    parser.add_argument("--jobs", type=int, choices=(1, 2), default=2, help="how many bundles are measured at once")
    parser.add_argument("--write", action="store_true", help="put the tables of these groups in docs/performance.md")
    options = parser.parse_args()
    for folder in (folder for pair in options.against for folder in pair):
        if not (folder / "tokenizer_config.json").is_file():
            parser.error(f"--against: {folder} has no tokenizer_config.json")
    if options.before and not (options.before / "scripts/hubtok").is_dir():
        parser.error(f"--before: {options.before} is no checkout of hubtok")
    return options


def main() -> int:
    options, start = read_options(), time.monotonic()
    chosen = {name: [each for each in GROUPS[name].bundles if each in options.bundles] for name in options.groups}
    setup = Setup.prepare({each for names in chosen.values() for each in names}, options.before)
    rows: dict[str, list[Row]] = {}
    for name, bundles in chosen.items():
        with ThreadPoolExecutor(1 if name == "cores" else options.jobs) as pool:
            for found in pool.map(list, [GROUPS[name].measure(setup, bundle) for bundle in bundles]):
                rows.setdefault(name, []).extend(found)
                print(*map(report.line, found), sep="\n", file=sys.stderr)
        print(f"{name} is done after {time.monotonic() - start:.0f} s", file=sys.stderr)
    for original, bundle in options.against:
        found = list(originals(setup, original.resolve(), bundle.resolve()))
        rows.setdefault("originals", []).extend(found)
        print(*map(report.line, found), sep="\n", file=sys.stderr)

    machine = report.machine(setup.python)
    for name, found in rows.items():
        print(f"\n{name}\n\n{report.table(found, marks_misses=True)}")
    missed = [row for found in rows.values() for row in found if row.missed]
    print(f"\n{machine}\n\nMissed targets: {len(missed)}", *map(report.line, missed), sep="\n")
    if options.write:
        report.write(rows, machine, preparing.ROOT / "docs/performance.md")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
