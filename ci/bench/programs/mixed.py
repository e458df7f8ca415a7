"""Keeps an interpreter busy with unlike work. Usage: mixed.py ROUNDS|SECONDSs [FILE]

FILE receives the seconds that the work took, as the program itself saw them.
"""
import json
import re
import sys
import time
from pathlib import Path


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def one_round() -> None:
    rows = [{"id": i, "name": f"row{i * 7919 % 1000}", "size": i / 3} for i in range(2000)]
    text = json.dumps(sorted(rows, key=lambda row: str(row["name"])))
    json.loads(text)
    re.findall(r"row(\d+)", text)
    fibonacci(22)


def main() -> None:
    amount, start = sys.argv[1], time.perf_counter()
    if amount.endswith("s"):
        while time.process_time() < float(amount[:-1]):
            one_round()
    else:
        for _ in range(int(amount)):
            one_round()
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main()
