"""The log of trials as a Markdown table."""
import json
import statistics
from collections import defaultdict
from pathlib import Path

from trials import Trial


def rate(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else "-"


def print_table(log: Path) -> None:
    trials = [Trial(**json.loads(line)) for line in log.read_text().splitlines()]
    programs = sorted({trial.program for trial in trials})
    rows: defaultdict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        rows[f"{trial.case} {trial.options}".strip(), trial.condition].append(trial)
    headings = ["Case", "Machine", *programs, "hotgate right", "t-test right", "Median s", "Most s"]
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for key, row in sorted(rows.items()):
        seconds = [trial.seconds for trial in row]
        cells = [
            *key,
            *(rate([trial.right for trial in row if trial.program == name]) for name in programs),
            rate([trial.right for trial in row]),
            rate([trial.peer_right for trial in row if trial.peer_right is not None]),
            f"{statistics.median(seconds):.1f}",
            f"{max(seconds):.1f}",
        ]
        print(f"| {' | '.join(cells)} |")
