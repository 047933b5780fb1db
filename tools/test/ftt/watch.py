# SPDX-License-Identifier: GPL-2.0-only
"""The netlink family, ftt events, ftt top and lm-sensors, in a guest with two cards."""
import errno
import importlib
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from guest import (BLOCKED, BRISC, FAIL_ON_CORE, NOBODY, for_anyone, info, needs_model, simctl,
                   unbound, until)
from harness import FTT, TOP, Skip, case, ftt, main, table
from terminal import Terminal

# The kernel's own client, which knows nothing but the spec.
sys.path.append(os.environ["LINUX"] + "/tools/net/ynl")
ynl = importlib.import_module("lib.ynl")
SPEC = f"{TOP}/Documentation/netlink/specs/foundry_tt.yaml"
family = ynl.YnlFamily(SPEC, schema="")

PATIENCE = 60
NETLINK_GENERIC = 16
TIMES_OUT = ["run", *BLOCKED, "--timeout-ms=50"]
FAILS = ["run", BRISC, FAIL_ON_CORE, "--arg=0", "--arg=7"]
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
NASTY, ESCAPED = b'a"\\\x1b[2J\xff\n', 'a"\\\\x1b[2J\\xff\\x0a'


def clients() -> Any:
    return [client for client in family.dump("client-get", {}) if client["client"]]


