"""What import-linter cannot see: `rational_kernels` reads no private attribute of a machine."""

import ast

import wfst
from tests.support.needs import ROOT


def test_machines_are_read_through_the_stated_interface():
    machine = wfst.Fst.from_arcs([(0, 1, "a", "b")], finals=[1])
    private = {name for name in dir(machine) if name.startswith("_") and not name.endswith("__")}
    private -= {"_replace"}  # which named tuples have too
    assert "_weights" in private
    for path in (ROOT / "rational_kernels").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        # A class of our own may have an attribute of the same name.
        own = {a.attr for a in attributes if isinstance(a.value, ast.Name) and a.value.id == "self"}
        assert not {a.attr for a in attributes} & (private - own), path
