"""The base of all shapes: the keywords they share, and how a change spreads."""

from __future__ import annotations

from typing import Any, Final, Literal, Protocol, SupportsIndex, TypedDict, cast, get_args
from weakref import ref

from mypy_extensions import i64, mypyc_attr
from pygame import Vector2

from .. import checks
from ..checks import ALL, Point
from ..forms.form import Form
from ..forms.visitor import PartId
from ..geometry.convex import ONE_WAY, SENSOR
from ..geometry.tolerances import HORIZON
from .component import Component, report_change, require_constructed, watchers_of

# In reading order, three to a row.
Anchor = Literal[
    "topleft", "midtop", "topright",
    "midleft", "center", "midright",
    "bottomleft", "midbottom", "bottomright",
]  # fmt: skip
_SHARES: Final[dict[str, tuple[float, float]]] = {
    name: (i % 3 / 2, i // 3 / 2) for i, name in enumerate(get_args(Anchor))
}


class Unchecked(Protocol):
    """Matches nothing. In a union, it stops mypyc's own type check, which names no field."""

    def _matches_nothing(self) -> None: ...


class ShapeOptions(TypedDict, total=False):
    offset: Point
    layer: SupportsIndex
    collides_with: SupportsIndex
    static: bool
    sensor: bool
    one_way: bool
    swept: bool | Literal["arc"]
    enabled: bool
    pushes: bool
    collision_group: SupportsIndex


@mypyc_attr(allow_interpreted_subclasses=True)
class Shape(Component):
    """The base of every shape. Each takes these keywords, all assignable later:

    offset: shifts the shape in its entity's own frame.
    layer, collides_with: 32 bits each. Two shapes pair when each one's `collides_with` shares a
        bit with the other's `layer`.
    static: two static shapes never pair. A static shape may still be moved.
    sensor: appears in events and overlap queries, and stops nothing.
    one_way: stops a ray, cast or mover only when that comes from above.
    swept: events test the whole path since the last frame. With "arc", its turning too.
    enabled: False takes the shape out of everything.
    pushes: when it moves or turns, it pushes movers ahead of it, and can crush them.
    collision_group: shapes with the same non-zero whole number never pair or block each other.
    """

    __slots__ = (
        "_collides_with",
        "_collision_group",
        "_enabled",
        "_flags",
        "_form_is_stale",
        "_latest_form",
        "_layer",
        "_offset_x",
        "_offset_y",
        "_owners",
        "_pushes",
        "_saved",
        "_saved_parts",
        "_static",
        "_swept",
        "_swings",
    )

    def __init__(
        self,
        *,
        offset: Point = (0.0, 0.0),
        layer: SupportsIndex = 1,
        collides_with: SupportsIndex = ALL,
        static: object = False,
        sensor: object = False,
        one_way: object = False,
        swept: object = False,
        enabled: object = True,
        pushes: object = False,
        collision_group: SupportsIndex = 0,
    ) -> None:
        kind: Any = type(self)
        if kind._make_form is _NO_GEOMETRY:
            raise TypeError(
                f"{kind.__name__} has no geometry: use or subclass a shape such as AABB, "
                "Circle or Polygon, not Shape itself"
            )
        offset_x, offset_y = checks.pair(offset, "offset")
        own_layers = checks.layer_bits(layer, "layer")
        wanted_layers = checks.layer_bits(collides_with, "collides_with")
        group = checks.whole_i64(collision_group, "collision_group")
        is_static = checks.flag(static, "static")
        is_swept, swings = _sweeping(swept)
        is_enabled, does_push = checks.flag(enabled, "enabled"), checks.flag(pushes, "pushes")
        is_sensor, is_one_way = checks.flag(sensor, "sensor"), checks.flag(one_way, "one_way")
        if not self._constructed:
            # The compounds and tile maps that this is a part of. Weak: parts outlive levels.
            self._owners: dict[int, ref[Shape]] | None = None
        super().__init__()
        self._offset_x, self._offset_y = offset_x, offset_y
        self._layer, self._collides_with = own_layers, wanted_layers
        self._collision_group = group
        self._static, self._swept, self._swings = is_static, is_swept, swings
        self._enabled, self._pushes = is_enabled, does_push
        self._flags: i64 = (SENSOR if is_sensor else 0) | (ONE_WAY if is_one_way else 0)
        self._latest_form: Form | None = None
        self._form_is_stale = False
        # A snapshot's record of it, and that of its parts: each until what it describes changes.
        self._saved: Any = None
        self._saved_parts: Any = None

    @property
    def offset(self) -> Vector2:
        """A copy of the shift, in the entity's own frame."""
        return Vector2(self._offset_x, self._offset_y)

    @offset.setter
    def offset(self, value: Point) -> None:
        self._offset_x, self._offset_y = checks.pair(value, "offset")
        self._reshape()

    @property
    def layer(self) -> int:
        """The bits that say what this is."""
        return self._layer

    @layer.setter
    def layer(self, value: SupportsIndex) -> None:
        self._layer = checks.layer_bits(value, "layer")
        self._spread_change()

    @property
    def collides_with(self) -> int:
        """The bits of the layers that this can pair with."""
        return self._collides_with

    @collides_with.setter
    def collides_with(self, value: SupportsIndex) -> None:
        self._collides_with = checks.layer_bits(value, "collides_with")
        self._spread_change()

    @property
    def static(self) -> bool:
        """Two static shapes never pair."""
        return self._static

    @static.setter
    def static(self, value: object) -> None:
        self._static = checks.flag(value, "static")
        self._spread_change()

    @property
    def swept(self) -> bool | Literal["arc"]:
        """Whether events test the whole path since the last frame, and with "arc" its turning."""
        return "arc" if self._swings else self._swept

    @swept.setter
    def swept(self, value: object) -> None:
        self._swept, self._swings = _sweeping(value)
        self._spread_change()

    @property
    def sensor(self) -> bool:
        """Whether it only reports, and stops nothing."""
        return self._flags & SENSOR != 0

    @sensor.setter
    def sensor(self, value: object) -> None:
        self._set_flag(SENSOR, checks.flag(value, "sensor"))

    @property
    def one_way(self) -> bool:
        """Whether it stops only what comes from above."""
        return self._flags & ONE_WAY != 0

    @one_way.setter
    def one_way(self, value: object) -> None:
        self._set_flag(ONE_WAY, checks.flag(value, "one_way"))

    @property
    def enabled(self) -> bool:
        """False takes the shape out of everything."""
        return self._enabled

    @enabled.setter
    def enabled(self, value: object) -> None:
        enabled = checks.flag(value, "enabled")
        if enabled != self._enabled:
            self._enabled = enabled
            self._spread_change()

    @property
    def pushes(self) -> bool:
        """Whether it pushes movers ahead of it when it moves or turns."""
        return self._pushes

    @pushes.setter
    def pushes(self, value: object) -> None:
        self._pushes = checks.flag(value, "pushes")
        self._spread_change()

    @property
    def collision_group(self) -> int:
        """Shapes with the same number, unless it is 0, never pair or block each other."""
        return self._collision_group

    @collision_group.setter
    def collision_group(self, value: SupportsIndex) -> None:
        self._collision_group = checks.whole_i64(value, "collision_group")
        self._spread_change()

    def _set_flag(self, flag: i64, on: bool) -> None:
        self._flags = self._flags | flag if on else self._flags & ~flag
        self._reshape()

    @property
    def _form(self) -> Form | None:
        """Its geometry, or None while it has no extent."""
        if self._form_is_stale:
            self._latest_form = self._make_form()
            self._form_is_stale = False
        return self._latest_form

    def _make_form(self) -> Form | None:
        raise NotImplementedError

    def _shape_of(self, part: PartId | None) -> Shape:
        """The part or tile that some pieces came from. Those that are its own give itself."""
        return self

    def _id_of(self, index: int, part: Shape) -> PartId | None:
        """The inverse of `_shape_of`, for a part that it has or once had at an index."""
        return None

    def _reshape(self) -> None:
        """The form is made when it is next needed, so that many edits cost one rebuild."""
        self._form_is_stale = True
        self._spread_change()

    def _spread_change(self) -> None:
        self._saved = None
        report_change(self)
        if self._owners is not None:
            for owner in owners_of(self):
                owner._saved_parts = None
                owner._part_changed()

    def _part_changed(self) -> None:
        self._reshape()

    def _after_edit(self, left: float, top: float, right: float, bottom: float) -> None:
        """Announce an edit within bounds, in the form's frame. An owner is edited all over."""
        self._saved = None
        for watcher in watchers_of(self):
            watcher.edited(left, top, right, bottom)
        for owner in owners_of(self):
            owner._saved_parts = None
            owner._after_edit(-HORIZON, -HORIZON, HORIZON, HORIZON)

    def _keywords(self) -> dict[str, Any]:
        settings: list[tuple[str, object, object]] = [
            ("offset", (self._offset_x, self._offset_y), (0.0, 0.0)),
            ("layer", self._layer, 1),
            ("collides_with", self._collides_with, ALL),
            ("static", self._static, False),
            ("sensor", self._flags & SENSOR != 0, False),
            ("one_way", self._flags & ONE_WAY != 0, False),
            ("swept", "arc" if self._swings else self._swept, False),
            ("enabled", self._enabled, True),
            ("pushes", self._pushes, False),
            ("collision_group", self._collision_group, 0),
        ]
        return {name: value for name, value, default in settings if value != default}


_NO_GEOMETRY: Final[object] = vars(Shape)["_make_form"]


def _sweeping(value: object) -> tuple[bool, bool]:
    """Whether a shape is swept, and whether along an arc."""
    if not isinstance(value, str):
        return checks.flag(value, "swept"), False
    if value != "arc":
        raise checks.wrong_type("swept", 'True or False, or "arc"', value)
    return True, True


def owners_of(part: Shape) -> list[Shape]:
    """Those that are still alive. The others are forgotten."""
    if not part._owners:
        return []
    found = [owner for link in part._owners.values() if (owner := link()) is not None]
    if len(found) < len(part._owners):
        part._owners = {id(owner): ref(owner) for owner in found}
    return found


def checked_shape(value: object, field: str) -> Shape:
    if not isinstance(value, Shape):
        raise checks.wrong_type(field, "a shape such as AABB or Circle", value)
    require_constructed(value)
    return value


def checked_anchor(value: object) -> Anchor:
    if not isinstance(value, str):
        raise checks.wrong_type("anchor", "a name such as 'topleft' or 'center'", value)
    if value not in _SHARES:
        raise ValueError(f"anchor must be one of {', '.join(_SHARES)}; not {value!r}")
    return cast(Anchor, str(value))


def anchored(anchor: Anchor, width: float, height: float) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of a box whose anchor is at the origin."""
    across, down = _SHARES[anchor]
    # Subtracting from zero, unlike negating, never gives -0.0.
    return 0.0 - width * across, 0.0 - height * down, width * (1.0 - across), height * (1.0 - down)
