# SPDX-License-Identifier: GPL-2.0-only
"""The Python package in a guest: its inputs, memory, recordings, errors, signals and threads."""
import array
import ctypes
import errno
import gc
import os
import re
import signal
import sys
import textwrap
import threading
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, Iterator

import numpy
from numpy.testing import assert_allclose, assert_array_equal, assert_raises_regex

import arrays_random
import foundry_tt as ftt
from guest import info, simctl
from harness import TOP, case, ftt as command, main

TRACING = Path("/sys/kernel/tracing")
MISH = TOP / "build/kernels/kernels/examples/mish.ftt"
GRID = numpy.arange(35 * 40, dtype="f4").reshape(35, 40) / 7


@contextmanager
def submits() -> Iterator[list[str]]:
    """Receives what the driver's tracepoint saw."""
    seen: list[str] = []
    (TRACING / "trace").write_text("")
    (TRACING / "events/foundry_tt/ftt_submit/enable").write_text("1")
    yield seen
    (TRACING / "events/foundry_tt/ftt_submit/enable").write_text("0")
    seen += re.findall("ftt_submit: .*", (TRACING / "trace").read_text())


def held(card: ftt.Card) -> list[str]:
    """What the driver charges the card's file with, without asking the package to finish."""
    return re.findall(r"(?:total-dram|total-memory|overhead):\s*(\d+)",
                      Path(f"/proc/self/fdinfo/{card._queue.fd}").read_text())


class Foreign:
    """A tensor that has only DLPack, as PyTorch's do."""

    def __init__(self, values: Any, bfloat: bool = False) -> None:
        self.values, self.bfloat = values, bfloat
        self.__dlpack_device__ = values.__dlpack_device__

    def __dlpack__(self) -> Any:
        capsule, pointer = self.values.__dlpack__(), ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype = ctypes.c_void_p
        if self.bfloat:
            ctypes.memset(pointer(ctypes.py_object(capsule), b"dltensor") + 20, 4, 1)
        return capsule


@case
def the_manual_s_code_runs() -> None:
    page = (TOP / "Documentation/python.rst").read_text()
    names: dict[str, Any] = {}
    blocks = re.findall(r"code-block:: python\n\n((?:    .*\n|\n)+)", page)
    for block in blocks:
        with redirect_stdout(None):
            exec(textwrap.dedent(block).replace("Card()", "Card(cores=2)"), names)
    names["card"].close()
    assert blocks and not [name for name in ftt.__all__ if not re.search(rf"``{name}\b", page)]


@case
def input_is_anything_with_a_buffer_or_dlpack_and_keeps_its_bits() -> None:
    with ftt.Card(cores=2) as card:
        for source, format, wanted in [
                (GRID, "f32", GRID), (GRID.T[::-1].astype(">f8"), "f32", GRID.T[::-1]),
                (GRID.astype("f2"), "f16", GRID.astype("f2")), (Foreign(GRID.T), "f32", GRID.T),
                (Foreign(numpy.array([0x3fc0, 0xc000], "u2"), True), "bf16", [1.5, -2]),
                (array.array("h", [3, -4]), "i32", [3, -4]), (b"\1\2", "i32", [1, 2]),
                ([2**40], "i64", [2**40]), (2.5, "f32", 2.5), (GRID[:0], "f32", GRID[:0])]:
            x = card.array(source)
            assert (x.format, x.shape) == (format, numpy.shape(wanted)), x
            assert_array_equal(numpy.asarray(x), wanted)
        assert_array_equal(numpy.asarray(GRID - card.array(GRID) * 2), -GRID)
        assert_array_equal(numpy.asarray(card.array(GRID[:0]).sum(0)), numpy.zeros(40))
        assert_array_equal(numpy.asarray(card.full((2, 3), 1.5, "bf16")), numpy.full((2, 3), 1.5))


