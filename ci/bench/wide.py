"""hotgate on an input, and on one ten times as large."""
from collections.abc import Callable
from functools import partial
from pathlib import Path

import formats
import inputs
import projects
from peers import Rows
from timing import Bench, Command, Job, as_ratio, as_size, as_time, comparison, job

HEADINGS = ["Job", "N", "Time", "At 10 N", "Growth", "Memory", "At 10 N", "Growth"]

Maker = Callable[[Bench, int], Job]
Entry = tuple[str, int, Maker]  # a title, N, and the job at a given size


def compare(title: str, size: str, small: Job, large: Job) -> Rows:
    small()  # to warm the caches
    times, peaks = zip(small.time_and_peak(), large.time_and_peak())
    yield [
        title,
        size,
        *map(as_time, times),
        as_ratio(times[1], times[0]),
        *map(as_size, peaks),
        as_ratio(peaks[1], peaks[0]),
    ]


def grow(title: str, size: int, make: Maker, bench: Bench) -> Rows:
    return compare(title, f"{size:,}", make(bench, size), make(bench, 10 * size))


def debug_info(bench: Bench) -> Rows:
    small, large = (job(bench.record(each)) for each in (inputs.python("1s"), inputs.rados(1)))
    return compare("`record` 1 s of python3, then of librados with debug info", "", small, large)


def record(program: Callable[[int], Command], options: str, bench: Bench, size: int) -> Job:
    return job(bench.record(program(size), *options.split()))


def python_for(milliseconds: int) -> Command:
    return inputs.python(f"{milliseconds / 1000}s")


def many_symbols(count: int, seed: int = 0) -> Path:
    return inputs.folded(count, count, 8, seed)


def deep_stacks(depth: int, seed: int = 0) -> Path:
    return inputs.folded(5000, 2000, depth, seed)


def show(source: Callable[[int], Path], form: str, bench: Bench, size: int) -> Job:
    return job(bench.show(source(size), "--format", form))


def read_pprof(bench: Bench, size: int) -> Job:
    return job(bench.show(inputs.exported(bench.hotgate, many_symbols(size))))


def diff(source: Callable[[int, int], Path], form: str, bench: Bench, size: int) -> Job:
    return comparison([bench.hotgate, "diff", source(size, 0), source(size, 1), "--format", form])


def within(project: Callable[[Path, int], Path], words: str, bench: Bench, size: int) -> Job:
    return comparison([bench.hotgate, "-C", project(bench.hotgate, size), *words.split()])


def recording(what: str, size: int, program: Callable[[int], Command], options: str) -> Entry:
    return f"`{f'record {options}'.strip()}` {what}", size, partial(record, program, options)


def in_suite(words: str) -> Entry:
    return f"`{words}`, N workloads", 20, partial(within, projects.suite, words)


THREADS, PROCESSES, DEPTH = (
    partial(inputs.wide, kind) for kind in ("threads", "processes", "depth")
)
PTRACE, CALLGRIND = "--sampler ptrace", "--sampler callgrind"
REPORTS = ("text", "json", "markdown", "junit", "html")

JOBS: dict[str, Entry] = {
    "length": recording("N ms of python3", 300, python_for, ""),
    "threads": recording("N threads", 20, THREADS, ""),
    "processes": recording("N processes", 500, PROCESSES, ""),
    "depth": recording("a stack N deep", 100, DEPTH, ""),
    "wall-threads": recording("N threads", 20, THREADS, "--event wall"),
    "ptrace-length": recording("N ms of python3", 300, python_for, PTRACE),
    "ptrace-threads": recording("N threads", 20, THREADS, PTRACE),
    "ptrace-processes": recording("N processes", 500, PROCESSES, PTRACE),
    "ptrace-depth": recording("a stack N deep", 100, DEPTH, PTRACE),
    "callgrind-threads": recording("N threads", 5, THREADS, CALLGRIND),
    "callgrind-processes": recording("N processes", 2, PROCESSES, CALLGRIND),
    "callgrind-depth": recording("a stack N deep", 100, DEPTH, CALLGRIND),
    "read-perf-data": (
        "`show` N samples in perf.data",
        2000,
        partial(show, inputs.with_stacks, "text"),
    ),
    "read-pprof": ("`show` N stacks in pprof", 10_000, read_pprof),
    **{
        f"read-{name}": (
            f"`show` N stacks in {name}",
            10_000,
            partial(show, partial(inputs.written_as, name), "text"),
        )
        for name in formats.WRITERS
    },
    **{
        f"show-{form}": (f"`show` N symbols as {form}", 10_000, partial(show, many_symbols, form))
        for form in ("text", "json", "markdown", "html", "folded", "pprof")
    },
    **{
        f"diff-{form}": (f"`diff` N symbols as {form}", 10_000, partial(diff, many_symbols, form))
        for form in REPORTS
    },
    "show-deep": ("`show` stacks N deep", 100, partial(show, deep_stacks, "text")),
    "diff-deep": ("`diff` stacks N deep", 100, partial(diff, deep_stacks, "text")),
    "update": in_suite("update --force --runs 5"),
    "check": in_suite("check --runs 5"),
    **{f"report-{form}": in_suite(f"report result.json --format {form}") for form in REPORTS},
    "log": ("`log` of N commits", 100, partial(within, projects.history, "log app")),
}
ROWS: dict[str, Callable[[Bench], Rows]] = {
    "debug-info": debug_info,
    **{name: partial(grow, *details) for name, details in JOBS.items()},
}
