"""The benchmark: installs the peers and renders the large bundles into .envs, then measures. See `--help`."""

import argparse
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import CalledProcessError

from benchmark import preparing, report
from benchmark.groups import GROUPS, OtherIdsError, Setup, originals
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


def measured(name: str, rows: Iterator[Row]) -> list[Row]:
    """One measurement that fails does not end the run."""
    try:
        found = list(rows)
    except (CalledProcessError, OtherIdsError) as error:
        print(f"{name}: FAILED: {error}", file=sys.stderr)
        return []
    print(*map(report.line, found), sep="\n", file=sys.stderr)
    return found


def main() -> int:
    options, start = read_options(), time.monotonic()
    chosen = {group: [name for name in GROUPS[group].bundles if name in options.bundles] for group in options.groups}
    setup = Setup.prepare({name for names in chosen.values() for name in names}, options.before)
    failed = sorted({name for names in chosen.values() for name in names} - setup.bundles.keys())
    jobs = {
        group: {name: GROUPS[group].measure(setup, name) for name in names if name not in failed}
        for group, names in chosen.items()
    }
    jobs["originals"] = {str(old): originals(setup, old.resolve(), new.resolve()) for old, new in options.against}
    rows: dict[str, list[Row]] = {}
    for group, job_of in jobs.items():
        with ThreadPoolExecutor(1 if group == "cores" else options.jobs) as pool:
            results = dict(zip(job_of, pool.map(measured, job_of, job_of.values()), strict=True))
        failed += [f"{group} of {name}" for name, found in results.items() if not found]
        if any(results.values()):
            rows[group] = [row for found in results.values() for row in found]
            print(f"{group} is done after {time.monotonic() - start:.0f} s", file=sys.stderr)

    machine = report.machine(setup.python)
    for name, found in rows.items():
        print(f"\n{name}\n\n{report.table(found, marks_misses=True)}")
    missed = [row for found in rows.values() for row in found if row.missed]
    print(f"\n{machine}\n\nMissed targets: {len(missed)}", *map(report.line, missed), sep="\n")
    if failed:
        print(f"\nNot measured, for the reasons above: {', '.join(failed)}")
    if options.write:
        report.write(rows, machine, preparing.ROOT / "docs/performance.md")
    return 1 if missed or failed else 0


if __name__ == "__main__":
    sys.exit(main())
