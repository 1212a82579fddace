"""How hard the members of a crowd pressed on one another in the last step."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..colliders.keys import entity_of
from ..contacts.mover_contacts import MoverContact
from ..geometry.tolerances import INFINITY
from ..motion.move_result import Move
from ..results import Contact
from ..world import CollisionWorld
from .crowd_neighbours import ClosestPieces


@final
class Pushes:
    """Plain data, in order of keys."""

    def __init__(self, most: i64) -> None:
        self.count: i64 = 0
        self.keys_a = vec[i64]([0] * most)
        self.keys_b = vec[i64]([0] * most)
        self.amounts = vec[float]([0.0] * most)
        self.by_entity: dict[int, list[tuple[int, int]]] | None = None

    def emptied(self, most: i64) -> Pushes:
        """These arrays again if they suit, as new ones would be cache misses."""
        if self is NO_PUSHES or not most <= len(self.amounts) <= 4 * most + 64:
            return Pushes(most + (most >> 2))
        self.count, self.by_entity = 0, None
        return self

    def add(self, key_a: i64, key_b: i64, amount: float) -> None:
        at = self.count
        self.keys_a[at], self.keys_b[at], self.amounts[at] = key_a, key_b, amount
        self.count += 1

    def against(self, entity: int) -> list[tuple[int, int]]:
        """The entity's own key and the other's, for each push on it."""
        by_entity = self.by_entity
        if by_entity is None:
            by_entity = self.by_entity = {}
            for i in range(self.count):
                a, b = self.keys_a[i], self.keys_b[i]
                by_entity.setdefault(entity_of(a), []).append((a, b))
                by_entity.setdefault(entity_of(b), []).append((b, a))
        return by_entity.get(entity, [])


NO_PUSHES: Final = Pushes(0)


def add_crowd_contacts(world: CollisionWorld, pushes: Pushes, entity: int, move: Move) -> None:
    """Give a member's Move a contact for each other member that pressed on it."""
    for own_key, other_key in pushes.against(entity):
        contact = nearby_contact(world, own_key, other_key, -INFINITY)
        if contact is not None:
            move._contacts.append(contact)


def nearby_contact(
    world: CollisionWorld, own_key: i64, other_key: i64, least_gap: float
) -> MoverContact | None:
    """Where a member would touch what has just turned it, unless the gap is below `least_gap`."""
    own, other = world.collider(own_key), world.collider(other_key)
    if own is None or other is None:
        return None
    form = own.form
    found = ClosestPieces(own, other, max(form.right - form.left, form.bottom - form.top))
    if not least_gap <= found.gap < INFINITY:
        return None
    normal_x, normal_y, gap = found.normal_x, found.normal_y, max(found.gap, 0.0)
    contact = Contact(normal_x, normal_y, 0.0, other.x + found.point_x, other.y + found.point_y)
    x, y = own.x - normal_x * gap, own.y - normal_y * gap
    return MoverContact(own, x, y, other, contact, 0.0, 0.0)
