"""The package's modules import each other in no circle."""

import graphlib

import grimp


def test_no_module_imports_another_in_a_circle():
    # grimp reads the source, so imports in functions and under TYPE_CHECKING count too.
    graph = grimp.build_graph("edatui", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "edatui.core.search" in imports["edatui.core.algorithm"]
    graphlib.TopologicalSorter(imports).prepare()
