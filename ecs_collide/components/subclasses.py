"""Keeps a game's subclasses in touch with their colliders. Uncompiled: it is cold.

A field, such as `x` or `sensor`, is a property of a library class, and the library reads only what
lies behind it. A subclass can hide that property:

- With a value or a slot, as dataclasses and attrs do. A `_Field` takes its place at the first
  construction, when those decorators are done, and the value is the constructor's default.
- With a property. Unless that reads ours, it is compared with ours at each spawn and frame.
- With a method, or a value of another type. The name then means something else, and is left alone.
"""

import dis
import inspect
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, wraps
from itertools import takewhile
from types import MemberDescriptorType as Slot
from typing import Any
from weakref import WeakKeyDictionary, ref

import esper
from pygame import Mask

from ..checks import is_sequence
from .component import Component, Survey, fields_of, library_class, require_constructed, survey_of
from .shape import Shape

Values = dict[str, Any]

_NOTHING: Any = object()
_DELEGATING = {"super", "__get__", "__set__", "fget", "fset"}
# The required arguments of a component to try values on. Any other is a number.
_SAMPLE = {"start": (0, 0), "end": (0, 0), "points": [(0, 0), (1, 0), (0, 1)], "parts": []}
_SAMPLE |= {"rows": [], "source": Mask((1, 1))}  # type: ignore[dict-item]

# By id, which is quicker to look up than a weak reference.
_subclasses: dict[int, ref[type]] = {}
_unrelated: WeakKeyDictionary[type, set[str]] = WeakKeyDictionary()


class _Field:
    """Forwards to the library's property. Until construction, it acts as what it replaced."""

    def __init__(self, kind: type, name: str, replaced: object = _NOTHING) -> None:
        self.name, self.replaced = name, replaced
        self.real = getattr(library_class(kind), name)
        self.is_set_early = False

    def __get__(self, component: Any, kind: Any = None) -> Any:
        if component is not None and component._constructed:
            return self.real.__get__(component)
        value = _declared(kind, self.name) if component is None else _preset(component, self.name)
        # A dataclass would take the library's property for the field's default.
        if value is _NOTHING and component is None and "__dataclass_params__" not in vars(kind):
            return self.real
        if value is _NOTHING:
            raise AttributeError(f"{self.name} has no value until super().__init__(...) has run")
        return value

    def __set__(self, component: Any, value: object) -> None:
        if component._constructed:
            self.real.__set__(component, value)
        elif isinstance(slot := _declared(type(component), self.name), Slot):
            slot.__set__(component, value)
        elif hasattr(component, "__dict__"):
            vars(component)[self.name] = value
        else:
            raise TypeError(f"call super().__init__(...) before assigning {self.name}")

    def __delete__(self, component: Any) -> None:
        self.real.__delete__(component)


def _ahead(kind: type) -> tuple[type, ...]:
    """The classes that come before the library's in a look-up."""
    return kind.__mro__[: kind.__mro__.index(library_class(kind))]


def _declared(kind: type, name: str) -> Any:
    """What the game's classes have under a name, looking through each `_Field`."""
    for each in _ahead(kind):
        found = vars(each).get(name, _NOTHING)
        found = found.replaced if isinstance(found, _Field) else found
        if found is not _NOTHING:
            return found
    return _NOTHING


def _preset(component: Any, name: str) -> Any:
    """The value that plain Python would read."""
    declared = _declared(type(component), name)
    if not isinstance(declared, Slot):
        return _own(component).get(name, declared)
    with suppress(AttributeError):
        return declared.__get__(component)
    return _NOTHING


def _adapt(kind: type, /, **keywords: object) -> None:
    """`__init_subclass__`. A class that names no field is left as it is."""
    parent: Any = super(Component, kind)
    parent.__init_subclass__(**keywords)
    base = library_class(kind)
    if base is Component or base is Shape:
        return
    _subclasses[id(kind)] = ref(kind, partial(_subclasses.pop, id(kind)))
    hidden = Survey(kind).hidden
    for name, found in hidden.items():
        if isinstance(found, property) and found.fset and not _delegates(found.fset):
            setattr(kind, name, found.setter(_checked_setter(found.fset, base, name)))
    inherited = {name for each in _ahead(kind) if each is not kind for name in vars(each)}
    early = fields_of(base).intersection(_set_early(kind)) - inherited
    if early:
        # In a base, because attrs would take one in the class itself for the field's default.
        fields: Values = {name: _Field(kind, name) for name in early}
        kind.__bases__ = (type("Fields", (), {"__slots__": (), **fields}), *kind.__bases__)
    if early or any(map(_is_storage, hidden.values())):
        _supply_defaults(base)


