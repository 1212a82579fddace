"""What all components share: watchers, a repr, and a stored form."""

from __future__ import annotations

import copyreg
from types import MemberDescriptorType
from typing import Any, Final, final

from mypy_extensions import mypyc_attr, trait

from ..pickling import FORMAT, check_format, stored

_FIELDS: Final[dict[type, frozenset[str]]] = {}


@trait
class Watcher:
    """Is told when a component changes. It only takes note: the work waits for the next query."""

    __slots__ = ()

    def moved(self) -> None:
        """The x or y of a Position or a Velocity has changed."""

    def changed(self) -> None:
        """Something other than a Position's x or y has changed."""

    def spun(self, position: Component, degrees: float) -> None:
        """A Velocity is about to turn a Position."""

    def edited(self, left: float, top: float, right: float, bottom: float) -> None:
        """Cells or pixels within these bounds were overwritten. The form is the same object."""
        self.changed()


@mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)
class _Allocated:
    """Has `_constructed` False before any `__init__`. Compiled, this is cheaper than `__new__`."""

    __slots__ = ("__weakref__",)

    _constructed: bool = False


@mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)
class Component(_Allocated):
    """A value that tells its watchers when it changes.

    `__init__` may run again on one that is in use, as `__setstate__` has it do. So a constructor
    checks all its arguments before it changes anything, keeps its links to other objects if it is
    `_constructed` already, and reports a change.
    """

    __slots__ = ("_constructed", "_more_watchers", "_watcher")

    def __init__(self) -> None:
        if not self._constructed:
            self._constructed = True
            # Most components have one watcher; a shared one may have thousands.
            self._watcher: Watcher | None = None
            self._more_watchers: dict[Watcher, None] | None = None

    def _keywords(self) -> dict[str, Any]:
        """What the constructor needs to make this again, as plain values, less the defaults."""
        raise NotImplementedError

    def _restore(self, keywords: dict[str, Any]) -> None:
        reconstruct(self, **keywords)

    def __repr__(self) -> str:
        return repr_of(self, self._keywords())

    def __reduce__(self) -> tuple[Any, ...]:
        get_state = getattr(self, "__getstate__")  # noqa: B009
        # For a class with slots, these write a `__getstate__` that knows only its own fields.
        if getattr(get_state, "__module__", None) in ("attr._make", "dataclasses"):
            return *stored(type(self), self._keywords()), get_state()
        return vars(copyreg)["__newobj__"], (type(self),), get_state()

    @classmethod
    def _unpickle(cls, version: object, keywords: Any) -> object:
        check_format(cls.__name__, version)
        kind: Any = cls
        component = kind.__new__(kind)
        component._restore(keywords)
        return component

    def __getstate__(self) -> Any:
        require_init(self)
        return FORMAT, self._keywords(), subclass_attributes(self)

    def __setstate__(self, state: Any) -> None:
        version, keywords, attributes = state
        check_format(type(self).__name__, version)
        self._restore(keywords)
        if attributes:
            from .subclasses import restore_attributes

            restore_attributes(self, attributes)


def repr_of(thing: object, keywords: dict[str, Any], **summaries: str) -> str:
    """A call of its constructor. A summary, unless empty, stands for a value too large to show."""
    shown = {name: f"<{text}>" for name, text in summaries.items() if text}
    arguments = [f"{name}={shown.get(name) or repr(value)}" for name, value in keywords.items()]
    return f"{type(thing).__name__}({', '.join(arguments)})"


def library_class(kind: type) -> Any:
    """The public class that a game's class derives from, or is."""
    for each in kind.__mro__:
        if each in _FIELDS or each.__dict__.get("__module__") == "ecs_collide":
            return each
    return Component


def reconstruct(component: Component, *arguments: object, **keywords: object) -> None:
    """Run the library's constructor alone: a subclass may have other arguments and defaults."""
    constructor = library_class(type(component)).__init__
    getattr(constructor, "__wrapped__", constructor)(component, *arguments, **keywords)


