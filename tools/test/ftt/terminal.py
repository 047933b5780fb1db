# SPDX-License-Identifier: GPL-2.0-only
"""Runs a program on a pseudo-terminal, and reads its screen through an emulator."""
import importlib
import os
import re
import select
import signal
import subprocess
import termios
import time
from typing import Any

pyte = importlib.import_module("pyte")


class Terminal:
    def __init__(self, command: list[str], lines: int = 24, columns: int = 100, **env: str):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(self.master, (lines, columns))
        self.screen = pyte.Screen(columns, lines)
        self.stream = pyte.ByteStream(self.screen)
        inherited = {key: os.environ[key] for key in os.environ.keys() - {"LINES", "COLUMNS"}}
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave,
                                        env={**inherited, "TERM": "linux", **env})
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def type(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def resize(self, lines: int, columns: int) -> None:
        termios.tcsetwinsize(self.master, (lines, columns))
        self.screen.resize(lines, columns)
        self.process.send_signal(signal.SIGWINCH)

    def wait_for(self, pattern: str) -> Any:
        """Returns the match, once the screen has one."""
        deadline = time.monotonic() + 30
        while not (match := re.search(pattern, text := "\n".join(self.screen.display))):
            assert time.monotonic() < deadline, f"no /{pattern}/ in:\n{text}"
            if select.select([self.master], [], [], 1)[0]:
                self.stream.feed(os.read(self.master, 1 << 16))
        return match
