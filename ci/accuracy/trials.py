"""Runs one case through hotgate and the peer."""
import json
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peer
from cases import Case, Command, Mode

# The workload's definition stays the same while its binary and knobs change.
WORKLOAD = {"command": "read -r knobs <knobs; exec ./program $knobs"}
USUAL_BUDGET_SECONDS = 10.0


@dataclass(frozen=True)
class Settings:
    hotgate: Path
    options: list[str]
    seconds: float | None
    with_peer: bool

    @property
    def budget(self) -> float:
        return self.seconds or USUAL_BUDGET_SECONDS

    def run(self, folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
        budget = ["--time", str(self.seconds)] if self.seconds else []
        command = [str(self.hotgate), *words, *budget, *self.options]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@dataclass(frozen=True)
class Baseline:
    project: Path
    recorded: float
    peer_times: list[float]
    messages: str


@dataclass
class Trial:
    """One line of the log."""

    case: str
    program: str
    condition: str
    options: str
    verdict: str
    findings: list[str]
    right: bool
    seconds: float
    peer_right: bool | None = None
    baseline_age: float | None = None
    kept: str | None = None


def shares(settings: Settings, program: Path) -> dict[str, float]:
    """Each function's part of the run on this machine."""
    with tempfile.TemporaryDirectory() as folder:
        for words in (
            ["record", "-o", "profile", "--runs", "20", *settings.options, "--", str(program)],
            ["show", "profile", "--format", "json"],
        ):
            command = [str(settings.hotgate), *words]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    symbols = json.loads(done.stdout)["symbols"]
    return {symbol["name"]: symbol["inclusive_share"] / 100 for symbol in symbols}


def install(project: Path, command: Command) -> None:
    workload: dict[str, Any] = dict(WORKLOAD)
    if command.sizes:
        # Against another machine's baseline, only `pass_on_shares` lets "no alarm" be a pass.
        workload.update(scale={"N": command.sizes}, pass_on_shares=True)
        workload["command"] += " {N}"
    (project / "workloads").mkdir(exist_ok=True)
    (project / "workloads/trial.json").write_text(json.dumps(workload))
    (project / "program").unlink(missing_ok=True)
    (project / "program").symlink_to(command.binary)
    (project / "knobs").write_text(" ".join(command.arguments) + "\n")


def record_baseline(settings: Settings, command: Command, scratch: Path) -> Baseline:
    """A failed update is not raised: each check that follows it counts as wrong."""
    project = Path(tempfile.mkdtemp(dir=scratch))
    install(project, command)
    update = settings.run(project, "update")
    times = peer.time_for(command, settings.budget / 2) if settings.with_peer else []
    return Baseline(project, time.monotonic(), times, update.stderr)


def relabel_as_foreign(project: Path) -> None:
    for path in list(project.glob("baselines/trial/*.json")):
        other = f"another-{path.stem}"
        path.with_stem(other).write_text(path.read_text().replace(path.stem, other))
        path.unlink()


def commit_all(folder: Path) -> None:
    identity = ["-c", "user.name=trial", "-c", "user.email=trial@example.invalid"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Base"]):
        subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, check=True)


def prepare(case: Case, baseline: Baseline | None, folder: Path) -> list[str]:
    """Lays out the folder and returns hotgate's arguments."""
    if baseline is None and case.base.sizes:
        install(folder, case.base)
        commit_all(folder)
        install(folder, case.new)
        return ["check", "--against", "HEAD"]
    if baseline is None:
        return ["ab", shlex.join(case.base.words()), shlex.join(case.new.words())]
    shutil.copytree(baseline.project, folder, symlinks=True, dirs_exist_ok=True)
    install(folder, case.new)
    if case.mode is Mode.FOREIGN:
        relabel_as_foreign(folder)
    return ["check"]


def is_right(case: Case, verdict: str, findings: list[dict[str, Any]]) -> bool:
    if not case.regressed:
        return verdict == "pass"
    blamed = {finding["symbol"] for finding in findings if finding["kind"] == "regression"}
    return verdict == "regression" and (case.symbol is None or blamed == {case.symbol})


def peer_is_right(case: Case, baseline: Baseline | None, budget: float) -> bool:
    base = baseline.peer_times if baseline else peer.time_for(case.base, budget / 2)
    return peer.finds_regression(base, peer.time_for(case.new, budget / 2)) == case.regressed


def keep(done: subprocess.CompletedProcess[str], messages: str, prefix: Path) -> str:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
        "w", dir=prefix.parent, prefix=prefix.name, suffix=".json", delete=False
    ) as file:
        file.write(done.stdout)
    Path(file.name).with_suffix(".log").write_text(messages + done.stderr)
    return file.name


def run_trial(
    settings: Settings, case: Case, condition: str, baseline: Baseline | None, unexpected: Path
) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        words = prepare(case, baseline, Path(folder))
        started = time.monotonic()
        done = settings.run(Path(folder), *words, "--format", "json")
        seconds = time.monotonic() - started
    try:
        result = json.loads(done.stdout)
    except ValueError:
        result = {"verdict": f"exit {done.returncode}", "workloads": []}
    findings = [each for workload in result["workloads"] for each in workload.get("findings", [])]
    budget = [f"--time {settings.seconds:g}"] if settings.seconds else []
    trial = Trial(
        case=case.name,
        program=case.program,
        condition=condition,
        options=" ".join(budget + settings.options),
        verdict=result["verdict"],
        findings=[f"{f['kind']} {f['symbol'] or '(whole run)'} {f['change']}" for f in findings],
        right=is_right(case, result["verdict"], findings),
        seconds=round(seconds, 2),
        baseline_age=round(started - baseline.recorded) if baseline else None,
    )
    if not trial.right:
        prefix = unexpected / f"{case.change}-{case.mode.value}-{case.program}-{condition}-"
        trial.kept = keep(done, baseline.messages if baseline else "", prefix)
    if settings.with_peer and case.mode is not Mode.FOREIGN:
        # Where hotgate took longer to decide, the peer gets that time too.
        trial.peer_right = peer_is_right(case, baseline, max(settings.budget, seconds))
    return trial
