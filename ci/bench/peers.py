"""hotgate and a peer on the same input."""
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
from timing import SCRATCH, Bench, Command, Job, as_ratio, as_size, as_time, comparison, job

HEADINGS = ["Job", "hotgate", "Peer", "Peer's figure", "Peer ÷ hotgate"]
RATE = 4000
DATA = SCRATCH / "perf.data"

Rows = Iterator[list[str]]


def time_row(title: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [title, as_time(ours), f"`{peer}`", as_time(theirs), as_ratio(theirs, ours)]


def size_row(title: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [title, as_size(ours), f"`{peer}`", as_size(theirs), as_ratio(theirs, ours)]


def perf_report(path: Path, *options: str) -> Command:
    return ["perf", "report", "--stdio", *options, "-i", path]


def overhead(bench: Bench) -> Rows:
    clock = SCRATCH / "clock"
    python = [*inputs.python_for_two_seconds(), clock]
    inside: dict[str, list[float]] = {}

    def around(name: str, whole: Job) -> Callable[[], float]:
        """The time outside the work, which is far steadier than the work's own."""

        def measure() -> float:
            seconds = whole()
            inside.setdefault(name, []).append(float(clock.read_text()))
            return seconds - inside[name][-1]

        return measure

    alone, ours, theirs, report, plain_report = bench.in_turn(
        around("alone", job(python)),
        around("hotgate", job(bench.record(python, "--rate", RATE), bench.show())),
        around("perf", job(inputs.perf_record(DATA, RATE, python, "--call-graph", "dwarf"))),
        job(perf_report(DATA)),
        job(perf_report(DATA, "--no-inline")),
    )
    work = {name: statistics.median(times) for name, times in inside.items()}
    our_slowdown, their_slowdown = work["hotgate"] - work["alone"], work["perf"] - work["alone"]
    ours, theirs = ours - alone, theirs - alone
    peer = "perf record --call-graph dwarf"
    title = f"Time added to {as_time(work['alone'])} of python3 at 4 kHz, through to a table"
    added, their_added = ours + our_slowdown, theirs + their_slowdown
    yield time_row(title, added, f"{peer}; perf report", their_added + report)
    yield time_row("The same", added, "... --no-inline", their_added + plain_report)
    yield time_row("Of that, slowdown of the workload", our_slowdown, peer, their_slowdown)
    yield time_row("Of that, before and after it", ours, "... --no-inline", theirs + plain_report)
    yield size_row("Its file", (SCRATCH / "profile").stat().st_size, peer, DATA.stat().st_size)


def start(bench: Bench) -> Rows:
    peer: Command = ["perf", "record", "--no-bpf-event", "-o", DATA, "true"]
    ours, theirs = bench.in_turn(job(bench.record(["true"])), job(peer), repeat=3)
    yield time_row("`record -- true`", ours, "perf record --no-bpf-event true", theirs)


def between_runs(bench: Bench) -> Rows:
    """The difference between two counts of runs leaves out the start and the end."""
    few, many, command = 20, 420, ["sleep", "0.001"]
    peer = ["hyperfine", "--shell=none", "--style=none", " ".join(command), "--runs"]
    our_few, our_many, their_few, their_many = bench.in_turn(
        *(job(bench.record(command, "--runs", runs)) for runs in (few, many)),
        *(job([*peer, runs]) for runs in (few, many)),
    )
    ours, theirs = (our_many - our_few) / (many - few), (their_many - their_few) / (many - few)
    yield time_row("Each further run of `sleep 0.001`", ours, "hyperfine", theirs)


def show_data(bench: Bench) -> Rows:
    path = inputs.perf_data("base")
    ours, theirs = job(bench.show(path)), job(perf_report(path))
    times = bench.in_turn(ours, theirs)
    yield time_row("`show` of a perf.data, 1.3 million samples", times[0], "perf report", times[1])
    peaks = [each.time_and_peak()[1] for each in (ours, theirs)]
    yield size_row("Its peak memory", peaks[0], "perf report", peaks[1])


def diff_data(bench: Bench) -> Rows:
    paths = [inputs.perf_data("base"), inputs.perf_data("new")]
    ours, theirs = bench.in_turn(
        comparison([bench.hotgate, "diff", *paths]), job(["perf", "diff", *paths])
    )
    yield time_row("`diff` of two such files", ours, "perf diff", theirs)


def show_against(bench: Bench, title: str, path: Path, peer: str) -> list[str]:
    job(["cat", path])()  # into the page cache
    ours, theirs = bench.in_turn(job(bench.show(path)), job([peer, path]))
    return time_row(f"`show` of {as_size(path.stat().st_size)} of {title}", ours, peer, theirs)


def show_script(bench: Bench) -> Rows:
    yield show_against(bench, "`perf script` text", inputs.script_text(), "md5sum")


def show_folded(bench: Bench) -> Rows:
    repeated, distinct = inputs.repeated_folded(bench.hotgate), inputs.folded(600_000, 20_000, 40)
    yield show_against(bench, "folded stacks that repeat", repeated, "md5sum")
    yield show_against(bench, "folded stacks, all distinct", distinct, "md5sum")


def show_callgrind(bench: Bench) -> Rows:
    yield show_against(bench, "callgrind output", inputs.callgrind(), "callgrind_annotate")


ROWS = {
    "overhead": overhead,
    "start": start,
    "between-runs": between_runs,
    "show-data": show_data,
    "diff-data": diff_data,
    "show-script": show_script,
    "show-folded": show_folded,
    "show-callgrind": show_callgrind,
}
