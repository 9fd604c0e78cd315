"""The user's own function, for --call."""

from __future__ import annotations

import inspect
import os
import sys
import types
from collections.abc import Callable

from treeprobe_failure import BadInput

function: Callable[[], object]
file_path = ""


def run_file(path: str) -> types.ModuleType:
    """As `import` would, so a block under `if __name__ == "__main__"` does not run.

    Unlike `import`, it takes any file name, and writes no __pycache__ beside the file.
    """
    with open(path, "rb") as file:
        try:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as problem:  # the second is for UTF-16, with its NULs
            version = sys.version.split()[0]
            raise BadInput(f"Python {version} cannot read the file: {problem}") from None
    name = os.path.splitext(os.path.basename(path))[0]
    if name in sys.modules:
        name = "called_" + name
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = path
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    exec(code, module.__dict__)
    return module


def own_functions(module: types.ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    ]


def find_objection(called: Callable[[], object]) -> str | None:
    """Calling a coroutine or a generator runs none of its body, and would seem very fast."""
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if any(is_lazy(called) for is_lazy in lazy):
        return "is async or a generator. Call it from a plain function, and name that one"
    try:
        inspect.signature(called, follow_wrapped=False).bind()
    except TypeError:
        return "needs arguments. Call it from a function that takes none, and name that one"
    except ValueError:  # a built-in function need not say what it takes
        pass
    return None


def load(path: str, name: str) -> None:
    global function, file_path
    file_path = path
    module = run_file(path)
    file_name = os.path.basename(path)
    if not callable(getattr(module, name, None)):
        others = ", ".join(own_functions(module)[:12]) or "none"
        raise BadInput(f'{file_name} has no function "{name}". It has: {others}')
    function = getattr(module, name)
    objection = find_objection(function)
    if objection:
        raise BadInput(f"{file_name}:{name} {objection}")


def repeat(count: int) -> None:
    for _ in range(count):
        function()
