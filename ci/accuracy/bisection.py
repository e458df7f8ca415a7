"""Hides a regression of 2% of the run among 32 commits, and counts how often bisect finds it."""
import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from accuracy import NEIGHBOURS, append, neighbours
from cases import BUILD
from table import print_table
from trials import Settings, Trial, keep, shares

COMMITS = 32
OVERALL = 0.02
MOST_SECONDS = 120
FUNCTIONS = ("common_divisors", "hailstones", "bitwise_crc", "modular_powers", "logistic_map")
SOURCES = ("ci/accuracy/programs", "workloads/common")
WORKLOAD = {
    "build": "cd ci/accuracy/programs && "
    "cc -O2 -g -D_GNU_SOURCE -I../../.. -o ../../../program compute.c knobs.c digest.c -lm",
    "command": "read -r knobs <knobs; exec ./program $knobs",
}


def git(project: Path, *words: str) -> str:
    identity = ["-c", "user.name=trial", "-c", "user.email=trial@example.invalid"]
    command = ["git", "-C", str(project), *identity, "-c", "commit.gpgsign=false", *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def commit(project: Path, subject: str) -> str:
    git(project, "add", "--all")
    git(project, "commit", "--allow-empty", "--no-verify", "-m", subject)
    return git(project, "rev-parse", "HEAD")


def generate(project: Path, knob: str) -> str:
    """Returns the commit that turns the knob. Every commit is built anew."""
    for folder in SOURCES:
        shutil.copytree(BUILD.parent / folder, project / folder)
    (project / "workloads/trial.json").write_text(json.dumps(WORKLOAD))
    (project / "knobs").write_text("\n")
    git(project, "init")
    commit(project, "Start")
    guilty = random.randrange(COMMITS)
    commits = []
    for index in range(COMMITS):
        if index == guilty:
            (project / "knobs").write_text(f"{knob}\n")
        commits.append(commit(project, f"Change {index + 1}"))
    return commits[guilty]


def run_trial(settings: Settings, knob: str, condition: str, unexpected: Path) -> Trial:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        project = Path(scratch, "project")
        guilty = generate(project, knob)
        done = settings.run(project, "bisect", f"HEAD~{COMMITS}", "HEAD", "trial", "--format=json")
    result = json.loads(done.stdout or "{}")
    seconds = sum(workload["seconds"] for workload in result.get("workloads", []))
    found = result.get("commit")
    trial = Trial(
        case="bisect+2/uniform" if knob.startswith("all=") else "bisect+2/function",
        program="compute",
        condition=condition,
        options=" ".join(settings.options),
        verdict=result.get("verdict", f"exit {done.returncode}"),
        findings=[f"{knob} in {guilty:.7}, found {found or 'none':.7}"],
        right=found == guilty and seconds < MOST_SECONDS,
        seconds=round(seconds, 2),
    )
    if not trial.right:
        trial.kept = keep(done, "", unexpected / f"bisect-{condition}-")
    return trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--trials", type=int, default=1, help="per condition (default 1)")
    add("--conditions", nargs="+", choices=list(NEIGHBOURS), default=["quiet"])
    add("--uniform", action="store_true", help="slow every function alike, not just one")
    add("--hotgate", type=Path, default=BUILD / "hotgate")
    add("--log", type=Path, default=BUILD / "accuracy/bisections.jsonl", help="appended to")
    arguments = parser.parse_args()
    settings = Settings(arguments.hotgate.resolve(), [], None, False)
    share = {**shares(settings, BUILD / "accuracy/plain-g/compute"), "all": 1.0}
    for _ in range(arguments.trials):
        for condition in arguments.conditions:
            function = "all" if arguments.uniform else random.choice(FUNCTIONS)
            knob = f"{function}={1 + OVERALL / share[function]:.3f}"
            with neighbours(condition):
                trial = run_trial(settings, knob, condition, arguments.log.parent / "unexpected")
            append(arguments.log, trial)
    print_table(arguments.log)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed: {error.stderr}")
