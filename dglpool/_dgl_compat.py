"""Makes PyPI's DGL 2.1.0, the only one for Python 3.12, import with a current torch."""

import sys
from importlib import metadata
from types import ModuleType

from packaging.version import Version


def installed_version(package: str) -> Version | None:
    try:
        return Version(metadata.version(package))
    except metadata.PackageNotFoundError:
        return None


def has_unloadable_graphbolt() -> bool:
    """DGL 2.1.0 ships GraphBolt, which dglpool does not use, built only for torch up to 2.2.1."""
    dgl = installed_version("dgl")
    if dgl is None or dgl.release != (2, 1, 0):
        return False
    torch = installed_version("torch")
    return torch is not None and torch.release > (2, 2, 1)


def skip_unloadable_graphbolt() -> None:
    # Decided from versions, since a retry after a failed import finds DGL half initialised.
    if "dgl" not in sys.modules and has_unloadable_graphbolt():
        sys.modules["dgl.graphbolt"] = ModuleType("dgl.graphbolt")
