"""A mover's own colliders, and those in their way, each as one form.

The narrow phase then answers all that a mover asks, and hides the seams between separate colliders
as it does those within one.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.hash_grid import Entry
from ..broadphase.proxies import NO_KIN
from ..colliders.collider import Collider, as_collider, key_of, sort_by_key
from ..colliders.pairing import may_block
from ..forms.form import Form
from ..forms.tiles import basis_of
from ..forms.visitor import Visitor
from ..geometry.basis import Basis
from ..geometry.convex import ONE_WAY, PIXEL, SENSOR
from ..geometry.scalars import Bounds, around, grown, nowhere, shifted, union
from ..geometry.tolerances import EPSILON, PAD, SLOP
from ..narrowphase.depenetration import Depenetration
from ..narrowphase.overlap import DeepestPair, overlap
from ..narrowphase.piece_pairs import PairSearch
from .speculation import Posed, Speculation

NOT_SOLID: Final = SENSOR | ONE_WAY


def is_solid(form: Form | None) -> bool:
    """Whether any piece of a form is no sensor."""
    return form is not None and not (form.any_flags() & SENSOR and form.filtered(False) is None)


def responding_colliders(first: Collider | None) -> list[Collider]:
    """An entity's active solid colliders, or else its sensors, in order of key."""
    solids: list[Collider] = []
    sensors: list[Collider] = []
    while first is not None:
        if first.is_active():
            (solids if is_solid(first.shape._form) else sensors).append(first)
        first = first.sibling
    own = solids or sensors
    if len(own) > 1:
        own.sort(key=key_of)
    return own


