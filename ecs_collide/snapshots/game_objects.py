"""Saving what a game's own classes hold, by the protocol of `copy` and `pickle`."""

import copyreg
from contextlib import suppress
from copy import deepcopy
from typing import Any, Final

from pygame import FRect, Rect, Vector2
from pygame.sprite import Sprite

from ..components.component import Component, subclass_attributes

# For `deepcopy`: by an object's id, what stands for it in the copy.
Memo = dict[int, Any]
# All that is in one object, apart from a library component's own values. First its attributes and
# its slots, or instead the state for its `__setstate__`. Then its members, or a mapping's pairs.
Contents = tuple[dict[str, Any], dict[str, Any], Any, list[Any] | None, list[Any] | None]

_ATOMS: Final = frozenset([int, float, bool, str, bytes, type(None)])
# These give their contents to the constructor when they are copied, but can be overwritten.
_UPDATABLE: Final[list[Any]] = [set, Vector2, Rect, FRect]
EMPTY: Final[Any] = {}, {}, None, None, None
_NEW_OBJECT: Final[object] = vars(copyreg)["__newobj__"]


def contents_of(thing: Any) -> Contents | None:
    """A shallow copy. None if the object cannot be written in place."""
    kind: Any = type(thing)
    if isinstance(thing, Component) or _updatable_base(thing) is not None:
        own = dict(getattr(thing, "__dict__", {}))
        slots = {name: v for name, v in subclass_attributes(thing).items() if name not in own}
        return own, slots, None, None if isinstance(thing, Component) else list(thing), None
    if hasattr(thing, "__deepcopy__") or is_frozen(thing):
        return None
    try:
        recipe = kind.__reduce_ex__(thing, 4)
    except TypeError:
        return None
    # A copy must be made from nothing but the class, and be filled afterwards.
    if not isinstance(recipe, tuple) or not (
        len(recipe[1]) == 1 if recipe[0] is _NEW_OBJECT else recipe[0] is kind and not recipe[1]
    ):
        return None
    state, items, pairs = (*recipe, None, None, None)[2:5]
    items, pairs = None if items is None else list(items), None if pairs is None else list(pairs)
    if hasattr(thing, "__setstate__"):
        # It may be the object's own `__dict__`.
        return {}, {}, state.copy() if type(state) is dict else state, items, pairs
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    return dict(in_dict or ()), in_slots or {}, None, items, pairs


def copy_contents(owner: object, contents: Contents, memo: Memo) -> Contents:
    attributes, slots, state, items, pairs = contents
    return (
        {name: copy_part(owner, value, memo) for name, value in attributes.items()},
        {name: copy_part(owner, value, memo) for name, value in slots.items()},
        copy_part(owner, state, memo),
        copy_part(owner, items, memo),
        copy_part(owner, pairs, memo),
    )


def blank_like(thing: Any) -> Any:
    """A new object of the same class, for `overwrite` to fill."""
    kind: Any = type(thing)
    if isinstance(thing, Component) or _updatable_base(thing) is not None:
        return kind.__new__(kind)
    make, arguments = thing.__reduce_ex__(4)[:2]
    return make(*arguments)


def overwrite(thing: Any, new: Contents, old: Contents) -> None:
    """Make an object that holds `old` hold `new`. Properties and `__setattr__` do not run."""
    attributes, slots, state, items, pairs = new
    groups = groups_of(thing)
    for name in old[0]:
        if name not in attributes:
            vars(thing).pop(name, None)
    if attributes:
        vars(thing).update(attributes)
    for name in old[1]:
        if name not in slots and hasattr(thing, name):
            getattr(type(thing), name).__delete__(thing)
    for name, value in slots.items():
        getattr(type(thing), name).__set__(thing, value)
    if state is not None:
        thing.__setstate__(state)
    if items is not None:
        _refill(thing, items)
    if pairs is not None:
        thing.clear()
        for key, value in pairs:
            thing[key] = value
    # A Sprite and its Groups each note the other.
    for group in groups:
        if group not in groups_of(thing):
            group.remove_internal(thing)
    for group in groups_of(thing):
        if not group.has_internal(thing):
            group.add_internal(thing)


def groups_of(thing: object) -> list[Any]:
    """The Groups that it is in, if it is a Sprite."""
    if isinstance(thing, Sprite):
        with suppress(AttributeError):
            return Sprite.groups(thing)
    return []


def overwrite_all(things: list[Any], contents: list[Contents]) -> None:
    """All of them or, if a class's own code raises, none."""
    olds: list[Contents] = []
    for i in range(len(things)):
        try:
            olds.append(contents_of(things[i]) or EMPTY)
            overwrite(things[i], contents[i], olds[i])
        except Exception as error:
            for done in range(len(olds)):
                with suppress(Exception):
                    overwrite(things[done], olds[done], contents[done])
            name = type(things[i]).__name__
            raise TypeError(f"a {name} could not be restored: {error!r}") from error


def find_components(value: Any, seen: Memo, found: list[Any]) -> None:
    """The library's, and Sprites in Groups, that lie in containers and dataclasses."""
    if type(value) in _ATOMS or id(value) in seen:
        return
    seen[id(value)] = value
    if isinstance(value, Component) or groups_of(value):
        found.append(value)
    elif isinstance(value, (list, tuple, dict)):
        for member in value.values() if isinstance(value, dict) else value:
            find_components(member, seen, found)
    elif hasattr(type(value), "__dataclass_fields__"):
        for name in value.__dataclass_fields__:
            find_components(getattr(value, name, None), seen, found)


def copy_part(owner: object, value: Any, memo: Memo) -> Any:
    """A deep copy of a component, or of something in one."""
    if _is_plain(value):
        return value
    try:
        return deepcopy(value, memo)
    except Exception as error:
        raise TypeError(f"a {type(owner).__name__} cannot be copied: {error!r}") from error


def _is_plain(value: object) -> bool:
    """Whether it is its own deep copy. Asking `deepcopy` takes ten times as long."""
    return type(value) in _ATOMS or (type(value) is tuple and all(_is_plain(m) for m in value))


def is_frozen(thing: object) -> bool:
    options = getattr(thing, "__dataclass_params__", None)
    return options is not None and bool(options.frozen)


def _updatable_base(thing: object) -> Any:
    return next((base for base in _UPDATABLE if isinstance(thing, base)), None)


def _refill(thing: Any, items: list[Any]) -> None:
    base = _updatable_base(thing)
    if base is None or base is set:
        thing.clear()
    if base is None:
        thing.extend(items)
    else:
        # A game's subclass may well have an `update` of its own.
        base.update(thing, items)
