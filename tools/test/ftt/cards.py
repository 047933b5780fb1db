# SPDX-License-Identifier: GPL-2.0-only
"""ftt info, run, dump and reset, and the examples, in a guest with two cards on the model."""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from guest import (BLOCKED, BRISC, CHATTER, ECHO, FAIL_ON_CORE, NCRISC, NOBODY, PROBE, fault_on,
                   for_anyone, info, needs_model, parameter, simctl, unbound, until)
from harness import FTT, TOP, case, ftt, main, table
from llama_reference import Model, Tokenizer

BANK_BYTES = 0xFF000000


def multiply(*words: object, **options: Any) -> None:
    """Squares a 40 x 40 matrix of ones."""
    header = repr({"descr": "<f2", "fortran_order": False, "shape": (40, 40)}).encode()
    Path("a.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + b"\0<" * 1600)
    ftt(*words, "op", "matmul", "a.npy", "a.npy", "-o", "c.npy", **options)
    assert set(memoryview(Path("c.npy").read_bytes()[-6400:]).cast("f")) == {40}


def settles(card: Any) -> None:
    """The driver releases what a client held a little after it exits."""
    until(lambda: bool(info("--card", card["card"])["cards"] == [card]))


def take_dump() -> str:
    dump = ftt("dump", "--clear")
    until(lambda: not list(Path("/sys/class/devcoredump").glob("devcd*")))
    ftt("dump", status=1, says="no crash dump")
    return dump


@table({
    "C on libtt": (TOP / "build/examples/matmul",),
    "Python": (sys.executable, TOP / "tools/examples/python/matmul.py"),
    "Rust": (TOP / "build/examples/matmul-rust",),
})
def the_example_multiplies(*command: Any) -> None:
    assert subprocess.check_output(command, text=True) == "64 x 96 times 96 x 32: 0 wrong\n"


@case
def arguments_reach_every_kernel_and_logs_come_back_escaped() -> None:
    out = ftt("run", BRISC, NCRISC, ECHO, "--arg=0xFFFFFFFF", "--arg=010", "--cores=2",
              "--repeat=2")
    assert out.splitlines() == [f"core {core} {processor}: {text}" for core in (0, 1)
                                for processor in ("brisc", "ncrisc")
                                for text in ("4294967295 10", r"\x1b[2J")]


@case
def a_log_that_overflows_says_so() -> None:
    assert ftt("run", NCRISC, CHATTER, says="last 80 bytes of its log").count("123456789") == 102


@table({"once": (1,), "amid many submits": (3000,)})
def a_failure_names_the_code_core_and_processor(repeat: int) -> None:
    ftt("run", NCRISC, FAIL_ON_CORE, "--arg=4", "--arg=4919", "--cores=6", "--repeat", repeat,
        status=1, says=r"4919 \(0x1337\) on core 4, ncrisc")
    assert "ncrisc  returned 4919" in take_dump()


@case
def a_timeout_leaves_its_log_and_a_dump() -> None:
    out = ftt("run", *BLOCKED, "--timeout-ms=300", status=1, says="timed out")
    assert out == "core 0 brisc: about to block\n"
    dump = take_dump()
    assert re.search("process  ftt .*timed out.*op 0, RUN\n  brisc .*data in circular buffer 1",
                     dump, re.S), dump


@case
def ftt_waits_for_cores() -> None:
    card = info()["cards"][0]
    hog = subprocess.Popen([FTT, "run", *BLOCKED])
    try:
        until(lambda: bool(info()["cards"][0]["free_cores"] == card["cores"] - 1))
        with subprocess.Popen([FTT, "run", BRISC, FAIL_ON_CORE, f"--cores={card['cores']}"],
                              stderr=subprocess.PIPE, text=True) as waiter:
            said = waiter.stderr and waiter.stderr.readline()
            hog.kill()
        assert said == f"ftt: waiting for {card['cores']} cores; {card['cores'] - 1} free\n", said
        assert waiter.returncode == 0
    finally:
        hog.kill()
        hog.wait()


@case
def an_unprivileged_user_is_told_what_is_missing() -> None:
    nodes = list(Path("/dev/accel").iterdir())
    user: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "executable": "./ftt"}
    for_anyone(FTT, b"ftt")
    for_anyone(f"{PROBE}.brisc.elf", b"k.elf")
    os.chmod(".", 0o777)
    for node in nodes:
        shutil.chown(node, group="video")
        node.chmod(0o660)
    ftt("info", status=1, says="join the video group", **user)
    user["extra_groups"] = ["video"]
    multiply(**user)
    ftt("run", "--brisc=k.elf", status=1, says="CAP_SYS_RAWIO.*allow_user_programs", **user)
    ftt("reset", "--card=0", status=1, says="cannot reset", **user)


