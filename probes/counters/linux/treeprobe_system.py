"""What the watcher inside a Python program asks of Linux."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

CLOCK_STEP_S = 0.0  # of a thread's CPU time

clock_seconds = time.monotonic  # the clock of base/os/clock.h


def thread_seconds() -> dict[int, float]:
    """The CPU time of each thread. Linux makes a thread's clock from its id."""
    seconds = {}
    for thread in map(int, os.listdir("/proc/self/task")):
        try:
            seconds[thread] = time.clock_gettime(~thread << 3 | 6)
        except OSError:  # it has just ended
            pass
    return seconds


def is_running(thread: int) -> bool:
    try:
        with open(f"/proc/self/task/{thread}/stat", "rb") as file:
            return file.read().rpartition(b") ")[2].startswith(b"R")
    except OSError:
        return False


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def after_fork(function: Callable[[], None]) -> None:
    os.register_at_fork(after_in_child=function)
