"""Model-based evolutionary algorithms, with a live view of what they learn."""

import importlib
from typing import TYPE_CHECKING, Any

from edatui.core.version import VERSION as __version__

if TYPE_CHECKING:
    from edatui.algorithms.eda import Eda as Eda
    from edatui.algorithms.populations import Generation as Generation
    from edatui.algorithms.populations import PopulationAlgorithm as PopulationAlgorithm
    from edatui.api import maximize as maximize
    from edatui.api import minimize as minimize
    from edatui.api import run as run
    from edatui.api import study as study
    from edatui.core.algorithm import Algorithm as Algorithm
    from edatui.core.algorithm import Step as Step
    from edatui.core.component import FileProblem as FileProblem
    from edatui.core.component import Problem as Problem
    from edatui.core.component import Selection as Selection
    from edatui.core.door import evaluate as evaluate
    from edatui.core.door import evaluate_rows as evaluate_rows
    from edatui.core.door import stopped as stopped
    from edatui.core.errors import EdatuiError as EdatuiError
    from edatui.core.errors import EdatuiWarning as EdatuiWarning
    from edatui.core.errors import InputError as InputError
    from edatui.core.errors import ObjectiveError as ObjectiveError
    from edatui.core.errors import PluginError as PluginError
    from edatui.core.hooks import hookimpl as hookimpl
    from edatui.core.objective import Objective as Objective
    from edatui.core.result import Result as Result
    from edatui.core.search import Search as Search
    from edatui.core.view import View as View
    from edatui.jit.kernel import fast_kernel as fast_kernel
    from edatui.jit.kernel import inline_kernel as inline_kernel
    from edatui.jit.kernel import kernel as kernel
    from edatui.models.base import Model as Model
    from edatui.models.base import Selected as Selected
    from edatui.models.marginals import Marginals as Marginals
    from edatui.numerics.sums import Sum as Sum
    from edatui.problems.number_file import NumberFile as NumberFile
    from edatui.session.reader import Session as Session
    from edatui.session.reader import load as load
    from edatui.session.records import Frame as Frame
    from edatui.studies.report import StudyResult as StudyResult
    from edatui.ui.canvas import Canvas as Canvas
    from edatui.ui.panel import Panel as Panel
    from edatui.ui.panel import Scene as Scene

# Imported on first use, so that `edatui --help` and worker processes do not wait for numba.
_HOMES = {
    "algorithms.eda": ("Eda",),
    "algorithms.populations": ("Generation", "PopulationAlgorithm"),
    "api": ("maximize", "minimize", "run", "study"),
    "core.algorithm": ("Algorithm", "Step"),
    "core.component": ("FileProblem", "Problem", "Selection"),
    "core.door": ("evaluate", "evaluate_rows", "stopped"),
    "core.errors": ("EdatuiError", "EdatuiWarning", "InputError", "ObjectiveError", "PluginError"),
    "core.hooks": ("hookimpl",),
    "jit.kernel": ("fast_kernel", "inline_kernel", "kernel"),
    "core.objective": ("Objective",),
    "core.result": ("Result",),
    "core.search": ("Search",),
    "core.view": ("View",),
    "models.base": ("Model", "Selected"),
    "models.marginals": ("Marginals",),
    "numerics.sums": ("Sum",),
    "problems.number_file": ("NumberFile",),
    "session.reader": ("Session", "load"),
    "session.records": ("Frame",),
    "ui.canvas": ("Canvas",),
    "ui.panel": ("Panel", "Scene"),
    "studies.report": ("StudyResult",),
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = ["__version__", *_MODULE_OF]

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'edatui' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"edatui.{_MODULE_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
