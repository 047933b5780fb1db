# SPDX-License-Identifier: GPL-2.0-only
"""llama-server on a card, run by unprivileged users and asked over HTTP, and under faults."""
import itertools
import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np

from guest import BLOCKED, BRISC, fault_on, info, needs_model, parameter, simctl, unbound, until
from harness import FTT, case, ftt, main, table
from llama_cpp import LLAMA, assert_whole, free_resources, model, only_in_soak, results

PUBLIC = Path("/run/llama")
TOKENS, ENDLESS = 6, 1000000
# Logarithms of two probabilities this close may swap places through rounding.
TIE = 0.3
GREEDY = {"temperature": 0, "ignore_eos": True, "cache_prompt": False}
QUESTIONS = ["Hello", "What is a tile?", "Name three rivers.", "Why?"]
numbers = itertools.count(1000)


class Server:
    """Each has a user and a port of its own."""

    def __init__(self, name: str, *words: object, device: str = "FTT0", cores: int = 2) -> None:
        self.name, user = name, next(numbers)
        self.port = 8000 + user
        self.home = Path(tempfile.mkdtemp(dir=os.environ["TMPDIR"]))
        os.chown(self.home, user, user)
        command = [PUBLIC / "bin/llama-server", "-m", model(name), "--host", "127.0.0.1", "--port",
                   self.port, "-c", 256, "--threads-http", 6, "--slot-save-path", ".", "-dev",
                   device, *words]
        with (self.home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*map(str, command)], cwd=self.home, user=user, group=user, extra_groups=[],
                env=os.environ | {"GGML_FTT_STATS": "stats", "GGML_FTT_CORES": str(cores),
                                  "HOME": str(self.home)},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.until(lambda: "listening on" in self.log() and
                   self.send("/health").getresponse().status == 200)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        if kind:
            print(re.sub("(?m)^", "# ", self.log()[-2000:]))

    def until(self, condition: Callable[[], bool]) -> None:
        """Only the guest's time limit bounds it, since the host may be busy."""
        while not condition():
            assert self.process.poll() is None, self.log()
            time.sleep(0.1)

    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    def graphs(self) -> Any:
        return results.read_graphs(self.home / "stats")

    def send(self, path: str, **body: object) -> HTTPConnection:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=600)
        connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
        return connection

    def ask(self, path: str, **body: object) -> Any:
        return reply(self.send(path, **body))

    def send_chat(self, question: str) -> HTTPConnection:
        return self.send("/v1/chat/completions", messages=[{"role": "user", "content": question}],
                         max_tokens=TOKENS, logprobs=True, top_logprobs=2, **GREEDY)

    def send_prompt(self, prompt: str, tokens: int = TOKENS, **body: object) -> HTTPConnection:
        return self.send("/completion", prompt=prompt, n_predict=tokens, n_probs=2, **GREEDY | body)

    def complete(self, prompt: str, tokens: int = TOKENS, **body: object) -> Any:
        return reply(self.send_prompt(prompt, tokens, **body))

    def until_it_decodes(self) -> None:
        before = len(self.graphs())
        self.until(lambda: len(self.graphs()) >= before + 2)


def reply(connection: HTTPConnection, status: int = 200) -> Any:
    response = connection.getresponse()
    body = json.load(response)
    assert response.status == status, body
    return body


def steps(answer: Any) -> Any:
    return answer.get("completion_probabilities") or answer["choices"][0]["logprobs"]["content"]


def assert_alike(expected: Any, got: Any, at_least: int = 1) -> None:
    """The same tokens, about as likely, up to a near-tie that comes no sooner than `at_least`."""
    assert len(steps(expected)) == len(steps(got)) > 0
    for index, (old, new) in enumerate(zip(steps(expected), steps(got))):
        best, second = (choice["logprob"] for choice in old["top_logprobs"])
        if old["id"] != new["id"]:
            assert best - second < TIE and index >= at_least, (index, old, new)
            return
        assert abs(old["logprob"] - new["logprob"]) < TIE, (index, old, new)


@cache
def shared() -> Server:
    """One server, with llama.cpp's defaults, for the cases that leave it working."""
    return Server("llama")


