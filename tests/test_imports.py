"""The package's modules import each other in no circle, and slow libraries only on need."""

import graphlib
import subprocess
import sys

import grimp

from tests.support import ENVIRONMENT


def test_no_module_imports_another_in_a_circle():
    # grimp reads the source, so imports in functions and under TYPE_CHECKING count too.
    graph = grimp.build_graph("edatui", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "edatui.core.search" in imports["edatui.core.algorithm"]
    graphlib.TopologicalSorter(imports).prepare()


def test_loading_the_built_ins_loads_no_slow_library():
    program = (
        "import sys, edatui.cli.run, edatui.registry.catalog as c; c.default_registry(); "
        "print(*{'scipy.linalg', 'scipy.special', 'matplotlib', 'textual'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program], env=ENVIRONMENT, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, [])