@case
def repeats_cost_one_doorbell_each() -> None:
    def cost(repeat: int) -> dict[str, int]:
        def totals() -> dict[str, str]:
            return dict(pair.split("=") for pair in simctl("mmio").split())
        card, before = info()["cards"][0], totals()
        ftt("op", "add", "a.npy", "a.npy", "-o", "c.npy", "--cores=40", "--repeat", repeat)
        settles(card)
        return {key: int(value) - int(before[key]) for key, value in totals().items()}

    multiply()
    few, many = cost(1), cost(101)
    assert many["reads"] == few["reads"], (few, many)
    assert 100 <= many["write_bytes"] - few["write_bytes"] <= 100 * 40, (few, many)


@table({"p100a": ("p100a", 120, 7), "p150-140": ("p150-140", 140, 8), "p150": ("p150", 120, 8)})
def each_board_is_described_and_works(board: str, cores: int, banks: int) -> None:
    needs_model()
    with unbound(1):
        simctl("--card", 1, "board", board)
        simctl("--card", 1, "power-cycle")
    first, second = info()["cards"]
    assert (first["node"], second["node"]) == ("/dev/accel/accel0", "/dev/accel/accel1")
    assert second["board"].startswith(board[:4]), second
    assert (second["cores"], second["free_cores"], second["dram_banks"]) == (cores, cores, banks)
    assert second["dram_bytes"] == banks * BANK_BYTES
    assert f"  cores     {cores} (" in ftt("info", "--card=1")
    untouched = simctl("mmio")
    multiply("--card", 1)
    assert simctl("mmio") == untouched
    settles(second)


@case
def reset_takes_only_the_card_named() -> None:
    needs_model()
    ftt("reset", status=2, says="--card")
    ftt("check", "--all", status=2, says="--card")
    ftt("reset", "--card=1")
    assert [card["resets"] for card in info()["cards"]] == [0, 1]
    multiply("--card=1")


@case
def one_unusable_card_does_not_hide_the_other() -> None:
    needs_model()
    with unbound(0) as pci:
        found = info()
        assert [card["card"] for card in found["cards"]] == [1]
        assert [card["pci"] for card in found["unusable"]] == [pci]
        multiply()
        ftt("--card=0", "info", status=1, says="no card 0")


@table({
    "out of service": ("reset-fails", "out-of-service", "out of service.*power-cycle"),
    "with a silent ARC": ("arc-silent", "arc-silent", "the ARC.* does not answer"),
})
def a_broken_card_is_marked_and_passed_over(fault: str, state: str, says: str) -> None:
    needs_model()
    example = TOP / "build/examples/matmul"
    with fault_on(0, fault):
        if fault == "reset-fails":
            with parameter("hw_timeout_ms", 100):
                ftt("reset", "--card=0", status=1, says="accel0: ")
        first = ftt("info").splitlines()[0]
        assert re.match(f"/dev/accel/accel0: {says}", first), first
        assert "sudo ftt reset --card 0" in first
        found = info()
        assert [(card["card"], card["state"]) for card in found["unusable"]] == [(0, state)]
        assert [card["card"] for card in found["cards"]] == [1]
        assert re.search(f"accel0 .*{says[:7]}", ftt("top"))
        ftt("info", "--card=0", status=1, says=f"accel0: {says}")
        multiply()
        subprocess.check_output([example])
        Tokenizer.made_up().save()
        with open(Model.seeded().save(), "rb") as model:
            subprocess.run(["tt-llama", "-", "tokenizer.bin", "-n1", "--cores=1"], stdin=model,
                           capture_output=True, check=True)
        ftt("check", status=1)
        ftt("run", BRISC, FAIL_ON_CORE, "--arg=0", "--arg=7", status=1, says="accel1: .*returned 7")
        ftt("run", BRISC, "--cores=999", status=1, says="accel1: .*999")
        ftt("run", BRISC, "--card=0", status=1, says=f"accel0: {says}")
        with unbound(1):
            done = subprocess.run([example], capture_output=True, text=True)
        assert done.returncode and re.search(f"accel0: {says}", done.stderr), done
    assert not info()["unusable"]


@case
def without_the_module_ftt_says_what_to_do() -> None:
    subprocess.run(["rmmod", "foundry_tt"], check=True)
    assert json.loads(ftt("info", "--json", status=1, says="modprobe foundry_tt"))["cards"] == []
    ftt("run", BRISC, status=1, says="modprobe foundry_tt")


main()
