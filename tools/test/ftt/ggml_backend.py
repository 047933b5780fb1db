# SPDX-License-Identifier: GPL-2.0-only
"""ggml's and llama.cpp's own tests of a backend: test-backend-ops and test-llama-archs."""
import csv
import math
import os
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from harness import Skip, case, main

# Few cores simulate quickly.
os.environ.setdefault("GGML_FTT_CORES", "2")
COMMANDS = Path(os.environ["FTT_LLAMA"]) / "bin"
# What is allowed where ggml's own tolerance is finer than bf16.
BF16_NMSE = 2e-5
# Of each op, "make soak" draws this many of the claimed cases whose sizes multiply to at most this.
CASES = int(os.environ.get("FTT_GGML_CASES", 8))
LARGEST = int(os.environ.get("FTT_GGML_SIZE", 1000000))
SHORT = {"MUL_MAT": r"^type_a=(bf16|q4_K),type_b=f32,m=16,n=9,k=256,bs=.1,1.,nr=.1,1",
         "ROPE": r"^type=f32,ne_a=.128,32,2,1.,n_dims=128,mode=0,.*ef=0.7"}


def only_in_soak() -> None:
    if os.environ.get("FTT_LONG") != "1":
        raise Skip("left to make soak")


def run(tool: str, *words: str, worst_status: int = 0) -> tuple[str, int]:
    """Returns what it prints, without colours, and how many graphs the card computed."""
    if not (COMMANDS / tool).exists():
        raise Skip(f"this release has no {tool}")
    stats = Path("stats")
    stats.write_text("")
    done = subprocess.run([COMMANDS / tool, *words], capture_output=True, text=True,
                          errors="replace", env=os.environ | {"GGML_FTT_STATS": str(stats)})
    assert 0 <= done.returncode <= worst_status, \
        f"{tool}: {done.returncode}\n{done.stdout[-20000:]}\n{done.stderr[-2000:]}"
    return re.sub("\x1b.*?m", "", done.stdout), len(stats.read_text().splitlines())


def judge(*words: str) -> Counter[str]:
    """Counts the cases that meet ggml's tolerance and those that meet only bf16's."""
    text, graphs = run("test-backend-ops", "-b", "FTT0", *words, worst_status=1)
    counts: Counter[str] = Counter()
    for notes, name, verdict in re.findall(r"(?m)^(.*?)  (\w+\(.*\)): (OK|FAIL)$", text):
        errors = re.findall(r"\[\w+\] ERR = (\S+) > \S+ ", notes)
        if verdict == "OK":
            counts["ggml"] += 1
        elif errors and len(errors) == notes.count("[") and max(map(float, errors)) <= BF16_NMSE:
            counts["bf16"] += 1
        else:
            counts["failed"] += 1
            print(f"# {name}: {notes}")
    # A case is listed as claimed if its last node is, though the CPU or the card may lack another.
    counts["declined"] = text.count("not supported")
    assert graphs and counts["ggml"], f"the card computed nothing: {text[-2000:]}"
    return counts


def size(name: str) -> int:
    sizes = re.findall(r"\b(?:ne\w*|nr\w*|bs|[mnkr]|hsk|nh|kv|nb|be\d)=(\[.*?\]|\d+)", name)
    return math.prod(max(1, int(number)) for number in re.findall(r"\d+", " ".join(sizes)))


def claimed() -> dict[str, list[str]]:
    text, _ = run("test-backend-ops", "support", "-b", "FTT0", "--output", "csv")
    names: dict[str, list[str]] = {}
    for row in csv.DictReader(text.splitlines()):
        if row["supported"] == "1":
            names.setdefault(row["op_name"], []).append(f"{row['op_name']}({row['op_params']})")
    return names


@case
def some_ops_are_within_their_tolerance() -> None:
    assert not judge("-o", ",".join(SHORT), "-p", "|".join(SHORT.values()))["failed"]


@case
def claimed_ops_are_within_their_tolerance() -> None:
    only_in_soak()
    draw = random.Random(os.environ.get("FTT_SEED", "1"))
    ops = claimed()
    small = [sorted({name for name in names if size(name) <= LARGEST}) for names in ops.values()]
    chosen = [name for names in small for name in draw.sample(names, min(CASES, len(names)))]
    # One argument holds at most 128 KiB.
    counts = sum((judge("-o", ",".join(chosen[at:at + 500])) for at in range(0, len(chosen), 500)),
                 Counter[str]())
    print(f"# {sum(map(len, ops.values()))} cases are claimed. Of those run, {counts['ggml']} are "
          f"within ggml's tolerance and {counts['bf16']} within an NMSE of {BF16_NMSE}")
    assert not counts["failed"] and counts.total() >= len(chosen), counts


@case
def architectures_that_pass_on_the_cpu_pass_on_the_card() -> None:
    only_in_soak()
    which = os.environ.get("FTT_GGML_ARCHS", ".*")
    text, graphs = run("test-llama-archs", "-b", "FTT0", "-s", "1", "-a", f"^({which})$")
    passed = len(re.findall(r"(?m)^.*\| +OK \(", text))
    print(f"# {passed} configurations passed")
    assert graphs >= max(passed, 1), "the card computed too little"


main()