def only_collider(first: Collider | None) -> Collider | None:
    """The one that an entity moves with, if that is plain to see."""
    if first is not None and first.sibling is None:
        return first if first.is_active() else None
    only: Collider | None = None
    while first is not None:
        if first.is_active() and not first.form.flags & SENSOR:
            if only is not None or not is_solid(first.shape._form):
                return None
            only = first
        first = first.sibling
    return only


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Group(Form):
    """Colliders as one form. While it offers a piece, `at_hand` is the member that has it."""

    def __init__(self, members: list[Posed]) -> None:
        box, self.member_flags = nowhere(), i64(0)
        for member in members:
            box = union(box, shifted(member.form.bounds(), member.x, member.y))
            self.member_flags |= member.form.any_flags()
        super().__init__(box[0], box[1], box[2], box[3], 0)
        self.members: Final = members
        self.at_hand: Posed | None = None
        # A mover of several colliders, each of which meets only what its rules and `layers` allow.
        self.against: Group | None = None
        self.layers: i64 = 0
        # Those whose one-way pieces are left out.
        self.dropped: list[Collider] | None = None

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        outer, skipped = self.at_hand, visitor.skipped_flags
        own = None if self.against is None else self.against.at_hand
        for member in self.members:
            form, other, at_x, at_y = member.form, member.collider, x + member.x, y + member.y
            left, top = at_x + form.left, at_y + form.top
            rank = visitor.rank_if_seen(left, top, at_x + form.right, at_y + form.bottom)
            if rank <= visitor.limit and (not own or may_block(own.collider, other, self.layers)):
                is_dropped = self.dropped is not None and other in self.dropped
                self.at_hand, visitor.skipped_flags = member, skipped | ONE_WAY * i64(is_dropped)
                form.visit(visitor, basis, at_x, at_y, flags)
        self.at_hand, visitor.skipped_flags = outer, skipped

    def member_at_hand(self) -> Posed:
        return self.at_hand or self.members[0]

    def is_convex(self) -> bool:
        return len(self.members) == 1 and self.members[0].form.is_convex()

    def any_flags(self) -> i64:
        return self.member_flags


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Surroundings:
    """The origin is where the mover's position is in the world. Its `body` is relative to that."""

    def __init__(
        self, speculation: Speculation, own: list[Collider], x: float, y: float, layers: i64
    ) -> None:
        self.speculation: Final = speculation
        self.own: Final = own
        self.origin_x, self.origin_y, self.layers = x, y, layers
        self.body = own[0].form
        if len(own) > 1 or own[0].x != x or own[0].y != y:
            self.body = Group([Posed(each, each.form, each.x - x, each.y - y) for each in own])
        # Marks the pieces that take no part, of the mover and of others.
        self.skipped_own_flags: Final[i64] = SENSOR if is_solid(own[0].shape._form) else 0
        self.skipped_flags: i64 = SENSOR
        # Bodies that are solved together pass through their own kind: IN_CROWD or IS_BALL.
        self.skipped_traits: i64 = 0
        self.only_static = False
        # Colliders that it passes through for now, or the only one that it does not.
        self.ignored: set[Collider] | None = None
        self.only: Collider | None = None
        # Those whose one-way pieces it is dropping through.
        self.dropped: list[Collider] | None = None
        # The largest pixel of any mask that it has been near.
        self.pixel_size = 0.0

    def own_at_hand(self) -> Collider:
        return self.body.member_at_hand().collider if isinstance(self.body, Group) else self.own[0]

    def ignore(self, others: list[Collider]) -> None:
        self.ignored = self.ignored or set()
        self.ignored.update(others)

    def heed(self, others: list[Collider]) -> None:
        if self.ignored:
            self.ignored.difference_update(others)

    def may_stop(self, other: Collider) -> bool:
        """By the rules alone, whatever is being ignored."""
        if other.form.flags & self.skipped_flags or other.body_trait & self.skipped_traits:
            return False
        is_heeded = other.shape._static or not self.only_static
        return is_heeded and any(may_block(own, other, self.layers) for own in self.own)

    def box(self, positions: Bounds) -> Bounds:
        """What it can cover from a range of positions."""
        left, top, right, bottom = self.body.bounds()
        return positions[0] + left, positions[1] + top, positions[2] + right, positions[3] + bottom

    def near(self, positions: Bounds, reach: float) -> list[Entry]:
        """In order of key, the colliders on its layers that lie within reach of it, unmoved."""
        box, kin = grown(self.box(positions), reach), self.own[0].kin()
        wanted: i64 = 0
        for own in self.own:
            wanted, kin = wanted | own.shape._collides_with, kin if own.kin() == kin else NO_KIN
        near: list[Entry] = []
        broad_phase = self.speculation.world.broad_phase
        broad_phase.query_box_except(box, wanted & self.layers, self.skipped_traits, near, kin)
        for posed in self.speculation.posed:
            if posed.collider not in near:
                near.append(posed.collider)
        sort_by_key(near)
        return near

    def scene(self, positions: Bounds) -> Group:
        """All that may be in its way in a range of positions."""
        speculation, ignored, only = self.speculation, self.ignored, self.only
        members: list[Posed] = []
        for entry in self.near(positions, speculation.reach + PAD) if only is None else [only]:
            other = as_collider(entry)
            is_hidden = len(speculation.hidden) > 0 and other.root in speculation.hidden
            if self.may_stop(other) and not (is_hidden or (ignored and other in ignored)):
                members.append(speculation.pose_of(other))
                if other.form.any_flags() & PIXEL:
                    self.pixel_size = max(self.pixel_size, basis_of(other.form).scale)
        return self._group(members, self.dropped)

    def _group(self, members: list[Posed], dropped: list[Collider] | None) -> Group:
        group = Group(members)
        group.dropped = dropped
        if isinstance(self.body, Group):
            group.against, group.layers = self.body, self.layers
        return group

    def search(self, search: PairSearch, scene: Group) -> None:
        search.skipped_flags = self.skipped_flags
        search.skipped_moving_flags = self.skipped_own_flags
        search.search(self.body, scene, 0.0, 0.0)

    def probe(self, x: float, y: float, reach: float, least: float) -> Depenetration:
        """For asking how deep in solids it would be, within reach of a position."""
        probe = Depenetration(self.body, x, y, self.scene(around(x, y, reach)), least, NOT_SOLID)
        probe.skipped_moving_flags, probe.or_pinch = self.skipped_own_flags, True
        return probe

    def is_free(self, x: float, y: float, least: float = SLOP) -> bool:
        return self.probe(x, y, 0.0, least).depth_at(0.0, 0.0) == 0.0

    def solids_at(self, x: float, y: float) -> list[Collider]:
        """For a position that is not free: those that it is in or, in a seam, that it touches."""
        near = [member.collider for member in self.scene(around(x, y, 0.0)).members]
        entered = [other for other in near if self.overlaps(other, x, y, EPSILON, True)]
        return entered or [other for other in near if self.overlaps(other, x, y, -EPSILON, True)]

    def overlaps(self, other: Collider, x: float, y: float, depth: float, solid_only: bool) -> bool:
        """Whether the mover, at a position, would be more than `depth` deep in a collider."""
        posed = self.speculation.pose_of(other)
        # Heaps and packs ask this often, mostly of plain shapes, which need no search.
        if self.body is self.own[0].form and self.body.any_flags() | posed.form.any_flags() == 0:
            is_in = overlap(self.body, x - posed.x, y - posed.y, posed.form, depth)
            return is_in and self.may_stop(other)
        return self.depth_in(other, x, y, depth, solid_only) > depth

    def depth_in(
        self, other: Collider, x: float, y: float, least: float, solid_only: bool
    ) -> float:
        """That of some pair of pieces which is deeper than `least`, if there is one."""
        skipped = self.skipped_flags | (ONE_WAY if solid_only else 0)
        search = DeepestPair(x, y, least, skipped, self.skipped_own_flags)
        if self.may_stop(other):
            search.among(self.body, self._group([self.speculation.pose_of(other)], None))
        return max(search.depth, least)
