"""Whether the core is compiled, and making up for what compiling takes away."""

import ast
import sys
from importlib.util import find_spec
from pathlib import Path

# The one binary that holds all compiled code. Each compiled module is a small loader for it.
COMPILED: bool = find_spec("ecs_collide._core__mypyc") is not None

if COMPILED:
    # The loaders import it from C, where a freezer such as PyInstaller cannot see them do so.
    from . import _core__mypyc  # type: ignore[attr-defined]  # noqa: F401


class _SourceDocstring:
    """Compiled classes lose their docstrings. This reads one from the source, on demand."""

    def __init__(self, source: Path, class_name: str) -> None:
        self.source = source
        self.class_name = class_name

    def __get__(self, instance: object, owner: type | None = None) -> str | None:
        # A frozen game ships without the source.
        if not self.source.is_file():
            return None
        for node in ast.parse(self.source.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and node.name == self.class_name:
                return ast.get_docstring(node)
        return None


def publish(public_class: type) -> None:
    """Give a class its docstring, and its public name, under which it is also pickled."""
    module = public_class.__module__
    if not (sys.modules[module].__file__ or "").endswith((".py", ".pyc")):
        # The path comes from the name, as a compiled module's __file__ may be wrong.
        package, *names = module.split(".")
        source = Path(sys.modules[package].__path__[0], *names).with_suffix(".py")
        setattr(public_class, "__doc__", _SourceDocstring(source, public_class.__name__))  # noqa: B010
    public_class.__module__ = "ecs_collide"
