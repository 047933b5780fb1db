# SPDX-License-Identifier: GPL-2.0-only
"""ftt check, on a sound card and under each of the model's faults."""
import json
import os
import re
import signal
import struct
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator

from guest import (BLOCKED, DRIVER, NOBODY, fault_on, for_anyone, info, needs_model, parameter,
                   simctl, unbound, until)
from harness import FTT, TOP, case, ftt, main, table

HARMLESS, RISKY = (part.split(", ") for part in " ".join(
    ftt("check", "--help").split("Steps: ")[1].split()).rstrip(".").split("; with --all, "))


def only(*names: str) -> str:
    return "--skip=" + ",".join(step for step in HARMLESS + RISKY if step not in (*names, "driver"))


def check(*words: object, status: int = 0, **options: Any) -> dict[str, Any]:
    """Returns the steps by name."""
    report = json.loads(ftt("check", "--json", *words, status=status, **options))
    assert list(report) == ["ok", "card", "steps"] and report["ok"] is (status == 0), report
    assert all(step["detail"] and step["result"] in ("pass", "skip")
               for step in report["steps"][:-1]), report
    assert (report["steps"][-1]["result"] == "fail") == bool(status), report
    return {step["name"]: step for step in report["steps"]}


def fails_at(name: str, says: str, *words: object, **options: Any) -> Any:
    last = list(check(*words, status=1, **options).values())[-1]
    assert last["name"] == name and re.search(says, last["detail"]) and last["try"], last
    return last


def as_nobody() -> dict[str, Any]:
    os.chmod("/dev/accel/accel0", 0o666)
    return {"user": NOBODY, "group": NOBODY, "executable": for_anyone(FTT, b"ftt")}


@contextmanager
def holding(cores: int) -> Iterator[Any]:
    """Another client, whose job never ends."""
    free = info()["cards"][0]["free_cores"]
    with subprocess.Popen([FTT, "run", *BLOCKED, f"--cores={cores}"]) as process:
        try:
            until(lambda: bool(info()["cards"][0]["free_cores"] == free - cores))
            yield process
        finally:
            process.kill()
    until(lambda: bool(info()["cards"][0]["free_cores"] == free))


@case
def the_digests_are_the_models() -> None:
    made = subprocess.check_output(["ftt-digests"], text=True)
    assert made == (TOP / "tools/ftt/check/digests.h").read_text(), "run 'make digests'"


@table({step: (step, name) for step, name in
        [("arithmetic", "add"), ("rounding", "rounded mul"), ("cores", "wide matmul")]})
def a_result_unlike_the_models_stops_it(step: str, name: str) -> None:
    """A copy of ftt expects another digest."""
    digest, = re.findall(f'"{name}", 0x(\\w+)', (TOP / "tools/ftt/check/digests.h").read_text())
    copy = Path(os.fsdecode(for_anyone(FTT, b"ftt")))
    copy.write_bytes(copy.read_bytes().replace(struct.pack("=Q", int(digest, 16)), bytes(8)))
    fails_at(step, f"^{name} on .* {digest}, and the model 0+$", only(step), executable=copy)


@case
def the_manual_lists_the_steps() -> None:
    page = (TOP / "Documentation/first-card.rst").read_text()
    assert re.findall(r"(?m)^``([a-z-]+)`` +[A-Z]", page) == HARMLESS + RISKY


@case
def a_sound_card_passes_every_step() -> None:
    card = info()["cards"][0]
    steps = check("--all", says="(?s)^host: .*\n  pass: .*\nreset: .*no step failed")
    assert list(steps) == HARMLESS + RISKY
    assert {step["result"] for step in steps.values()} == {"pass"}, steps
    assert steps["host"]["kernel"] == os.uname().release
    assert steps["firmware"]["firmware_version"] == card["firmware_version"]
    assert steps["link"]["iommu"] == ("DMA" if os.environ["FTT_RIG"] == "qemu" else "none")
    assert steps["link"]["link_speed"] and steps["sensors"]["celsius"] == 40
    assert steps["launch"]["latency_us"] > 0 and steps["bandwidth"]["host_to_card_gb_s"] > 0
    points = steps["calibration"]["points"]
    assert points and all(point["silicon"] and point["source"] for point in points)
    assert sum(point.get("measured", 0) > 0 for point in points) > len(points) / 2, points
    assert steps["cores"]["cores"] == card["cores"]
    assert info()["cards"] == [{**card, "resets": card["resets"] + 1}]
    ftt("dump", status=1, says="no crash dump")