def fields_of(base: type) -> frozenset[str]:
    """The properties of a public class that can be assigned."""
    if base not in _FIELDS:
        names = [name for name in dir(base) if name[0] != "_" and name not in ("move", "size")]
        _FIELDS[base] = frozenset([n for n in names if not callable(getattr(base, n))])
    return _FIELDS[base]


@final
class Survey:
    """What a game's class has in place of each field that it hides, until the class changes."""

    def __init__(self, kind: type) -> None:
        base = library_class(kind)
        # This also lists the base, whose own instances then need no survey.
        fields = fields_of(base)
        self.kind: Final = kind
        ahead = kind.__mro__[: kind.__mro__.index(base)]
        self.namespaces: Final[list[Any]] = [each.__dict__ for each in ahead]
        self.entries: Final[list[Any]] = []
        self.hidden: Final[dict[str, Any]] = {}
        for namespace in self.namespaces:
            for name in sorted(fields.intersection(namespace)):
                self.entries.append((namespace, name, namespace[name]))
                self.hidden.setdefault(name, namespace[name])
        self.size = 0
        # What subclasses.py has worked out: that no field needs comparing, and which are linked.
        self.is_safe = not self.hidden
        self.linked: Any = None

    def measure(self) -> int:
        return sum(len(namespace) for namespace in self.namespaces)

    def is_current(self) -> bool:
        is_replaced = any(entry[0].get(entry[1], self) is not entry[2] for entry in self.entries)
        return not is_replaced and self.measure() == self.size


def survey_of(kind: Any) -> Survey:
    survey = getattr(kind, "_ecs_collide_survey", None)
    if isinstance(survey, Survey) and survey.kind is kind and survey.is_current():
        return survey
    fresh = Survey(kind)
    if fresh.namespaces:
        kind._ecs_collide_survey = fresh
    fresh.size = fresh.measure()
    return fresh


def subclass_attributes(component: object) -> dict[str, Any]:
    """All that is in its `__dict__`, and in the slots that a game's subclasses add."""
    attributes = dict(getattr(component, "__dict__", {}))
    for kind in type(component).__mro__:
        if kind.__module__.partition(".")[0] != "ecs_collide":
            for name, member in vars(kind).items():
                if isinstance(member, MemberDescriptorType) and hasattr(component, name):
                    attributes[name] = getattr(component, name)
    return attributes


def require_init(component: Component) -> None:
    if not component._constructed:
        fields = ", ".join(survey_of(type(component)).hidden) or "its values"
        raise TypeError(
            f"{type(component).__name__} never ran its base class's __init__, so no collider has "
            f"{fields}. Call super().__init__(...): a @dataclass must do so in __post_init__, and "
            "attrs in __attrs_post_init__"
        )


def require_constructed(component: Component) -> None:
    """For a component that is about to be used: it must also be in touch with its collider."""
    require_init(component)
    if type(component) not in _FIELDS and not survey_of(type(component)).is_safe:
        from .subclasses import check_fields

        check_fields(component)


def watch(component: Component, watcher: Watcher) -> None:
    """Twice is the same as once, as for a child that shares its parent's Position."""
    more = component._more_watchers
    if component._watcher is watcher or (more is not None and watcher in more):
        return
    if component._watcher is None:
        component._watcher = watcher
    elif more is None:
        component._more_watchers = {watcher: None}
    else:
        more[watcher] = None


def unwatch(component: Component, watcher: Watcher) -> None:
    more = component._more_watchers
    if component._watcher is watcher:
        component._watcher = None
    elif more is not None:
        more.pop(watcher, None)
        if not more:
            component._more_watchers = None


def watchers_of(component: Component) -> list[Watcher]:
    first, more = component._watcher, component._more_watchers
    watchers: list[Watcher] = [] if first is None else [first]
    if more is not None:
        watchers.extend(more)
    return watchers


def report_change(component: Component) -> None:
    if component._watcher is not None or component._more_watchers is not None:
        for watcher in watchers_of(component):
            watcher.changed()
