"""Records the warnings that are shown, both Python's and those that a library prints itself.

It sees a warning after the filters have, and leaves them alone. One that our own calls cause is not
shown.
"""

from __future__ import annotations

import sys
from _thread import get_ident

import treeprobe_hooks
import treeprobe_recording
from treeprobe_hooks import attempt, our_threads
from treeprobe_lines import present_line
from treeprobe_part import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from treeprobe_part import Foreign

MOST_WARNINGS = 50
PRINTERS = ("xgboost.core", "xgboost._c_api", "lightgbm.basic")  # they print the native log

# XGBoost puts the time and a line of its source first, which differ though the warning does not.
PREAMBLE = r"^\[[\d:]+\] WARNING: (.*?:\d+: ?)?|^\[LightGBM\] \[Warning\] "

seen: set[str] = set()
is_recording = False


def record(message: object, is_printed: bool) -> None:
    import re

    if not is_recording or len(seen) >= MOST_WARNINGS:
        return
    text, preambles = re.subn(PREAMBLE, "", str(message))
    text = printable(" ".join(text.split()), 400)
    if text and text not in seen and (preambles or not is_printed):
        seen.add(text)
        treeprobe_recording.write_counted({"role": "warning", "line": present_line(), "text": text})


def hook_printer(module: ModuleType) -> None:
    def print_and_record(*args: Foreign, **kwargs: Foreign) -> None:
        if get_ident() not in our_threads:
            attempt(record, args[0] if args else "", True)
            sys.modules["builtins"].print(*args, **kwargs)

    treeprobe_hooks.replace(module, "print", print_and_record)


def hook_warnings(module: ModuleType) -> None:
    show = module._showwarnmsg

    def show_and_record(warning: Foreign) -> None:
        if get_ident() in our_threads:
            return
        is_caught = isinstance(getattr(module._showwarnmsg_impl, "__self__", None), list)
        if not is_caught:
            attempt(record, warning.message, False)
        show(warning)

    treeprobe_hooks.replace(module, "_showwarnmsg", show_and_record)


def start(records: bool) -> None:
    global is_recording
    is_recording = records
    treeprobe_hooks.on_import("warnings".__eq__, hook_warnings)
    treeprobe_hooks.on_import(PRINTERS.__contains__, hook_printer)
