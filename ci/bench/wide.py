"""hotgate on an input, and on one ten times as large."""
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import inputs
from peers import Rows
from timing import SCRATCH, Bench, Command, Job, as_ratio, as_size, as_time, comparison, job

HEADINGS = ["Job", "N", "Time", "At 10 N", "Growth", "Memory", "At 10 N", "Growth"]

Maker = Callable[[Bench, int], Job]


def grow(title: str, size: int, make: Maker, bench: Bench) -> Rows:
    jobs = [make(bench, size), make(bench, 10 * size)]
    peaks = [each.peak_bytes() for each in jobs]  # first, to warm the caches
    times = [each() for each in jobs]
    yield [
        title,
        f"{size:,}",
        *map(as_time, times),
        as_ratio(times[1], times[0]),
        *map(as_size, peaks),
        as_ratio(peaks[1], peaks[0]),
    ]


def record_length(bench: Bench, milliseconds: int) -> Job:
    return job(bench.record(inputs.python(f"{milliseconds / 1000}s")))


def record_wide(kind: str, bench: Bench, count: int) -> Job:
    return job(bench.record(inputs.wide(kind, count)))


def many_symbols(count: int, seed: int = 0) -> Path:
    return inputs.folded(count, count, 8, seed)


def deep_stacks(depth: int, seed: int = 0) -> Path:
    return inputs.folded(5000, 2000, depth, seed)


def show(source: Callable[[int], Path], form: str, bench: Bench, size: int) -> Job:
    return job(bench.show(source(size), "--format", form))


def diff(source: Callable[[int, int], Path], form: str, bench: Bench, size: int) -> Job:
    return comparison([bench.hotgate, "diff", source(size, 0), source(size, 1), "--format", form])


def suite(bench: Bench, count: int) -> Job:
    root = SCRATCH / f"suite-{count}"
    shutil.rmtree(root, ignore_errors=True)
    (root / "workloads").mkdir(parents=True)
    for number in range(count):
        (root / f"workloads/w{number}.json").write_text(json.dumps({"command": ["true"]}))
    command: Command = [bench.hotgate, "-C", root, "update", "--force", "--runs", 2]
    return job(command)


JOBS: dict[str, tuple[str, int, Maker]] = {
    "length": ("`record` N ms of python3", 500, record_length),
    "threads": ("`record` N threads", 20, partial(record_wide, "threads")),
    "processes": ("`record` N processes", 500, partial(record_wide, "processes")),
    "depth": ("`record` a stack N deep", 100, partial(record_wide, "depth")),
    **{
        f"show-{form}": (f"`show` N symbols as {form}", 10_000, partial(show, many_symbols, form))
        for form in ("text", "json", "html", "folded", "pprof")
    },
    **{
        f"diff-{form}": (f"`diff` N symbols as {form}", 10_000, partial(diff, many_symbols, form))
        for form in ("text", "json", "html")
    },
    "show-deep": ("`show` stacks N deep", 100, partial(show, deep_stacks, "text")),
    "diff-deep": ("`diff` stacks N deep", 100, partial(diff, deep_stacks, "text")),
    "suite": ("`update` N workloads", 20, suite),
}
ROWS = {name: partial(grow, *details) for name, details in JOBS.items()}
