"""The true size of each planted change, measured with perf so as not to depend on hotgate."""
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from cases import Case

SIDES = ("base", "new")


def sample(case: Case, pairs: int) -> dict[str, Counter[str]]:
    """Samples by side and symbol. A link named after the side gives its processes that name."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for side, command in zip(SIDES, (case.base, case.new)):
            Path(folder, side).symlink_to(command.binary)
            lines.append(shlex.join([f"./{side}", *command.arguments]))
        script = "\n".join(lines[(i + i // 2) % 2] for i in range(2 * pairs))

        def perf(*words: str) -> str:
            return subprocess.run(
                ["perf", *words], cwd=folder, check=True, capture_output=True, text=True
            ).stdout

        perf(
            "record", "-N", "-o", "data", "-e", "cpu-clock", "-F", "4999", "--", "sh", "-ec", script
        )
        report = perf("report", "-i", "data", "--stdio", "-q", "-n", "--sort", "comm,sym")
    counts: dict[str, Counter[str]] = {side: Counter() for side in SIDES}
    for fields in map(str.split, report.splitlines()):
        if len(fields) >= 5 and fields[2] in counts:
            counts[fields[2]][fields[4].split(".")[0]] += int(fields[1])
    return counts


def print_truth(cases: list[Case], pairs: int) -> None:
    print("| Change | Program | Total | Function | Its share | Its growth |")
    print("|---|---|---|---|---|---|")
    for case in {(case.change, case.program): case for case in cases}.values():
        counts = sample(case, pairs)
        base, new = counts["base"], counts["new"]
        cells = [case.change, case.program, f"{new.total() / base.total() - 1:+.1%}", "", "", ""]
        if case.symbol and base[case.symbol]:
            share, ratio = base[case.symbol] / base.total(), new[case.symbol] / base[case.symbol]
            cells[3:] = [case.symbol, f"{share:.1%}", f"{ratio - 1:+.0%}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
