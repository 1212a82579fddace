"""The component that carries what the editor says about an object."""

from dataclasses import dataclass, field
from typing import Any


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
