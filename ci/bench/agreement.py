"""Whether hotgate sees what perf sees, on programs of other authors."""
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import inputs
import pprof
from peers import DATA, RATE, Rows, perf_report
from timing import SCRATCH, Bench, Command, output_of, run

HEADINGS = [
    "Program",
    "Samples",
    "Largest gap to `perf report` in the top ten shares",
    "In standard errors",
    "Between two runs of perf",
    "Whole stacks",
]
REPORT_LINE = re.compile(r"\s*[\d.]+%\s+(\d+)\s+(\S+)\s+\[.\] (\S+)")


def common_name(name: str, binary: str) -> str:
    """The two tools name stripped code and the variants of C library functions differently."""
    if name.startswith(("0x", "[")):
        return f"[{re.sub(r'[^a-zA-Z_].*', '', binary)}]"
    return "[libc]" if binary.startswith("libc.") else re.split(r"[.(@< ]", name)[0]


def perf_samples(command: Command) -> Counter[str]:
    run(inputs.perf_record(DATA, RATE, command))
    samples: Counter[str] = Counter()
    for line in output_of(perf_report(DATA, "-n", "--sort=dso,symbol")).splitlines():
        if (match := REPORT_LINE.match(line)) and not match[2].startswith("["):
            samples[common_name(match[3], match[2])] += int(match[1])
    return samples


def hotgate_samples(bench: Bench) -> Counter[str]:
    """Of user code, with inlined functions counted in their hosts, as perf counts them."""
    run([*bench.show(), "-o", SCRATCH / "export.pprof"])
    samples: Counter[str] = Counter()
    for name, binary, nanoseconds in pprof.leaves(SCRATCH / "export.pprof"):
        if binary and not binary.startswith("["):
            samples[common_name(name, binary)] += nanoseconds
    return Counter({name: round(cost * RATE / 1e9) for name, cost in samples.items()})


def gaps(reference: Counter[str], other: Counter[str]) -> Iterator[tuple[float, float]]:
    """For each of the top ten, the difference of its shares and the standard error of that."""
    sizes = reference.total(), other.total()
    for name, count in reference.most_common(10):
        pooled = (count + other[name]) / sum(sizes)
        error = math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
        yield abs(count / sizes[0] - other[name] / sizes[1]), error


def agree(title: str, program: Callable[[], Command], bench: Bench) -> Rows:
    command = program()
    first = perf_samples(command)
    run(bench.record(command, "--rate", RATE))
    second = perf_samples(command)
    shown, ours = bench.recorded(), hotgate_samples(bench)
    found = list(gaps(first + second, ours))
    yield [
        title,
        str(shown["samples"]),
        f"{100 * max(gap for gap, _ in found):.2f} points",
        f"{max(gap / error for gap, error in found if error > 0):.1f}",
        f"{100 * max(gap for gap, _ in gaps(first, second)):.2f} points",
        f"{shown['whole_stacks']:.2f}%",
    ]


ROWS = {
    "cc1": partial(agree, "cc1", inputs.cc1),
    "python3": partial(agree, "python3", inputs.python_for_two_seconds),
    "xz": partial(agree, "xz, four threads", inputs.xz),
}
