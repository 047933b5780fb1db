# SPDX-License-Identifier: GPL-2.0-only
"""Prints, as SVG, the screen of ftt top while a matmul and tt-llama run.

usage: tools/vm/run -- python3 -B tools/test/ftt/picture.py MODEL TOKENIZER >Documentation/top.svg
"""
import itertools
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from typing import Any, Iterator
from xml.sax.saxutils import escape

import numpy

from harness import FTT
from terminal import Terminal

LINES, COLUMNS = 14, 76
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
BACKGROUND = "#1c1f26"
COLOURS = {"default": "#d8dee9", "green": "#8fd18a", "cyan": "#7ccbdd", "brown": "#ebcb8b",
           "magenta": "#c99bd6", "blue": "#81a1e1", "red": "#e5787f"}


def draw_line(y: int, cells: list[Any]) -> Iterator[str]:
    """Every character has a position of its own, so that any font keeps the columns."""
    for (fg, reverse, bold), group in itertools.groupby(
            enumerate(cells), lambda each: (each[1].fg, each[1].reverse, each[1].bold)):
        run = [(x * CELL_WIDTH, cell.data) for x, cell in group]
        if reverse:
            yield (f'<rect x="{run[0][0]}" y="{y}" width="{len(run) * CELL_WIDTH}" '
                   f'height="{CELL_HEIGHT}" fill="{COLOURS[fg]}" shape-rendering="crispEdges"/>')
        if ink := [(x, character) for x, character in run if character != " "]:
            yield (f'<text x="{" ".join(str(x) for x, _ in ink)}" y="{y + CELL_HEIGHT - 5}" '
                   f'fill="{BACKGROUND if reverse else COLOURS[fg]}" '
                   f'font-weight="{"bold" if bold else "normal"}">'
                   f'{escape("".join(character for _, character in ink))}</text>')


def draw(screen: Any) -> None:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
          f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="15">')
    print("<title>ftt top on a simulated card</title>")
    print(f'<rect width="{width}" height="{height}" rx="6" fill="{BACKGROUND}"/>')
    print(f'<g transform="translate({MARGIN} {MARGIN})">')
    for y in range(LINES):
        for element in draw_line(y * CELL_HEIGHT, [screen.buffer[y][x] for x in range(COLUMNS)]):
            print(element)
    print("</g>\n</svg>")


if len(sys.argv) != 3:
    sys.exit(__doc__)
with ExitStack() as stack:
    scratch = stack.enter_context(tempfile.TemporaryDirectory())
    matrix = f"{scratch}/a.npy"
    numpy.save(matrix, numpy.ones((1024, 1024), "f"))
    for command in ([FTT, "op", "matmul", matrix, matrix, "-o", f"{scratch}/b.npy",
                     "--repeat=9999999", "--cores=32"],
                    ["tt-llama", *sys.argv[1:], "--cores=8"]):
        job = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL,
                                                   stderr=subprocess.DEVNULL))
        stack.callback(job.kill)
    terminal = stack.enter_context(Terminal([FTT, "top"], LINES, COLUMNS, NO_COLOR=""))
    terminal.wait_for(r"(?m)(^\w +\d+ .* (100|[5-9]\d)% +[\d.]+[KM] .*\n?){2}")
    draw(terminal.screen)
