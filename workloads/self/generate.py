"""Usage: generate.py FOLDER. Writes the profiles that hotgate's own workloads read."""
import random
import sys
from collections.abc import Iterator
from pathlib import Path

FUNCTION_COUNT = 4000
RUN_COUNT = 20
Stack = list[int]


def name(function: int) -> str:
    return f"module{function % 37}_operation_{function}"


def make_stacks(count: int, generator: random.Random) -> list[Stack]:
    """Paths through a call tree, outermost frame first. They share prefixes as real ones do."""
    stacks = [[0]]
    while len(stacks) < count:
        parent = stacks[int(len(stacks) * generator.random() ** 0.5)]
        stacks.append(parent + [1 + int((FUNCTION_COUNT - 1) * generator.random() ** 2)])
    return stacks


def folded(stacks: list[Stack], generator: random.Random) -> Iterator[str]:
    for rank, stack in enumerate(stacks):
        weight = (10 + 100000 / (rank + 10)) * (0.98 + 0.04 * generator.random())
        yield f"{';'.join(map(name, stack))} {round(weight)}\n"


def perf_script(stacks: list[Stack], generator: random.Random) -> Iterator[str]:
    for sample in range(60000):
        yield f"server  4321 {100 + sample / 4000:.6f}:     250000 cpu-clock: \n"
        for function in reversed(stacks[int(len(stacks) * generator.random() ** 3)]):
            yield f"\t{0x401010 + function * 256:16x} {name(function)}+0x10 (/opt/server)\n"
        yield "\n"


def callgrind(stacks: list[Stack]) -> Iterator[str]:
    yield "# callgrind format\nversion: 1\npositions: line\nevents: Ir\n\nob=/opt/server\n"
    for stack in stacks[1:]:
        caller, callee = stack[-2:]
        yield f"fl=module{caller % 37}.c\nfn={name(caller)}\n10 40\n+1 12\n+2 7\n"
        yield f"cfi=module{callee % 37}.c\ncfn={name(callee)}\ncalls=3 10\n+1 59\n\n"


def write(path: Path, lines: Iterator[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)


def main(folder: Path) -> None:
    # Only random() is used, whose sequence for a seed is the same in every Python version.
    generator = random.Random(1)
    stacks = make_stacks(60000, generator)
    write(folder / "stacks.folded", folded(stacks, generator))
    write(folder / "samples.txt", perf_script(stacks, generator))
    write(folder / "callgrind.out", callgrind(stacks))
    for side in ("base", "new"):
        for run in range(RUN_COUNT):
            write(folder / side / f"{run:02}.folded", folded(stacks[:3000], generator))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
