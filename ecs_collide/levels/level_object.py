"""The component that carries what the editor says about an object."""

import inspect
from dataclasses import dataclass, field, fields
from typing import Any

# As with the other components, it is stored as (format, its own fields, a subclass's attributes).
_FORMAT = 1


@dataclass
class LevelObject:
    """What the editor says about an object, beside its Position and shape.

    `kind` is Tiled's class or LDtk's entity identifier. `properties` are its custom properties or
    fields. `id` is what other objects' references hold: Tiled's object id or LDtk's iid.
    """

    name: str = ""
    kind: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    id: int | str | None = field(default=None, kw_only=True, compare=False)

    def __getstate__(self) -> Any:
        slots = [name for name, _ in inspect.getmembers(type(self), inspect.ismemberdescriptor)]
        attributes = vars(self) | {
            name: getattr(self, name) for name in slots if hasattr(self, name)
        }
        names = [own.name for own in fields(LevelObject) if own.name in attributes]
        return _FORMAT, {name: attributes.pop(name) for name in names}, attributes

    def __setstate__(self, state: Any) -> None:
        # With no format number it is Python's default: a dict, or for a class with slots, two.
        parts = [state] if isinstance(state, dict) else list(state)
        if len(parts) > 2 and (version := parts.pop(0)) != _FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was stored in format {version}; "
                "upgrade ecs_collide to open it"
            )
        for attributes in parts:
            for name, value in (attributes or {}).items():
                object.__setattr__(self, name, value)
