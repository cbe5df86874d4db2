"""Has an editable install read synthls's copy of a project, and not the real files that it was installed from."""

import os
import sys

REAL = os.environ.get("SYNTHLS_REAL")
COPY = os.environ.get("SYNTHLS_COPY")
HERE = os.path.dirname(os.path.abspath(__file__))


def moved(path):
    if REAL and COPY and os.path.isabs(path):
        resolved = os.path.realpath(path)
        if (resolved + os.sep).startswith(REAL + os.sep) and not resolved.startswith(COPY):
            return COPY + resolved[len(REAL) :]
    return path


sys.path[:] = [moved(folder) for folder in sys.path if os.path.abspath(folder) != HERE]

# A .pth file may also install a finder: that of setuptools, or of the editables package, which Hatch and PDM use.
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        mapping = getattr(module, "MAPPING", {})
        mapping.update({package: moved(path) for package, path in mapping.items()})
        for folders in getattr(module, "NAMESPACES", {}).values():
            folders[:] = map(moved, folders)
for finder in sys.meta_path:
    mapping = getattr(finder, "_redirections", {})
    mapping.update({package: moved(path) for package, path in mapping.items()})

# This file hides any other of its name.
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ModuleNotFoundError:
    pass
finally:
    sys.modules.setdefault("sitecustomize", ours)
