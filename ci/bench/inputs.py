"""The inputs, each made once under build/bench/inputs."""
import random
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import formats
from timing import BUILD, SCRATCH, Command, Skipped, job, output_of, run

FOLDER = BUILD / "bench/inputs"
PROGRAMS = Path(__file__).resolve().parent / "programs"
TEXT_BYTES = 500_000_000


def made(name: str, make: Callable[[Path], object]) -> Path:
    path = FOLDER / name
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        FOLDER.mkdir(parents=True, exist_ok=True)
        make(SCRATCH / name)
        (SCRATCH / name).rename(path)
    return path


def python(amount: str | int) -> Command:
    return [sys.executable, PROGRAMS / "mixed.py", amount]


def python_for_two_seconds() -> Command:
    """A fixed amount of work, so that a profiler's cost shows."""
    rounds = made("rounds", lambda path: path.write_text(str(round(200 / job(python(100))()))))
    return python(int(rounds.read_text()))


def perf_record(path: Path, rate: int, command: Command, *options: str) -> Command:
    quiet = ["--no-bpf-event", "--no-buildid-cache"]
    return ["perf", "record", *quiet, "-e", "cpu-clock", "-F", rate, *options, "-o", path, *command]


def perf_data(name: str) -> Path:
    """1.3 million samples."""
    return made(f"{name}.data", lambda path: run(perf_record(path, 50_000, python("26s"))))


def repeated(sample: Command, path: Path) -> None:
    text = output_of(sample).encode()
    with path.open("wb") as file:
        for _ in range(round(TEXT_BYTES / len(text))):
            file.write(text)


def with_stacks(samples: int = 4000) -> Path:
    def make(path: Path) -> None:
        run(perf_record(path, 2000, python(f"{samples / 2000}s"), "--call-graph", "dwarf"))

    return made(f"stacks-{samples}.data", make)


def script_text() -> Path:
    def make(path: Path) -> None:
        repeated(["perf", "script", "--no-inline", "-i", with_stacks()], path)

    return made("script.txt", make)


def repeated_folded(hotgate: Path) -> Path:
    def make(path: Path) -> None:
        repeated([hotgate, "show", with_stacks(), "--format", "folded"], path)

    return made("repeated.folded", make)


def tree_stacks(symbols: int, depth: int) -> Iterator[str]:
    """Distinct stacks, in the order of a walk through a call tree, as collapsers write them."""
    chance, frames = random.Random(1), ["main"]
    while True:
        del frames[max(1, len(frames) - 1 - int(chance.expovariate(0.5))) :]
        while len(frames) < depth - chance.randrange(4):
            frames.append(f"module_function_{chance.randrange(symbols)}")
        frames.append(f"module_function_{chance.randrange(symbols)}")
        yield ";".join(frames)


def folded(stacks: int, symbols: int, depth: int, seed: int = 0) -> Path:
    """The seed changes only the counts."""

    def make(path: Path) -> None:
        chance = random.Random(seed)
        with path.open("w") as file:
            for _, stack in zip(range(stacks), tree_stacks(symbols, depth)):
                file.write(f"{stack} {chance.randrange(20, 30)}\n")

    return made(f"{stacks}-{symbols}-{depth}-{seed}.folded", make)


def written_as(name: str, count: int) -> Path:
    def make(path: Path) -> None:
        stacks = [stack.split(";")[::-1] for stack in islice(tree_stacks(count, 8), count)]
        path.write_text("\n".join(formats.WRITERS[name](stacks)) + "\n")

    return made(f"{count}.{name}", make)


def exported(hotgate: Path, source: Path) -> Path:
    return made(f"{source.stem}.pprof", lambda path: run([hotgate, "show", source, "-o", path]))


def rados(seconds: int) -> Command:
    """Its library has several hundred MB of debug info."""
    if not any(Path("/var/lib/dpkg/info").glob("librados2-dbg*.list")):
        raise Skipped("it needs the package librados2-dbg")
    return [sys.executable, PROGRAMS / "rados.py", seconds]


def callgrind() -> Path:
    def make(path: Path) -> None:
        run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}", *python(1)])

    return made("callgrind.out", make)


def c_source() -> Path:
    def make(path: Path) -> None:
        chance = random.Random(1)
        with path.open("w") as file:
            for n in range(400):
                a, b, c = (chance.randrange(2, 99) for _ in range(3))
                file.write(
                    f"long f{n}(long *v, int n) {{ long s = {a}; for (int i = 0; i < n; i++) {{"
                    f" if (v[i] % {b}) s += v[i] * {c}; else for (int j = 0; j < i; j++)"
                    f" v[j] ^= s >> (j & 7); }} return s + f{n // 2}(v + 1, n / {a}); }}\n"
                )

    return made("large.c", make)


def cc1_path() -> str:
    return output_of(["gcc", "-print-prog-name=cc1"]).strip()


def cc1() -> Command:
    return [cc1_path(), "-quiet", "-O2", c_source(), "-o", SCRATCH / "large.s"]


def xz() -> Command:
    def make(path: Path) -> None:
        path.write_bytes(Path(cc1_path()).read_bytes()[:8_000_000])

    return ["xz", "-T4", "--block-size=1MiB", "-c", made("binary", make)]


def wide(kind: str, count: int) -> Command:
    def make(path: Path) -> None:
        run(["cc", "-O2", "-g", "-pthread", "-o", path, PROGRAMS / "wide.c"])

    return [made("wide", make), kind, count]
