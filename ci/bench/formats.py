"""The same call tree in each format that hotgate reads as text."""
from collections.abc import Callable, Iterator
from itertools import pairwise

Stacks = list[list[str]]  # each from its leaf to main


def perf_script(stacks: Stacks) -> Iterator[str]:
    for number, stack in enumerate(stacks):
        yield f"app 100 {1 + number / 1000:.6f}: 250000 cpu-clock:"
        yield from (f"\t  401000 {name}+0x10 (/usr/bin/app)" for name in stack)
        yield ""


def perf_report(stacks: Stacks) -> Iterator[str]:
    yield f"# Samples: {len(stacks)} of event 'cpu-clock'"
    yield "# Overhead  Command  Shared Object  Symbol"
    yield "# ........  .......  .............  ......"
    for leaf, *callers in stacks:
        yield f"  {100 / len(stacks):.5f}%  app      app            [.] {leaf}"
        yield f"            |\n            ---{leaf}"
        yield from (f"               {name}" for name in callers)
        yield ""


def callgrind(stacks: Stacks) -> Iterator[str]:
    yield "# callgrind format\nevents: Ir\nob=/usr/bin/app\nfl=app.c"
    for stack in stacks:
        yield f"fn={stack[0]}\n1 100"
        for callee, caller in pairwise(stack):
            yield f"fn={caller}\ncfn={callee}\ncalls=1 1\n2 100"
    yield f"totals: {100 * len(stacks)}"


def gdb(stacks: Stacks) -> Iterator[str]:
    for number, stack in enumerate(stacks, 1):
        yield f'\nThread {number} (Thread 0x7f0000001000 (LWP {number}) "app"):'
        for level, name in enumerate(stack):
            yield f"#{level}  0x0000000000401000 in {name} (n=1) at app.c:10"


WRITERS: dict[str, Callable[[Stacks], Iterator[str]]] = {
    "perf-script": perf_script,
    "perf-report": perf_report,
    "callgrind": callgrind,
    "gdb": gdb,
}
