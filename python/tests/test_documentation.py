"""The manual's examples, the docstrings, the type stubs and the version."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

import perch
from perch import _core

ROOT = Path(__file__).parents[2]
MODULES = [perch, perch.linalg, perch.fft, perch.random, perch.sparse, perch.sparse.linalg]


def test_the_examples_of_the_manual_run(cpu):
    """They hold assertions, and each goes on from those before it."""
    page = (ROOT / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        exec(example, names)


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_a_docstring(module):
    found = {name: getattr(module, name) for name in module.__all__}
    own = {name: each for name, each in found.items() if "perch" in getattr(each, "__module__", "")}
    assert own
    assert [name for name, each in own.items() if not each.__doc__] == []


def test_the_stub_has_the_names_of_the_extension():
    def declared(tree):
        kinds = ast.FunctionDef | ast.ClassDef
        return {node.name: node for node in tree.body if isinstance(node, kinds)}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = declared(ast.parse(Path(perch.__file__).with_name("_core.pyi").read_text()))
    assert set(stub) == public(vars(_core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            members = vars(getattr(_core, name))
            assert public(members) <= set(declared(node)) <= set(members)


def test_the_package_has_the_version_of_the_library():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"project(perch VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
