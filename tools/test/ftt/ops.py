# SPDX-License-Identifier: GPL-2.0-only
"""ftt op on a card, against doubles. Each output's hash is printed, to compare chips by."""
import hashlib
import io
import math
import os
import socket
import stat
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from harness import FTT, case, ftt, main, table

BOUNDS = {"bf16": 0.004, "bfp8": 0.012, "bfp4": 0.14}
RANDOM_CASES = 200 if os.environ.get("FTT_LONG") == "1" else 12
FILES = ["a.npy", "b.npy", "-o", "c.npy"]
Shape = tuple[int, ...]


def save_inputs(a: Shape, b: Shape) -> tuple[Any, Any]:
    random = np.random.default_rng([*a, *b, 1])
    x, y = (np.asarray(random.standard_normal(shape), np.float32) for shape in (a, b))
    np.save("a.npy", x)
    np.save("b.npy", y)
    return x.astype(np.float64), y.astype(np.float64)


def check(expected: Any, bound: float = BOUNDS["bf16"], path: Any = "c.npy") -> None:
    got = np.load(path)
    assert got.dtype == np.float32 and got.shape == expected.shape, (got.dtype, got.shape)
    error = np.linalg.norm(got - expected) / np.linalg.norm(expected)
    assert error <= bound, f"relative RMS error {error}"
    print(f"# output {got.shape} error {error:.5f} {hashlib.sha256(got.tobytes()).hexdigest()}")


def rms_norm(x: Any, gamma: Any, eps: float = 1e-5) -> Any:
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + eps) * gamma


OPS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "matmul": np.matmul, "rms_norm": rms_norm}


def random_rows() -> dict[str, Any]:
    random, rows = np.random.default_rng(5), {}
    for i in range(RANDOM_CASES):
        op, weights = [*((op, "bf16") for op in OPS), ("matmul", "bfp8"), ("matmul", "bfp4")][i % 6]
        m, k, n, cores = random.integers((1, 40, 40, 1), (200, 300, 200, 24)).tolist()
        b = {"matmul": (k, n), "rms_norm": (k,)}.get(op, (m, k))
        rows[f"{op} {m}x{k}, {b}, {weights}, {cores} cores"] = (op, (m, k), b, cores, weights)
    return rows


@table({
    "add on one core": ("add", (64, 96), (64, 96), 1),
    "add of three dimensions": ("add", (3, 5, 70), (3, 5, 70)),
    "mul of vectors": ("mul", (5000,), (5000,)),
    "mul on more cores than tiles": ("mul", (33, 33), (33, 33), 120),
    "matmul on one core": ("matmul", (96, 128), (128, 64), 1),
    "matmul on the whole card": ("matmul", (330, 70), (70, 400), 120),
    "one row, K = 4608": ("matmul", (1, 4608), (4608, 256)),
    "one tile, K = 4608": ("matmul", (32, 4608), (4608, 32), 1),
    "K = 9600 in bfp8": ("matmul", (9, 9600), (9600, 40), 2, "bfp8"),
    "a vector times bfp4": ("matmul", (200,), (200, 900), 0, "bfp4"),
    "a batch times a vector": ("matmul", (4, 60, 50), (50,)),
    "rms_norm of one row": ("rms_norm", (4608,), (4608,), 4),
    "rms_norm with gamma as a row": ("rms_norm", (70, 45), (1, 45)),
    **random_rows(),
})
def within_bounds(op: str, a: Shape, b: Shape, cores: int = 0, weights: str = "bf16") -> None:
    x, y = save_inputs(a, b)
    ftt("op", op, *FILES, "--weights", weights, *([f"--cores={cores}"] if cores else []))
    check(OPS[op](x, y), BOUNDS[weights])


def softmax(x: Any) -> Any:
    shares = np.exp(x - x.max(-1, keepdims=True))
    return shares / shares.sum(-1, keepdims=True)


def attention(q: Any, k: Any, v: Any, mask: Any = 0) -> Any:
    if q.ndim > 2:
        k, v = (x.repeat(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    return softmax(q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1]) + mask) @ v


def silu(x: Any) -> Any:
    return x / (1 + np.exp(-x))


