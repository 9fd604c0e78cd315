"""Plants a slowdown in real calls of the libraries, for scripts/error-rates.

After each call it spins for a share of the time that the call took. So FACTOR=1.1 is exactly a
tenth slower, and keeps the call's own noise.
"""

import os
import time
from collections.abc import Callable

FACTOR = float(os.environ.get("FACTOR", "1"))


def stretch(start: float) -> None:
    end = start + FACTOR * (time.perf_counter() - start)
    while time.perf_counter() < end:
        pass


def slowed(work: Callable[[], object]) -> Callable[[], object]:
    def call() -> object:
        start = time.perf_counter()
        answer = work()
        stretch(start)
        return answer

    return call
