"""The built-in algorithms, one to a file, registered as any plugin's are."""

from edatui.core.algorithm import Algorithm
from edatui.core.hooks import components_in, hookimpl


@hookimpl
def edatui_algorithms() -> list[type[Algorithm]]:
    return components_in(__name__, Algorithm)  # type: ignore[type-abstract]
