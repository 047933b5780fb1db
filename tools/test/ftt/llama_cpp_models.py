# SPDX-License-Identifier: GPL-2.0-only
"""Tiny models through llama.cpp's commands: on a card, on two and over RPC, against its CPU."""
import hashlib
import json
import os
import re
import socket
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from guest import until
from harness import Skip, case, ftt, main, table
from llama_cpp import (LAYERS, LLAMA, LONG, Run, assert_whole, free_resources, generate, model,
                       only_in_soak, results, run)

# A token is a character, so this is more than a tile of rows.
PROMPT = "The quick brown fox jumps over the dog."
TOKENS = 8
# Of a token's logits, in relative RMS error.
BOUND = 0.05
COMMON = ["-c", 256, "-fit", "off"]
RPC_PORT = 50052


def logits(path: Path, device: str, *words: object) -> tuple[Any, Run]:
    done = run("llama-results", "-m", path, "-p", PROMPT, "-o", "logits", "-dev", device, "-v",
               *COMMON, *words)
    return np.array(results.read_logits(Path("logits"))), done


def check_logits(path: Path, *words: object, exact: Path | None = None) -> Run:
    expected, _ = logits(exact or path, "none", *words)
    got, done = logits(path, "FTT0", *words)
    errors = np.linalg.norm(got - expected, axis=1) / np.linalg.norm(expected, axis=1)
    print(f"# the worst error is {errors.max():.4f}, at position {errors.argmax()}")
    print(f"# digest {hashlib.sha256(got.data).hexdigest()[:16]}")
    assert errors.max() < BOUND
    assert sum(graph["products"] for graph in done.graphs), "the card multiplied nothing"
    return done


def assert_only_look_ups_on_the_cpu(done: Run, look_ups: int = 1) -> None:
    """llama.cpp cuts a graph into a part for each, and a part for the card after each."""
    assert "leaving to the CPU" not in done.log, re.findall(".*leaving to the CPU.*", done.log)[0]
    splits = re.findall(r"splits = (\d+)(?:(?: /| \(with bs=\d+\),) (\d+))?", done.log)
    assert splits and all(int(n or 0) <= 2 * look_ups for pair in splits for n in pair), splits


@table({name: (name,) for name in ("llama", "qwen3", "gpt2")})
def the_whole_graph_is_on_the_card_and_right(name: str) -> None:
    """The prompt's 41 tokens go as a batch of 40 and then one, as in decoding."""
    done = check_logits(model(name), "-ub", 40)
    assert_whole(done.graphs, name)
    assert_only_look_ups_on_the_cpu(done)


@case
def embeddings_are_those_of_the_cpu() -> None:
    words = ["-m", model("bert"), "-p", f"{PROMPT}\nHello", "--embd-output-format", "array",
             "--no-warmup", "-v", *COMMON, "-dev"]
    expected, done = (run("llama-embedding", *words, device, ends=r"\]\]\s+")
                      for device in ("none", "FTT0"))
    cosines = (np.array(json.loads(expected.text)) * json.loads(done.text)).sum(axis=1)
    assert len(cosines) == 2 and cosines.min() >= 0.999, cosines
    assert_whole(done.graphs, "bert")
    assert_only_look_ups_on_the_cpu(done, look_ups=2)


def complete(name: str, device: str, *words: object) -> Run:
    return run("llama-completion", "-m", model(name), "-p", "Hello", "-n", TOKENS, "--temp", 0,
               "--ignore-eos", "-no-cnv", "--no-warmup", *COMMON, *words, "-dev", device,
               ends="\n\n")


@cache
def cpu_text(name: str) -> str:
    """No step of it is a near-tie, so every chip library must give the same."""
    return complete(name, "none").text


DECODERS = {name: (name,) for name in (("llama", "qwen3", "gpt2") if LONG else ("llama",))}


@table(DECODERS)
def one_card_gives_the_tokens_of_the_cpu(name: str) -> None:
    done = complete(name, "FTT0")
    assert done.text == cpu_text(name), (done.text, cpu_text(name))
    assert_whole(done.graphs, name)
    assert len(done.graphs) >= TOKENS
    assert all((graph["submits"], graph["new_list"]) == (1, 0)
               for graph in done.graphs[2 - TOKENS:]), done.graphs


