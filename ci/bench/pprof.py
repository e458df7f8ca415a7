"""Just enough of pprof's format to tell in which compiled function each sample fell."""
import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def take_number(stream: Iterator[int]) -> int | None:
    number = 0
    for place, byte in enumerate(stream):
        number |= (byte & 127) << (7 * place)
        if byte < 128:
            return number
    return None


def fields(message: bytes) -> defaultdict[int, list[Any]]:
    found: defaultdict[int, list[Any]] = defaultdict(list)
    stream = iter(message)
    while tag := take_number(stream):
        number = take_number(stream) or 0
        found[tag >> 3].append(bytes(next(stream) for _ in range(number)) if tag & 7 else number)
    return found


def unpacked(values: list[bytes]) -> list[int]:
    stream, numbers = iter(b"".join(values)), []
    while (number := take_number(stream)) is not None:
        numbers.append(number)
    return numbers


def leaves(path: Path) -> Iterator[tuple[str, str, int]]:
    """Each sample's function, or the one that it was inlined into, its object and its cost."""
    profile = fields(gzip.decompress(path.read_bytes()))
    texts = [text.decode() for text in profile[6]]
    mappings, locations, functions = (
        {row[1][0]: row for row in map(fields, profile[table])} for table in (3, 4, 5)
    )
    for sample in map(fields, profile[2]):
        location = locations[unpacked(sample[1])[0]]
        function = functions[fields(location[4][-1])[1][0]]
        binary = sum(mappings[location[2][0]][5]) if any(location[2]) else 0
        yield texts[function[2][0]], texts[binary], unpacked(sample[2])[-1]
