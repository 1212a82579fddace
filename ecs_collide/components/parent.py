"""The Parent component."""

from typing import Any, SupportsIndex

from mypy_extensions import mypyc_attr

from .. import checks
from .component import Component, report_change


@mypyc_attr(allow_interpreted_subclasses=True)
class Parent(Component):
    """Makes this entity's Position relative to that of `entity`, which is assignable.

    Shapes of one family never hit each other. A child whose parent is gone collides with nothing.
    """

    __slots__ = ("_entity",)

    def __init__(self, entity: SupportsIndex) -> None:
        self._entity = checks.entity_id(entity, "entity")
        super().__init__()
        report_change(self)

    @property
    def entity(self) -> int:
        """The id of the parent."""
        return self._entity

    @entity.setter
    def entity(self, value: SupportsIndex) -> None:
        entity = checks.entity_id(value, "entity")
        if entity != self._entity:
            self._entity = entity
            report_change(self)

    def _keywords(self) -> dict[str, Any]:
        return {"entity": self._entity}