def cores_of(bits: bytes) -> set[int]:
    return {i for i in range(8 * len(bits)) if bits[i // 8] >> i % 8 & 1}


def copy_of_ftt(name: bytes = b"ftt") -> bytes:
    """One that any user can run, and whose processes have this name."""
    return for_anyone(FTT, name)


@contextmanager
def running(*command: Any, **options: Any) -> Iterator[Any]:
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def busy(cores: int, *command: Any) -> Iterator[Any]:
    """A process whose job is running, as netlink describes it."""
    def find() -> Any:
        return [each for each in clients() if each.get("pid") == process.pid and each["busy-ns"]]

    with running(*command, f"--cores={cores}", stdout=subprocess.DEVNULL) as process:
        until(find)
        client, = find()
        yield client
    until(lambda: not cores_of(client["cores"]) &
          cores_of(family.do("card-get", {"card": client["card"]})["cores"]))


def listeners() -> int:
    rows = map(str.split, Path("/proc/net/netlink").read_text().splitlines()[1:])
    return sum(int(row[1]) == NETLINK_GENERIC and int(row[3], 16).bit_count() == 2 for row in rows)


@contextmanager
def listening(*words: str, program: Any = (FTT,)) -> Iterator[Any]:
    before = listeners()
    with running(*program, "events", *words, stdout=subprocess.PIPE, bufsize=0) as process:
        until(lambda: listeners() > before)
        yield process


def next_line(listener: Any) -> str:
    assert select.select([listener.stdout], [], [], PATIENCE)[0], "no event came"
    return str(listener.stdout.readline().decode())


def expect(listener: Any, **wanted: Any) -> Any:
    """None stands for a key that is absent."""
    event = json.loads(next_line(listener))
    assert {key: event.get(key) for key in wanted} == wanted, event
    return event


def fail(*command: Any) -> int:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        assert process.wait() == 1
    return process.pid


def check_refused(request: Callable[[], object], error: int, says: str) -> None:
    try:
        request()
    except ynl.NlError as refusal:
        assert refusal.error == error and says in refusal.nl_msg.extack["msg"], refusal
    else:
        assert False, "it was accepted"


@case
def netlink_lists_the_cards_as_ftt_info_does() -> None:
    cards = family.dump("card-get", {})
    assert cards[-1] == family.do("card-get", {"card": len(cards) - 1})
    for card, known in zip(cards, info()["cards"], strict=True):
        assert all(card[key] == known[key] for key in ("card", "pci", "board", "resets"))
        assert card["grid-width"] * card["grid-height"] == known["cores"]
        assert sum(bank["free-bytes"] for bank in card["bank"]) == known["dram_free_bytes"]


@case
def netlink_lists_more_clients_than_one_message_holds() -> None:
    files = [os.open(node, os.O_RDWR) for node in list(Path("/dev/accel").iterdir()) * 400]
    found = clients()
    first = family.dump("client-get", {"card": 0})
    for file in files:
        os.close(file)
    assert len({client["client"] for client in found}) == len(found) == len(files)
    assert {client["pid"] for client in found} == {os.getpid()}
    assert first == found[:400] and not clients()


@table({
    "no card named": ("card-get", {}, [], errno.EINVAL, "name a card"),
    "an absent card": ("card-get", {"card": 77}, [], errno.ENODEV, "no card 77"),
    "an absent card's clients": ("client-get", {"card": 77}, ["dump"], errno.ENODEV, "no card 77"),
    "a stray attribute": ("identify", {"pid": 1}, [], errno.EINVAL, "Unknown attribute"),
})
def netlink_explains_a_refusal(op: str, request: Any, dump: Any, error: int, says: str) -> None:
    check_refused(lambda: (family.dump if dump else family.do)(op, request), error, says)


@case
def netlink_explains_an_attribute_of_the_wrong_size() -> None:
    other = ynl.YnlFamily(SPEC, schema="")
    other.attr_sets["foundry_tt"]["card"].yaml["type"] = "u8"
    with other.sock:
        check_refused(lambda: other.do("card-get", {"card": 0}), errno.EINVAL, "attribute length")


@case
def a_timeout_is_an_event_and_shows_in_fdinfo_meanwhile() -> None:
    with listening("--json") as listener:
        with busy(2, FTT, "run", *BLOCKED, "--timeout-ms=1500") as client:
            files = Path(f"/proc/{client['pid']}/fdinfo").iterdir()
            assert re.search(r"drm-engine-tensix:\t[1-9]", "".join(map(Path.read_text, files)))
            event = expect(listener, event="timeout", cause="timeout", card=0, pid=client["pid"],
                           comm="ftt", uid=0, client=client["client"])
    assert event["y"] * info()["cards"][0]["grid_width"] + event["x"] in cores_of(client["cores"])


@case
def a_failure_is_an_event_whose_process_name_stays_text() -> None:
    with listening("--json") as as_json, listening() as as_text:
        pid = fail(copy_of_ftt(NASTY), *FAILS)
        event = expect(as_json, event="failure", cause="kernel", pid=pid, comm=ESCAPED)
        assert "returned 7" in event["message"]
        assert next_line(as_text) == \
            f"{event['time']} accel0 failure (kernel) {ESCAPED}[{pid}]: {event['message']}\n"


@case
def another_users_process_is_hidden() -> None:
    program: list[Any] = [*AS_NOBODY, copy_of_ftt()]
    with listening("--json", program=program) as listener:
        fail(FTT, *FAILS)
        expect(listener, event="failure", cause="kernel", pid=None, comm=None, message=None)
        # The same user now, with the capabilities that it takes to run a program.
        caps = "+sys_rawio,+dac_override"
        pid = fail(*AS_NOBODY, f"--inh-caps={caps}", f"--ambient-caps={caps}", FTT, *FAILS)
        expect(listener, event="failure", pid=pid, uid=NOBODY)
    with busy(3, FTT, "run", *BLOCKED):
        screen = subprocess.check_output([*program, "top"], text=True)
    assert re.search(r"(?m)^A +- - +3( +-){6} +\d+ +\(hidden\)$", screen), screen


@case
def a_socket_sees_no_more_than_the_user_who_opened_it() -> None:
    spec = for_anyone(SPEC, b"spec.yaml")
    os.seteuid(NOBODY)
    try:
        other = ynl.YnlFamily(spec, schema="")
    finally:
        os.seteuid(0)
    with other.sock, open("/dev/accel/accel0", "rb"):
        client, = other.dump("client-get", {})
        assert "pid" not in client and "pid" in clients()[0], client


@case
def process_ids_are_those_of_the_listeners_namespace() -> None:
    # The listener is process 1 there, and the job that waits for a line is process 2.
    script = 'exec 3<&0; (read -r _ <&3; exec "$0" ' + " ".join(FAILS) + ' 2>&-) & exec "$0" "$@"'
    with listening("--json") as outside, \
            running("unshare", "--pid", "--fork", "sh", "-c", script, FTT, "events", "--json",
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as inside:
        until(lambda: listeners() == 2)
        inside.stdin.write(b"\n")
        expect(inside, event="failure", pid=2)
        assert expect(outside, event="failure")["pid"] > inside.pid
        fail(FTT, *FAILS)
        expect(inside, event="failure", pid=None, comm=None)
    with busy(1, FTT, "run", *BLOCKED):
        assert b"(hidden)" in subprocess.check_output(["unshare", "-pnf", FTT, "top"])


@case
def a_socket_that_has_not_identified_itself_hears_of_no_process() -> None:
    other = ynl.YnlFamily(SPEC, schema="")
    with other.sock:
        other.ntf_subscribe("events")
        fail(FTT, *TIMES_OUT)
        other.check_ntf()
    event, = (each["msg"] for each in other.async_msg_queue)
    assert event["event"] == event["cause"] == "timeout" and "pid" not in event, event


@case
def a_user_may_identify_only_so_many_sockets() -> None:
    other = ynl.YnlFamily(SPEC, schema="")
    other.sock.close()

    def identify() -> Any:
        other.sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)
        other.sock.setsockopt(ynl.Netlink.SOL_NETLINK, ynl.Netlink.NETLINK_CAP_ACK, 1)
        other.sock.setsockopt(ynl.Netlink.SOL_NETLINK, ynl.Netlink.NETLINK_EXT_ACK, 1)
        other.do("identify", {})
        return other.sock

    os.seteuid(NOBODY)
    try:
        sockets = [identify() for _ in range(64)]
        other.do("identify", {})
        check_refused(identify, errno.EMFILE, "at most 64 sockets")
        sockets.pop().close()
        identify()
    finally:
        os.seteuid(0)


@case
def quarantine_and_reset_are_events() -> None:
    needs_model()
    patience = Path("/sys/module/foundry_tt/parameters/hw_timeout_ms")
    usual = patience.read_text()
    with listening("--json", "--card=0") as listener:
        simctl("fault", "core-dead", 1, 2)
        patience.write_text("700")
        ftt("run", BRISC)
        patience.write_text(usual)
        expect(listener, event="quarantine", cause="no-boot", x=0, y=0)
        assert ftt("top").splitlines()[1].startswith("! . ")
        ftt("reset", "--card=1")
        with busy(1, FTT, "run", *BLOCKED) as client:
            ftt("reset", "--card=0")
            expect(listener, event="reset", cause="requested", card=0, comm="ftt", error=None)
            expect(listener, event="failure", cause="reset", pid=client["pid"])


@case
def a_broken_card_does_not_hide_the_other() -> None:
    needs_model()
    patience = Path("/sys/module/foundry_tt/parameters/hw_timeout_ms")
    usual = patience.read_text()
    with listening("--json") as listener:
        simctl("fault", "reset-fails")
        patience.write_text("100")
        ftt("reset", "--card=0", status=1)
        patience.write_text(usual)
        expect(listener, event="reset", error=errno.EIO)
    screen = ftt("top")
    simctl("clear")
    ftt("reset", "--card=0")
    assert re.search(r"accel0 .* out of service.*\n(.*\n)*accel1 .* 40.0 C", screen), screen


@case
def a_slow_listener_is_told_of_its_loss_and_goes_on() -> None:
    limit = Path("/proc/sys/net/core/rmem_max")
    usual = limit.read_text()
    limit.write_text("4096")
    with listening("--json") as listener:
        limit.write_text(usual)
        listener.send_signal(signal.SIGSTOP)
        for _ in range(8):
            with unbound(0):
                pass
        listener.send_signal(signal.SIGCONT)
        expect(listener, event="dropped")
        expect(listener, event="card-removed", card=0)
        expect(listener, event="card-added", card=0)
        while select.select([listener.stdout], [], [], 0.3)[0]:
            next_line(listener)
        fail(FTT, *FAILS)
        expect(listener, event="failure")


@case
def lm_sensors_lists_the_card() -> None:
    chips = json.loads(subprocess.check_output(["sensors", "-j", "foundry_tt-*"]))
    assert [chip["die"]["temp1_input"] for chip in chips.values()] == [40] * len(info()["cards"])
    inputs = list(Path("/sys/class/hwmon").glob("*/*_input"))
    assert sum(len(chip.keys() - {"Adapter"}) for chip in chips.values()) == len(inputs), chips


def square_of_ones(side: int) -> str:
    header = repr({"descr": "<f2", "fortran_order": False, "shape": (side, side)}).encode()
    Path("a.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header +
                              b"\0<" * side * side)
    return "a.npy"


def check_client(terminal: Terminal, client: Any, cores: int, dram: str, name: str) -> str:
    """Finds a client in the table and in the grid, and returns its colour."""
    row = terminal.wait_for(rf"(?m)^(\w) +{client['pid']} root +{cores} +(100|9\d)% +{dram} .*"
                            rf"  {re.escape(name)} *$")
    width = info()["cards"][0]["grid_width"]
    grid = [terminal.screen.buffer[1 + i // width][2 * (i % width)] for i in range(10 * width)]
    client, = (each for each in clients() if each.get("pid") == client["pid"])
    held = cores_of(client["cores"]) | cores_of(client["shared-cores"])
    assert {i for i, cell in enumerate(grid) if cell.data == row[1]} == held
    assert len(held) == cores
    colour, = {cell.fg for cell in grid if cell.data == row[1]}
    return str(colour)


@case
def top_shows_two_busy_clients() -> None:
    matrix = square_of_ones(128)
    with busy(6, copy_of_ftt(NASTY), "run", *BLOCKED) as one, \
            busy(4, FTT, "op", "matmul", matrix, matrix, "-o", "c.npy", "--repeat=9999999") as two:
        until(lambda: sum(client["dram-bytes"] for client in clients()) == 3 * 128 * 128 * 2)
        for no_color in ("", "1"):
            with Terminal([FTT, "top", "--interval-ms=300"], columns=120,
                          NO_COLOR=no_color) as terminal:
                colours = {check_client(terminal, one, 6, "0B", ESCAPED),
                           check_client(terminal, two, 4, "96.0K", "ftt")}
                assert colours == {"default"} if no_color else len(colours - {"default"}) == 2
                terminal.wait_for(r"accel0  p150a .* C(.*\n)+.*bank 0 \[\| +\] +12.0K of +4.0G")
                terminal.type("q")
                assert terminal.process.wait(PATIENCE) == 0
        assert re.search(rf"(?m)^\w +{one['pid']} root +6 .*{re.escape(ESCAPED)}$", ftt("top"))


@case
def top_and_the_tools_say_who_waits_for_what() -> None:
    def snapshot() -> dict[int, Any]:
        card, = json.loads(ftt("top", "--json", "--card=0"))["cards"]
        return {client["pid"]: client for client in card["clients"] if "pid" in client}

    matrix = square_of_ones(128)
    product = ["op", "matmul", matrix, matrix, "-o", "c.npy", "--cores=2"]
    slice_ms = Path("/sys/module/foundry_tt/parameters/slice_ms")
    usual = slice_ms.read_text()
    slice_ms.write_text("3600000")
    card = info()["cards"][0]
    with busy(card["cores"] - card["grid_width"], FTT, "run", *BLOCKED), \
            busy(card["grid_width"], FTT, *product[:-1], "--repeat=9999999") as hog, \
            subprocess.Popen([FTT, *product], stderr=subprocess.PIPE, text=True) as turn, \
            subprocess.Popen([FTT, "run", *BLOCKED], stderr=subprocess.PIPE, text=True) as cores:
        try:
            assert turn.stderr and "waiting for a turn on 2 cores" in turn.stderr.readline()
            assert cores.stderr and "waiting for 1 core" in cores.stderr.readline()
            until(lambda: snapshot()[cores.pid]["waits_for"] == "cores")
            seen = snapshot()
            assert seen[turn.pid]["waits_for"] == "turn" and seen[turn.pid]["wait_ns"], seen
            assert seen[hog["pid"]]["waits_for"] is None and not seen[turn.pid]["share"], seen
            assert 0 < seen[hog["pid"]]["share"] < 2 * card["grid_width"] / card["cores"], seen
            row = rf"(?m)^\w +{turn.pid} root .* 0% +turn +{seen[turn.pid]['client']}  ftt$"
            assert re.search(row, ftt("top")), ftt("top")
            slice_ms.write_text(usual)
            assert turn.wait(PATIENCE) == 0
        finally:
            slice_ms.write_text(usual)
            turn.kill()
            cores.kill()


@table({
    "exits": ("", True),
    "exits and is not reaped": ("", False),
    "closes it and lives on": ("exec sleep 600 3<&-", False),
})
def top_shows_the_holder_when_the_opener(then: str, reap: bool) -> None:
    holder = for_anyone("/usr/bin/sleep", NASTY)
    script = f'exec 3<>/dev/accel/accel0; "$@" 600 >&- & echo $!; {then}'
    with subprocess.Popen(["sh", "-c", script, "-", *AS_NOBODY, holder], stdout=subprocess.PIPE,
                          start_new_session=True) as opener:
        try:
            pid = int(next_line(opener))
            if reap:
                opener.wait()
            until(lambda: Path(f"/proc/{pid}/comm").read_bytes() == NASTY + b"\n" and
                  not os.path.exists(f"/proc/{opener.pid}/fd/3"))
            row = rf"(?m)^ +{pid} nobody +0 .*  {re.escape(ESCAPED)}$"
            assert re.search(row, ftt("top")), ftt("top")
            program = copy_of_ftt()
            assert re.search(row, ftt("top", user=NOBODY, group=NOBODY, executable=program))
            screen = ftt("top", user=NOBODY - 1, executable=program)
            assert re.search(r"(?m)^ +- - +0 .*\(hidden\)$", screen), screen
        finally:
            os.killpg(opener.pid, signal.SIGKILL)
    until(lambda: not clients())


@case
def top_follows_the_size_of_its_terminal() -> None:
    if len(info()["cards"]) < 2:
        raise Skip("needs two cards")
    with Terminal([FTT, "top", "--interval-ms=3600000"], lines=5, columns=20) as terminal:
        terminal.wait_for(r"\Aaccel0  p150a  0000:\n(\. ){10}\n")
        terminal.type("\x1b[6~")
        terminal.wait_for(r"\A(\. ){10}\n")
        terminal.resize(lines=40, columns=100)
        terminal.wait_for(r"\Aaccel0 (.*\n)+accel1 (.*\n)+.*bank 7 (.*\n)+.*COMMAND")


@case
def events_and_top_say_when_the_driver_goes() -> None:
    with listening("--json") as listener:
        subprocess.check_call(["rmmod", "foundry_tt"])
        expect(listener, event="card-removed")
        assert listener.wait(PATIENCE) == 1
    ftt("top", status=1, says="modprobe")
    ftt("events", status=1, says="modprobe")


main()
