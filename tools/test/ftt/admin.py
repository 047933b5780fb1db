# SPDX-License-Identifier: GPL-2.0-only
"""ftt limit, ftt evict and ftt cdi, in a guest with two cards."""
import json
import os
import re
import subprocess
import textwrap
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from guest import BLOCKED, NOBODY, for_anyone, info, until
from harness import FTT, TOP, case, ftt, main, table

SAVED = "/run/modprobe.d/limits.conf"
KEYS = ["cores", "dram_bytes", "host_bytes", "timeout_ms"]
LIFT = ["--cores=default", "--dram=default", "--host=default", "--timeout-ms=default"]


def limits() -> dict[Any, list[Any]]:
    listed = json.loads(ftt("limit", "--json"))
    return {row.get("uid"): [row[key]["limit"] for key in KEYS]
            for row in [listed["default"], *listed["users"]]}


def as_nobody(*words: object, **options: Any) -> str:
    return ftt(*words, executable=for_anyone(FTT, b"ftt"), user=NOBODY, **options)


def reload(*options: str) -> int:
    subprocess.check_call(["rmmod", "foundry_tt"])
    return subprocess.call(["modprobe", "foundry_tt", *options], stderr=subprocess.DEVNULL)


def blocked(card: int) -> "subprocess.Popen[str]":
    """A process that has two cores of an idle card, and a job that never ends."""
    process = subprocess.Popen([FTT, "run", *BLOCKED, "--cores=2", f"--card={card}"],
                               stderr=subprocess.PIPE, text=True)
    until(lambda: (one := info("--card", card)["cards"][0])["free_cores"] < one["cores"])
    return process


def was_told(process: "subprocess.Popen[str]") -> bool:
    return "evicted" in process.communicate(timeout=60)[1] and process.returncode == 1


@case
def limits_are_set_listed_with_their_use_and_enforced() -> None:
    ftt("limit", "--cores=3", "--dram=1.5G", "--timeout-ms=900000")
    ftt("limit", "--user=root", "--host=64MiB", "--dram=none")
    assert limits() == {None: [3, 3 << 29, None, 900000], 0: [3, None, 64 << 20, 900000]}
    process = blocked(0)
    assert re.search(r"(?m)^root +2 / 3 +0 / none +[\d.]+K / 64M +900000$", ftt("limit"))
    ftt("run", *BLOCKED, "--cores=2", status=1, says="limit of 3 exclusive cores, holds 2 and")
    process.kill()
    process.communicate()
    ftt("limit", "--user=0", *LIFT)
    ftt("limit", *LIFT)
    until(lambda: limits() == {None: [None] * 4})


@table({
    "a size's unit": (["limit", "--dram=8Q"], "takes a size"),
    "a negative size": (["limit", "--host=-1"], "takes a size"),
    "a huge size": (["limit", "--dram=99999999T"], "takes a size"),
    "a timeout of zero": (["limit", "--timeout-ms=0"], "from 1"),
    "an unknown user": (["limit", "--user=no\x1bbody", "--cores=1"], "no user"),
    "no target": (["evict"], "name one"),
    "two targets": (["evict", "3", "--user=0"], "name one"),
})
def bad_usage_is_refused(words: list[str], says: str) -> None:
    ftt(*words, status=2, says=says)


@case
def others_can_only_see_their_own_limits() -> None:
    for user in (NOBODY, 1000):
        ftt("limit", f"--user={user}", "--cores=1")
    assert [row["uid"] for row in json.loads(as_nobody("limit", "--json"))["users"]] == [NOBODY]
    for words in (["limit", "--cores=9"], ["evict", "--user=0"], ["evict", "--pid=1"]):
        as_nobody(*words, status=1, says="CAP_SYS_ADMIN")
    for user in (NOBODY, 1000):
        ftt("limit", f"--user={user}", *LIFT)


@case
def evict_takes_a_process_a_client_or_a_user_and_no_other() -> None:
    first, second = blocked(0), blocked(1)
    assert ftt("evict", "--pid", first.pid).startswith("evicted 1 client\n")
    assert was_told(first) and second.poll() is None
    ftt("evict", "--pid", first.pid, status=1, says="has no client")
    ftt("evict", "--user=root", "--card=0", status=1, says="has no client")
    with open("/dev/accel/accel0") as file:
        client = re.findall(r"client-id:\s*(\d+)",
                            Path(f"/proc/self/fdinfo/{file.fileno()}").read_text())[0]
        assert ftt("evict", client) == "evicted 1 client\n" and second.poll() is None
    ftt("evict", client, status=1, says="there is no client")
    ftt("evict", "--user=root")
    assert was_told(second)


@case
def cdi_follows_the_published_schema_and_has_what_the_manual_names() -> None:
    spec, path = json.loads(ftt("cdi")), Path(os.environ["CDI_SCHEMA"])
    schema = json.loads(path.read_text())
    jsonschema.validate(spec, schema, resolver=jsonschema.RefResolver(path.as_uri(), schema))
    nodes = {f"{spec['kind']}={device['name']}":
             [node["path"] for node in device["containerEdits"]["deviceNodes"]]
             for device in spec["devices"]}
    first, second = (card["node"] for card in info()["cards"])
    assert nodes == {"foundry-tt/card=0": [first], "foundry-tt/card=1": [second],
                     "foundry-tt/card=all": [first, second]}
    page = (TOP / "Documentation/sharing.rst").read_text()
    pod = yaml.safe_load(textwrap.dedent(re.findall(r"yaml\n\n((?:    .*\n)+)", page)[0]))
    wanted, = pod["metadata"]["annotations"].values()
    assert set(yaml.safe_load(wanted)) <= set(nodes)


@case
def saved_limits_hold_when_the_module_is_loaded_again() -> None:
    ftt("limit", "--cores=8", "--host=1G")
    ftt("limit", "--user=1000", "--cores=none", "--timeout-ms=5")
    ftt("limit", "--user=1001", "--dram=0", f"--save={SAVED}")
    before = limits()
    assert reload() == 0 and limits() == before and len(before) == 3
    os.remove(SAVED)
    assert reload("limits=user=5:cores=1,dram=much") != 0


main()