@contextmanager
def paused() -> Iterator[None]:
    simctl("pause")
    try:
        yield
    finally:
        simctl("resume")


def check_four_chats(server: Server) -> None:
    alone = [reply(server.send_chat(question)) for question in QUESTIONS]
    before = len(server.graphs())
    with paused():
        connections = [server.send_chat(question) for question in QUESTIONS]
    for expected, connection in zip(alone, connections):
        assert_alike(expected, reply(connection))
    assert len({answer["choices"][0]["message"]["content"] for answer in alone}) == len(QUESTIONS)
    assert len(server.graphs()) - before < len(QUESTIONS) * TOKENS, "they shared no batch"
    assert_whole(server.graphs(), server.name)


@case
def four_chats_at_once_get_what_each_gets_alone() -> None:
    check_four_chats(shared())


@table({"a cache for each": ("llama", "-np", 4), "qwen3": ("qwen3",), "gpt2": ("gpt2",)})
def so_do_those_of_other_servers(name: str, *words: object) -> None:
    only_in_soak()
    with Server(name, *words) as server:
        check_four_chats(server)


@case
def a_token_is_one_submit_and_no_mmio_read() -> None:
    """The driver and the card count, not the backend. What two requests have alike cancels."""
    tracing = Path("/sys/kernel/tracing")

    def cost(tokens: int) -> Any:
        (tracing / "trace").write_text("")
        before = simctl("mmio")
        shared().complete("Count", tokens, id_slot=0)
        reads = [int(re.findall(r"\breads=(\d+)", text)[0]) for text in (before, simctl("mmio"))]
        return np.array([(tracing / "trace").read_text().count("ftt_submit:"), reads[1] - reads[0]])

    (tracing / "events/foundry_tt/ftt_submit/enable").write_text("1")
    for _ in range(2):
        cost(2)
    before = len(shared().graphs())
    short, long = cost(2), cost(12)
    (tracing / "events/foundry_tt/ftt_submit/enable").write_text("0")
    assert list(long - short) == [10, 0], (short, long)
    assert not any(graph["new_list"] for graph in shared().graphs()[before:])


@case
def a_saved_cache_is_restored_into_another_slot() -> None:
    server, start = shared(), "A story that is longer than one tile of rows"
    expected = server.complete(f"{start} goes on", id_slot=0)
    server.complete(start, 1, id_slot=0)
    saved = server.ask("/slots/0?action=save", filename="slot")["n_saved"]
    server.ask("/slots/0?action=erase", filename="slot")
    server.complete("Something else overwrites the cells that the story had", 1, id_slot=0)
    assert server.ask("/slots/1?action=restore", filename="slot")["n_restored"] == saved
    got = server.complete(f"{start} goes on", id_slot=1, cache_prompt=True)
    assert got["timings"]["prompt_n"] <= len(" goes on") + 1, got["timings"]
    assert_alike(expected, got)
    assert_whole(server.graphs(), "llama")


def check_context_shift(server: Server) -> None:
    """The context of 256 is full after the third token."""
    prompt = ("Round and round the garden. " * 10)[:251]
    with Server(server.name, "--context-shift", device="none") as cpu:
        expected = cpu.complete(prompt, 10)
    before = len(server.graphs())
    got = server.complete(prompt, 10)
    assert got["truncated"]
    assert_alike(expected, got, at_least=6)
    shifts = [graph for graph in server.graphs()[before:] if not graph["products"]]
    assert len(shifts) == 1, "the card did not rotate the cache"


@case
def a_full_context_shifts_as_on_the_cpu() -> None:
    with Server("llama", "--context-shift") as server:
        check_context_shift(server)


@case
def so_does_that_of_qwen3() -> None:
    only_in_soak()
    with Server("qwen3", "--context-shift") as server:
        check_context_shift(server)


