"""The wrappers that time a library's calls. Only a thread's outermost call counts."""

from __future__ import annotations

import sys
from _thread import get_ident
from time import monotonic

import treeprobe_sites
from treeprobe_record import BUSY_ROW, BUSY_S, BUSY_SINCE, COUNT, SECONDS, record
from treeprobe_sites import calling, nested_pools, shortcuts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Foreign = Any  # an object of a library, or of the program
    Function = Callable[..., Any]


def unseen(function: Function) -> Function:
    """A warning names the program's own line, as it passes over frames with such a file name."""
    name = "<treeprobe, unseen like importlib._bootstrap>"
    function.__code__ = function.__code__.replace(co_filename=name)
    return function


def disguise(wrapper: Function, function: Function) -> Function:
    """inspect.getfullargspec does not follow __wrapped__, so the signature is given too."""
    import functools
    import inspect

    functools.update_wrapper(unseen(wrapper), function)
    vars(wrapper)["__signature__"] = inspect.signature(function)
    return wrapper


def leave_traceback(problem: BaseException) -> None:
    """Takes our frame out. Before 3.11, Python puts it back."""
    problem.__traceback__ = problem.__traceback__ and problem.__traceback__.tb_next


def wrap(library: str, name: str, function: Function) -> Function:
    """A prediction may take 20 us, so the usual path calls no other function of ours."""

    def watched(*args: Foreign, **kwargs: Foreign) -> Foreign:
        thread = get_ident()
        site = None
        if thread not in calling:
            try:
                frame = sys._getframe(1)
                key = (id(frame.f_code), frame.f_lasti, id(watched), args and id(type(args[0])))
                site = shortcuts.get(key) or treeprobe_sites.find(key, frame, library, name, args)
            except Exception:  # such as a call straight from C, which has no frame
                pass
        if site:
            counters, totals = site.counters, record.counters
            look = site.begin_look(watched, args, kwargs) if site.is_due else None
            started = monotonic()
            if not calling:
                totals[BUSY_SINCE] = started
                totals[BUSY_ROW] = site.row
            counters[COUNT] += 1
            calling.add(thread)
        try:
            result = function(*args, **kwargs)
            if site and site.keeps_count:
                site.count_alive(result if name == "train" else args[0])
            return result
        except BaseException as problem:
            leave_traceback(problem)
            raise
        finally:
            if site:
                ended = monotonic()
                calling.discard(thread)
                if not calling:
                    since, totals[BUSY_SINCE] = totals[BUSY_SINCE], 0
                    totals[BUSY_S] += ended - (since or started)
                counters[SECONDS] = seconds = counters[SECONDS] + ended - started
                if look:
                    site.end_look(look, ended - started)
                site.is_due = seconds >= site.due_at

    return disguise(watched, function)


def wrap_dispatch(function: Function) -> Function:
    """For joblib.Parallel, whose workers may run no line of the program's own."""

    def dispatching(*args: Foreign, **kwargs: Foreign) -> Foreign:
        thread = get_ident()
        treeprobe_sites.announce_dispatch()
        if thread in calling:
            nested_pools.add(thread)
        try:
            return function(*args, **kwargs)
        except BaseException as problem:
            leave_traceback(problem)
            raise
        finally:
            nested_pools.discard(thread)

    return disguise(dispatching, function)