def rope(x: Any, positions: Any, base: float = 10000) -> Any:
    angles = positions[:, None] / base ** (np.arange(0, x.shape[-1], 2) / x.shape[-1])
    return (np.ascontiguousarray(x).view(complex) * np.exp(1j * angles)).view(float)


# The arithmetic has tests of its own; these are about names, shapes and options.
@table({
    "sub of a row": ("sub", np.subtract, [(3, 40, 70), (70,)]),
    "div of a column by a row": ("div", np.divide, [(50, 1), (60,)]),
    "sub from one number": ("sub", np.subtract, [(1,), (5, 300)]),
    "sub in narrow matrices": ("sub", np.subtract, [(40, 2, 3), (2, 1)]),
    "sub over six axes": ("sub", np.subtract, [(2, 1, 2, 1, 32, 1), (3, 1, 2, 1, 32)]),
    "add in f32": ("add --format f32", np.add, [(2, 1, 33, 40), (3, 1, 40)]),
    "scale": ("scale --scale -2.5 --bias 3", lambda x: x * -2.5 + 3, [(100,)]),
    "silu": ("silu", silu, [(7, 50)]),
    "gelu": ("gelu", np.vectorize(lambda x: x * math.erfc(-x / 2 ** 0.5) / 2), [(7, 50)]),
    "relu": ("relu", lambda x: np.maximum(x, 0), [(7, 50)]),
    "tanh": ("tanh", np.tanh, [(7, 50)]),
    "sigmoid": ("sigmoid", lambda x: 1 / (1 + np.exp(-x)), [(7, 50)]),
    "exp": ("exp", np.exp, [(2, 3, 4, 5, 6)]),
    "swiglu of two": ("swiglu", lambda x, y: silu(x) * y, [(7, 50), (7, 50)]),
    "swiglu of halves": ("swiglu", lambda x: silu(x[..., :50]) * x[..., 50:], [(2, 20, 100)]),
    "softmax": ("softmax", softmax, [(2, 20, 70)]),
    "softmax with a mask": ("softmax --scale 0.5", lambda x, mask: softmax(x / 2 + mask),
                            [(2, 3, 5, 70), (2, 1, 5, 70)]),
    "layer_norm": ("layer_norm", lambda x, w, b: rms_norm(x - x.mean(-1, keepdims=True), w) + b,
                   [(2, 20, 70), (70,), (70,)]),
    "sum": ("sum", lambda x: x.sum(-1), [(2, 20, 70)]),
    "max of a vector": ("max", np.max, [(70,)]),
    "batched matmul": ("matmul", np.matmul, [(2, 1, 20, 40), (3, 40, 35)], 0.004),
    "matmul over five axes": ("matmul", np.matmul, [(2, 1, 2, 9, 40), (2, 1, 40, 9)], 0.004),
    "a vector times a batch": ("matmul", np.matmul, [(40,), (3, 40, 35)], 0.004),
    "matmul with a bias": ("matmul", lambda x, w, b: x @ w + b, [(2, 9, 40), (40, 9), (9,)], 0.004),
    "attention": ("attention", attention, [(4, 5, 24), (2, 50, 24), (2, 50, 40), (5, 50)], 0.008),
    "attention of one head": ("attention", attention, [(33, 8), (40, 8), (40, 8)], 0.008),
    "rope": ("rope", lambda x: rope(x, np.arange(40)), [(3, 40, 24)]),
})
def as_numpy_has_it(words: str, reference: Any, shapes: list[Shape], bound: float = 1e-5) -> None:
    random = np.random.default_rng(len(words))
    inputs = [to_bf16(np.asarray(random.standard_normal(shape), np.float32)) for shape in shapes]
    for i, values in enumerate(inputs):
        np.save(f"{i}.npy", values)
    ftt("op", *words.split(), *(f"{i}.npy" for i in range(len(inputs))), "-o", "c.npy", "--cores=2")
    check(reference(*(np.float64(values) for values in inputs)), bound)


@case
def indices_and_positions_are_whole_numbers() -> None:
    table, _ = save_inputs((50, 64), ())
    np.save("b.npy", [[49, 0, 7], [7, 1, 2]])
    ftt("op", "gather", *FILES)
    check(table[np.load("b.npy")], 0)
    np.save("b.npy", 131072 - np.arange(50))
    ftt("op", "rope", *FILES, "--base", 500000)
    check(rope(table, np.load("b.npy"), 500000), 1e-5)
    ftt("op", "gather", *FILES, status=1, says="GATHER has the index 1310")
    ftt("dump", "--clear")
    np.save("b.npy", [1, 2.5])
    ftt("op", "gather", *FILES, status=1, says="b.npy: element 1 is 2.5, not a whole number")


