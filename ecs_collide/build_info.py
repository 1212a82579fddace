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
    module_file = Path(sys.modules[public_class.__module__].__file__ or "")
    if not public_class.__doc__ or module_file.suffix != ".py":
        source = module_file.with_name(module_file.name.partition(".")[0] + ".py")
        setattr(public_class, "__doc__", _SourceDocstring(source, public_class.__name__))  # noqa: B010
    public_class.__module__ = "ecs_collide"
