"""Projects with many workloads or a long history, each made once like the other inputs."""
import json
from pathlib import Path

import inputs
from timing import SCRATCH, Command, run

VARIANTS = 5


def define(root: Path, name: str) -> None:
    (root / "workloads").mkdir(parents=True, exist_ok=True)
    (root / f"workloads/{name}.json").write_text(json.dumps({"command": ["true"]}))


def suite(hotgate: Path, count: int) -> Path:
    """With a baseline for each workload, and the result of a check as result.json."""

    def make(root: Path) -> None:
        for number in range(count):
            define(root, f"w{number}")
        run([hotgate, "-C", root, "update", "--force", "--runs", 5])
        check: Command = [hotgate, "-C", root, "check", "--runs", 5, "--report", "result.json"]
        run(check, statuses=(0, 1, 3))

    return inputs.made(f"suite-{count}", make)


def history(hotgate: Path, commits: int) -> Path:
    """Each commit changes the baseline of `app`, which is as large as baselines get."""

    def baseline(root: Path, seed: int) -> bytes:
        profile = inputs.folded(2000, 2000, 8, seed)
        run([hotgate, "-C", root, "update", "app", "--force", "--from", profile])
        return next(root.glob("baselines/app/*")).read_bytes()

    def make(root: Path) -> None:
        define(root, "app")
        texts = [baseline(root, seed) for seed in range(VARIANTS)]
        path = next(root.glob("baselines/app/*")).relative_to(root)
        with (SCRATCH / "commits").open("wb") as stream:
            for number in range(commits):
                text = texts[number % VARIANTS] + b" " * number  # so that no two are one blob
                stream.write(
                    f"commit refs/heads/main\ncommitter bench <> {number} +0000\ndata 6\nAccept\n"
                    f"M 644 inline {path}\ndata {len(text)}\n".encode() + text
                )
        run(["git", "init", "--quiet", "--initial-branch=main", root])
        run(["git", "-C", root, "fast-import", "--quiet"], source=SCRATCH / "commits")

    return inputs.made(f"history-{commits}", make)
