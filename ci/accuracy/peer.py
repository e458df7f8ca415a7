"""The peer: a one-sided Welch t-test, at 1%, on hyperfine's whole-program times."""
import json
import math
import shlex
import statistics
import subprocess
import tempfile

from cases import Command

SIGNIFICANCE = 0.01


def hyperfine(command: Command, runs: int) -> list[float]:
    with tempfile.NamedTemporaryFile(suffix=".json") as export:
        options = ["--shell=none", "--style=none", f"--runs={runs}", f"--export-json={export.name}"]
        words = ["hyperfine", *options, shlex.join(command.words())]
        subprocess.run(words, check=True, capture_output=True)
        with open(export.name, encoding="utf-8") as file:
            return [float(seconds) for seconds in json.load(file)["results"][0]["times"]]


def time_for(command: Command, seconds: float) -> list[float]:
    typical = statistics.median(hyperfine(command, 3))
    return hyperfine(command, max(3, round(seconds / typical)))


def upper_tail(t: float, freedom: float) -> float:
    """P(T > t) for Student's T. With t = sqrt(freedom) tan(angle), the integrand is a cosine."""
    start, steps = math.atan(t / math.sqrt(freedom)), 4000
    width = (math.pi / 2 - start) / steps
    area = sum(math.cos(start + (i + 0.5) * width) ** (freedom - 1) for i in range(steps)) * width
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    return float(area * scale / math.sqrt(math.pi))


def finds_regression(base: list[float], new: list[float]) -> bool:
    base_part, new_part = (statistics.variance(times) / len(times) for times in (base, new))
    variance = base_part + new_part
    freedom = variance**2 / (base_part**2 / (len(base) - 1) + new_part**2 / (len(new) - 1))
    t = (statistics.mean(new) - statistics.mean(base)) / math.sqrt(variance)
    return upper_tail(t, freedom) < SIGNIFICANCE


def seconds_to_find(times: list[float], change: float, power: float) -> float:
    """How long the test must time both sides to see a change, given the spread of these times."""
    sigmas = sum(map(statistics.NormalDist().inv_cdf, (1 - SIGNIFICANCE, power)))
    mean = statistics.mean(times)
    runs = 2 * (sigmas * statistics.stdev(times) / (change * mean)) ** 2
    return 2 * runs * mean
