"""The benchmark's cases: what is compared, and which answer is right."""
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
REBUILDS = ("renamed", "split", "lto", "inlined", "shared")


class Mode(str, Enum):
    INTERLEAVED = "interleaved"
    STORED = "stored"
    FOREIGN = "foreign"  # stored, and relabelled as another machine's


@dataclass(frozen=True)
class Program:
    name: str
    small: str  # about 4% of the run
    dominant: str
    steady: tuple[str, ...]  # these stay as they are when most functions get faster


PROGRAMS = (
    Program("compute", "modular_powers", "escape_times", ("hailstones", "bitwise_crc", "digest")),
    Program("memory", "probe_buckets", "chase_links", ("gather_cells", "scan_columns", "digest")),
    Program("threads", "rolling_hash", "find_matches", ("encode_runs", "pack_bits", "digest")),
    Program("interpreter", "hash_string", "execute", ("build_lists", "fold_lists", "digest")),
)


@dataclass(frozen=True)
class Command:
    binary: Path
    arguments: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()  # of `scale`; the size is the last argument

    def words(self) -> list[str]:
        return [str(self.binary), *self.arguments, *map(str, self.sizes[-1:])]


@dataclass(frozen=True)
class Case:
    change: str
    program: str
    mode: Mode
    base: Command
    new: Command
    regressed: bool = False
    symbol: str | None = None  # the changed function; a regression must name it and nothing else

    @property
    def name(self) -> str:
        return f"{self.change}/{self.mode.value}"


def variant(program: Program, *knobs: str, build: str = "plain-g") -> Command:
    return Command(BUILD / "accuracy" / build / program.name, knobs)


def program_cases(program: Program, mode: Mode) -> Iterator[Case]:
    def case(change: str, knobs: list[str], regressed: bool, symbol: str | None = None) -> Case:
        base, new = variant(program), variant(program, *knobs)
        return Case(change, program.name, mode, base, new, regressed, symbol)

    yield case("unchanged", [], False)
    for percent in (25, 50, 100) if mode is Mode.INTERLEAVED else (50, 100):
        knob = f"{program.small}={1 + percent / 100}"
        yield case(f"function+{percent}", [knob], True, program.small)
    percent = 10 if mode is Mode.INTERLEAVED else 30
    yield case(f"everything+{percent}", [f"all={1 + percent / 100}"], True)
    yield case("dominant-30", [f"{program.dominant}=0.7"], False, program.dominant)
    yield case("most-30", ["all=0.7", *(f"{name}=1" for name in program.steady)], False)
    for rebuild in REBUILDS:
        for debug in ("g", "nog"):
            base = variant(program, build=f"plain-{debug}")
            new = variant(program, build=f"{rebuild}-{debug}")
            yield Case(f"rebuild-{rebuild}-{debug}", program.name, mode, base, new)


def growth_cases(mode: Mode) -> Iterator[Case]:
    def scaled(kind: str) -> Command:
        return Command(BUILD / "accuracy/scaled", (kind,), (20000, 40000, 80000, 160000))

    for suffix in ("", "+start-up"):
        base, new = scaled(f"linear{suffix}"), scaled(f"quadratic{suffix}")
        yield Case("growth-quadratic", f"records{suffix}", mode, base, new, True, "search_records")
    sizes = (2500, 5000, 10000, 20000)
    allocator = Command(BUILD / "workloads/extent-alloc", ("--extents",), sizes)
    unchanged = {"sort": scaled("sort"), "hash": scaled("hash"), "allocator": allocator}
    for name, command in unchanged.items():
        yield Case("growth-unchanged", name, mode, command, command)


def all_cases() -> Iterator[Case]:
    for mode in (Mode.INTERLEAVED, Mode.STORED):
        for program in PROGRAMS:
            yield from program_cases(program, mode)
    healthy = Command(BUILD / "workloads/extent-alloc")
    regressed = Command(BUILD / "workloads/extent-alloc-regressed")
    for mode in Mode:
        yield Case("blow-up", "allocator", mode, healthy, regressed, True, "rb_next")
        yield from growth_cases(mode)