def to_bf16(values: Any) -> Any:
    bits = values.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


@table({op: (op,) for op in ["add", "mul"]})
def numpy_gives_the_same_bits(op: str) -> None:
    """Every normal bf16 meets a near one, which gives ties and cancellation, and a random one."""
    random, normal = np.random.default_rng(16), np.arange(0x80, 0x7F80)
    near = np.clip(normal + random.integers(-1200, 1200, normal.size), normal[0], normal[-1])
    x, y = (((bits | random.integers(0, 2, bits.shape) << 15) << 16).astype("u4").view("f4")
            for bits in (np.array([normal, normal]), np.array([near, random.permutation(normal)])))
    np.save("a.npy", x)
    np.save("b.npy", y)
    ftt("op", op, *FILES)
    with np.errstate(over="ignore"):
        exact = OPS[op](x, y)
    kept = abs(OPS[op](np.float64(x), y)) >= 2.0 ** -126
    assert kept.mean() > 0.7 and np.load("c.npy")[kept].tobytes() == to_bf16(exact)[kept].tobytes()


@case
def epsilon_and_repeats_reach_the_card() -> None:
    x, y = save_inputs((8, 100), (100,))
    ftt("op", "rms_norm", *FILES, "--eps", 3, "--repeat", 3, says=r"RMS_NORM took [1-9]\d+ clocks")
    check(rms_norm(x, y, 3))


@case
def scalars_are_added() -> None:
    np.save("a.npy", 1.5)
    ftt("op", "add", "a.npy", "a.npy", "-o", "c.npy")
    check(np.array(3.0), 0)


@table({f"{dtype}, order {order}, version {version}": (dtype, order, version)
        for dtype, order, version in [("<f2", "C", 1), (">f2", "F", 2), ("<f4", "F", 3),
                                      (">f4", "C", 2), ("<f8", "F", 1), (">f8", "C", 3)]})
def as_numpy_saves_it(dtype: str, order: Any, version: int) -> None:
    """The values are exact in every type, down to float16's denormals."""
    random = np.random.default_rng(version)
    x = random.integers(-127, 128, (3, 7, 11)) * 2.0 ** random.integers(-24, 8, (3, 7, 11))
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(x, dtype, order=order), (version, 0))
    np.save("b.npy", np.full(x.shape, 2.0))
    ftt("op", "mul", *FILES)
    check(2 * x, 0)


@table({dtype: (dtype,) for dtype in ["<i8", ">i4", ">i2", "i1", "u1", "<u8", "?"]})
def integers_are_converted(dtype: str) -> None:
    x = (np.arange(256) - 128 * ("i" in dtype)).astype(dtype).reshape(8, 32)
    np.save("a.npy", x)
    ftt("op", "neg", "a.npy", "-o", "c.npy")
    check(-x.astype(float), 0)


@case
def pipes_work_and_a_short_one_is_refused() -> None:
    x, y = save_inputs((40, 40), (40, 40))
    data, words = Path("a.npy").read_bytes(), ["op", "add", "/dev/stdin", "b.npy", "-o"]
    ftt(*words, "c.npy", input=data[:-3], status=1, says="/dev/stdin: truncated")
    assert not os.path.exists("c.npy")
    source, sink = os.pipe()
    ftt(*words, f"/dev/fd/{sink}", input=data, pass_fds=[sink])
    check(x + y, path=io.BytesIO(os.read(source, 65536)))


