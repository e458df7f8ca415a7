"""Runs commands and measures them."""
import json
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"
SCRATCH = BUILD / "bench/scratch"

Command = Sequence[str | Path | int]


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


def run(
    command: Command,
    output: Path | None = None,
    statuses: Sequence[int] = (0,),
    source: Path | None = None,
) -> None:
    words = [str(word) for word in command]
    with open(output or "/dev/null", "wb") as file, open(source or "/dev/null", "rb") as given:
        done = subprocess.run(words, stdin=given, stdout=file, stderr=subprocess.PIPE)
    if done.returncode not in statuses:
        reason = done.stderr.decode(errors="replace")[-500:]
        raise Failed(f"{shlex.join(words)} ended with status {done.returncode}: {reason}")


def output_of(command: Command) -> str:
    run(command, SCRATCH / "output")
    return (SCRATCH / "output").read_text(errors="replace")


@dataclass(frozen=True)
class Job:
    """Commands that run one after the other."""

    commands: Sequence[Command]
    statuses: Sequence[int] = (0,)

    def __call__(self) -> float:
        start = time.perf_counter()
        for command in self.commands:
            run(command, statuses=self.statuses)
        return time.perf_counter() - start

    def time_and_peak(self) -> tuple[float, float]:
        """Bytes through time(1), since a child of this process would inherit its peak."""
        log = SCRATCH / "peaks"
        log.write_text("")
        watched: list[Command] = [["time", "-aqf%M", "-o", log, *each] for each in self.commands]
        seconds = Job(watched, self.statuses)()
        return seconds, 1024 * max(map(float, log.read_text().split()))


def job(*commands: Command) -> Job:
    return Job(commands)


def comparison(command: Command) -> Job:
    """Any verdict will do."""
    return Job([command], statuses=(0, 1, 3))


@dataclass(frozen=True)
class Bench:
    hotgate: Path
    rounds: int

    def in_turn(self, *measures: Callable[[], float], repeat: int = 1) -> list[float]:
        """The median of each measure, taken in turn so that drift falls on all alike."""
        rounds = [[measure() for measure in measures] for _ in range(self.rounds * repeat)]
        return [statistics.median(values) for values in zip(*rounds)]

    def record(self, command: Command, *options: str | int) -> Command:
        return [self.hotgate, "record", *options, "-o", SCRATCH / "profile", "--", *command]

    def show(self, *options: str | Path) -> Command:
        return [self.hotgate, "show", *(options or [SCRATCH / "profile"])]

    def recorded(self) -> Any:
        return json.loads(output_of([*self.show(), "--format", "json"]))


def as_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if abs(seconds) >= 1 else f"{1000 * seconds:.3g} ms"


def as_size(size: float) -> str:
    return f"{size / 1e6:.1f} MB"


def as_ratio(larger: float, smaller: float) -> str:
    return f"{larger / smaller:.1f}×" if min(larger, smaller) > 0 else "within noise"
