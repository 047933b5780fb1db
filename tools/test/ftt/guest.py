# SPDX-License-Identifier: GPL-2.0-only
"""What the tests that run in a guest share: the cards, the rig and a kernel to run."""
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from harness import TOP, Skip, ftt

DRIVER = Path("/sys/bus/pci/drivers/foundry_tt")
PROBE = str(TOP / "build/kernels/tools/test/ftt/probe")
BRISC, NCRISC = f"--brisc={PROBE}.brisc.elf", f"--ncrisc={PROBE}.ncrisc.elf"
ECHO, FAIL_ON_CORE, BLOCK, CHATTER = (f"--arg={i}" for i in range(4))
BLOCKED = [BRISC, BLOCK, "--cb=64:2", "--cb=64:2"]
NOBODY = 65534


def for_anyone(path: str, name: bytes) -> bytes:
    """A copy that any user can read and run: the checkout may be private."""
    copy = shutil.copyfile(os.fsencode(path), os.getcwdb() + b"/" + name)
    os.chmod(".", 0o755)
    os.chmod(copy, 0o755)
    return copy


def info(*words: object) -> Any:
    return json.loads(ftt("info", "--json", *words))


def simctl(*words: object) -> str:
    return subprocess.check_output(["simctl", *map(str, words)], text=True)


def needs_model() -> None:
    if "model=1" not in simctl("chip"):
        raise Skip("needs the project's model")


@contextmanager
def unbound(card: int) -> Iterator[str]:
    pci = info("--card", card)["cards"][0]["pci"]
    (DRIVER / "unbind").write_text(pci)
    try:
        yield pci
    finally:
        (DRIVER / "bind").write_text(pci)


@contextmanager
def parameter(name: str, value: object) -> Iterator[None]:
    path = Path("/sys/module/foundry_tt/parameters") / name
    usual = path.read_text()
    path.write_text(str(value))
    try:
        yield
    finally:
        path.write_text(usual)


@contextmanager
def fault_on(card: int, *words: object) -> Iterator[None]:
    """The card is mended afterwards."""
    simctl("--card", card, "fault", *words)
    try:
        yield
    finally:
        simctl("--card", card, "clear")
        ftt("reset", "--card", card)


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, info()
        time.sleep(0.02)
