"""Finds the line behind a leak in the child processes of the user's function.

Each Python child gets a thread of ours (treeprobe_child.py): a forked one at the fork, and any
other from sitecustomize.py. The rows that this gives have the keys of `struct origin`.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
import traceback
from collections import Counter
from typing import NamedTuple

from treeprobe_census import source_of
from treeprobe_child import FOLDER, PAUSE_S, follow_forks, send
from treeprobe_failure import as_text

STARTING_EVENTS = {"os.fork", "os.posix_spawn", "subprocess.Popen", "_winapi.CreateProcess"}
MOST_ORIGINS = 8
MOST_EMPTIED_VARIABLES = 4
LEAST_SHARE = 0.05

# A child that takes longer has ended, or is stuck, and is not asked again.
LONGEST_WAIT_S = 5


class Site(NamedTuple):
    users_line: str | None
    library: str | None  # the file that allocates, if it is a library's


class Tally(NamedTuple):
    """Summed over the children."""

    sizes: Counter[Site]
    lengths: Counter[str]


tallies: list[Tally] = []
starters: Counter[Site] = Counter()


def site_of(frames: list[tuple[str, int]]) -> Site:
    """The frames come innermost first. Below the user's line lies the pool's own code."""
    library = None
    for path, line in frames:
        source = source_of(path)
        if source.role == "own":
            break
        if source.role == "user":
            return Site(as_text(f"{source.name}:{line}"), library)
        if source.role == "library":
            library = library or as_text(source.name)
    return Site(None, library)


def note_start(event: str, _: object) -> None:
    if event in STARTING_EVENTS:
        frames = traceback.walk_stack(sys._getframe(1))
        starters[site_of([(frame.f_code.co_filename, line) for frame, line in frames])] += 1


def follow() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    paths = [str(FOLDER.parent), os.environ.get("PYTHONPATH", "")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.environ["TREEPROBE_FOLLOWS_CHILDREN"] = "1"
    follow_forks()
    sys.addaudithook(note_start)


def tally(emptied: str | None = None) -> None:
    number = len(tallies)
    children = list(FOLDER.glob("*.child"))
    send(f"request-{number}", emptied)
    total = Tally(Counter(), Counter())
    deadline = time.monotonic() + LONGEST_WAIT_S
    for child in children:
        answer = FOLDER / f"{child.stem}-{number}"
        while not answer.exists() and time.monotonic() < deadline:
            time.sleep(PAUSE_S)
        if not answer.exists():
            child.unlink()
            continue
        held = json.loads(answer.read_text())
        total.lengths.update(held["lengths"])
        for frames, size in held["sites"]:
            if os.path.basename(frames[-1][0]) != "treeprobe_child.py":
                total.sizes[site_of(frames)] += size
    tallies.append(total)


def find_holders(gains: Counter[Site], variables: Counter[str]) -> dict[Site, str]:
    """Empties the user's variables that grew, and sees which memory each of them frees."""
    holders: dict[Site, str] = {}
    users = [name for name in variables if source_of(name.rpartition(":")[0]).role == "user"]
    for variable in users[:MOST_EMPTIED_VARIABLES]:
        tally(variable)
        freed = tallies[-2].sizes - tallies[-1].sizes
        for site, gain in gains.items():
            if freed[site] >= gain / 2:
                holders.setdefault(site, as_text(variable.rpartition(":")[2]))
    return holders


def describe(site: Site, resource: str, share: float) -> dict[str, object]:
    owner = "user" if site.users_line and not site.library else "unknown"
    row = {"resource": resource, "share": share, "owner": owner}
    texts = {"python_line": site.users_line, "library": site.library}
    return {**row, **{key: text for key, text in texts.items() if text}}


def find_growth(cycles: int, measured_bytes: float) -> list[dict[str, object]]:
    """What grew between each two of the last three tallies, and explains some of the leak."""
    oldest, middle, newest = tallies[-3:]
    gains = (middle.sizes - oldest.sizes) & (newest.sizes - middle.sizes)
    holders = find_holders(
        gains, (middle.lengths - oldest.lengths) & (newest.lengths - middle.lengths)
    )
    rows = []
    for site, gain in gains.most_common(MOST_ORIGINS):
        share = gain / cycles / measured_bytes
        row = describe(site, "children.memory", share)
        row["bytes_per_cycle"] = gain / cycles
        if site in holders:
            row.update(owner="user", held_by="user", variable=holders[site])
        if share >= LEAST_SHARE:
            rows.append(row)
    return rows


def find_starter() -> list[dict[str, object]]:
    """The line of the user's that has started the most processes."""
    sites = [site for site, _ in starters.most_common() if site.users_line]
    return [describe(site, "children", 1) for site in sites[:1]]
