# SPDX-License-Identifier: GPL-2.0-only
"""libtt's conversions, through the shared library, against the formats' definitions."""
import ctypes
import errno
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from harness import TOP, case, main, table

BF16, BFP8, BFP4, INT4 = 0, 1, 2, 7
FORMATS = {"bf16": (BF16,), "bfp8": (BFP8,), "bfp4": (BFP4,)}
MAGNITUDE_BITS = {BFP8: 7, BFP4: 3}
GUARD = 0xA5
LARGEST = float(np.finfo(np.float32).max)

libtt = ctypes.CDLL(str(TOP / "build/lib/libtt.so.1"))
libtt.tt_error.restype = ctypes.c_char_p
libtt.tt_tiled_bytes.restype = ctypes.c_uint64
for function in libtt.tt_tilize, libtt.tt_untilize:
    function.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_uint32,
                         ctypes.c_uint32, ctypes.c_size_t]


def tilize(matrix: Any, fmt: int) -> Any:
    """Converts to an odd address, and checks that nothing around it is written."""
    room = np.full(libtt.tt_tiled_bytes(fmt, *matrix.shape) + 2, GUARD, np.uint8)
    assert libtt.tt_tilize(room.ctypes.data + 1, fmt, matrix.ctypes.data, *matrix.shape,
                           matrix.strides[0] // 4) == 0
    assert room[0] == room[-1] == GUARD
    return room[1:-1]


def untilize(tiles: Any, fmt: int, rows: int, columns: int) -> Any:
    room = np.full((rows + 1, columns + 3), GUARD, np.float32)
    assert libtt.tt_untilize(room.ctypes.data, fmt, tiles.ctypes.data, rows, columns,
                             columns + 3) == 0
    assert (room[rows] == GUARD).all() and (room[:, columns:] == GUARD).all()
    return room[:rows, :columns]


def to_faces(matrix: Any) -> Any:
    """Indexed by tile, then by block of 16."""
    padded = np.pad(matrix, [(0, -side % 32) for side in matrix.shape])
    split = padded.reshape(-1, 2, 16, padded.shape[1] // 32, 2, 16)
    return split.transpose(0, 3, 1, 4, 2, 5).reshape(-1, 64, 16)


def reference(matrix: Any, fmt: int) -> tuple[bytes, Any]:
    """The bytes and the values that they stand for, worked out in doubles."""
    values = to_faces(matrix).astype(np.float64)
    values[abs(values) < 2.0 ** -126] *= 0
    if fmt == BF16:
        unit = np.ldexp(1.0, np.frexp(values)[1] - 8)
        with np.errstate(over="ignore"):
            rounded = (np.rint(values / unit) * unit).astype(np.float32)
        return (rounded.view(np.uint32) >> 16).astype("<u2").tobytes(), rounded

    bits = MAGNITUDE_BITS[fmt]
    largest = abs(values).max(2, keepdims=True)
    fraction, power = np.frexp(largest)
    exponent = np.where(largest, power + 126 + (np.rint(fraction * 2 ** bits) == 2 ** bits), 0)
    unit = np.ldexp(1.0, exponent - 126 - bits)
    magnitude = np.rint(abs(values) / unit)
    magnitude[magnitude * unit < 2.0 ** -126] = 0
    codes = (magnitude + 2 ** bits * ((values < 0) & (magnitude > 0))).astype(np.uint8)
    codes = codes.reshape(-1, 1024)
    if fmt == BFP4:
        codes = codes[:, ::2] | codes[:, 1::2] << 4
    stored = np.hstack([exponent.reshape(-1, 64).astype(np.uint8), codes])
    return stored.tobytes(), np.sign(values) * magnitude * unit


def compare(matrix: Any, fmt: int) -> None:
    stored, values = reference(matrix, fmt)
    tiles = tilize(matrix, fmt)
    assert tiles.tobytes() == stored, matrix.shape
    assert np.array_equal(to_faces(untilize(tiles, fmt, *matrix.shape)), values), matrix.shape


@table(FORMATS)
def any_shape_and_stride_is_padded_with_zeros(fmt: int) -> None:
    random = np.random.default_rng(fmt)
    for rows, columns in [(1, 1), (32, 32), (16, 17), *random.integers(1, 100, (30, 2)).tolist()]:
        compare(random.standard_normal((rows, columns + 5), np.float32)[:, :columns], fmt)


@table(FORMATS)
def every_exponent_and_tie_rounds_as_documented(fmt: int) -> None:
    random = np.random.default_rng(fmt)
    exponent = np.clip(np.arange(255)[:, None] - random.integers(0, 12, (255, 256)), 0, None)
    fraction = random.integers(0, 1 << 23, exponent.shape)
    fraction &= -1 << random.integers(0, 23, exponent.shape)
    # Half of the ties become the float just below.
    magnitude = np.maximum((exponent << 23 | fraction) - random.integers(0, 2, exponent.shape), 0)
    if fmt != BF16:
        magnitude = np.minimum(magnitude, 0x7F6FFFFF)
    bits = random.integers(0, 2, exponent.shape) << 31 | magnitude
    compare(bits.astype(np.uint32).view(np.float32), fmt)


@table({
    "bf16 zeros and denormals": (BF16, [0.0, -0.0, 1e-39, -1e-39], [0.0, -0.0, 0.0, -0.0]),
    "bf16 infinities": (BF16, [np.inf, -np.inf, LARGEST], [np.inf, -np.inf, np.inf]),
    "bfp8 never holds minus zero": (BFP8, [1, -0.0, -1e-9], [1, 0.0, 0.0]),
    "bfp8 tiny blocks": (BFP8, [2.0 ** -122, -2.0 ** -126, 1e-39], [2.0 ** -122, -2.0 ** -126, 0]),
    "bfp8 carries into the exponent": (BFP8, [1.999, 1 / 64, 3 / 64], [2, 0, 1 / 16]),
    "bfp8's largest": (BFP8, [127.49 * 2.0 ** 121], [127 * 2.0 ** 121]),
    "bfp4 ties go to even": (BFP4, [1.75, 0.125, -0.375, 0.625], [1.75, 0, -0.5, 0.5]),
    "bfp4 carries into the exponent": (BFP4, [1.875, 0.75], [2, 1]),
})
def special_values(fmt: int, given: list[float], expected: list[float]) -> None:
    back = untilize(tilize(np.array([given], np.float32), fmt), fmt, 1, len(given))
    assert back.tobytes() == np.array(expected, np.float32).tobytes(), back


@table({
    "NaN": (BFP8, np.nan, b"nan, which bfp8"),
    "infinity": (BFP4, -np.inf, b"-inf, which bfp4"),
    "NaN in int4": (INT4, np.nan, b"nan, which int4"),
    "what rounds to infinity in bfp8": (BFP8, 127.5 * 2.0 ** 121, b"3.38953e+38"),
    "what rounds to infinity in bfp4": (BFP4, 7.5 * 2.0 ** 125, b"3.19015e+38"),
})
def block_float_refuses(fmt: int, value: float, says: bytes) -> None:
    matrix = np.ones((70, 90), np.float32)
    matrix[51, 83] = value
    room = np.zeros(libtt.tt_tiled_bytes(fmt, 70, 90), np.uint8)
    assert libtt.tt_tilize(room.ctypes.data, fmt, matrix.ctypes.data, 70, 90, 90) == -errno.ERANGE
    assert b"row 51, column 83 is " + says in libtt.tt_error()


@table({"bf16": (BF16, 0.17), "bfp8": (BFP8, 0.73), "bfp4": (BFP4, 12.3), "int4": (INT4, 8.4)})
def the_error_of_normal_weights_is_as_documented(fmt: int, percent: float) -> None:
    weights = np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
    stored = untilize(tilize(weights, fmt), fmt, *weights.shape)
    error = 100 * np.linalg.norm(stored - weights) / np.linalg.norm(weights)
    assert abs(error / percent - 1) < 0.03, error


@table({"down to -8": (-8,), "down to -7": (-7,)})
def int4_keeps_scaled_integers(least: int) -> None:
    random = np.random.default_rng(4)
    integers = random.integers(least, 8, (64, 96))
    integers[::32] = least
    scales = reference(random.standard_normal((2, 96), np.float32), BF16)[1]
    scales = scales.reshape(3, 2, 2, 16, 16)[:, 0, :, :2].transpose(2, 0, 1, 3).reshape(2, 96)
    weights = (integers * scales.repeat(32, 0) + 0).astype(np.float32)
    tiles = tilize(weights, INT4)
    stored = tiles.reshape(6, 576)
    codes = to_faces(np.where(integers < 0, 8 | -integers, integers)).reshape(6, 1024)
    assert np.array_equal(stored[:, :64].view("<u2").ravel(), scales.view(np.uint32).ravel() >> 16)
    assert np.array_equal(stored[:, 64:], codes[:, ::2] | codes[:, 1::2] << 4)
    assert np.array_equal(untilize(tiles, INT4, 64, 96).view(np.uint32),
                          weights.view(np.uint32) & 0xFFFF0000)


@case
def int4_takes_columns_of_nothing() -> None:
    assert not untilize(tilize(np.array([[0, 1e-39, -2e-38]], np.float32), INT4), INT4, 1, 3).any()


@case
def no_nan_rounds_into_a_bf16_number() -> None:
    nans = np.array([[0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF]], np.uint32).view(np.float32)
    assert np.isnan(untilize(tilize(nans, BF16), BF16, 1, 3)).all()


@table({
    "an unknown format": (4, 1, 1, 1, b"format 4"),
    "no rows": (BF16, 0, 1, 1, b"0 x 1"),
    "too many columns": (BF16, 1, 2 ** 32 - 1, 2 ** 32 - 1, b"1048576"),
    "a short stride": (BF16, 2, 8, 7, b"stride 7"),
})
def refused(fmt: int, rows: int, columns: int, stride: int, says: bytes) -> None:
    for convert in libtt.tt_tilize, libtt.tt_untilize:
        assert convert(None, fmt, None, rows, columns, stride) == -errno.EINVAL
        assert says in libtt.tt_error()


@case
def each_thread_keeps_its_own_reason() -> None:
    def refuse(fmt: int) -> Any:
        libtt.tt_tilize(None, fmt, None, 1, 1, 1)
        return libtt.tt_error()

    mine = refuse(9)
    with ThreadPoolExecutor() as pool:
        assert b"format 8" in pool.submit(refuse, 8).result()
    assert libtt.tt_error() == mine and b"format 9" in mine


main()
