"""What one watched process tells treeprobe. bench/commands/watch/records.c reads it.

A pool's workers are killed without warning, so nothing waits for the exit. The counters lie in a
mapped file, and descriptions are written as soon as they are known.

These modules load before the program does. So at that time they import nothing which the
program's own files could be named after, such as json.
"""

from __future__ import annotations

import mmap
import os
import sys
import time

import treeprobe_packages

# The counters are rows of doubles. The first row is the process's, and then each site has one.
ROWS, COLUMNS = 800, 5
BUSY_S, BUSY_SINCE, BUSY_ROW, IMPORTS = range(4)
COUNT, SECONDS, MADE, ALIVE, MOST_ALIVE = range(COLUMNS)

RECORDS = os.path.join(os.path.dirname(__file__), "records")


def write_whole(path: str, text: str) -> None:
    """A reader never sees half of it. A full disk, or a watch that has ended, is no error."""
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "wb") as file:
            file.write(text.encode(errors="replace"))
        os.replace(draft, path)
    except OSError:
        pass


class Record:
    def __init__(self) -> None:
        self.modules_in_facts = 0
        self.open()

    def open(self) -> None:
        """The zeros are really written, since a hole could raise SIGBUS on a full disk."""
        self.folder = os.path.join(RECORDS, f"{os.getpid()}-{time.monotonic_ns()}")
        zeros = bytearray(8 * ROWS * COLUMNS)
        try:
            os.mkdir(self.folder)
            with open(os.path.join(self.folder, "counters"), "w+b") as file:
                file.write(zeros)
                file.flush()
                self.counters = memoryview(mmap.mmap(file.fileno(), len(zeros))).cast("d")
        except OSError:
            self.counters = memoryview(zeros).cast("d")

    def write(self, name: str, text: str) -> None:
        write_whole(os.path.join(self.folder, name), text)

    def write_facts(self) -> None:
        try:
            facts = treeprobe_packages.facts()
        except Exception:  # sys.modules may hold anything
            return
        self.write("facts", "".join(f"{key}={value}\n" for key, value in facts.items()))

    def update_facts(self) -> None:
        if len(sys.modules) != self.modules_in_facts:
            self.modules_in_facts = len(sys.modules)
            self.write_facts()


record = Record()
