"""Whether the core is compiled, and making up for what compiling takes away."""

from __future__ import annotations

import ast
import sys
from pathlib import Path

from . import checks

COMPILED: bool = not checks.__file__.endswith((".py", ".pyc"))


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
        source = Path(__file__).parent.joinpath(*module.split(".")[1:]).with_suffix(".py")
        setattr(public_class, "__doc__", _SourceDocstring(source, public_class.__name__))  # noqa: B010
    public_class.__module__ = "ecs_collide"
