"""Plants changes of known size in unlike programs and counts hotgate's right answers.

Each round stores fresh baselines and then runs every chosen case once, in random order, so that
a baseline has aged by the time it is used. `make accuracy-programs` builds the programs.
"""
import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

from cases import BUILD, Case, Mode, all_cases
from table import print_table
from trials import Settings, Trial, record_baseline, run_trial
from truth import print_truth

NEIGHBOURS = {"quiet": (), "busy": ("cpu", "memory")}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("action", nargs="?", choices=["all", "trials", "truth", "table", "list"], default="all")
    add("--cases", nargs="+", default=["*"], metavar="PATTERN", help="e.g. 'function+25/*'")
    add("--programs", nargs="+", default=["*"], metavar="PATTERN")
    add("--conditions", nargs="+", choices=list(NEIGHBOURS), default=list(NEIGHBOURS))
    add("--trials", type=int, default=1, help="rounds per condition (default 1)")
    add("--repeats", type=int, default=1, help="of each case in a round, on the same baselines")
    add("--jobs", type=int, default=1, help="trials at once; the quiet condition always has one")
    add("--time", type=float, help="the budget in seconds, for hotgate and the peer")
    add("--sampler")
    add("--options", default="", help="further options of hotgate, e.g. --options='--rate 2000'")
    add("--no-peer", action="store_true", help="leave out hyperfine and the t-test")
    add("--pairs", type=int, default=30, help="pairs of runs behind each true size (default 30)")
    add("--hotgate", type=Path, default=BUILD / "hotgate")
    add("--log", type=Path, default=BUILD / "accuracy/trials.jsonl", help="appended to")
    return parser.parse_args()


@contextmanager
def neighbours(condition: str) -> Iterator[None]:
    """A neighbour ends when its input closes: on leaving the block, or if this process dies."""
    with ExitStack() as stack:
        for kind in NEIGHBOURS[condition]:
            command = [str(BUILD / "accuracy/neighbour"), kind]
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
        yield


def append(log: Path, trial: Trial) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8") as file:
        print(json.dumps(asdict(trial)), file=file)
    words = ["right" if trial.right else "WRONG", trial.case, trial.program, trial.condition]
    print(*words, trial.verdict, f"{trial.seconds} s", *trial.findings[:3], file=sys.stderr)


def run_round(settings: Settings, cases: list[Case], condition: str, jobs: int, log: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, neighbours(condition):
        pool = ThreadPoolExecutor(jobs if NEIGHBOURS[condition] else 1)
        try:
            stored = list({case.base for case in cases if case.mode is not Mode.INTERLEAVED})
            recorded = pool.map(lambda base: record_baseline(settings, base, Path(scratch)), stored)
            baselines = dict(zip(stored, recorded))

            def run(case: Case) -> Trial:
                baseline = None if case.mode is Mode.INTERLEAVED else baselines[case.base]
                return run_trial(settings, case, condition, baseline, log.parent / "unexpected")

            futures = [pool.submit(run, case) for case in random.sample(cases, len(cases))]
            for future in as_completed(futures):
                append(log, future.result())
        finally:
            pool.shutdown(cancel_futures=True)


def choose_cases(names: list[str], programs: list[str]) -> list[Case]:
    cases = list(all_cases())
    for field, patterns in (("name", names), ("program", programs)):
        values = {getattr(case, field) for case in cases}
        for pattern in patterns:
            if not any(fnmatch(value, pattern) for value in values):
                sys.exit(f"'{pattern}' matches none of: {' '.join(sorted(values))}")
        cases = [case for case in cases if any(fnmatch(getattr(case, field), p) for p in patterns)]
    return cases


def main() -> None:
    arguments = parse_arguments()
    cases = choose_cases(arguments.cases, arguments.programs)
    sampler = ["--sampler", arguments.sampler] if arguments.sampler else []
    options = sampler + shlex.split(arguments.options)
    settings = Settings(arguments.hotgate.resolve(), options, arguments.time, not arguments.no_peer)
    if arguments.action == "list":
        print(*sorted({case.name for case in cases}), sep="\n")
    if arguments.action in ("all", "truth"):
        print_truth(cases, arguments.pairs)
    if arguments.action in ("all", "trials"):
        for _ in range(arguments.trials):
            for condition in arguments.conditions:
                run_round(
                    settings, cases * arguments.repeats, condition, arguments.jobs, arguments.log
                )
    if arguments.action in ("all", "trials", "table"):
        print_table(arguments.log)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Interrupted. The trials so far are in the log.")
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed: {error.stderr}")
    except OSError as error:
        sys.exit(str(error))
