"""Changes a library's functions as its modules load, in ways that the program does not notice."""

from __future__ import annotations

import sys
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Foreign = Any  # an object of a library, or of the program
    Function = Callable[..., Any]
    Arguments = dict[str, Any]

UNSEEN_FILE = "<treeprobe, unseen like importlib._bootstrap>"

listeners: list[tuple[Callable[[str], bool], Callable[[ModuleType], None]]] = []
search_listeners: list[Callable[[], None]] = []  # called whenever a module is looked for
replaced: list[tuple[Foreign, str, Foreign, Foreign]] = []  # owner, name, original, stand-in
our_threads: set[int] = set()  # those whose calls are ours just now, and not the program's


def unseen(function: Function) -> Function:
    """A warning names the program's own line, as it passes over frames with such a file name."""
    function.__code__ = function.__code__.replace(co_filename=UNSEEN_FILE)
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


def arguments_of(wrapper: Foreign, args: Foreign, kwargs: Foreign) -> Arguments:
    return dict(zip(wrapper.__signature__.parameters, args), **kwargs)


def attempt(work: Function, *args: Foreign) -> Foreign:
    """Does work of ours, which no hook sees. It gives None in place of an exception."""
    thread = get_ident()
    if thread in our_threads:
        return None
    our_threads.add(thread)
    try:
        return work(*args)
    except Exception:
        return None
    finally:
        our_threads.discard(thread)


def replace(owner: Foreign, name: str, stand_in: Foreign) -> None:
    replaced.append((owner, name, vars(owner).get(name), stand_in))
    setattr(owner, name, stand_in)


def around(owner: Foreign, name: str, before: Function | None, after: Function | None) -> None:
    """Both get the call's arguments by name, and `after` gets its result too."""
    function = vars(owner).get(name)
    if not function or type(function) is not type(around):
        return

    def hooked(*args: Foreign, **kwargs: Foreign) -> Foreign:
        try:
            if before and replaced:
                attempt(before, arguments_of(hooked, args, kwargs))
            result = function(*args, **kwargs)
            if after and replaced:
                attempt(after, arguments_of(hooked, args, kwargs), result)
            return result
        except BaseException as problem:
            leave_traceback(problem)
            raise

    replace(owner, name, disguise(hooked, function))


def tell_listeners(module: ModuleType) -> None:
    for is_wanted, change in listeners:
        try:
            if is_wanted(module.__name__):
                change(module)
        except Exception:  # a version that we do not know must still load
            pass


def change_after_loading(loader: Foreign) -> None:
    """The module keeps its real loader, which is changed only until it is used."""
    execute = loader.exec_module

    @unseen
    def execute_and_change(module: ModuleType) -> None:
        loader.__dict__.pop("exec_module", None)
        try:
            execute(module)
        except BaseException as problem:
            leave_traceback(problem)
            raise
        tell_listeners(module)

    if "exec_module" not in vars(loader):
        loader.exec_module = execute_and_change


class Finder:
    """It finds nothing itself."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for tell in search_listeners:
            tell()
        if not any(is_wanted(name) for is_wanted, _ in listeners):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                if hasattr(spec.loader, "exec_module") and hasattr(spec.loader, "__dict__"):
                    change_after_loading(spec.loader)
                return spec
        return None


def on_import(is_wanted: Callable[[str], bool], change: Callable[[ModuleType], None]) -> None:
    """A later listener's wrappers go around those of an earlier one."""
    if not listeners:
        sys.meta_path.insert(0, Finder())
    listeners.append((is_wanted, change))
    for name in list(filter(is_wanted, sys.modules)):
        attempt(change, sys.modules[name])


def remove_all() -> None:
    """Undoes `replace`, also where a module has imported the stand-in by name."""
    listeners.clear()
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, Finder)]
    originals = {id(stand_in): original for _, _, original, stand_in in replaced}
    for owner, name, original, stand_in in reversed(replaced):
        if vars(owner).get(name) is stand_in and original is None:
            delattr(owner, name)
        elif vars(owner).get(name) is stand_in:
            setattr(owner, name, original)
    for module in list(sys.modules.values()):
        names = vars(module) if type(module) is type(sys) else {}
        if not originals.keys().isdisjoint(map(id, names.values())):
            names.update({name: originals.get(id(old), old) for name, old in names.items()})
    replaced.clear()
