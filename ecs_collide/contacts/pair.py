"""A pair of shapes that meet, followed from its enter to its exit."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..colliders.collider import KIND_BITS, Collider
from ..forms.form import Form
from .hit import Hit
from .lazy_contact import LazyContact

_FEWEST_BUCKETS: Final = 64


@final
class Pair:
    """Known by its keys, not its bodies, so it outlasts the replacement of a shape."""

    def __init__(self, a: Collider, facet_a: i64, b: Collider, facet_b: i64, stamp: i64) -> None:
        # What every frame needs comes first, to share a cache line or two.
        self.key_a = a.key
        self.key_b = b.key
        self.facet_a = facet_a
        self.facet_b = facet_b
        # The latest detection that found it.
        self.stamp = stamp
        self.overlaps = False
        self.announced = False
        # Its enter was cut short by an exception or a change of scene, and must still come.
        self.owed = False
        # Whether it has impacts or a known hit.
        self.has_details = False
        # Where things stood when it last overlapped.
        self.a_x = self.a_y = self.b_x = self.b_y = 0.0
        self.next_in_bucket: Pair | None = None
        self.form_a = a.form
        self.form_b = b.form
        self.a = a
        self.b = b
        self.shape_a = a.shape
        self.shape_b = b.shape
        self.began = stamp
        # What one ran into on its way, if anything.
        self.impacts: list[LazyContact] | None = None
        self.time = 1.0
        self.known_hit: Hit | None = None
        self.skipped_in: i64 = -1
        # The component types of each entity at the enter, which route the exit.
        self.types_a: tuple[type, ...] | None = None
        self.types_b: tuple[type, ...] | None = None

    def renew(self, a: Collider, b: Collider, stamp: i64) -> None:
        """Forget the last frame's meeting, if this is the first find of a new one."""
        if self.stamp == stamp:
            return
        self.stamp = stamp
        self.a, self.b = a, b
        self.shape_a, self.shape_b = a.shape, b.shape
        self.overlaps = False
        self.forget_impacts()

    def forget_impacts(self) -> None:
        self.time = 1.0
        self.impacts = self.known_hit = None
        self.has_details = False

    def set_overlap(self, form_a: Form, form_b: Form) -> None:
        self.overlaps = True
        self.form_a, self.form_b = form_a, form_b
        self.a_x, self.a_y = self.a.place()
        self.b_x, self.b_y = self.b.place()

    def overlap_again(
        self, stamp: i64, a_place: tuple[float, float], b_place: tuple[float, float]
    ) -> None:
        """`renew` and `set_overlap` in one, for an overlap of bodies that have only moved."""
        self.stamp = stamp
        self.a_x, self.a_y = a_place
        self.b_x, self.b_y = b_place
        if self.has_details:
            self.forget_impacts()

    def add_impact(self, touch: LazyContact) -> None:
        self.has_details = True
        if self.impacts is None:
            self.impacts = [touch]
        else:
            self.impacts.append(touch)

    def hit(self) -> Hit:
        if self.known_hit is None:
            self.has_details = True
            more = self.impacts
            if more is None or (self.overlaps and self.time == 1.0):
                touch = LazyContact(
                    self.key_a,
                    self.form_a,
                    self.a_x,
                    self.a_y,
                    self.form_b,
                    self.b_x,
                    self.b_y,
                    None,
                )
            else:
                touch, more = more[0], more[1:]
            self.known_hit = self._hit_at(self.time, touch, more)
        return self.known_hit

    def exit_hit(self) -> Hit:
        """Has the contact of its last frame. Exits have no time of their own."""
        last = self.hit()
        return last if last.time == 1.0 else self._hit_at(1.0, last._touch, last._more_touches)

    def _hit_at(self, time: float, touch: LazyContact, more: list[LazyContact] | None) -> Hit:
        return Hit(
            self.key_a, self.shape_a, self.facet_a, self.key_b, self.shape_b, self.facet_b,
            time, touch, more,
        )  # fmt: skip


@final
class PairTable:
    """Finds a pair by its keys and facets, without making an object for the look-up."""

    def __init__(self) -> None:
        self.buckets = vec[Pair | None]([None] * _FEWEST_BUCKETS)
        self.count: i64 = 0

    def _bucket(self, key_a: i64, facet_a: i64, key_b: i64, facet_b: i64) -> i64:
        mixed = (key_a >> KIND_BITS) * 0x1E3779B97F4A7C15 + (
            key_b >> KIND_BITS
        ) * 0x42B2AE3D27D4EB4F
        mixed += (key_a + facet_a + (key_b + facet_b) * 31) * 0x165667B19E3779F9
        return (mixed >> 36) & (len(self.buckets) - 1)

    def find(self, key_a: i64, facet_a: i64, key_b: i64, facet_b: i64) -> Pair | None:
        pair = self.buckets[self._bucket(key_a, facet_a, key_b, facet_b)]
        while pair is not None:
            same_bodies = pair.key_a == key_a and pair.key_b == key_b
            if same_bodies and pair.facet_a == facet_a and pair.facet_b == facet_b:
                return pair
            pair = pair.next_in_bucket
        return None

    def add(self, pair: Pair) -> None:
        self.count += 1
        if self.count * 2 > len(self.buckets):
            self._resize(len(self.buckets) * 2)
        self._link(pair)

    def remove(self, pair: Pair) -> None:
        bucket = self._bucket(pair.key_a, pair.facet_a, pair.key_b, pair.facet_b)
        before = self.buckets[bucket]
        if before is pair:
            self.buckets[bucket] = pair.next_in_bucket
        else:
            while before is not None and before.next_in_bucket is not pair:
                before = before.next_in_bucket
            assert before is not None
            before.next_in_bucket = pair.next_in_bucket
        pair.next_in_bucket = None
        self.count -= 1
        if self.count * 32 < len(self.buckets) and len(self.buckets) > _FEWEST_BUCKETS:
            self._resize(len(self.buckets) >> 1)

    def _link(self, pair: Pair) -> None:
        bucket = self._bucket(pair.key_a, pair.facet_a, pair.key_b, pair.facet_b)
        pair.next_in_bucket = self.buckets[bucket]
        self.buckets[bucket] = pair

    def _resize(self, size: i64) -> None:
        old = self.buckets
        self.buckets = vec[Pair | None]([None] * size)
        for first in old:
            pair = first
            while pair is not None:
                following = pair.next_in_bucket
                self._link(pair)
                pair = following
