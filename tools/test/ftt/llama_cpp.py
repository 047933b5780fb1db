# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of llama.cpp share: its commands, tiny models, and proof that the card worked."""
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from guest import info
from harness import TOP, Skip

sys.path.append(str(TOP / "tools/llama"))
generate, results = import_module("generate"), import_module("results")

LLAMA = Path(os.environ["FTT_LLAMA"])
LONG = os.environ.get("FTT_LONG") == "1"
# Few cores simulate quickly, and a fixed number makes the bits comparable between runs.
os.environ["GGML_FTT_CORES"] = "2"
# Naming it spares conda-forge's commands a search for devices; -dev overrules it.
os.environ["LLAMA_ARG_DEVICE"] = "none"
# ggml would start gdb when it aborts.
os.environ["GGML_NO_BACKTRACE"] = "1"
ATTEMPTS = 20
LAYERS = 2
# The matrix products of each tiny model's whole graph. BERT's last one pools.
PRODUCTS = {"llama": 7 * LAYERS + 1, "qwen3": 7 * LAYERS + 1, "gpt2": 4 * LAYERS + 1,
            "bert": 6 * LAYERS}


def only_in_soak() -> None:
    if not LONG:
        raise Skip("left to make soak")


def model(name: str, kind: str = "f16") -> Path:
    path = Path(os.environ["TMPDIR"], f"{name}-{kind}.gguf")
    if not path.exists():
        generate.write(path, generate.SHAPES[name], kind)
    return path


def assert_whole(graphs: list[dict[str, Any]], name: str) -> None:
    """Each graph had all of the model's work. One that returns no logits ends a little sooner."""
    graphs = [graph for graph in graphs if graph["products"]]
    assert graphs, "the card multiplied nothing"
    assert max(graph["products"] for graph in graphs) >= PRODUCTS[name], graphs[-4:]
    assert all(graph["attentions"] == LAYERS for graph in graphs), graphs[-4:]


def free_resources() -> list[tuple[int, int]]:
    return [(card["free_cores"], card["dram_free_bytes"]) for card in info()["cards"]]


@dataclass
class Run:
    text: str
    log: str
    graphs: list[dict[str, Any]]


def run(tool: str, *words: object, status: int = 0, ends: str = "") -> Run:
    """llama.cpp may exit before its logging thread has printed all, so a run that has lost the
    end of its text is repeated."""
    stats = Path("stats")
    for _ in range(ATTEMPTS):
        stats.unlink(missing_ok=True)
        done = subprocess.run([str(LLAMA / "bin" / tool), *map(str, words)], capture_output=True,
                              stdin=subprocess.DEVNULL, text=True, errors="replace",
                              env=os.environ | {"GGML_FTT_STATS": str(stats)})
        if done.returncode != status or re.search(rf"{ends}\Z", done.stdout):
            break
    assert done.returncode == status, f"{tool} {words}: {done.returncode}\n{done.stderr[-1500:]}"
    return Run(done.stdout, done.stderr, results.read_graphs(stats))
