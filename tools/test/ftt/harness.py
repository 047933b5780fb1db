# SPDX-License-Identifier: GPL-2.0-only
"""Runs test functions as TAP, each in an empty directory, and calls ftt as a user would."""
import os
import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, Callable, Mapping

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[2]
FTT = str(TOP / "build/bin/ftt")
BRISC_SLAB = 0x15000
PRIVATE_RAM = 0xFFB00000

cases: list[tuple[str, Callable[..., None], tuple[Any, ...]]] = []


class Skip(Exception):
    pass


def case(function: Callable[[], None]) -> None:
    cases.append((function.__name__.replace("_", " "), function, ()))


def table(rows: Mapping[str, tuple[Any, ...]]) -> Callable[[Callable[..., None]], None]:
    """One case for each named row of arguments."""
    def register(function: Callable[..., None]) -> None:
        for name, row in rows.items():
            cases.append((f"{function.__name__.replace('_', ' ')}: {name}", function, row))
    return register


def main() -> None:
    """Runs every case, or those whose names match one of the arguments."""
    failed = False
    chosen = [each for each in cases if re.search("|".join(sys.argv[1:]), each[0])]
    print(f"1..{len(chosen)}")
    for number, (name, function, row) in enumerate(chosen, 1):
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            try:
                function(*row)
                print(f"ok {number} {name}", flush=True)
            except Skip as why:
                print(f"ok {number} {name} # SKIP {why}", flush=True)
            except Exception:
                failed = True
                print(f"not ok {number} {name}")
                print(re.sub("(?m)^(?=.)", "# ", traceback.format_exc()), end="", flush=True)
            os.chdir(TOP)
    sys.exit(failed)


def ftt(*words: object, status: int = 0, says: str = "", **options: Any) -> str:
    """Returns standard output, having checked the status and a pattern in standard error."""
    done = subprocess.run([FTT, *map(str, words)], capture_output=True, **options)
    errors = done.stderr.decode()
    assert done.returncode == status, f"ftt {words} exited with {done.returncode}: {errors}"
    assert re.search(says, errors), f"no /{says}/ in: {errors}"
    assert b"\x1b" not in done.stdout + done.stderr, "an escape sequence reached the terminal"
    return str(done.stdout.decode())
