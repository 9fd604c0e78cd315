# The rest makes the table, and looks for the fault.

import ctypes
import gc
import importlib
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Array = Any
Case = dict[str, Any]
NO_FAULT, FAULT, CANNOT_RUN, SKIP_COMMIT = 0, 1, 3, 125


def random_words(counters: Array) -> Array:
    """SplitMix64, on an array of 64-bit words."""
    word = counters.dtype.type
    x = counters * word(0x9E3779B97F4A7C15)
    x = (x ^ x >> word(30)) * word(0xBF58476D1CE4E5B9)
    x = (x ^ x >> word(27)) * word(0x94D049BB133111EB)
    return x ^ x >> word(31)


def bell(counters: Array) -> Array:
    word = counters.dtype.type
    bits = random_words(counters)
    total: Array = sum(bits >> word(shift) & word(2**21 - 1) for shift in (0, 21, 42))
    return total.astype("f4") / 2**20 - 3


def signal_of(values: Array, first: int) -> Array:
    columns = values.shape[1]
    x = [values[:, (first + i) % columns] * (i < columns) for i in range(10)]
    phase = 2 * ((x[0] * (1 / 3) + 2) % 1) - 1
    total = -4 * phase * (1 - abs(phase)) + x[1] * x[2] + abs(x[3]) - 0.8
    for term in x[4:]:
        total += 0.3 * term
    return total


def make_table(case: Case) -> tuple[Array, Array]:
    """The numbers that treeprobe trained on."""
    numpy = importlib.import_module("numpy")
    start = random_words(numpy.array([case["seed"] + 1], "u8"))
    counters = random_words(start + numpy.arange(case["rows"], dtype="u8"))
    places = numpy.arange(case["columns"], dtype="u8")
    lots = (random_words(~counters[:, None] + places) >> numpy.uint64(11)) / 2.0**53
    values = bell(counters[:, None] + places + numpy.uint64(1))
    values[lots < case["zeros"]] = 0
    scores = [
        signal_of(values, i) + 0.9 * bell(counters - numpy.uint64(i))
        for i in range(case["classes"] or 1)
    ]
    targets = numpy.argmax(scores, axis=0) if case["classes"] else scores[0]
    values[lots >= 1 - case["missing"]] = numpy.nan
    if case["objective"] == "binary":
        targets = targets > 0
    if case["constant_labels"]:
        targets = numpy.ones(case["rows"])
    return values, targets.astype("f4")


def kilobytes_in(path: str, key: str) -> float:
    with open(path) as lines:
        return sum(float(line.split()[1]) for line in lines if line.startswith(key))


def amount_held(resource: str) -> float:
    gc.collect()
    sys._clear_type_cache()
    if resource in ("descriptors", "threads"):
        return len(os.listdir("/proc/self/fd" if resource == "descriptors" else "/proc/self/task"))
    if resource == "mappings":
        with open("/proc/self/maps") as lines:
            return sum(1 for _ in lines)
    if resource == "mapped":
        return 1024 * kilobytes_in("/proc/self/status", "VmSize:")
    LIBC.malloc_trim(0)
    if resource == "heap" and hasattr(LIBC, "mallinfo2"):
        LIBC.mallinfo2.restype = HeapInfo
        counts = LIBC.mallinfo2().counts
        return float(counts[4] + counts[7])  # mapped blocks, and those in use
    return 1024 * kilobytes_in("/proc/self/smaps_rollup", "Anonymous:")


class HeapInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


LIBC = ctypes.CDLL(None)


def measure_growth(cycle: Callable[[], float], fault: Case) -> bool:
    """Growth is from the lowest point of the fourth eighth of the cycles to that of the last."""
    cycle()
    gc.freeze()
    floors = [float("inf")] * 8
    live_threads = []
    for i in range(fault["cycles"]):
        if fault["loop"] == "fresh-threads":
            with ThreadPoolExecutor(1) as thread:
                thread.submit(cycle).result()
        elif fault["loop"] == "live-threads":
            live_threads.append(ThreadPoolExecutor(1))
            live_threads[-1].submit(cycle).result()
        else:
            cycle()
        eighth = 8 * i // fault["cycles"]
        floors[eighth] = min(floors[eighth], amount_held(fault["resource"]))
    growth = (floors[7] - floors[3]) / (fault["cycles"] / 2)
    print(f"{fault['resource']}: {growth:.4g} more in each cycle.")
    print(f"Over {fault['most']:.4g} is the fault.")
    return bool(growth > fault["most"])


def look_for_fault(train: Array, predict: Array, case: Case, fault: Case) -> bool:
    values, targets = make_table(case)

    def cycle() -> float:
        signal.alarm(fault["timeout_s"])  # a hang ends in SIGALRM
        start = time.perf_counter()
        model = train(values, targets)
        seconds = time.perf_counter() - start
        if not (abs(predict(model, values)) < float("inf")).all():
            raise ArithmeticError("the predictions are not finite numbers")
        return seconds

    if fault["kind"] == "leak":
        return measure_growth(cycle, fault)
    fastest = min(cycle() for _ in range(fault["cycles"]))
    if fault["kind"] == "slowdown":
        print(f"A training takes {fastest:.4g} s; over {fault['most']:.4g} is the fault.")
        return bool(fastest > fault["most"])
    print("No fault.")
    return False


def run_here(train: Array, predict: Array, case: Case, fault: Case) -> int:
    signal.alarm(fault["timeout_s"])
    try:
        importlib.import_module(case["package"])
        return FAULT if look_for_fault(train, predict, case, fault) else NO_FAULT
    except Exception as problem:
        traceback.print_exc()
        is_fault = fault["kind"] == "error" and not isinstance(problem, ImportError)
        return FAULT if is_fault else CANNOT_RUN


def main(train: Array, predict: Array, case: Case, fault: Case) -> int:
    """A child does the work, since threads and allocators are set as a process starts."""
    if "--child" in sys.argv:
        return run_here(train, predict, case, fault)
    environment = {**os.environ, "OMP_NUM_THREADS": str(case["threads"])}
    if fault["kind"] == "leak":
        environment.update(PYTHONMALLOC="malloc", GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
    code = subprocess.call([sys.executable, __file__, "--child"], env=environment)
    if code < 0:
        print(f"It was ended by {signal.Signals(-code).name}.")
        code = (
            FAULT
            if fault["kind"] == ("hang" if code == -signal.SIGALRM else "crash")
            else CANNOT_RUN
        )
    return SKIP_COMMIT if "--git-bisect" in sys.argv and code > FAULT else code