@table(DECODERS)
def two_cards_give_the_same_tokens(name: str) -> None:
    done = complete(name, "FTT0,FTT1", "-ts", "1,2")
    assert done.text == cpu_text(name), (done.text, cpu_text(name))
    for device in "FTT0", "FTT1":
        layers = sum(graph["attentions"] for graph in done.graphs if graph["device"] == device)
        assert layers >= TOKENS * LAYERS / 2, done.graphs


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@table(DECODERS)
def a_card_behind_rpc_gives_the_same_tokens(name: str) -> None:
    command = LLAMA / "bin/ggml-rpc-server"
    if not command.exists():
        raise Skip("this llama.cpp is built without RPC")
    with subprocess.Popen([str(command), "-d", "FTT1", "-H", "127.0.0.1", "-p", str(RPC_PORT)],
                          env=os.environ | {"GGML_FTT_STATS": "remote"},
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: listens(RPC_PORT))
            done = complete(name, "RPC0", "--rpc", f"127.0.0.1:{RPC_PORT}")
        finally:
            server.kill()
    assert done.text == cpu_text(name), (done.text, cpu_text(name))
    assert not done.graphs
    assert_whole(results.read_graphs(Path("remote")), name)


@table({kind: (kind,) for kind in (
    "F32 BF16 Q8_0 Q5_1 Q5_0 Q4_1 Q4_0 Q6_K Q5_K Q4_K Q3_K Q2_K IQ4_NL IQ4_XS IQ3_S TQ2_0"
    if LONG else "Q4_K_M").split()})
def weights_are_those_that_ggml_dequantises(kind: str) -> None:
    """Rows of 256 weights hold whole blocks of every type."""
    generate.write(Path("source"), generate.Shape("llama", 256, 256, 1, 4, 1, 64, vocabulary=100))
    run("llama-quantize", "source", "model", kind)
    run("llama-quantize", "--allow-requantize", "model", "exact", "F32")
    done = check_logits(Path("model"), exact=Path("exact"))
    assert_only_look_ups_on_the_cpu(done)


@case
def int4_holds_a_q4_0_file() -> None:
    """The output layer, which the quantiser gives more bits, stays Bfp8."""
    generate.write(Path("source"), generate.Shape("llama", 256, 256, 1, 4, 1, 64, vocabulary=100))
    run("llama-quantize", "source", "model", "Q4_0")
    run("llama-quantize", "--allow-requantize", "model", "exact", "F32")
    sizes = {}
    for weights in "bfp8", "int4":
        with patch.dict(os.environ, GGML_FTT_WEIGHTS=weights):
            done = check_logits(Path("model"), "-ub", 40, exact=Path("exact"))
        assert_only_look_ups_on_the_cpu(done)
        sizes[weights] = float(re.findall(r"FTT0 model buffer size = +(\S+)", done.log)[-1])
    assert sizes["int4"] < 0.7 * sizes["bfp8"], sizes


@case
def a_model_that_would_fit_as_int4_is_told_so() -> None:
    """Its weights take 30 MiB as Bfp8, and the user may have 24."""
    generate.write(Path("model"), generate.Shape("llama", 1024, 9216, 1, 4, 1, 64), "Q4_0")
    ftt("limit", "--dram", "24M")
    try:
        done = run("llama-bench", "-m", "model", "-dev", "FTT0", "-p", 1, "-n", 0, "-v", status=1)
    finally:
        ftt("limit", "--dram", "none")
    assert "GGML_FTT_WEIGHTS=int4" in done.log, done.log[-2000:]


@table({
    "without flash attention": ({}, "-fa", "off"),
    "the cache on the host": ({}, "-nkvo"),
    "a quantised cache": ({}, "-ctk", "q8_0", "-ctv", "q8_0"),
    "half of the layers": ({}, "-ngl", 2),
    "heads of 8": ({"heads": 8, "kv_heads": 4, "head_size": 8},),
    "heads of 80": ({"width": 160, "head_size": 80},),
})
def other_settings_are_still_right(changes: dict[str, int], *words: object) -> None:
    only_in_soak()
    generate.write(Path("model"), replace(generate.SHAPES["llama"], **changes))
    check_logits(Path("model"), "-ub", 40, *words)


@case
def what_does_not_fit_is_refused_with_both_sizes() -> None:
    """This cache has 64 GiB."""
    generate.write(Path("model"), generate.Shape("llama", 32, 32, 1, 512, 512, 128))
    before = free_resources()
    done = run("llama-bench", "-m", "model", "-dev", "FTT0", "-p", 1 << 18, "-n", 0, "-fa", 1, "-v",
               status=1)
    assert re.search(r"FTT0: .*\b65536\b.*\d+ MiB", done.log), done.log[-2000:]
    assert "failed to allocate" in done.log
    until(lambda: free_resources() == before)


@case
def a_backend_for_another_ggml_declines() -> None:
    only_in_soak()
    others = [path for path in LLAMA.parent.glob("llama-*/backend/*.so")
              if LLAMA not in path.parents]
    if not others:
        raise Skip("for want of a package: a second release of llama.cpp")
    done = subprocess.run([LLAMA / "package/bin/llama-completion", "--list-devices"], text=True,
                          env=os.environ | {"GGML_BACKEND_PATH": str(others[0])}, check=True,
                          capture_output=True)
    assert "FTT0" not in done.stdout and re.search("built for ggml", done.stderr), done


main()