@table({
    "a dash": ("-", "ab"),
    "/dev/stdout, appending": ("/dev/stdout", "ab"),
    "/dev/stdout, at its offset": ("/dev/stdout", "wb"),
    "/dev/fd/1": ("/dev/fd/1", "wb"),
    "the thread's descriptor": ("/proc/thread-self/fd/1", "wb"),
    "a link to a descriptor": ("link", "wb"),
    "another process's descriptor": ("/proc/{pid}/fd/{fd}", "ab"),
    "a file that has no name": ("/dev/stdout", "wb", True),
})
def an_open_file_is_written_through(name: str, mode: str, unlink: bool = False) -> None:
    x, y = save_inputs((40, 40), (40, 40))
    os.symlink("/dev/stdout", "link")
    with open("log", mode, buffering=0) as log, open("log", "rb") as reader:
        if unlink:
            os.remove("log")
        log.write(b"before")
        subprocess.check_call([FTT, "op", "add", *FILES[:3],
                               name.format(pid=os.getpid(), fd=log.fileno())], stdout=log)
        log.write(b"after")
        assert unlink or os.path.samestat(os.stat("log"), os.fstat(log.fileno()))
        assert reader.read(6) == b"before"
        check(x + y, path=reader)
        assert reader.read() == b"after"
    assert os.path.islink("/dev/stdout") and len(os.listdir()) == 4 - unlink


@case
def two_arrays_come_down_a_socket_and_the_result_goes_back() -> None:
    x, y = save_inputs((40, 40), (40, 40))
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(Path("a.npy").read_bytes() + Path("b.npy").read_bytes())
        subprocess.check_call([FTT, "op", "matmul", "-", "-", "-o", "/dev/stdout"],
                              stdin=theirs.fileno(), stdout=theirs.fileno(), timeout=120)
        check(x @ y, path=io.BytesIO(ours.recv(65536)))


@table({
    "in order": ("cat a.npy >a; cat b.npy >b",),
    "the second first": ("cat b.npy >b; cat a.npy >a",),
    "both open throughout": ("exec 3>a 4>b; cat a.npy >&3; cat b.npy >&4",),
    "a half at a time": ("{ head -c 90000 a.npy; cat b.npy >b; tail -c +90001 a.npy; } >a",),
})
def one_writer_fills_two_fifos(script: str) -> None:
    """Each array is larger than a pipe. The writer then reads the result from a third."""
    x, y = save_inputs((200, 200), (200, 200))
    for fifo in "abc":
        os.mkfifo(fifo)
    writer = subprocess.Popen(["sh", "-c", f"{script}; cat c >c.npy"])
    try:
        ftt("op", "add", "a", "b", "-o", "c", timeout=120)
        writer.wait(120)
    finally:
        writer.kill()
    check(x + y)


@case
def a_link_to_nothing_and_a_mounted_file_stay_what_they_are() -> None:
    x, y = save_inputs((40, 40), (40, 40))
    os.mkdir("d")
    os.symlink("new.npy", "d/link")
    ftt("op", "add", *FILES[:3], "d/link")
    check(x + y, path="d/new.npy")
    Path("c.npy").touch()
    subprocess.check_call(["unshare", "-m", "sh", "-ec", 'mount --bind d/new.npy c.npy; "$@"', "-",
                           FTT, "op", "mul", *FILES])
    check(x * y, path="d/link")


@case
def an_input_is_replaced_through_a_link_and_keeps_its_mode_and_owner() -> None:
    x, y = save_inputs((40, 40), (40, 40))
    os.chmod("a.npy", 0o640)
    os.chown("a.npy", 12, 34)
    os.symlink("a.npy", "c.npy")
    ftt("op", "add", *FILES)
    check(x + y, path="a.npy")
    assert os.path.islink("c.npy") and stat.S_IMODE(os.stat("a.npy").st_mode) == 0o640
    assert (os.stat("a.npy").st_uid, os.stat("a.npy").st_gid) == (12, 34)
    assert len(os.listdir()) == 3


@case
def a_failure_on_the_way_leaves_the_old_output() -> None:
    _, y = save_inputs((40, 40), (40, 40))
    Path("c.npy").write_text("precious")
    ftt("op", "add", *FILES, "--cores", 141, status=1, says="141")
    ftt("op", "add", *FILES[:3], "/dev/full", status=1, says="No space left")
    y[1, 2] = np.nan
    np.save("b.npy", y)
    ftt("op", "matmul", *FILES, "--weights", "bfp8", status=1, says="b.npy: row 1, column 2 is nan")
    y[1, 2] = 3.4e38
    np.save("b.npy", y)
    ftt("op", "matmul", *FILES, "--weights", "bfp8", status=1, says="b.npy: row 1, column 2 is 3.4")
    assert Path("c.npy").read_text() == "precious" and len(os.listdir()) == 3


main()