@case
def bad_input_raises_at_its_own_line_and_costs_nothing() -> None:
    with ftt.Card(cores=2) as card, ftt.Card(cores=1) as other:
        x = card.array(GRID) + 1
        for kind, says, mistake in [
                (ValueError, "broadcast", lambda: x + x.T),
                (ValueError, "cannot be multiplied", lambda: x @ x),
                (ValueError, "reshape", lambda: x.reshape(3, -1)),
                (IndexError, "out of bounds", lambda: x[35]),
                (IndexError, "out of bounds", lambda: x[[0, -36]]),
                (IndexError, "integers", lambda: x[GRID > 0]),
                (ValueError, "different Card", lambda: x + other.array(GRID)),
                (ValueError, "no format", lambda: card.array(GRID, "fp8")),
                (ValueError, "fits i32", lambda: card.array([2**40], "i32")),
                (TypeError, "complex", lambda: card.array([1j])),
                (TypeError, "mask", lambda: card.array([True])),
                (TypeError, "mask", lambda: ftt.softmax(x, mask=GRID > 0)),
                (TypeError, "integer arrays", lambda: card.array([1, 2]) * 2),
                (TypeError, "comparisons", lambda: x == x),
                (ftt.Error, f"Errno {errno.ERANGE}", lambda: card.array([numpy.nan], "bfp8")),
                (ftt.Error, f"Errno {errno.EINVAL}.*epsilon", lambda: ftt.rms_norm(x, eps=-1)),
                (ftt.Error, f"Errno {errno.ENOMEM}.*no room", lambda: card.zeros([1 << 18] * 2))]:
            assert_raises_regex(kind, says, mistake)
        assert_array_equal(numpy.asarray(x), GRID + 1)


@case
def a_failed_job_spoils_only_what_it_had_not_computed() -> None:
    with ftt.Card(cores=2) as card:
        x = card.array(GRID)
        double = card.record(lambda x: x * 2, x)
        before, bad, after = double(x), x[card.array([35])], x + 1
        assert_raises_regex(ftt.Error, f"Errno {errno.EREMOTEIO}.*35", card.synchronize)
        for spoilt in bad, after:
            assert_raises_regex(ftt.Error, "never computed", numpy.asarray, spoilt)
            assert_raises_regex(ftt.Error, "never computed", ftt.exp, spoilt)
        assert_array_equal(numpy.asarray(double(before)), GRID * 4)


@case
def a_long_vector_takes_no_more_room_than_a_matrix() -> None:
    values = numpy.arange((1 << 20) + 5 if arrays_random.LONG else 66000, dtype="f4") % 11
    with ftt.Card(cores=2) as card:
        free, x = card.free_bytes(), card.array(values)
        assert free - card.free_bytes() < 1.5 * values.nbytes
        x[-3:] = values[-3:] = 20
        assert_array_equal(numpy.asarray(x * x + 1), values * values + 1)
        if arrays_random.LONG:
            assert_allclose(float(x.mean()), values.mean(dtype="f8"), 1e-5)


@case
def memory_goes_back_when_an_array_is_dropped() -> None:
    with ftt.Card(cores=1) as card:
        x = card.array(GRID)
        double = card.record(lambda x: x * 2, x)
        results = [double(x), double(x)]
        card.free_bytes()
        before, y = held(card)[0], x + 1
        results.pop()
        double(y)
        card.free_bytes()
        assert held(card)[0] != before
        del y
        assert held(card)[0] == before


