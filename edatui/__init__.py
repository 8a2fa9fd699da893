"""Model-based evolutionary algorithms, with a live view of what they learn."""

import lazy_loader

from edatui.core.version import VERSION as __version__  # noqa: F401

# The public names are listed in __init__.pyi. Each is imported on first use, so that
# `edatui --help` and worker processes do not wait for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
