"""Runs hotgate and its peers in turn on the same inputs, and prints Markdown tables."""
import argparse
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from pathlib import Path

import agreement
import peers
import wide
from timing import BUILD, SCRATCH, Bench, Failed, Skipped

GROUPS: dict[str, tuple[list[str], Mapping[str, Callable[[Bench], peers.Rows]]]] = {
    "peers": (peers.HEADINGS, peers.ROWS),
    "agreement": (agreement.HEADINGS, agreement.ROWS),
    "wide": (wide.HEADINGS, wide.ROWS),
}


def parse_arguments() -> argparse.Namespace:
    names = [f"{group}/{row}" for group, (_, rows) in GROUPS.items() for row in rows]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {' '.join(names)}")
    add = parser.add_argument
    add("rows", nargs="*", default=["*"], metavar="PATTERN", help="e.g. 'peers/show-*'")
    add("--rounds", type=int, default=3, help="timings behind each median (default 3)")
    add("--hotgate", type=Path, default=BUILD / "hotgate")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no row matches {pattern}; --help lists them")
    return arguments


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(bench: Bench, group: str, patterns: list[str]) -> bool:
    """False if a row failed."""
    headings, rows = GROUPS[group]
    chosen = [row for row in rows if any(fnmatch(f"{group}/{row}", each) for each in patterns)]
    if not chosen:
        return True
    print()
    print_row(headings)
    print_row(["---"] * len(headings))
    complete = True
    for row in chosen:
        try:
            for cells in rows[row](bench):
                print_row(cells)
        except Skipped as reason:
            print(f"{group}/{row} is skipped: {reason}", file=sys.stderr)
        except Failed as failure:
            print(f"{group}/{row}: {failure}", file=sys.stderr)
            complete = False
    return complete


def main() -> int:
    arguments = parse_arguments()
    bench = Bench(arguments.hotgate.resolve(), arguments.rounds)
    os.environ["DEBUGINFOD_URLS"] = ""  # or perf would spend time on the network
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)
    complete = [print_table(bench, group, arguments.rows) for group in GROUPS]
    shutil.rmtree(SCRATCH)
    return 0 if all(complete) else 1


if __name__ == "__main__":
    sys.exit(main())
