"""The component that carries what the editor says about an object."""

from dataclasses import dataclass, field
from typing import Any

from ..components.component import subclass_attributes
from ..pickling import FORMAT, check_format

_FORMAT_KEY = "_ecs_collide_format"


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
        # Python's own layout with one more key, which suits a subclass that overrides either half.
        return subclass_attributes(self) | {_FORMAT_KEY: FORMAT}

    def __setstate__(self, state: Any) -> None:
        # The first release stored no format number, and a subclass's slots in a second dict.
        in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
        attributes = (in_dict or {}) | in_slots
        check_format(type(self).__name__, attributes.pop(_FORMAT_KEY, 1))
        for name, value in attributes.items():
            object.__setattr__(self, name, value)
