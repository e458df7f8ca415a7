"""Times the way to a verdict: a regression of 1% of the run, and a clean pass."""
import argparse
import math
import statistics
from pathlib import Path

import peer
from cases import BUILD, PROGRAMS, Case, Mode, Program, variant
from trials import Settings, run_trial, shares

CHANGE = 0.01
POWER = 0.9
PEER_SECONDS = 10
HEADINGS = [
    "Program",
    "1% named",
    "9 in 10 within",
    "Whole-program timing needs",
    "Peer ÷ hotgate",
    "Clean passes",
    "Their median",
]


def times_to_be_right(settings: Settings, case: Case, count: int) -> list[float]:
    """In rising order; a wrong answer takes forever."""
    unexpected = BUILD / "accuracy/unexpected"
    trials = [run_trial(settings, case, "quiet", None, unexpected) for _ in range(count)]
    return sorted(trial.seconds if trial.right else math.inf for trial in trials)


def rate(times: list[float]) -> str:
    return f"{sum(map(math.isfinite, times))}/{len(times)}"


def row(settings: Settings, program: Program, count: int) -> list[str]:
    base = variant(program)
    share = shares(settings, base.binary)[program.small]
    new = variant(program, f"{program.small}={1 + CHANGE / share:.3f}")
    planted = Case("run+1", program.name, Mode.INTERLEAVED, base, new, True, program.small)
    unchanged = Case("unchanged", program.name, Mode.INTERLEAVED, base, base)
    named = times_to_be_right(settings, planted, count)
    passed = times_to_be_right(settings, unchanged, math.ceil(count / 2))
    ours = named[math.ceil(POWER * count) - 1]
    theirs = peer.seconds_to_find(peer.time_for(base, PEER_SECONDS), CHANGE, POWER)
    cells = [rate(named), f"{ours:.1f} s", f"{theirs:.0f} s", f"{theirs / ours:.0f}×", rate(passed)]
    return [program.name, *cells, f"{statistics.median(passed):.1f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    programs = {program.name: program for program in PROGRAMS}
    add = parser.add_argument
    add("--programs", nargs="+", choices=list(programs), default=["compute", "interpreter"])
    add("--trials", type=int, default=10, help="for each program (default 10)")
    add("--hotgate", type=Path, default=BUILD / "hotgate")
    arguments = parser.parse_args()
    settings = Settings(arguments.hotgate.resolve(), [], None, False)
    print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
    for name in arguments.programs:
        print(f"| {' | '.join(row(settings, programs[name], arguments.trials))} |", flush=True)


if __name__ == "__main__":
    main()