def _set_early(kind: type) -> Iterator[str]:
    """The names that may be assigned before the library's constructor has run."""
    for each in kind.__mro__:
        if each not in library_class(kind).__mro__:
            if sys.version_info >= (3, 14):
                import annotationlib

                yield from annotationlib.get_annotations(each, format=annotationlib.Format.STRING)
            else:
                yield from vars(each).get("__annotations__", ())
            yield from (n for n, v in vars(each).items() if type(v).__module__ == "attr._make")
            # The list grows by the methods that are called on the way.
            methods = [vars(each).get("__init__")]
            for method in filter(inspect.isfunction, methods):
                steps = dis.get_instructions(method)
                for step in takewhile(lambda step: step.argval != "__init__", steps):
                    if step.opname == "STORE_ATTR":
                        yield step.argval
                    elif step.argval == "setattr":
                        yield from fields_of(library_class(kind))
                    elif inspect.isfunction(helper := _declared(kind, str(step.argval))):
                        methods += [] if helper in methods else [helper]


def _supply_defaults(base: Any) -> None:
    """Wrap a library class's constructor, which games with no such subclass never pay for."""
    constructor = base.__init__
    if hasattr(constructor, "__wrapped__"):
        return
    signature = inspect.signature(base)
    parameters = signature.parameters.values()
    positional = [p.name for p in parameters if p.kind < p.VAR_POSITIONAL]

    @wraps(constructor)
    def construct(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        if type(self) is not base and (linked := _linked(self)):
            given = dict(zip(positional, arguments, strict=False))
            keywords = _defaults(self, linked, given | keywords) | keywords
        constructor(self, *arguments, **keywords)

    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(construct)["__signature__"] = signature.replace(parameters=[own, *parameters])
    base.__init__ = construct


def _linked(component: object) -> list[tuple[_Field, Any]]:
    """Each `_Field` of a component that is being constructed, with what its class declares."""
    kind = type(component)
    survey = survey_of(kind)
    linked: list[tuple[_Field, Any]] | None = survey.linked
    if linked is None:
        _link(kind, {name: _preset(component, name) for name in survey.hidden})
        survey = survey_of(kind)
        fields = [found for found in survey.hidden.values() if isinstance(found, _Field)]
        linked = [(field, _declared(kind, field.name)) for field in fields]
        # One that was left for a value of the wrong type may only have had a bad argument.
        if not any(_is_storage(survey.hidden[name]) for name in _suspects(kind)):
            survey.linked = linked
    return linked


def _defaults(component: Any, linked: list[tuple[_Field, Any]], given: Values) -> Values:
    """What the subclass has to say about the fields that the constructor was not given."""
    kind, own, defaults = type(component), _own(component), {}
    for field, declared in linked:
        name, value = field.name, declared
        if component._constructed and field.is_set_early:
            # A second call of a dataclass's `__init__` has assigned it already.
            value = getattr(component, name)
        elif name in own or isinstance(declared, Slot):
            value = own.pop(name) if name in own else _preset(component, name)
            field.is_set_early |= value is not _NOTHING
        if value is None or value is _NOTHING:
            continue
        if name not in given:
            defaults[name] = value
            continue
        is_dropped = value is not declared and value is not given[name]
        if is_dropped and _as_field(kind, name, value) is _NOTHING:
            raise TypeError(f"{_clash(kind, name, value)}. Give it another name")
    if "xy" in defaults:
        defaults["x"], defaults["y"] = defaults.pop("xy")
    if "x" in given:
        defaults.pop("x", None)
        if is_sequence(given["x"]) or "y" in given:
            defaults.pop("y", None)
    return defaults


def _own(component: object) -> Values:
    return getattr(component, "__dict__", {})


def _is_storage(found: object) -> bool:
    return isinstance(found, Slot) or not (hasattr(found, "__get__") or callable(found))


def _link(kind: type, values: Values) -> None:
    """Put a `_Field` in place of each value or slot, unless `values` show it to be unrelated."""
    for name, found in survey_of(kind).hidden.items():
        if _is_storage(found) and name not in _unrelated.get(kind, ()):
            value = values.get(name) if found is None or isinstance(found, Slot) else found
            if value is None or value is _NOTHING or _as_field(kind, name, value) is not _NOTHING:
                _supply_defaults(library_class(kind))
                setattr(kind, name, _Field(kind, name, vars(kind).get(name, _NOTHING)))


def _as_field(kind: type, name: str, value: object) -> object:
    """A value as the library would hold it. Nothing if it is of a type that the field refuses."""
    base = library_class(kind)
    required = [p.name for p in inspect.signature(base).parameters.values() if p.default is p.empty]
    sample = base(**{each: _SAMPLE.get(each, 1) for each in required if each != "options"})
    try:
        setattr(sample, name, value)
    except (TypeError, ValueError) as error:
        # The type of these two depends on the map's rows.
        return value if isinstance(error, ValueError) or name in ("tiles", "empty") else _NOTHING
    return getattr(sample, name)


def _clash(kind: type, name: str, value: object) -> str:
    base = library_class(kind).__name__
    return f"{kind.__name__}.{name} hides the {name} of {base}, which cannot be {value!r}"


def _delegates(accessor: Any) -> bool:
    """Whether a getter or setter calls its base class's. One that is not Python is ours."""
    code = getattr(inspect.unwrap(accessor), "__code__", None)
    return code is None or not _DELEGATING.isdisjoint(code.co_names)


def _checked_setter(setter: Any, base: type, name: str) -> Any:
    real = getattr(base, name)

    @wraps(setter)
    def checked(component: Any, value: object) -> None:
        if not component._constructed:
            return setter(component, value)  # type: ignore[no-any-return]
        before = real.__get__(component)
        setter(component, value)
        # It may have written a private slot, such as `_radius`, which tells no collider.
        for each in (before, real.__get__(component)):
            real.__set__(component, each)
        if name in _suspects(type(component)):
            _compare(component, name)

    return checked


def _suspects(kind: type) -> list[str]:
    """The hidden fields that can differ from the collider's."""
    survey, names = survey_of(kind), []
    for name, found in survey.hidden.items():
        if callable(found) or isinstance(found, (_Field, classmethod)):
            continue
        if not _is_storage(found):
            getter = getattr(found, "fget", None) or type(found).__get__
            # The library writes x and y, which no setter sees.
            setter = None if name in ("x", "y", "xy") else getattr(found, "fset", None)
            if _delegates(getter) or (setter and _delegates(setter)):
                continue
        if name not in _unrelated.get(kind, ()):
            names.append(name)
    survey.is_safe = not names
    return names


def _compare(component: Any, name: str) -> None:
    kind, base = type(component), library_class(type(component))
    real = getattr(base, name).__get__(component)
    shown = getattr(component, name, None)
    if shown is None or (type(shown) in (bool, int, float) and shown == real):
        return
    held = _as_field(kind, name, shown)
    if held is _NOTHING:
        _unrelated.setdefault(kind, set()).add(name)
        message = f"{_clash(kind, name, shown)}, so the collider ignores it. Give it another name"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    elif held != real:
        cure = f"have its getter return super().{name}, and its setter call {base.__name__}."
        cure += f"{name}.__set__(self, value)"
        if _is_storage(survey_of(kind).hidden[name]):
            cure = "give it in the class's body, or assign it to each component, not to the class"
        raise TypeError(
            f"{kind.__name__}.{name} is {shown!r}, but hides the {name} that {base.__name__} "
            f"goes by, which is {real!r}: {cure}"
        )


def check_fields(component: Any) -> None:
    """Raise if a component shows one value and collides by another."""
    for name in (names := _suspects(type(component))):
        _compare(component, name)
    if names:
        _link(type(component), {})


def check_subclasses(component_types: Callable[[], Iterable[Any]]) -> None:
    """Once a frame, as a computed property or a class attribute can change with no notice."""
    if not _subclasses:
        return
    for kind in [kind for kind in component_types() if id(kind) in _subclasses]:
        if not survey_of(kind).is_safe and _suspects(kind):
            for entity, component in esper.get_component(kind):
                if isinstance(component, kind) and esper.entity_exists(entity):
                    require_constructed(component)


def restore_attributes(component: Component, attributes: Values) -> None:
    """An older pickle may hold a field twice. The collider's value is the one to keep."""
    _link(kind := type(component), attributes)
    own = [name for name, found in survey_of(kind).hidden.items() if type(found) is not _Field]
    for name, value in attributes.items():
        if name in own or name not in fields_of(library_class(kind)):
            object.__setattr__(component, name, value)


def _allocate(kind: Any, /, *arguments: object, **keywords: object) -> object:
    """`__new__` when uncompiled, where the slot hides its default and a frozen class guards it."""
    component = super(Component, kind).__new__(kind)
    try:
        component._constructed = False
    except (AttributeError, TypeError):
        frozen = kind.__setattr__

        def assign(component: object, name: str, value: object) -> None:
            (object.__setattr__ if name.startswith("_") else frozen)(component, name, value)

        kind.__setattr__ = assign
        component._constructed = False
    return component


setattr(Component, "__init_subclass__", classmethod(_adapt))  # noqa: B010
if isinstance(vars(Component).get("_constructed"), Slot):
    setattr(Component, "__new__", staticmethod(_allocate))  # noqa: B010