@case
def a_loop_of_ops_is_sent_in_batches_and_grows_no_memory() -> None:
    count = 100_000 if arrays_random.LONG else 400
    with ftt.Card(cores=1) as card:
        marks: list[Any] = []
        x, peak = card.zeros(1), 0
        for _ in range(4):
            with submits() as seen:
                for _ in range(count // 4):
                    x = x + 1
                peak = max(peak, int(held(card)[0]))
                card.free_bytes()
            assert 0 < len(seen) <= count // 400 + 1
            del seen
            # This empties the interpreter's own lists of free objects.
            gc.collect()
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            marks.append((held(card), sys.getallocatedblocks(), pages))
        assert float(x) == count and peak <= 32 * 4096, peak
        # From half way to the end: the driver's account, Python's objects and resident pages.
        half, end = marks[1], marks[3]
        assert half[0] == end[0] and end[1] - half[1] < 100 and end[2] - half[2] < 64, marks
        print(f"# after {count // 2} ops: {half}; after {count}: {end}")


@case
def a_replay_is_one_submit_and_leaves_earlier_results_alone() -> None:
    with ftt.Card(cores=2) as card:
        w, calls = card.array(numpy.eye(40) * 2, "bf16"), card.zeros(())

        def step(x: ftt.Array, y: ftt.Array) -> tuple[ftt.Array, ...]:
            calls[...] += 1
            return (x @ w + numpy.ones(40) - y).T, x

        replay = card.record(step, GRID, GRID[0])
        inputs = [numpy.full((35, 40), n, "f4") for n in range(6)]
        given = [card.array(each) if n % 2 else each for n, each in enumerate(inputs)]
        assert float(calls) == 0
        with submits() as seen:
            results = [replay(each, GRID[0] * 0) for each in given]
            card.synchronize()
        assert len(seen) == len(inputs) == float(calls), seen
        for each, (first, second) in zip(inputs, results):
            assert_array_equal(numpy.asarray(first), each.T * 2 + 1)
            assert_array_equal(numpy.asarray(second), each)
        assert_raises_regex(ValueError, "shape", replay, GRID.T, GRID[0])
        assert_raises_regex(ValueError, "cannot read", card.record, lambda x: float(x), 1.0)


@case
def a_replay_can_update_a_view_and_a_loop_of_replays_reuses_its_lists() -> None:
    with ftt.Card(cores=1) as card:
        x, wanted = card.array(GRID), GRID.copy()
        double = card.record(lambda part: part.__imul__(2), x[1:3])
        double(x[1:3])
        wanted[1:3] *= 2
        assert_array_equal(numpy.asarray(x), wanted)
        lists = set()
        for _ in range(8):
            y = double(GRID[:2])
            lists |= {entry[0].number for entry in double._lists.values()}
        assert len(lists) <= 3 and numpy.array_equal(numpy.asarray(y), GRID[:2] * 2)


@case
def cores_are_shared_until_a_user_s_kernel_runs() -> None:
    def free_cores() -> int:
        return int(info()["cards"][0]["free_cores"])

    def mish(x: Any) -> Any:
        return x * numpy.tanh(numpy.log1p(numpy.exp(x.astype("f8"))))

    values, idle = GRID / 20 - 5, free_cores()
    with ftt.Card(cores=2) as card:
        x, kernel = card.array(values), card.kernel(MISH)
        halve = card.record(lambda x: x / 2, x)
        half = halve(x)
        assert free_cores() == idle
        assert_allclose(numpy.asarray(kernel(x.T[1:])), mish(values.T[1:]), 1e-5, 1e-7)
        assert free_cores() == idle - 2
        both = card.record(lambda x: kernel(halve(x)), x)
        assert_allclose(numpy.asarray(both(halve(half))), mish(values / 8), 1e-5, 1e-7)
        assert_raises_regex(ftt.Error, "takes 2 tensors", kernel, x, x)
        assert_raises_regex(ftt.Error, "not a program file", card.kernel, __file__)


@case
def other_threads_run_during_a_wait_and_ctrl_c_ends_it() -> None:
    def interrupt() -> None:
        while not card._queue._jobs:
            os.sched_yield()
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with ftt.Card(cores=1) as card:
        x = card.array(GRID)
        card.synchronize()
        simctl("pause")
        x += 1
        try:
            threading.Thread(target=interrupt).start()
            assert_raises_regex(KeyboardInterrupt, "", numpy.asarray, x)
        finally:
            simctl("resume")
        assert_array_equal(numpy.asarray(x), GRID + 1)


@case
def threads_share_a_card() -> None:
    def count(step: int) -> None:
        x = card.zeros(3)
        for _ in range(10):
            x = x + step
            totals[step] = float(x[0])

    totals: dict[int, float] = {}
    with ftt.Card(cores=1) as card:
        threads = [threading.Thread(target=count, args=[step]) for step in (1, 2, 3)]
        for act in threading.Thread.start, threading.Thread.join:
            list(map(act, threads))
    assert totals == {1: 10, 2: 20, 3: 30}


@case
def use_in_a_forked_child_or_after_close_or_eviction_raises() -> None:
    with ftt.Card(cores=1) as card:
        x = card.array(GRID) + 1
        if not (child := os.fork()):
            try:
                assert_raises_regex(ftt.Error, "forked", numpy.asarray, x)
                del x
                card.close()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        assert_array_equal(numpy.asarray(x), GRID + 1)
        command("evict", "--pid", os.getpid())
        assert_raises_regex(ftt.Error, f"Errno {errno.ECONNABORTED}.*evicted", numpy.asarray, x)
    for use in numpy.asarray, ftt.exp, card.array:
        assert_raises_regex(ftt.Error, "closed", use, x)


main()