@case
def an_ordinary_user_can_check_beside_another_client() -> None:
    card = info()["cards"][0]
    with holding(card["cores"] - 2 * card["grid_width"]) as other:
        steps = check(**as_nobody())
        assert other.poll() is None
    assert list(steps) == HARMLESS and {step["result"] for step in steps.values()} == {"pass"}
    assert 1 < steps["cores"]["cores"] <= card["grid_width"]
    assert info()["cards"] == [card]


@case
def every_core_of_an_idle_card_is_tried_without_privilege() -> None:
    assert check(only("cores"), **as_nobody())["cores"]["cores"] == info()["cards"][0]["cores"]


@case
def what_the_user_may_not_do_is_not_blamed_on_the_card() -> None:
    user = as_nobody()
    step = fails_at("programs", "CAP_SYS_RAWIO", "--all", only("programs"), **user)
    assert "sudo" in step["try"] and "assumption" not in step
    os.chmod("/dev/accel/accel0", 0o600)
    assert "render group" in fails_at("driver", "cannot be opened", **user)["try"]
    fails_at("driver", "no card 7", "--card=7")


@case
def a_step_that_hangs_was_announced_and_a_signal_leaves_a_report() -> None:
    simctl("pause")
    with subprocess.Popen([FTT, "check", "--json", only("boot")], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("boot: ") for line in process.stderr or ())
            process.send_signal(signal.SIGINT)
        finally:
            simctl("resume")
        last = json.loads(process.communicate()[0])["steps"][-1]
    assert (process.returncode, last["name"], last["detail"]) == (1, "boot", "interrupted"), last


@case
def it_waits_for_a_core_when_none_is_free() -> None:
    with holding(info()["cards"][0]["cores"]) as other, \
            subprocess.Popen([FTT, "check", only("boot")], stdout=subprocess.PIPE) as process:
        assert any(b"waiting for a core" in line for line in process.stdout or ())
        other.kill()
        assert b"no step failed" in process.communicate()[0]


@table({
    "a silent ARC": ("arc-silent", "firmware", "does not answer"),
    "a dead ARC": ("arc-dead", "firmware", "does not answer|reset"),
    "a hung first core": ("core-hang 1 2", "boot", "stopped answering"),
    "a hung last core": ("core-hang 14 11", "cores", "stopped answering"),
    "a wedged NoC": ("noc-wedge", "firmware", "reset"),
    "a temperature in other units": ("telemetry 11 0x9c400000", "sensors", "temp1_input"),
    "a voltage in other units": ("telemetry 6 80", "sensors", "in0_input is 0.08 V"),
    "a dead first core": ("core-dead 1 2", "boot", "quarantine"),
    "a core whose packer keeps ReLU on": ("core-config 1 2 2 4", "boot", "quarantine"),
    "a dead last core": ("core-dead 14 11", "cores", "quarantine"),
})
def a_fault_stops_it_at_the_right_step(fault: str, step: str, says: str) -> None:
    needs_model()
    with fault_on(0, *fault.split()), parameter("hw_timeout_ms", 2500):
        assert fails_at(step, says, "--all")["assumption"]


@table({
    "it is ignored": ("reset-fails", "did not"),
    "it needs the bus, which this machine cannot reset": ("reset-needs-bus", "did not"),
    "the link stays down": ("reset-slow 100000", "did not"),
    "the firmware is late": ("boot-late 0 100000 0", "boot"),
    "telemetry is late": ("boot-late 0 0 100000", "telemetry"),
    "the power cable is out": ("init-errors 2", "cable"),
    "the recovery firmware runs": ("recovery-firmware", "recovery"),
    "the enabled columns are not told": ("no-telemetry 34", "cores or banks have changed"),
})
def a_bad_reset_stops_it_and_then_the_next_check(fault: str, says: str) -> None:
    needs_model()
    with fault_on(0, *fault.split()), parameter("hw_timeout_ms", 300):
        fails_at("reset", f"accel0: .*({says})", "--all", only("reset", "after-reset"))
        text = ftt("check", status=1)
    assert re.search(r"\nfirmware: .*\n  fail: .*out of service.*\n  assumption: .*\n  try: .*\n"
                     r"/dev/accel/accel0: stopped at step 'firmware'", text), text


@case
def a_card_that_probe_refused_stops_it() -> None:
    needs_model()
    with unbound(0) as pci:
        simctl("fault", "init-errors", 2)
        try:
            with suppress(OSError):
                (DRIVER / "bind").write_text(pci)
            assert fails_at("driver", f"{pci}: .*dmesg")["assumption"]
        finally:
            simctl("clear")


@case
def a_card_that_leaves_the_bus_stops_it() -> None:
    with subprocess.Popen([FTT, "check", "--json"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"launch: ") for line in process.stderr or ())
        simctl("unplug")
        last = json.loads(process.communicate()[0])["steps"][-1]
    assert process.returncode == 1 and "stays on the bus" in last["assumption"], last


main()
