from graphlib import TopologicalSorter

import grimp

# The documented methods `Model.load` and `Model.save` import their work when they are called.
CONVENIENCES = {
    "trainer.runtime.model": {"trainer.runtime.model_file"},
}


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions count too. A circle is named in the CycleError."""
    graph = grimp.build_graph("assistant", "trainer", "db", exclude_type_checking_imports=True, cache_dir=None)
    imports = {
        name: graph.find_modules_directly_imported_by(name) - CONVENIENCES.get(name, set()) for name in graph.modules
    }
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
