"""Python runs this at start-up, because `watch` or `leak` puts its folder first on PYTHONPATH.

Any Python may come across it, so it uses no syntax that an old one would refuse.
"""

import os
import sys

folder = os.path.dirname(__file__)
try:
    if sys.hexversion >= 0x03080000 and os.path.isdir(os.path.join(folder, "records")):
        if os.environ.get("TREEPROBE_ANSWERS"):
            import treeprobe_answers

            treeprobe_answers.start_for_command()
        import treeprobe_imports

        treeprobe_imports.start()
    elif sys.hexversion >= 0x03080000 and "TREEPROBE_FOLLOWS_CHILDREN" in os.environ:
        import treeprobe_child

        treeprobe_child.follow_forks()
        treeprobe_child.start_thread()
finally:
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)
    for name in list(sys.modules):
        if name.startswith("treeprobe_"):
            del sys.modules[name]

# Now the user's own takes its place. If there is none, Python ignores the ImportError.
del sys.modules["sitecustomize"]
__import__("sitecustomize")