@case
def embeddings_are_served() -> None:
    def vectors(device: str) -> Any:
        with Server("bert", "--embeddings", device=device) as server:
            data = server.ask("/v1/embeddings", input=QUESTIONS)["data"]
            if device != "none":
                assert_whole(server.graphs(), "bert")
        return np.array([item["embedding"] for item in data])

    cosines = (vectors("FTT0") * vectors("none")).sum(axis=1)
    assert len(cosines) == len(QUESTIONS) and cosines.min() >= 0.999, cosines


@case
def killing_one_users_server_frees_all_and_leaves_the_others_alone() -> None:
    survivor = shared()
    expected = survivor.complete("Go on", 24)
    before = free_resources()
    with Server("qwen3", "--context-shift") as victim:
        doomed = victim.send_prompt("Never mind", ENDLESS)
        victim.until_it_decodes()
        connection = survivor.send_prompt("Go on", 24)
        survivor.until_it_decodes()
        assert_whole(victim.graphs(), "qwen3")
    doomed.close()
    assert reply(connection)["content"] == expected["content"]
    until(lambda: free_resources() == before)


@case
def two_users_servers_each_have_every_core() -> None:
    only_in_soak()
    cores = info()["cards"][0]["cores"]
    with Server("llama", cores=cores) as one, Server("llama", cores=cores) as other:
        for connection in [server.send_prompt("Hello") for server in (one, other)]:
            assert_alike(shared().complete("Hello"), reply(connection))
        for server in one, other:
            assert_whole(server.graphs(), "llama")
            assert server.graphs()[-1]["cores"] == cores


@case
def a_server_starts_beside_an_exclusive_and_a_quarantined_core() -> None:
    only_in_soak()
    needs_model()
    cores = info()["cards"][1]["cores"]
    with fault_on(1, "core-dead", 1, 2):
        with parameter("hw_timeout_ms", 2500):
            ftt("run", "--card=1", BRISC)
        with subprocess.Popen([FTT, "run", "--card=1", *BLOCKED]) as holder:
            try:
                until(lambda: info()["cards"][1]["free_cores"] == cores - 2)
                with Server("llama", device="FTT1", cores=cores) as server:
                    assert_alike(shared().complete("Hello"), server.complete("Hello"))
                    assert_whole(server.graphs(), "llama")
                    assert cores / 2 < server.graphs()[-1]["cores"] <= cores - 2
            finally:
                holder.kill()


@case
def a_timeout_fails_one_request_with_its_cause() -> None:
    server = shared()
    prompt = "No simulated card reads so long a prompt in a millisecond. " * 2
    expected = server.complete("Hello")
    with parameter("job_timeout_ms", 1):
        reply(server.send_prompt(prompt), status=500)
    assert re.search("FTT0: .*(timed out|timeout)", server.log()), server.log()[-2000:]
    assert_alike(expected, server.complete("Hello"), at_least=TOKENS)


def reset() -> None:
    ftt("reset", "--card", 1)


def removal() -> None:
    with unbound(1):
        pass


@table({"a reset": (reset, "reset"), "removal": (removal, "removed")})
def losing_the_card_ends_the_text_with_an_error(lose: Callable[[], None], cause: str) -> None:
    before = free_resources()
    with Server("llama", "--context-shift", device="FTT1") as server:
        connection = server.send_prompt("Hello", ENDLESS, stream=True)
        server.until_it_decodes()
        lose()
        events = [json.loads(line[len(b"data: "):]) for line in connection.getresponse()
                  if line.startswith(b"data: ")]
        assert "error" in events.pop(), events[-1]
        assert re.search(f"FTT1: .*{cause}", server.log())
        # Its weights are gone, so it must never answer again; it may end instead.
        with suppress(ConnectionError):
            reply(server.send_prompt("Hello"), status=500)
    pieces = [event["content"] for event in events[:200]]
    expected = shared().complete("Hello", len(pieces))["content"]
    assert "".join(pieces) == expected, (pieces, expected)
    until(lambda: free_resources()[1] == before[1])


# The checkout may be private, and the guest has no udev to open the nodes to a group.
PUBLIC.mkdir()
subprocess.run(["mount", "--bind", LLAMA, PUBLIC], check=True)
for node in Path("/dev/accel").iterdir():
    node.chmod(0o666)
os.umask(0o022)
main()
