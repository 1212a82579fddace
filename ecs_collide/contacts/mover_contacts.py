"""What has stopped a mover."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..geometry.convex import SENSOR
from ..results import Contact
from .lazy_contact import LazyContact
from .sub_shapes import without_sensor_tiles


@final
class MoverContact(LazyContact):
    """A mover at (x, y) against another collider, `distance` and `time` into its motion."""

    def __init__(
        self,
        mover: Collider,
        x: float,
        y: float,
        other: Collider,
        contact: Contact,
        time: float,
        distance: float,
    ) -> None:
        solid = without_sensor_tiles(other)
        # Only a restored contact, which is worked out already, can name one that is inactive.
        other_x, other_y = other.place() if other.is_active() else (0.0, 0.0)
        super().__init__(mover.key, mover.form, x, y, solid, other_x, other_y, contact)
        self.mover, self.other, self.other_shape = mover, other, other.shape
        self.time, self.distance = time, distance

    def skipped_flags(self) -> i64:
        return SENSOR

    def seen_by_other(self) -> MoverContact:
        """For the Move of what was hit."""
        met = self.contact()
        contact = Contact(0.0 - met._normal_x, 0.0 - met._normal_y, 0.0, met._point_x, met._point_y)
        x, y = self.second_x, self.second_y
        turned = MoverContact(self.other, x, y, self.mover, contact, self.time, 0.0)
        turned.second_x, turned.second_y = self.first_x, self.first_y
        return turned

    def is_like(self, earlier: MoverContact) -> bool:
        """Whether both are against one surface, if at different places along it."""
        one, other = self.contact(), earlier.contact()
        same_normal = one._normal_x == other._normal_x and one._normal_y == other._normal_y
        return same_normal and self.other is earlier.other and self.mover is earlier.mover
