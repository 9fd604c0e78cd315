"""Says where an interpreter and one of its packages are, without importing that package.

It is given to the interpreter as its input, and so must run on any Python that has a library of
interest. It prints three lines: the interpreter, its prefix, and the package's folder, if any.
"""

import importlib.util
import os
import sys


def folder_of(package: str) -> str:
    sys.path = [folder for folder in sys.path if folder]  # not the current folder
    spec = importlib.util.find_spec(package) if package else None
    return spec.submodule_search_locations[0] if spec and spec.submodule_search_locations else ""


if __name__ == "__main__":
    lines = [sys.executable, sys.prefix, folder_of("".join(sys.argv[1:]))]
    sys.stdout.buffer.write(b"\n".join(map(os.fsencode, lines)))
